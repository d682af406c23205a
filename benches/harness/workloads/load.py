"""Reading facts and keeping them, with no rules."""

from random import Random

from harness.contest import Contest
from harness.facts import Row
from harness.outcome import Outcome
from harness.settings import PROGRAMS, Settings
from harness.twins import Twins

TWINS = Twins(PROGRAMS / "load.rules", PROGRAMS / "load.clp", fields={})
SENSORS = 1_000


def prepare(settings: Settings) -> Contest[Outcome]:
    """Make a million readings.

    Each field has few distinct values. CLIPS loads several times slower when a field holds a
    million different integers, and that is not what this workload is about.
    """
    random = Random(1)
    readings: list[Row] = [
        (f"s{number % SENSORS}", number // SENSORS, random.randrange(10_000))
        for number in range(settings.scaled(1_000_000))
    ]

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("reading", readings)
        return f"{len(readings):,} facts"

    return TWINS.contest(settings, f"Load {len(readings):,} facts", {"reading": readings}, judge)
