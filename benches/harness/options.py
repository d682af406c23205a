"""The command line."""

import argparse
import math
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.workloads import WORKLOADS


@dataclass(frozen=True)
class Options:
    """What the user asked for."""

    gatta: str
    workloads: list[str]
    scale: float
    repeat: int
    data: Path | None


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
        choices=WORKLOADS,
        metavar="NAME",
        help=f"run just this workload; may be repeated ({', '.join(WORKLOADS)})",
    )
    parser.add_argument(
        "--scale", type=float, default=1.0, metavar="N", help="multiply generated sizes, as by 0.1"
    )
    parser.add_argument(
        "--repeat", type=int, default=3, metavar="N", help="keep the fastest of N runs (default 3)"
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="read manners128.facts and waltz50.facts from DIR"
    )
    given = parser.parse_args()

    if sys.platform != "linux":
        parser.error("memory can be measured only on Linux")
    if not 0 < given.scale < math.inf:
        parser.error("--scale must be a number above 0")
    if given.repeat < 1:
        parser.error("--repeat must be at least 1")
    if given.data is not None and not given.data.is_dir():
        parser.error(f"--data: {given.data} is not a folder")
    named = os.environ.get("GATTA", "")
    gatta = shutil.which(named)
    if gatta is None:
        parser.error(f"GATTA: {named!r} is not a program")
    workloads = list(dict.fromkeys(given.only or WORKLOADS))
    return Options(gatta, workloads, given.scale, given.repeat, given.data)
