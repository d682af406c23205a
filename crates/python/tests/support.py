from pathlib import Path

import gatta

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"

# Only a test that has failed waits this long.
TIMEOUT = 120

ENDLESS = "fact n(n: int) key()  init { n(0) }  rule up { when n(?n) then assert n(?n + 1) }"


def engine_of(text, *, functions=None, actions=None, limits=None, **options):
    program = gatta.Program.from_text(text, functions=functions, actions=actions, limits=limits)
    return gatta.Engine(program, **options)


def example(name):
    return gatta.Game(EXAMPLES / f"{name}.rules")


def first_move(position):
    return position.legal_moves()[0]
