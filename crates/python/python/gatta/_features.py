"""A position's facts as a vector of numbers."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import UsageError, usage
from ._game import Game, Position
from ._values import Fact, String

# A field with more whole numbers than this is one number, and not an entry for each.
_MAX_ONE_HOT = 16
_MAX_ENTRIES_OF_A_KIND = 1 << 20

Values = tuple[Any, ...] | None


class Features:
    """The layout of an observation: which player is looking, and then each kind of fact."""

    def __init__(self, game: Game) -> None:
        self.names = [f"me({player})" for player in game.players]
        self.numbers: list[int] = []
        self._players = game.players
        self._kinds: dict[str, _Kind] = {}
        for name, values, key in game._native.possible_facts():
            # Every position has the same `player` facts.
            if name != "player":
                self._kinds[name] = _Kind(name, values, key, self)

    def __call__(self, view: Position, player: str) -> NDArray[np.float32]:
        """What a player sees, as numbers."""
        entries = {self._players.index(player): 1.0}
        for fact in view.facts():
            if fact.kind != "player":
                self._kinds[fact.kind].write(fact, entries)
        vector = np.zeros(len(self.names), np.float32)
        vector[list(entries)] = list(entries.values())
        return vector


class _Kind:
    """A block of entries for each key that the kind's facts can have, in the order of values.

    A block has an entry for each value of each other field, or one entry if the field is a number
    with many values. If none of those tells that the fact is there, a first entry does.
    """

    def __init__(self, name: str, values: list[Values], key: list[int], layout: Features) -> None:
        self.key = [column for column in key if values[column] is not None]
        self.one_hot: dict[int, dict[Any, int]] = {}
        self.numbers: dict[int, int] = {}
        others = [column for column in range(len(values)) if column not in self.key]
        listed = {column: choices for column in others if (choices := _one_hot(values[column]))}

        # Each entry of a block, as the field that it is about and how that field is shown.
        block: list[dict[int, Any]] = [] if listed else [{}]
        for column in others:
            if column in listed:
                indexes = enumerate(listed[column], len(block))
                self.one_hot[column] = {_distinct(value): index for index, value in indexes}
                block += [{column: value} for value in listed[column]]
            else:
                self.numbers[column] = len(block)
                block.append({column: _NUMBER})

        keys = [values[column] or () for column in self.key]
        if math.prod(map(len, keys)) * len(block) > _MAX_ENTRIES_OF_A_KIND:
            raise _unfit(f"the facts of `{name}` would take over a million entries")
        self.starts: dict[Any, int] = {}
        for fields in itertools.product(*keys):
            start = len(layout.names)
            self.starts[_distinct(fields)] = start
            layout.numbers += [start + index for index in self.numbers.values()]
            for entry in block:
                known = dict(zip(self.key, fields, strict=True)) | entry
                layout.names.append(_name(name, len(values), known))
        self.has_flag = not listed

    def write(self, fact: Fact, entries: dict[int, float]) -> None:
        fields = fact.fields
        start = self.starts[_distinct(tuple(fields[column] for column in self.key))]
        if self.has_flag:
            # A kind whose key has no bound may have several facts here.
            if start in entries:
                raise _unfit(f"there may be any number of facts like `{fact}`")
            entries[start] = 1.0
        for column, indexes in self.one_hot.items():
            entries[start + indexes[_distinct(fields[column])]] = 1.0
        for column, index in self.numbers.items():
            if start + index in entries:
                raise _unfit(f"there may be any number of facts like `{fact}`")
            if not isinstance(fields[column], int | float):
                raise _unfit(
                    f"no list was found of what `{fact.keys()[column]}` of `{fact}` can be"
                )
            entries[start + index] = fields[column]


_NUMBER = object()


def _one_hot(values: Values) -> Values:
    if values is None:
        return None
    are_many_ints = len(values) > _MAX_ONE_HOT and all(type(value) is int for value in values)
    return None if are_many_ints else values


def _distinct(value: Any) -> Any:
    """A key of a dict, in which `true` is not 1 and a string is not a symbol."""
    if type(value) is tuple:
        return tuple(map(_distinct, value))
    return (type(value), value) if type(value) in (bool, String) else value


def _name(kind: str, count: int, known: dict[int, Any]) -> str:
    """As in `cell(1, 2, x)`, with `#` for a number and `_` for a field that plays no part."""
    fields = ["_"] * count
    for column, value in known.items():
        fields[column] = "#" if value is _NUMBER else _native.write_value(value)
    return f"{kind}({', '.join(fields)})"


def _unfit(reason: str) -> UsageError:
    advice = (
        "give the kind a key and its fields ranges or enums as types; or else pass "
        "`observe=`, a function of the view and the player, and its `observation_space=`"
    )
    return usage(f"this game's facts do not fit in a fixed vector: {reason}", advice)
