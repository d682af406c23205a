"""Matches."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _html, _native
from ._errors import check_counts, only, usage
from ._game import Game, Position
from ._player import Player, Policy
from ._records import Mean, Report, Tally
from ._source import Path
from ._values import RESIGN, Call, Fact, Resign, call_of

PythonPlayer = Callable[[Position], Fact | str | Resign]
Entrant = Policy | Path | PythonPlayer

_POINTS = {"win": 1.0, "draw": 0.5, "loss": 0.0}
_COLUMNS = {"game", "seat", "player", "opponent", "outcome", "score", "payoff", "length", "moves"}


@dataclass(frozen=True)
class _Settings:
    games: int
    seed: int
    threads: int | None
    fixed_seats: bool
    random_openings: int
    draw_after: int | None
    time_ms: int | None
    rows: bool
    moves: bool


class _Seat:
    """A Python player, as `matches.rs` calls it."""

    def __init__(self, name: str, game: Game, player: PythonPlayer) -> None:
        self.name = name
        self.game = game
        self.player = player

    def decide(self, native: _native.Position, seed: int) -> Call | None:
        move = self.player(Position._of(self.game, native, seed))
        if move is RESIGN:
            return None
        if isinstance(move, str) and "(" in move:
            move = only(self.game._native.parse(move), "move")
        if not isinstance(move, Fact | str):
            raise TypeError(f"`{self.name}` must return a move or gatta.RESIGN, but gave {move!r}")
        return call_of(move, (), {})

    def finish_game(self, native: _native.Position, seat: int) -> None:
        if finish := getattr(self.player, "finish_game", None):
            finish(Position._of(self.game, native, 0), self.game.players[seat])


class MatchResult:
    """The results of a match. `players` and `payoffs` are by player, and `measures` by name."""

    def __init__(
        self, game: Game, names: list[str], report: Report, games: _native.Games | None
    ) -> None:
        self.game = game
        self.games: int = report.games
        self.mean_length: float = report.mean_length
        self.players: dict[str, Tally] = dict(zip(names, report.tallies, strict=True))
        self.payoffs: dict[str, Mean] = dict(zip(names, report.payoffs, strict=False))
        self.measures: dict[str, Mean] = dict(zip(game.measures, report.measures, strict=True))
        self._games = games

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each seat of each game, which `pandas.DataFrame` takes."""
        if self._games is None:
            raise usage("this match kept only its totals", "leave out `rows=False`")
        names = list(self.players)
        columns = [f"measure_{name}" if name in _COLUMNS else name for name in self.measures]
        rows = []
        for number, seating, outcomes, payoffs, length, measures, moves in self._games.records():
            for seat, player in enumerate(seating):
                row: dict[str, Any] = {"game": number, "seat": self.game.players[seat]}
                row["player"] = names[player]
                if len(seating) == 2:
                    row["opponent"] = names[seating[1 - seat]]
                row["outcome"] = outcomes[seat]
                row["score"] = _POINTS[outcomes[seat]]
                if payoffs:
                    row["payoff"] = payoffs[seat]
                row["length"] = length
                row.update(zip(columns, measures, strict=True))
                if moves:
                    row["moves"] = " ".join(moves)
                rows.append(row)
        return rows

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __getstate__(self) -> dict[str, Any]:
        rows = {} if self._games is None else {"rows": self.rows}
        return {**vars(self), **rows, "_games": None}

    def _title(self) -> str:
        games = "1 game" if self.games == 1 else f"{self.games:,} games"
        return f"{games} of {self.game.name}, {self.mean_length:.1f} moves long on average"

    def _tables(self) -> list[list[list[str]]]:
        players = [["player", "wins", "draws", "losses", "score"]]
        for name, tally in self.players.items():
            counts = [f"{count:,}" for count in (tally.wins, tally.draws, tally.losses)]
            players.append([name, *counts, f"{tally.score:.1%}"])
        tables = [players]
        for heading, means in (("payoff", self.payoffs), ("measure", self.measures)):
            if means:
                tables.append([[heading, "mean", "standard error"]])
                for name, mean in means.items():
                    tables[-1].append([name, f"{mean.mean:,.3f}", f"{mean.standard_error:,.3f}"])
        return tables

    def __repr__(self) -> str:
        return "\n\n".join([self._title(), *map(_aligned, self._tables())])

    def _repr_html_(self) -> str:
        page = f"<p>{_html.escape(self._title())}</p>"
        for headings, *rows in self._tables():
            page += _html.table(headings, [[_html.escape(cell) for cell in row] for row in rows])
        return page


def match(
    game: Game | Path,
    players: Iterable[Entrant] | Mapping[str, Entrant],
    *,
    games: int = 100,
    seed: int = 0,
    threads: int | None = None,
    fixed_seats: bool = False,
    random_openings: int = 0,
    draw_after: int | None = None,
    time_ms: int | None = None,
    rows: bool = True,
    moves: bool = False,
) -> MatchResult:
    """Play many games, as `gatta match` does. With more players than seats, it is a round robin.

    A player is a `Policy`, the name or file of one, or a function from a `Position` to a move. That
    function is given only what its seat sees. If it has a method `finish_game(position, player)`,
    that is called after each game. In a dict, the keys name the players.

    `threads` is by default every core, or with a Python player one, so that it meets the games in
    order. `moves` adds each game's moves to the rows, and `rows=False` keeps only the totals.
    """
    check_counts(1, games=games, threads=threads, draw_after=draw_after, time_ms=time_ms)
    check_counts(0, seed=seed, random_openings=random_openings)
    if draw_after is not None and draw_after <= random_openings:
        raise usage(f"`draw_after={draw_after}` would end every game within its random opening")
    if not isinstance(game, Game):
        game = Game(game)
    entrants = _entrants(game, players)
    seated: list[tuple[str, object]] = []
    for name, entrant in entrants.items():
        if isinstance(entrant, Policy):
            seated.append((name, entrant._native))
        else:
            seated.append((name, _Seat(name, game, entrant)))
            threads = threads or 1
    settings = _Settings(
        games, seed, threads, fixed_seats, random_openings, draw_after, time_ms, rows, moves
    )
    report, played = _native.play_match(game._native, seated, settings)
    return MatchResult(game, list(entrants), report, played if rows else None)


def _entrants(
    game: Game, players: Iterable[Entrant] | Mapping[str, Entrant]
) -> dict[str, Policy | PythonPlayer]:
    """Load the policies, and give each player a name of its own."""
    if isinstance(players, str):
        raise TypeError(f"the players must be a list, as in [{players!r}]")
    if isinstance(players, Mapping):
        return {str(name): _loaded(game, player) for name, player in players.items()}
    entrants: dict[str, Policy | PythonPlayer] = {}
    for player in players:
        entrant = _loaded(game, player)
        if isinstance(entrant, Policy):
            name = entrant.name
        else:
            name = getattr(entrant, "__name__", type(entrant).__name__)
        unique = name
        count = 1
        while unique in entrants:
            count += 1
            unique = f"{name} #{count}"
        entrants[unique] = entrant
    return entrants


def _loaded(game: Game, player: Entrant) -> Policy | PythonPlayer:
    if isinstance(player, str | os.PathLike):
        return Policy(player, game)
    if isinstance(player, Policy) and player.game is not game:
        advice = "give the match the same object, which is `policy.game`"
        raise usage(f"`{player.name}` was loaded for another `Game` than this match's", advice)
    if isinstance(player, Policy) or callable(player):
        return player
    if isinstance(player, Player):
        raise TypeError(
            "a match makes its own `Player`s: give it `player.policy`, or `player.decide` to have "
            "this one choose the moves"
        )
    raise TypeError(f"a player is a Policy, a name, a file or a function, but this is {player!r}")


def _aligned(table: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for name, *numbers in table:
        cells = [name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])]
        lines.append("  ".join(cells))
    return "\n".join(lines)
