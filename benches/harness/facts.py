"""Facts in neither engine's syntax, and their text in both."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from harness.errors import BenchmarkError

Value = int | str
Row = tuple[Value, ...]
Facts = dict[str, list[Row]]
"""The rows of each kind of fact."""
Fields = Mapping[str, Sequence[str]]
"""The field names of each kind of fact."""

_WORD = re.compile(r"[\w-]+")
_GATTA_FACT = re.compile(r"(\w+)\(([^()]*)\)")
_CLIPS_SLOT = re.compile(r"\(\w+ ([^()]*)\)")


def write_gatta(path: Path, facts: Facts) -> None:
    """Write a `.facts` file."""
    with path.open("w", encoding="utf-8") as file:
        for kind, rows in facts.items():
            file.writelines(f"{kind}({', '.join(map(str, row))})\n" for row in rows)


def write_clips(path: Path, facts: Facts, fields: Fields) -> None:
    """Write a file for CLIPS's `load-facts`. A kind not in `fields` becomes ordered facts."""
    with path.open("w", encoding="utf-8") as file:
        for kind, rows in facts.items():
            if kind in fields:
                slots = " ".join(f"({field} {{}})" for field in fields[kind])
                file.writelines(f"({kind} {slots.format(*row)})\n" for row in rows)
            else:
                file.writelines(f"({kind} {' '.join(map(str, row))})\n" for row in rows)


def read_gatta(path: Path, fields: Fields) -> Facts:
    """Read a `.facts` file of integers and symbols, which must hold just the given kinds."""
    try:
        text = path.read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise BenchmarkError(f"cannot read {path}: {error}") from error
    facts = parse_gatta(re.sub(r"//.*", "", text))
    found = {(kind, len(row)) for kind, rows in facts.items() for row in rows}
    if found != {(kind, len(names)) for kind, names in fields.items()}:
        wanted = " and ".join(f"{kind}({', '.join(names)})" for kind, names in fields.items())
        raise BenchmarkError(f"{path} must hold {wanted} facts, and no others")
    return facts


def parse_gatta(text: str) -> Facts:
    """Parse facts as gatta writes them. The items of a list become fields."""
    facts: Facts = {}
    for fact in _GATTA_FACT.finditer(text):
        facts.setdefault(fact[1], []).append(_row(_WORD.findall(fact[2])))
    return facts


def parse_clips(text: str) -> Facts:
    """Parse what CLIPS's `save-facts` writes."""
    facts: Facts = {}
    for line in text.splitlines():
        kind, _, rest = line.removeprefix("(").removesuffix(")").partition(" ")
        words = _CLIPS_SLOT.findall(rest) if rest.startswith("(") else _WORD.findall(rest)
        facts.setdefault(kind, []).append(_row(words))
    return facts


def _row(words: Iterable[str]) -> Row:
    return tuple([int(word) if word.removeprefix("-").isdecimal() else word for word in words])
