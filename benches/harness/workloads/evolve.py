"""One generation of Drop7 programs: compiled trees on the hook, against the plain evaluator."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from harness.contest import Contest, Cost
from harness.process import cost_of, output_of
from harness.settings import Settings


@dataclass(frozen=True)
class Evolution:
    """A run of `gatta evolve`, whose answer is the checkpoint that it leaves."""

    name: str
    command: list[str]
    checkpoint: Path

    def answer(self) -> bytes:
        """Give the ranked programs, and their scores."""
        output_of(self.command)
        return self.checkpoint.read_bytes()

    def measure(self) -> Cost:
        """Measure the whole process."""
        return cost_of(self.command)


def prepare(settings: Settings) -> Contest[bytes]:
    """Try 100 programs of depth 10, on fewer games than usual so that the plain side ends soon."""
    games = settings.scaled(5)
    out = settings.scratch / "evolved.rules"
    flags = f"--generations 1 --depth 10 --games {games} --test-games 2 --seed 1 --threads 1"
    command = [settings.gatta, "evolve", "drop7", *flags.split(), "--fresh", "--out", str(out)]
    checkpoint = out.with_suffix(".checkpoint")
    return Contest(
        f"A generation, {games} games each",
        Evolution("gatta", command, checkpoint),
        Evolution("--no-hooks", [*command, "--no-hooks"], checkpoint),
        lambda saved: f"the checkpoint {hashlib.sha256(saved).hexdigest()[:12]}",
    )
