"""Games and policies in plain rules, compared by their rates. Each is one line of RACES."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from harness.errors import require
from harness.process import compile_rust
from harness.race import Lap, Race, Runner, by_depth
from harness.runners import Bitboards, Gatta, Match, Mcts, Perft, Played, Rollouts, Unit
from harness.settings import EXAMPLES, PROGRAMS, Settings

Prepare = Callable[[Settings], Race]

_NO_HOOKS = ["--no-hooks"]
_TWIN_DEPTH = 7

# The last seven moves of a game that `gomoku_search` played against itself. The whole game takes
# a minute without the compiler.
_GOMOKU_ENDING = PROGRAMS / "gomoku_ending.txt"


def openspiel(title: str, game: str, theirs: str) -> Prepare:
    """Race random games against OpenSpiel's game of that name."""

    def prepare(settings: Settings) -> Race:
        ours = Match(Gatta(settings.gatta, _NO_HOOKS), [_located(game), "random", "random"])
        return Race(title, "games", ours, Rollouts(theirs), "OpenSpiel", _same_mean)

    return prepare


def mcts(title: str, game: str, *, hooks: bool = False) -> Prepare:
    """Race the playouts of `mcts` against the game's own random match."""

    def prepare(settings: Settings) -> Race:
        gatta = Gatta(settings.gatta, [] if hooks else _NO_HOOKS)
        ours = Mcts(gatta, _located(game))
        rival = Match(gatta, [_located(game), "random", "random"])
        return Race(f"`mcts` in {title}", "playouts", ours, rival, "random match", _all_made)

    return prepare


def policy(
    game: str, player: str, seats: int = 2, unit: Unit = "games", board: Path | None = None
) -> Prepare:
    """Race a policy in every seat, with and without the compiler. `board` is the start."""
    title: str = f"`{player}` in `{game}`".replace(".rules", "")
    arguments: list[str] = [_located(game)] + [_located(player)] * seats
    if board is not None:
        arguments += ["--board", str(board)]

    def prepare(settings: Settings) -> Race:
        record: Path = settings.scratch / "games.jsonl"
        name, baseline = _baseline(settings)
        ours = Match(Gatta(settings.gatta, _NO_HOOKS), arguments, unit, record)
        rival = Match(baseline, arguments, unit, record)
        return Race(title, unit, ours, rival, name, partial(_same_games, ours, rival))

    return prepare


def perft(title: str, game: str) -> Prepare:
    """Race perft with and without the compiler."""

    def prepare(settings: Settings) -> Race:
        name, baseline = _baseline(settings)
        ours = Perft(Gatta(settings.gatta, _NO_HOOKS), _located(game))
        rival = Perft(baseline, _located(game))
        return Race(f"Perft of {title}", "leaves", ours, rival, name, _same_counts, by_depth)

    return prepare


def _located(name: str) -> str:
    """Find a rule file in `benches/programs/` or `examples/`. Any other name is a bundled one."""
    if (PROGRAMS / name).is_file():
        return str(PROGRAMS / name)
    return str(EXAMPLES / name) if ".rules" in name else name


def _baseline(settings: Settings) -> tuple[str, Gatta]:
    if settings.baseline is not None:
        return "baseline", Gatta(settings.baseline, _NO_HOOKS)
    return "--no-compile", Gatta(settings.gatta, [*_NO_HOOKS, "--no-compile"])


@dataclass(frozen=True)
class _Searches:
    """A match whose games are all alike, counted in nodes."""

    match: Match
    nodes_a_game: int

    def run(self, size: int) -> Lap:
        return replace(self.match.run(size), work=size * self.nodes_a_game)


def _twin(settings: Settings) -> Race:
    """Race `connect4_search` against the same search on hand-written bitboards."""
    # gatta's compiler uses every instruction that this processor has, so the twin may too.
    binary: str = compile_rust("connect4_bitboards", settings.scratch, "-Ctarget-cpu=native")
    rival = Bitboards(binary, _TWIN_DEPTH)
    expected: Any = rival.run(1).answer
    moves: list[str] = [f"drop({column})" for column in expected["moves"]]

    gatta = Gatta(settings.gatta)
    game: str = _located("connect4.rules")
    player: str = _located(f"connect4_search.rules:depth={_TWIN_DEPTH}")
    match = Match(gatta, [game, player, player], record=settings.scratch / "games.jsonl")

    def judge(ours: Lap, _: Lap) -> str:
        games: list[list[str]] = ours.answer.moves or match.run(1).answer.moves
        require(all(played == moves for played in games), "the twin plays other moves")
        plies: range = range(1, len(moves), 8)
        for ply in plies:
            position: str = " ".join(moves[:ply])
            report: Any = gatta.report("explain", game, player, "--moves", position)[0]
            nodes: int = report["search"]["nodes"]
            wanted: int = expected["nodes"][ply]
            require(nodes == wanted, f"move {ply + 1} took {nodes:,} nodes, not {wanted:,}")
        return f"the same {len(moves)} moves, and the same nodes for {len(plies)} of them"

    searches = _Searches(match, expected["total_nodes"])
    return Race("`connect4_search`", "nodes", searches, rival, "Rust twin", judge)


def _same_mean(ours: Lap, rival: Lap) -> str:
    played: Played = ours.answer
    mean: float = (played.wins - played.losses) / ours.size
    # A game's result has a standard deviation of at most 1.
    error: float = math.sqrt(1 / ours.size + 1 / rival.size)
    is_close: bool = abs(mean - rival.answer) <= 4 * error
    require(is_close, f"the mean is {mean:.4f}, but OpenSpiel's is {rival.answer:.4f}")
    return "means within four standard errors"


def _all_made(ours: Lap, _: Lap) -> str:
    require(ours.work == ours.size, f"{ours.work:,} playouts were made, not {ours.size:,}")
    return "every playout made"


def _same_games(our_side: Runner, rival_side: Runner, ours: Lap, rival: Lap) -> str:
    """Have the faster side play the slower one's match too."""
    if ours.size > rival.size:
        ours = our_side.run(rival.size)
    elif rival.size > ours.size:
        rival = rival_side.run(ours.size)
    require(ours.answer.moves == rival.answer.moves, "the moves differ")
    require(ours.answer == rival.answer, f"{ours.answer} is not {rival.answer}")
    return f"the same {'moves' if ours.answer.moves else 'totals'} in a match of {ours.size:,}"


def _same_counts(ours: Lap, rival: Lap) -> str:
    depth: int = min(ours.size, rival.size)
    is_same: bool = ours.answer[: depth + 1] == rival.answer[: depth + 1]
    require(is_same, f"the counts are {ours.answer}, but the rival's are {rival.answer}")
    return f"the same counts to depth {depth}"


RACES: dict[str, Prepare] = {
    "twin-connect4": _twin,
    "random-connect4": openspiel("Random Connect Four", "connect4.rules", "connect_four"),
    "random-reversi": openspiel("Random Reversi", "reversi.rules", "othello"),
    "random-breakthrough": openspiel("Random Breakthrough", "breakthrough.rules", "breakthrough"),
    "random-kalah": openspiel("Random Kalah", "kalah.rules", "mancala"),
    "random-chess": openspiel("Random chess", "chess_by_hand.rules", "chess"),
    "mcts-connect4": mcts("Connect Four", "connect4.rules"),
    "mcts-reversi": mcts("Reversi", "reversi.rules"),
    "mcts-breakthrough": mcts("Breakthrough", "breakthrough.rules"),
    "mcts-kalah": mcts("Kalah", "kalah.rules"),
    "mcts-chess": mcts("chess", "chess_by_hand.rules"),
    "mcts-gomoku": mcts("Gomoku", "gomoku"),
    "mcts-gomoku-hook": mcts("Gomoku, by its hook", "gomoku", hooks=True),
    "compiled-connect4-search": policy("connect4.rules", "connect4_search.rules"),
    "compiled-connect4-lines": policy("connect4.rules", "connect4_lines.rules"),
    "compiled-gomoku-search": policy("gomoku", "gomoku_search.rules", board=_GOMOKU_ENDING),
    "compiled-drop7-random": policy("drop7", "random", seats=1),
    "compiled-drop7-features": policy("drop7", "features", seats=1, unit="moves"),
    "compiled-draughts": policy("draughts.rules", "draughts_search.rules", unit="moves"),
    "compiled-tiles": policy("tiles.rules", "tiles_search.rules:depth=1", seats=1, unit="moves"),
    "compiled-hex": policy("hex.rules", "hex_search.rules", unit="moves"),
    "compiled-boxes": policy("boxes.rules", "boxes_search.rules", unit="moves"),
    "compiled-perft-reversi": perft("Reversi", "reversi.rules"),
    "compiled-perft-breakthrough": perft("Breakthrough", "breakthrough.rules"),
    "compiled-perft-chess": perft("chess", "chess_by_hand.rules"),
}
