"""The sides of the races. All but OpenSpiel are timed as whole processes, compiling included."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from harness.process import timed_json
from harness.race import Lap
from harness.workloads.playouts import OpenSpiel

# Recording so few games costs nothing that can be measured.
_MOST_RECORDED = 100

Unit = Literal["games", "moves"]


@dataclass(frozen=True)
class Gatta:
    """A binary, and the flags that it always gets."""

    binary: str
    flags: Sequence[str] = ()

    def report(self, *arguments: str) -> tuple[Any, float]:
        """Give a command's JSON, and its CPU time."""
        shared: list[str] = ["--json", "--seed", "1", "--threads", "1"]
        return timed_json([self.binary, *arguments, *shared, *self.flags])


@dataclass(frozen=True)
class Played:
    """What came of a match. `moves` has each game's, if the match was short enough to record."""

    wins: int
    losses: int
    mean_length: float
    measures: dict[str, float]
    moves: list[list[str]]


@dataclass(frozen=True)
class Match:
    """`gatta match`, whose size is a number of games. It records moves only if given a file."""

    gatta: Gatta
    arguments: Sequence[str]
    unit: Unit = "games"
    record: Path | None = None

    def run(self, size: int) -> Lap:
        """Answer with a Played."""
        record: Path | None = self.record if size <= _MOST_RECORDED else None
        flags: list[str] = ["--games", str(size), "--fixed-seats"]
        if record is not None:
            record.unlink(missing_ok=True)
            flags += ["--record", str(record)]
        report, seconds = self.gatta.report("match", *self.arguments, *flags)
        played = Played(
            wins=report["players"][0]["wins"],
            losses=report["players"][0]["losses"],
            mean_length=report["mean_length"],
            measures={name: measure["mean"] for name, measure in report["measures"].items()},
            moves=[] if record is None else _recorded_moves(record),
        )
        work: int = size if self.unit == "games" else round(size * played.mean_length)
        return Lap(size, work, seconds, played)


def _recorded_moves(record: Path) -> list[list[str]]:
    lines: list[str] = record.read_text(encoding="utf-8").splitlines()
    # The first line describes the match.
    return [json.loads(line)["moves"] for line in lines[1:]]


@dataclass(frozen=True)
class Perft:
    """`gatta perft`, whose size is a depth and whose work is the leaves."""

    gatta: Gatta
    game: str

    def run(self, size: int) -> Lap:
        """Answer with the count at each depth."""
        report, seconds = self.gatta.report("perft", self.game, "--depth", str(size))
        counts: list[int] = report["sequences"]
        return Lap(size, counts[-1], seconds, counts)


@dataclass(frozen=True)
class Mcts:
    """The first decision of a game, so that a playout is as long as a random game."""

    gatta: Gatta
    game: str

    def run(self, size: int) -> Lap:
        """Make so many playouts, and answer with the move."""
        report, seconds = self.gatta.report("explain", self.game, f"mcts:playouts={size}")
        return Lap(size, report["search"]["nodes"], seconds, report["chosen"])


@dataclass(frozen=True)
class Rollouts:
    """OpenSpiel's random games, timed inside one call of its C++."""

    game: str

    def run(self, size: int) -> Lap:
        """Answer with the first player's mean return."""
        report: Any = OpenSpiel(self.game, size).report()
        return Lap(size, size, report["seconds"], report["mean"])


@dataclass(frozen=True)
class Bitboards:
    """`benches/connect4_bitboards.rs`, whose size is a number of games and whose work is nodes."""

    binary: str
    depth: int

    def run(self, size: int) -> Lap:
        """Answer with the moves of a game, and the nodes that each took."""
        report, seconds = timed_json([self.binary, str(self.depth), str(size)])
        return Lap(size, report["total_nodes"], seconds, report)
