"""The size of this process."""

from pathlib import Path


def resident(field: str) -> int:
    """Give `VmRSS` or `VmHWM` in KiB. Unlike `ru_maxrss`, they start afresh at `exec`."""
    lines = Path("/proc/self/status").read_text(encoding="utf-8").splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
