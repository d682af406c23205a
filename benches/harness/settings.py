"""What a workload is told about the run."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
PROGRAMS = ROOT / "benches" / "programs"


@dataclass(frozen=True)
class Settings:
    """The binary under test, an empty folder to work in, and the choice of data."""

    gatta: str
    scratch: Path
    scale: float
    data: Path | None
    # Another gatta, to stand in for `--no-compile`.
    baseline: str | None

    def scaled(self, size: int) -> int:
        """Scale a workload's usual size, but never below 2."""
        return max(2, round(size * self.scale))
