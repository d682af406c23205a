"""The command line."""

import argparse
import math
import os
import shutil
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from harness.workloads import WORKLOADS
from harness.workloads.rates import RACES

_NAMES: list[str] = [*WORKLOADS, *RACES]


@dataclass(frozen=True)
class Options:
    """What the user asked for."""

    gatta: str
    workloads: list[str]
    scale: float
    repeat: int | None
    data: Path | None
    baseline: str | None


def parse() -> Options:
    """Read the arguments and the environment, and exit with status 2 if they are wrong."""
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description="Run the same workloads on gatta and its rivals, and compare the cost.",
        epilog="Set GATTA to a binary to measure that one, and skip the build.",
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="run just this workload, or those that match a pattern such as 'mcts-*', or "
        f"'rates' for all that compare rates; may be repeated ({', '.join(_NAMES)})",
    )
    parser.add_argument(
        "--scale",
        type=float,
        default=1.0,
        metavar="N",
        help="multiply generated sizes, as by 0.1; a rate is measured for about N seconds",
    )
    parser.add_argument(
        "--repeat",
        type=int,
        metavar="N",
        help="keep the fastest of N runs (default 3, or 1 for a rate)",
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="read manners128.facts and waltz50.facts from DIR"
    )
    parser.add_argument(
        "--baseline", metavar="BINARY", help="compare with this gatta, in place of --no-compile"
    )
    given = parser.parse_args()

    if sys.platform != "linux":
        parser.error("memory can be measured only on Linux")
    if not 0 < given.scale < math.inf:
        parser.error("--scale must be a number above 0")
    if given.repeat is not None and given.repeat < 1:
        parser.error("--repeat must be at least 1")
    if given.data is not None and not given.data.is_dir():
        parser.error(f"--data: {given.data} is not a folder")
    named = os.environ.get("GATTA", "")
    gatta = shutil.which(named)
    if gatta is None:
        parser.error(f"GATTA: {named!r} is not a program")
    if given.baseline is not None and shutil.which(given.baseline) is None:
        parser.error(f"--baseline: {given.baseline!r} is not a program")
    chosen: list[str] = []
    for pattern in given.only or ["*"]:
        names: list[str] = _matching(pattern)
        if not names:
            parser.error(f"--only: no workload matches {pattern!r}; --help lists them")
        chosen += names
    workloads: list[str] = list(dict.fromkeys(chosen))
    return Options(gatta, workloads, given.scale, given.repeat, given.data, given.baseline)


def _matching(pattern: str) -> list[str]:
    if pattern == "rates":
        return list(RACES)
    return [name for name in _NAMES if fnmatchcase(name, pattern)]
