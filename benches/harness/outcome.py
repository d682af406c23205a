"""What a run of a rule program leaves behind."""

from collections.abc import Collection
from dataclasses import dataclass

from harness.errors import BenchmarkError, require
from harness.facts import Facts, Row


@dataclass(frozen=True)
class Outcome:
    """The number of firings, the printed lines and the final facts."""

    firings: int
    output: list[str]
    facts: Facts

    def rows(self, kind: str) -> list[Row]:
        """Give the final facts of one kind."""
        return self.facts.get(kind, [])

    def require_rows(self, kind: str, wanted: Collection[Row]) -> None:
        """Fail unless the facts of a kind are exactly these, in any order."""
        rows = self.rows(kind)
        if different := set(rows).symmetric_difference(wanted):
            example = min(different, key=str)
            fault = "missing" if example in wanted else "unexpected"
            raise BenchmarkError(f"{kind}{example} is {fault}; {len(different):,} facts differ")
        require(len(rows) == len(set(wanted)), f"a fact of kind {kind} is repeated")

    def require_firings(self, wanted: int) -> None:
        """Fail unless exactly so many rules fired."""
        require(self.firings == wanted, f"{self.firings:,} firings, not {wanted:,}")
