"""One fact modified over and over: the bare cost of a cycle."""

from harness.contest import Contest
from harness.outcome import Outcome
from harness.settings import PROGRAMS, Settings
from harness.twins import Twins

TWINS = Twins(PROGRAMS / "counter.rules", PROGRAMS / "counter.clp", {"counter": ["value", "limit"]})


def prepare(settings: Settings) -> Contest[Outcome]:
    """Count from 0 to a million."""
    limit = settings.scaled(1_000_000)

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("counter", [(limit, limit)])
        outcome.require_firings(limit)
        return f"{outcome.firings:,} firings"

    return TWINS.contest(settings, f"Counter to {limit:,}", {"counter": [(0, limit)]}, judge)
