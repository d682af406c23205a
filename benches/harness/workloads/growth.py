"""Programs whose cost grows faster than their work, unless the matcher is careful."""

from harness.contest import Contest
from harness.facts import Facts, Fields
from harness.outcome import Outcome
from harness.settings import PROGRAMS, Settings
from harness.twins import Twins


def _twins(name: str, fields: Fields) -> Twins:
    return Twins(PROGRAMS / f"{name}.rules", PROGRAMS / f"{name}.clp", fields)


def greatest(settings: Settings) -> Contest[Outcome]:
    """Take 10,000 items, greatest first."""
    count = settings.scaled(10_000)
    values = [number * 7919 % 1_000_003 for number in range(1, count + 1)]

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("item", [])
        outcome.require_rows("taken", [(count, min(values))])
        outcome.require_firings(count)
        return f"{outcome.firings:,} firings"

    twins = _twins("greatest", {"item": ["id", "value"]})
    facts: Facts = {"item": list(enumerate(values))}
    return twins.contest(settings, f"Greatest of {count:,}", facts, judge)


def bands(settings: Settings) -> Contest[Outcome]:
    """Put 10,000 events in as many bands."""
    count = settings.scaled(10_000)
    lows = range(0, 10 * count, 10)

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("hit", [(low + 3, low) for low in lows])
        outcome.require_firings(count)
        return f"{outcome.firings:,} firings"

    facts: Facts = {
        "event": [(low + 3,) for low in lows],
        "band": [(low, low + 10) for low in lows],
    }
    return _twins("bands", {}).contest(settings, f"{count:,} events in bands", facts, judge)


def supports(settings: Settings) -> Contest[Outcome]:
    """Take all but one of its 10,000 supports from a derived fact."""
    count = settings.scaled(10_000)

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("item", [(0,)])
        outcome.require_rows("alarm", [()])
        outcome.require_firings(2 * count - 1)
        return f"{outcome.firings:,} firings"

    facts: Facts = {"item": [(number,) for number in range(count)]}
    return _twins("supports", {}).contest(settings, f"{count:,} supports", facts, judge)
