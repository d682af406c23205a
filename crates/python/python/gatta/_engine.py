"""Programs, and their runs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NoReturn, Self

from . import _native
from ._errors import UsageError, check_counts, only
from ._reading import FactReader
from ._records import Activation, Diagnostic, Prompt, TestResult, Why, WhyNot
from ._source import Functions, Path, Source, Text
from ._values import Call, Fact, by_name, call_of, is_text

_ADD_ALL = 'add_all takes Facts, or the name of a kind and then its rows: add_all("stock", rows)'


class Program:
    """A rule file that is neither a game nor a policy. It never changes, and threads can share it.

    `params` override its `param`s, and `limits` such limits as `firings` and `steps`. `functions`
    and `actions` are what it declares as `native "name" fn ...` with no body.
    """

    def __init__(
        self,
        path: Path | Text,
        *,
        params: Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
        functions: Functions | None = None,
        actions: Functions | None = None,
    ) -> None:
        self._source = Source(path, params, limits, functions, actions)
        self._native = self._source.native.program()

    @classmethod
    def from_text(
        cls,
        text: str,
        *,
        name: str = "program.rules",
        params: Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
        functions: Functions | None = None,
        actions: Functions | None = None,
    ) -> Self:
        """Load rules as if they were in a file called `name`."""
        origin = Text(text, name)
        return cls(origin, params=params, limits=limits, functions=functions, actions=actions)

    @property
    def params(self) -> dict[str, Any]:
        """Its `param`s, with the values in force."""
        return self._native.parameters()

    def test(self) -> list[TestResult]:
        """Run its `test` blocks, as `gatta test` does. They call the real functions and actions."""
        return self._source.native.test()

    def check(self) -> list[Diagnostic]:
        """The warnings of `gatta check`."""
        return self._source.native.lint()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._source.options), (self._source.origin,)

    def __repr__(self) -> str:
        return f"<gatta.Program {self._source.name}>"


class Engine(FactReader):
    """A program's facts, and the cycle that fires its rules. Making one runs the `init` blocks.

    `history` keeps every firing, which `why` needs, and `savable` keeps what `save` needs. Both
    cost time and memory. `output` is given each line that the rules print, unless it is None; if it
    raises, the next `run` gives it that line again.
    `resume` is a file that `save` wrote, from which the run goes on.

    Wherever a method takes a fact, it can be a `Fact`, a kind's name followed by values, keywords
    or one dict, or text such as `"stock(tea, 3)"`.
    """

    def __init__(
        self,
        program: Program,
        *,
        seed: int = 0,
        strategy: str | None = None,
        history: bool = False,
        savable: bool = False,
        output: Callable[[str], object] | None = print,
        resume: Path | None = None,
    ) -> None:
        if not isinstance(program, Program):
            raise TypeError(f"an Engine runs a Program, but this is {program!r}")
        check_counts(0, seed=seed)
        self.program = program
        self.output = output
        self._unprinted: deque[str] = deque()
        self._native: _native.Engine = _native.Engine(
            program._native, seed, strategy, history, savable, resume
        )
        self._print(self._native.take_output())

    def add(self, fact: Fact | str, /, *values: Any, **fields: Any) -> None:
        """Assert a fact, or all those of a text."""
        if is_text(fact, values, fields):
            self._native.add_text(str(fact))
        else:
            self._native.add(call_of(fact, values, fields))

    def add_all(self, kind_or_facts: str | Iterable[Fact], rows: Any = None, /) -> None:
        """Assert `Fact`s, or a kind's rows: dicts, tuples or a DataFrame. On an error, add none."""
        if isinstance(kind_or_facts, str) == (rows is None):
            raise TypeError(_ADD_ALL)
        if not isinstance(kind_or_facts, str):
            self._native.add_all(_calls_of_facts(kind_or_facts))
        else:
            self._native.add_all(_calls(kind_or_facts, rows))

    def load_facts(self, path: Path, kind: str | None = None) -> None:
        """Assert the facts of a `.facts`, CSV, TSV or JSON file. A table is named for its kind."""
        self._native.load_facts(path if kind is None else f"{kind}={os.fspath(path)}")

    def remove(self, fact: Fact | str, /, *values: Any, **fields: Any) -> int:
        """Retract a fact, or those of a kind that have these fields, and say how many went."""
        if is_text(fact, values, fields):
            return sum(map(self.remove, self.program._native.parse(str(fact))))
        if isinstance(fact, Fact):
            return int(self._native.remove_fact(call_of(fact, values, fields)))
        return self._native.remove(call_of(fact, values, fields))

    def run(self, limit: int | None = None) -> Literal["quiet", "halt", "ask", "limit"]:
        """Fire rules until none is left, one halts or asks, or `limit` have fired; and say which.

        A firing that fails is undone, and the next `run` tries it again unless `skip` is called.
        """
        check_counts(1, limit=limit)
        self._print([])
        try:
            return self._native.run(limit, self._print)
        finally:
            lines = []
            # After Ctrl-C, a call that would not stop may still have the engine.
            with suppress(UsageError):
                lines = self._native.take_output()
            if lines:
                self._print(lines)

    def skip(self) -> bool:
        """Pass over the activation that would fire next, and say whether there was one."""
        return self._native.skip()

    @property
    def firings(self) -> int:
        """How many rules have fired."""
        return self._native.firings()

    @property
    def prompt(self) -> Prompt | None:
        """The question at which `run` has stopped."""
        return self._native.prompt()

    def answer(self, answer: object) -> None:
        """Answer the `prompt` with one of its choices, or with a value of its type."""
        self._native.answer(answer if isinstance(answer, str) else _native.write_value(answer))

    def why(self, fact: Fact | str, /, *values: Any, **fields: Any) -> Why:
        """The firings and facts behind a fact, and what removed it if it is gone."""
        if is_text(fact, values, fields):
            fact = only(self.program._native.parse(str(fact)), "fact")
        return self._native.why(call_of(fact, values, fields))

    def whynot(self, subject: Fact | str, /, *values: Any, **fields: Any) -> WhyNot:
        """Why a rule does not fire, or a fact is missing. A field left out, or `_`, is any."""
        if isinstance(subject, Fact) or values or fields:
            subject = self.program._native.write(call_of(subject, values, fields))
        return self._native.whynot(subject)

    def agenda(self, limit: int = 20) -> list[Activation]:
        """The activations that wait to fire, best first."""
        return self._native.agenda(limit)

    def save(self, path: Path) -> None:
        """Write the run to a file, whole or not at all, as `gatta run --save` does."""
        self._native.save(path)

    def _print(self, lines: list[str]) -> None:
        self._unprinted.extend(lines)
        while True:
            try:
                line = self._unprinted.popleft()
            except IndexError:
                return
            try:
                if self.output is not None:
                    self.output(line)
            except BaseException:
                self._unprinted.appendleft(line)
                raise

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Engine cannot be copied or pickled: save it, and resume from the file")

    def __repr__(self) -> str:
        return f"<gatta.Engine of {self.program._source.name}>"


def _calls_of_facts(facts: Iterable[Fact]) -> Iterator[Call]:
    for fact in facts:
        if not isinstance(fact, Fact):
            raise TypeError(_ADD_ALL)
        yield call_of(fact, (), {})


def _calls(kind: str, rows: Any) -> Iterator[Call]:
    if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
        rows = rows.to_dict("records")
    if isinstance(rows, Mapping | str):
        raise TypeError(f"the rows of `{kind}` must be a list or a DataFrame; for one, use add")
    for row in rows:
        if (named := by_name(row)) is not None:
            yield kind, (), named
        elif isinstance(row, Fact) and row.kind == kind:
            yield kind, row.fields, {}
        elif isinstance(row, Fact | str | bytes | Set) or not isinstance(row, Iterable):
            yield kind, (row,), {}
        else:
            yield kind, tuple(row), {}
