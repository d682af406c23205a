"""Games between random players. An answer is a mean: the first player's result, or the rounds."""

import json
import math
import sys
import time
from dataclasses import dataclass, replace
from typing import Any

from harness.contest import Contest, Cost, Entrant
from harness.errors import require
from harness.process import compile_rust, cost_of, output_of
from harness.settings import EXAMPLES, Settings


@dataclass(frozen=True)
class GattaMatch:
    """`gatta match`, measured as a whole process."""

    command: list[str]
    name: str = "gatta"
    is_by_the_clock: bool = False

    def answer(self) -> float:
        """Give the mean of the first measure, or else wins less losses for each game."""
        report = json.loads(output_of([*self.command, "--json"]))
        first = report["players"][0]
        means = (float(measure["mean"]) for measure in report["measures"].values())
        return next(means, float(first["wins"] - first["losses"]) / int(report["games"]))

    def measure(self) -> Cost:
        """Run as a user would."""
        start = time.perf_counter()
        cost = cost_of(self.command)
        return replace(cost, seconds=time.perf_counter() - start) if self.is_by_the_clock else cost


@dataclass(frozen=True)
class OpenSpiel:
    """OpenSpiel's own rollouts, timed without Python."""

    game: str
    games: int
    name: str = "OpenSpiel"

    def answer(self) -> float:
        """Give the first player's mean return."""
        return float(self.report()["mean"])

    def measure(self) -> Cost:
        """Give the cost of the one call that plays every game."""
        report = self.report()
        return Cost(report["seconds"], report["kibibytes"])

    def report(self) -> Any:
        """Play the games in a fresh process, and give its JSON."""
        worker = [sys.executable, "-m", "harness.openspiel_worker"]
        return json.loads(output_of([*worker, self.game, str(self.games)]))


@dataclass(frozen=True)
class BareLoop:
    """`benches/drop7_bare.rs`, measured as a whole process."""

    command: list[str]
    name: str = "bare loop"

    def answer(self) -> float:
        """Give the mean of the rounds."""
        return float(output_of(self.command))

    def measure(self) -> Cost:
        """Run it once."""
        return cost_of(self.command)


def tictactoe(settings: Settings) -> Contest[float]:
    """Play in plain rules, beside OpenSpiel."""
    return _beside_openspiel(settings, "Tic-tac-toe", "tictactoe", "tic_tac_toe", 1_000_000)


def connect4(settings: Settings) -> Contest[float]:
    """Play in plain rules, beside OpenSpiel."""
    game = str(EXAMPLES / "connect4.rules")
    return _beside_openspiel(settings, "Connect Four", game, "connect_four", 100_000)


def gomoku(settings: Settings) -> Contest[float]:
    """Play in plain rules, beside OpenSpiel."""
    return _beside_openspiel(settings, "Gomoku", "gomoku", "gomoku", 20_000)


def gomoku_with_hook(settings: Settings) -> Contest[float]:
    """Play by the hook, beside OpenSpiel."""
    games = settings.scaled(20_000)
    ours = _match(settings, ["gomoku", "random", "random"], games)
    return _sampled("Gomoku by its hook", games, ours, OpenSpiel("gomoku", games))


def drop7(settings: Settings) -> Contest[float]:
    """Play by the hook, beside a bare loop over the same bitboards."""
    games: int = settings.scaled(200_000)
    bare: str = compile_rust("drop7_bare", settings.scratch)
    ours = _match(settings, ["drop7", "random"], games)
    return _sampled("Drop7 by its hook", games, ours, BareLoop([bare, str(games)]), deviation=2)


def threads(settings: Settings) -> Contest[float]:
    """Play one match on two threads and on one, timed by the clock."""
    games, players = settings.scaled(200_000), ["gomoku", "random", "random", "--no-hooks"]
    two, one = (
        replace(_match(settings, players, games, count), name=name, is_by_the_clock=True)
        for count, name in ((2, "gatta"), (1, "one thread"))
    )
    return Contest(f"Gomoku on two threads, {games:,} games", two, one, "a mean of {}".format)


def _beside_openspiel(
    settings: Settings, title: str, game: str, theirs: str, usual_games: int
) -> Contest[float]:
    games = settings.scaled(usual_games)
    ours = _match(settings, [game, "random", "random", "--no-hooks"], games)
    return _sampled(title, games, ours, OpenSpiel(theirs, games))


def _match(settings: Settings, arguments: list[str], games: int, threads: int = 1) -> GattaMatch:
    flags = f"--games {games} --fixed-seats --seed 1 --threads {threads}".split()
    return GattaMatch([settings.gatta, "match", *arguments, *flags])


def _sampled(
    title: str, games: int, ours: Entrant[float], rival: Entrant[float], deviation: float = 1
) -> Contest[float]:
    """`deviation` bounds the standard deviation of one game's result."""

    def compare(our_mean: float, their_mean: float) -> None:
        is_close = abs(our_mean - their_mean) <= 4 * deviation * math.sqrt(2 / games)
        require(is_close, f"the mean is {our_mean:.4f}, but {rival.name}'s is {their_mean:.4f}")

    verdict = "means within four standard errors"
    return Contest(f"{title}, {games:,} games", ours, rival, lambda _: verdict, compare)
