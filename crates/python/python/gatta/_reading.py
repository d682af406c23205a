"""Reading facts, which is the same for an engine and for a position."""

from typing import Any

from ._native import Engine, Position
from ._values import Fact, call_of, pattern_of


class FactReader:
    """The methods that `Engine` and `Position` share."""

    _native: Engine | Position

    def facts(self, kind: str | None = None, /, *values: Any, **fields: Any) -> list[Fact]:
        """Every fact, or those of a kind that have these fields, in the order of values."""
        return self._native.facts(pattern_of(kind, values, fields))

    def rows(self, kind: str, /, *values: Any, **fields: Any) -> list[dict[str, Any]]:
        """As `facts`, but as dicts, which `pandas.DataFrame` takes."""
        return [dict(fact) for fact in self.facts(kind, *values, **fields)]

    def query(self, name: str, /, *values: Any, **fields: Any) -> list[dict[str, Any]]:
        """Each match of a `query`, given some of its parameters."""
        return [dict(match) for match in self._native.query(call_of(name, values, fields))]

    def call(self, name: str, /, *values: Any, **fields: Any) -> Any:
        """Call one of the rules' functions. None is "no value"."""
        return self._native.call(call_of(name, values, fields))
