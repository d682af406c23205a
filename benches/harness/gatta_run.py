"""`gatta run` as one side of a contest."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness.contest import Cost
from harness.errors import BenchmarkError
from harness.facts import parse_gatta
from harness.outcome import Outcome
from harness.process import cost_of, output_of

# High enough that no `--scale` meets it.
_MAX_FIRINGS = 4_000_000_000


@dataclass(frozen=True)
class GattaRun:
    """A rule file and its facts, measured as a whole process."""

    binary: str
    rules: Path
    facts: Path
    name: str = "gatta"

    def answer(self) -> Outcome:
        """Run with `--json`, which sorts and prints every fact and so is never timed."""
        try:
            report = json.loads(output_of([*self._command(), "--json"]))
        except json.JSONDecodeError as error:
            raise BenchmarkError(f"{self.binary} did not print JSON: {error}") from error
        return Outcome(report["firings"], report["output"], parse_gatta("\n".join(report["facts"])))

    def measure(self) -> Cost:
        """Run as a user would."""
        return cost_of(self._command())

    def _command(self) -> list[str]:
        options = ["--facts", str(self.facts), "--max-firings", str(_MAX_FIRINGS)]
        return [self.binary, "run", str(self.rules), *options]
