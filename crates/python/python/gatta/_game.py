"""Games, and their positions."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NoReturn, Self

from . import _html, _native
from ._errors import check_counts, usage
from ._reading import FactReader
from ._records import Diagnostic, Outcome, Solution, WhyNot
from ._source import Path, Source, Text
from ._values import Fact, Resign, call_of, is_text


class Game:
    """A game's rules, by a bundled name or from a file. Threads can share it.

    `params` override its `param`s, and `limits` such limits as `moves` and `nodes`.
    """

    def __init__(
        self,
        name: Path | Text,
        *,
        params: Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
    ) -> None:
        self._source = Source(name, params, limits)
        self._native = self._source.native.game()
        self.name: str = self._native.name()
        self.players: tuple[str, ...] = tuple(self._native.players())

    @classmethod
    def from_text(
        cls,
        text: str,
        *,
        name: str = "game.rules",
        params: Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
    ) -> Self:
        """Load rules as if they were in a file called `name`."""
        return cls(Text(text, name), params=params, limits=limits)

    @property
    def params(self) -> dict[str, Any]:
        """Its `param`s, with the values in force."""
        return self._native.parameters()

    @property
    def measures(self) -> list[str]:
        """The names of its `measure`s."""
        return self._native.measures()

    @property
    def warnings(self) -> list[Diagnostic]:
        """Which of its hooks are off, and why."""
        return self._native.warnings()

    def possible_moves(self) -> list[Fact]:
        """Every move that a player could have, in the order of values. Some may never be legal."""
        return self._native.possible_moves()

    def _seat(self, player: str) -> int:
        if player not in self.players:
            advice = f"the players are {', '.join(self.players)}"
            raise usage(f"`{self.name}` has no player {player!r}", advice)
        return self.players.index(player)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._source.options), (self._source.origin,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<gatta.Game {self.name}>"


class Position(FactReader):
    """A game in progress. Players are given by their names.

    It starts as the game does, or from a picture such as `board="X../.O./..."` and the player whose
    `turn` it is. `seed` decides chance. In a position that a match gives to a Python player, `seed`
    is a new number for each decision, from which that player can draw.
    """

    def __init__(
        self, game: Game, *, seed: int = 0, board: str | None = None, turn: str | None = None
    ) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"a Position is of a Game, but this is {game!r}")
        if turn is not None and board is None:
            raise usage("`turn` needs a `board`")
        check_counts(0, seed=seed)
        self.game = game
        self._seed = seed
        self._native: _native.Position = _native.Position(game._native, seed, board, turn)

    @classmethod
    def _of(cls, game: Game, native: _native.Position, seed: int) -> Self:
        position = cls.__new__(cls)
        position.game = game
        position._seed = seed
        position._native = native
        return position

    @property
    def seed(self) -> int:
        """The seed that it was given. For another, take a `copy(seed=...)`."""
        return self._seed

    @property
    def turn(self) -> str:
        """The player whose turn it is."""
        return self.game.players[self._native.turn()]

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._native.is_over()

    @property
    def is_chance_due(self) -> bool:
        """Whether the next move is chance's."""
        return self._native.is_chance_due()

    def legal_moves(self) -> list[Fact]:
        """They are chance's if it is due, and there are none once the game is over."""
        return self._native.legal_moves()

    def odds(self) -> dict[Fact, float]:
        """The probability of each of chance's moves, if it is due."""
        return dict(zip(self.legal_moves(), self._native.odds(), strict=False))

    def moves(self) -> list[Fact]:
        """The moves so far, chance's included."""
        return self._native.moves()

    def play(self, move: Fact | str | Resign, /, *values: Any, **fields: Any) -> None:
        """Play a `Fact`, a move by its name and fields, the moves of a text, or `RESIGN`.

        After an error nothing has changed.
        """
        if isinstance(move, Resign):
            self.resign()
        elif is_text(move, values, fields):
            self._native.play_text(self.game._native, str(move))
        else:
            self._native.play(call_of(move, values, fields))

    def play_chance(self) -> None:
        """Play chance's moves, drawn from the seed, until a player is due."""
        self._native.play_chance()

    def resign(self) -> None:
        """The player whose turn it is gives up."""
        self._native.resign()

    def undo(self) -> bool:
        """Take back the last move, and say whether there was one."""
        return self._native.undo()

    def copy(self, *, seed: int | None = None) -> Self:
        """A position to play on, which leaves this one as it is.

        It draws the same chance as this one will, unless it is given a `seed` of its own.
        """
        check_counts(0, seed=seed)
        return self._of(self.game, self._native.copy(seed), self.seed if seed is None else seed)

    def seen_by(self, player: str) -> Self:
        """Only what a player sees, which never includes what chance will draw.

        If the game hides anything, the view refuses to play, `perft` and `whynot`. Its queries and
        functions read only the visible facts, but a finished game has its true payoffs.
        """
        # The seed would give away the deal.
        return self._of(self.game, self._native.seen_by(self.game._seat(player)), 0)

    def outcome(self, player: str) -> Outcome | None:
        """How the game ended for a player, if it has."""
        return self._native.outcome(self.game._seat(player))

    def payoff(self, player: str) -> float | None:
        """What the finished game is worth to a player, if it declares a `payoff`."""
        return self._native.payoff(self.game._seat(player))

    def measures(self) -> dict[str, Any]:
        """The game's `measure`s, by name."""
        return self._native.measures()

    def whynot(self, subject: Fact | str, /, *values: Any, **fields: Any) -> WhyNot:
        """Why a move is illegal, a fact is missing, or one of the game's rules does not fire."""
        if isinstance(subject, Fact) or values or fields:
            subject = self.game._native.write(call_of(subject, values, fields))
        return self._native.whynot(subject)

    def solve(self, strategy: str | None = None, estimate: str | None = None) -> Solution:
        """Its exact value and best line, as `gatta solve` gives. The options are a puzzle's."""
        return self._native.solve(strategy, estimate)

    def perft(self, depth: int) -> list[int]:
        """How many sequences of 0, 1, ... `depth` moves can be played from here."""
        return self._native.perft(depth)

    def take_output(self) -> list[str]:
        """The lines that the game's rules have printed since the last call."""
        return self._native.take_output()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Position cannot be pickled: send its game and its `moves()`")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        return self._native.board() or "\n".join(map(str, self.facts()))

    def _repr_html_(self) -> str:
        return _html.preformatted(self)
