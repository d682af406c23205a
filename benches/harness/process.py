"""Running other programs, and measuring a whole process. Linux only."""

import ctypes
import json
import os
import resource
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.contest import Cost
from harness.errors import BenchmarkError, require
from harness.settings import ROOT

_PR_SET_CHILD_SUBREAPER = 36

# Forks the command, prints its pid and exits. The command starts when standard input closes.
_LAUNCHER = 'exec 3<&0; { read -r _ <&3; exec "$@" 3<&-; } >/dev/null & echo $!'


def output_of(command: Sequence[str]) -> str:
    """Run a command that must succeed, and give its standard output."""
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    require(ran.returncode == 0, f"exit status {ran.returncode}\n{ran.stderr[:2000]}".rstrip())
    return ran.stdout


def timed_json(command: Sequence[str]) -> tuple[Any, float]:
    """Run a command that must succeed, and give the JSON that it prints and its CPU time."""
    before: float = _seconds_of_children()
    output: str = output_of(command)
    seconds: float = _seconds_of_children() - before
    try:
        return json.loads(output), seconds
    except json.JSONDecodeError as error:
        raise BenchmarkError(f"{command[0]} did not print JSON: {error}") from error


def _seconds_of_children() -> float:
    usage: resource.struct_rusage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_rust(name: str, folder: Path, *flags: str) -> str:
    """Build `benches/NAME.rs` by itself in a folder, and give the binary."""
    source: Path = ROOT / "benches" / f"{name}.rs"
    binary: str = str(folder / name)
    rustc: list[str] = ["rustc", "--edition=2024", "-Copt-level=3", "-Ccodegen-units=1"]
    output_of([*rustc, *flags, str(source), "-o", binary])
    return binary


def cost_of(command: Sequence[str]) -> Cost:
    """Run a command that must succeed, and measure it from start to exit.

    A child's `ru_maxrss` starts at its parent's size, even across `exec`, and this process can be
    hundreds of times the size of the one measured. So a small shell forks the command and exits,
    and we adopt the orphan.
    """
    one, zero = ctypes.c_ulong(1), ctypes.c_ulong(0)
    refused = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, one, zero, zero, zero)
    require(not refused, "this system does not let a process adopt its descendants")
    with subprocess.Popen(
        ["sh", "-c", _LAUNCHER, "sh", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        assert shell.stdout is not None
        pid = int(shell.stdout.readline())
        shell.wait()
    try:
        _, status, usage = os.wait4(pid, 0)
    except KeyboardInterrupt:
        # A shell's background job ignores Ctrl-C.
        os.kill(pid, signal.SIGKILL)
        raise
    code = os.waitstatus_to_exitcode(status)
    require(code == 0, f"{command[0]} ended with exit status {code}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
