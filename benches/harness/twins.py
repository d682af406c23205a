"""A contest between a rule file and its CLIPS twin."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.clips_run import ClipsRun
from harness.contest import Contest
from harness.facts import Facts, Fields, write_clips, write_gatta
from harness.gatta_run import GattaRun
from harness.outcome import Outcome
from harness.settings import Settings


@dataclass(frozen=True)
class Twins:
    """One program in both languages, and the fields of the facts that it loads."""

    rules: Path
    constructs: Path
    fields: Fields

    def contest(
        self, settings: Settings, title: str, facts: Facts, judge: Callable[[Outcome], str]
    ) -> Contest[Outcome]:
        """Write the same facts, in the same order, for each engine."""
        ours, theirs = settings.scratch / "input.facts", settings.scratch / "input.fct"
        write_gatta(ours, facts)
        write_clips(theirs, facts, self.fields)
        return Contest(
            title,
            GattaRun(settings.gatta, self.rules, ours),
            ClipsRun(self.constructs, theirs, settings.scratch),
            judge,
        )
