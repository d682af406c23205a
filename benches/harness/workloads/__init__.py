"""The workloads. To add one, write a module whose `prepare` gives a Contest, and list it here.

Games and policies that are compared by their rates are listed in `rates.py`.
"""

from collections.abc import Callable
from typing import Any

from harness.contest import Contest
from harness.settings import Settings
from harness.workloads import (
    closure,
    counter,
    evolve,
    growth,
    load,
    manners,
    many_rules,
    playouts,
    waltz,
)

WORKLOADS: dict[str, Callable[[Settings], Contest[Any]]] = {
    "manners": manners.prepare,
    "waltz": waltz.prepare,
    "counter": counter.prepare,
    "closure": closure.prepare,
    "rules": many_rules.prepare,
    "load": load.prepare,
    "greatest": growth.greatest,
    "bands": growth.bands,
    "supports": growth.supports,
    "tictactoe": playouts.tictactoe,
    "connect4": playouts.connect4,
    "gomoku": playouts.gomoku,
    "gomoku-hook": playouts.gomoku_with_hook,
    "drop7": playouts.drop7,
    "threads": playouts.threads,
    "evolve": evolve.prepare,
}
