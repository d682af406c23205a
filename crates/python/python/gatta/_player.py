"""Policies, and the players that follow them."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NoReturn, Self

from . import _native
from ._errors import check_counts, usage
from ._game import Game, Position
from ._records import Diagnostic, Explanation, TestResult
from ._source import Functions, Path, Source, Text
from ._values import RESIGN, Fact, Resign


class Policy:
    """A way of choosing moves in a game, by a bundled name or from a file. Threads can share it.

    Its `param`s are overridden by `params`, or as on the command line: `"alphabeta:depth=2"`.
    `functions` are what it declares as `native "name" fn ...` with no body.
    """

    def __init__(
        self,
        name: Path | Text,
        game: Game,
        *,
        params: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
    ) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"a Policy is for a Game, but this is {game!r}")
        if params and isinstance(name, str) and re.search(r":\s*\w+\s*=", name):
            raise usage(f"`{name}` has settings, and so has `params`", "give them all in one place")
        self.game = game
        self._source = Source(name, params, functions=functions)
        self._native = self._source.native.policy(game._native)
        self.name: str = self._source.name
        if params:
            written = [f"{key}={_native.write_value(value)}" for key, value in params.items()]
            self.name += ":" + ",".join(written)

    @classmethod
    def from_text(
        cls,
        text: str,
        game: Game,
        *,
        name: str = "policy.rules",
        params: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
    ) -> Self:
        """Load rules as if they were in a file called `name`."""
        return cls(Text(text, name), game, params=params, functions=functions)

    @property
    def params(self) -> dict[str, Any]:
        """Its own `param`s, with the values in force."""
        return self._native.parameters()

    @property
    def warnings(self) -> list[Diagnostic]:
        """Which of its hooks are off, and why."""
        return self._native.warnings()

    def test(self) -> list[TestResult]:
        """Run its file's `test` blocks on the game that the file names, as `gatta test` does."""
        return self._source.native.test()

    def explain(self, position: Position, *, seed: int = 0) -> Explanation:
        """Every move's score and reasons, for a player that has learnt nothing yet."""
        return Player(self, seed=seed).explain(position)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._source.options), (self._source.origin, self.game)

    def __repr__(self) -> str:
        return f"<gatta.Policy {self.name} for {self.game.name}>"


class Player:
    """Plays by a policy, and keeps that policy's facts from one decision and game to the next.

    `time_ms` is the time for each decision, in place of a search's own budget.
    """

    def __init__(self, policy: Policy, *, seed: int = 0, time_ms: int | None = None) -> None:
        if not isinstance(policy, Policy):
            raise TypeError(f"a Player follows a Policy, but this is {policy!r}")
        check_counts(1, time_ms=time_ms)
        self.policy = policy
        start = Position(policy.game, seed=seed)
        self._native = _native.Player(policy._native, start._native, seed, time_ms)

    def decide(self, position: Position) -> Fact | Resign:
        """Its move for the player whose turn it is. It reads only what that player sees."""
        move = self._native.decide(position._native)
        return RESIGN if move is None else move

    def explain(self, position: Position) -> Explanation:
        """The decision that `decide` would make now, with every move's score and reasons."""
        return self._native.explain(position._native)

    def finish_game(self, position: Position, player: str) -> None:
        """Let it learn from the final position, in which it was `player`, and get ready again."""
        self._native.finish_game(position._native, position.game._seat(player))

    def memory(self) -> list[Fact]:
        """The policy's facts that last for ever."""
        return self._native.memory()

    def take_output(self) -> list[str]:
        """The lines that the policy has printed since the last call."""
        return self._native.take_output()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Player cannot be copied or pickled, though its `policy` can")

    def __repr__(self) -> str:
        return f"<gatta.Player {self.policy.name}>"
