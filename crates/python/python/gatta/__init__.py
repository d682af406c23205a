"""A forward-chaining production system: rule files, games and policies that explain themselves.

A `Program` runs in an `Engine`. A `Game` is played from a `Position`, by a `Player` that follows
a `Policy`, or many times over by `match`. `gatta.pettingzoo` makes an environment of any game.
"""

from . import _native
from ._engine import Engine, Program
from ._errors import Error, LimitError, LoadError, RunError, UsageError
from ._game import Game, Position
from ._match import MatchResult, match
from ._player import Player, Policy
from ._records import (
    Activation,
    Cause,
    Derivation,
    Diagnostic,
    Explanation,
    Finding,
    Guess,
    Location,
    Mean,
    MoveExplanation,
    Prompt,
    Reason,
    Solution,
    Tally,
    TestResult,
    Why,
    WhyNot,
)
from ._values import RESIGN, Fact, String

__version__: str = _native.VERSION

__all__ = [
    "RESIGN",
    "Activation",
    "Cause",
    "Derivation",
    "Diagnostic",
    "Engine",
    "Error",
    "Explanation",
    "Fact",
    "Finding",
    "Game",
    "Guess",
    "LimitError",
    "LoadError",
    "Location",
    "MatchResult",
    "Mean",
    "MoveExplanation",
    "Player",
    "Policy",
    "Position",
    "Program",
    "Prompt",
    "Reason",
    "RunError",
    "Solution",
    "String",
    "Tally",
    "TestResult",
    "UsageError",
    "Why",
    "WhyNot",
    "match",
]
