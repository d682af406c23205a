"""Two programs that may differ a thousandfold, so each gets a job of its own size."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

# A guess from a short run is rough, so a job grows by at most this factor at a time.
_MOST_GROWTH = 30


@dataclass(frozen=True)
class Lap:
    """One timed run. `size` is what was asked for, and `work` is in the race's unit."""

    size: int
    work: int
    seconds: float
    answer: Any

    @property
    def rate(self) -> float:
        """The work for each second of CPU time."""
        return self.work / self.seconds


class Runner(Protocol):
    """One side of a race."""

    def run(self, size: int) -> Lap:
        """Do a job of this size, which is 1 or more, on one thread."""


Sizing = Callable[[Runner, float], Lap]
"""Runs ever larger jobs, and gives the first that takes about so many seconds."""


def by_count(runner: Runner, seconds: float) -> Lap:
    """Size a job whose time is a start-up, and then grows in step with its size."""
    first: Lap = runner.run(1)
    lap: Lap = first
    while lap.seconds < 0.75 * seconds:
        each: float = lap.seconds
        if lap.size > 1:
            each = (lap.seconds - first.seconds) / (lap.size - 1)
        size: int = _MOST_GROWTH * lap.size
        if each > 0:
            size = min(size, math.ceil(seconds / each))
        lap = runner.run(max(size, lap.size + 1))
    return lap


def by_depth(runner: Runner, seconds: float) -> Lap:
    """Size a job that takes many times as long at each step, so it stops well short."""
    first: Lap = runner.run(1)
    lap: Lap = first
    while lap.seconds - first.seconds < 0.25 * seconds:
        deeper: Lap = runner.run(lap.size + 1)
        # Every game has ended.
        if deeper.work == 0:
            break
        lap = deeper
    return lap


@dataclass(frozen=True)
class Rates:
    """What a race found."""

    title: str
    unit: str
    verdict: str
    rival_name: str
    ours: Lap
    rival: Lap


@dataclass(frozen=True)
class Race:
    """A kind of job for gatta and a rival.

    `judge` takes gatta's lap and the rival's. It raises BenchmarkError if they disagree, and
    otherwise says what it checked.
    """

    title: str
    unit: str
    ours: Runner
    rival: Runner
    rival_name: str
    judge: Callable[[Lap, Lap], str]
    sizing: Sizing = by_count

    def hold(self, seconds: float, repeat: int) -> Rates:
        """Size and check both jobs, then run the sides in turn and keep each one's fastest lap."""
        ours: Lap = self.sizing(self.ours, seconds)
        rival: Lap = self.sizing(self.rival, seconds)
        verdict: str = self.judge(ours, rival)
        for _ in range(repeat - 1):
            ours = _faster(ours, self.ours.run(ours.size))
            rival = _faster(rival, self.rival.run(rival.size))
        return Rates(self.title, self.unit, verdict, self.rival_name, ours, rival)


def _faster(one: Lap, other: Lap) -> Lap:
    return one if one.seconds <= other.seconds else other
