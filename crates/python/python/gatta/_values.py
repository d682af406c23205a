"""Facts, strings and resignation."""

import enum
from collections.abc import Iterator, Mapping
from typing import Any, Final, Self

from . import _native

# A name, with its fields in order and then by name.
Call = tuple[str, tuple[Any, ...], dict[str, Any]]


class Resign(enum.Enum):
    """What a player gives in place of a move, to give up."""

    RESIGN = "resign"

    def __repr__(self) -> str:
        return "gatta.RESIGN"


RESIGN: Final = Resign.RESIGN


class String(str):
    """Text that is a `string` to the rules, even where a plain `str` would become a symbol."""

    __slots__ = ()


class Fact:
    """A fact or a move, such as `Fact("place", 2, 2)`.

    Its fields are read by index, or by unpacking. One that gatta gives also has them by name:
    `fact["row"]`, `fact.row` or `dict(fact)`. It prints as it is written in the rules.
    """

    __slots__ = ("_fields", "_kind", "_names")
    __match_args__ = ("kind", "fields")

    def __init__(self, kind: str, /, *fields: Any) -> None:
        self._kind = kind
        self._fields = _frozen(fields)
        self._names: tuple[str, ...] = ()

    @classmethod
    def _named(cls, kind: str, fields: tuple[Any, ...], names: tuple[str, ...]) -> Self:
        fact = cls.__new__(cls)
        fact._kind = kind
        fact._fields = fields
        fact._names = names
        return fact

    @property
    def kind(self) -> str:
        """The name of its kind. A field that is called `kind` is `fact["kind"]`."""
        return self._kind

    @property
    def fields(self) -> tuple[Any, ...]:
        """The values of its fields, in order."""
        return self._fields

    def keys(self) -> tuple[str, ...]:
        """The names of its fields, if gatta made it."""
        return self._names

    def __getitem__(self, field: int | str) -> Any:
        if not isinstance(field, str):
            return self._fields[field]
        if field not in self._names:
            raise KeyError(self._lacks(field))
        return self._fields[self._names.index(field)]

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_"):
            raise AttributeError(field)
        if field not in self._names:
            raise AttributeError(self._lacks(field))
        return self[field]

    def _lacks(self, field: str) -> str:
        return f"`{self}` has no field `{field}`; it knows the names ({', '.join(self._names)})"

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fact):
            return NotImplemented
        if self._kind != other._kind or self._fields != other._fields:
            return False
        return _can_be(self._fields, other._fields, bool(self._names)) and _can_be(
            other._fields, self._fields, bool(other._names)
        )

    def __lt__(self, other: "Fact") -> bool:
        if not isinstance(other, Fact):
            return NotImplemented
        return (self._kind, self._fields) < (other._kind, other._fields)

    def __hash__(self) -> int:
        return hash((self._kind, self._fields))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._named, (self._kind, self._fields, self._names)

    def __repr__(self) -> str:
        try:
            return _native.write_value(self)
        except (TypeError, ValueError, OverflowError):
            return f"Fact{(self._kind, *self._fields)!r}"


def _frozen(values: tuple[Any, ...] | list[Any]) -> tuple[Any, ...]:
    return tuple(_frozen(value) if isinstance(value, list | tuple) else value for value in values)


def _can_be(value: Any, equal: Any, is_from_gatta: bool) -> bool:
    """Whether a value can be to the rules what Python takes it to equal.

    `True` is not 1. A `str` from gatta is a symbol, though a user's may stand for a string.
    """
    if isinstance(value, tuple):
        return all(_can_be(a, b, is_from_gatta) for a, b in zip(value, equal, strict=True))
    if type(value) is str:
        return not (is_from_gatta and isinstance(equal, String))
    return not (type(value) is int and isinstance(equal, bool))


def is_text(what: object, values: tuple[Any, ...], fields: Mapping[str, Any]) -> bool:
    """Whether a call gives facts as they are written, and not the name of a kind."""
    return isinstance(what, str) and "(" in what and not values and not fields


def by_name(row: Any) -> dict[str, Any] | None:
    """The fields of a dict, a named tuple, a row of a DataFrame or a NumPy record."""
    if isinstance(row, Fact):
        return None
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if hasattr(row, "keys"):
        return dict(row)
    if names := getattr(getattr(row, "dtype", None), "names", None):
        return {name: row[name] for name in names}
    return None


def call_of(what: Fact | str, values: tuple[Any, ...], fields: dict[str, Any]) -> Call:
    """A fact, or a name with values, keywords or one mapping, in the one form that Rust takes."""
    if isinstance(what, Fact):
        if values or fields:
            raise TypeError(f"`{what}` is a whole fact, so it takes no more fields")
        return what.kind, what.fields, {}
    if not isinstance(what, str):
        raise TypeError(f"expected a Fact, or a name and then fields, but got {what!r}")
    if len(values) == 1 and (named := by_name(values[0])) is not None:
        return what, (), {**named, **fields}
    return what, values, fields


def pattern_of(kind: str | None, values: tuple[Any, ...], fields: dict[str, Any]) -> Call | None:
    """As `call_of`, where None stands for every fact."""
    if kind is not None:
        return call_of(kind, values, fields)
    if values or fields:
        raise TypeError("give the name of a kind before its fields")
    return None
