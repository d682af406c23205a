"""CLIPS as one side of a contest."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.contest import Cost
from harness.facts import parse_clips
from harness.outcome import Outcome
from harness.process import output_of


@dataclass(frozen=True)
class ClipsRun:
    """A file of constructs and its facts, run in a fresh worker process each time."""

    constructs: Path
    facts: Path
    scratch: Path
    name: str = "CLIPS"

    def answer(self) -> Outcome:
        """Run, and have the final facts saved."""
        saved = self.scratch / "saved.fct"
        output, firings, _ = self._work(str(saved))
        return Outcome(firings, output.splitlines(), parse_clips(saved.read_text(encoding="utf-8")))

    def measure(self) -> Cost:
        """Run, and take the worker's word for the cost, which leaves Python out."""
        _, _, cost = self._work()
        return cost

    def _work(self, *save_to: str) -> tuple[str, int, Cost]:
        report = self.scratch / "report.json"
        files = map(str, (self.constructs, self.facts, report))
        output = output_of([sys.executable, "-m", "harness.clips_worker", *files, *save_to])
        figures = json.loads(report.read_text(encoding="utf-8"))
        return output, figures["firings"], Cost(figures["seconds"], figures["kibibytes"])
