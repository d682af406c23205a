"""The transitive closure of a chain: one join, and many new facts."""

from itertools import combinations, pairwise

from harness.contest import Contest
from harness.facts import Row
from harness.outcome import Outcome
from harness.settings import PROGRAMS, Settings
from harness.twins import Twins

TWINS = Twins(PROGRAMS / "closure.rules", PROGRAMS / "closure.clp", {"link": ["from", "to"]})


def prepare(settings: Settings) -> Contest[Outcome]:
    """Link a thousand nodes in a row."""
    nodes = range(settings.scaled(1_000))
    links: list[Row] = list(pairwise(nodes))

    def judge(outcome: Outcome) -> str:
        paths = set(combinations(nodes, 2))
        outcome.require_rows("path", paths)
        outcome.require_firings(len(paths))
        return f"{len(paths):,} paths"

    return TWINS.contest(settings, f"Closure of {len(nodes):,} nodes", {"link": links}, judge)
