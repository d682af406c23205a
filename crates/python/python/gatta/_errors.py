"""The exceptions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ._records import Diagnostic
from ._values import Fact

# The engine's advice names the command's flags and Rust's items.
_ADVICE = [
    (r"`--max-file-size`", '`limits={"file_size": N}`'),
    (r"`--max-use-depth`", '`limits={"use_depth": N}`'),
    (r"`--max-(\w+)`", r'`limits={"\1": N}`'),
    (r"`--draw-after N`", "`draw_after=N`"),
    (r"`--random-openings`", "`random_openings`"),
    (r"`Options::savable`", "`Engine(program, savable=True)`"),
    (r"no hook of that name is registered", "it is not among the `functions=` or `actions=` given"),
    (r"which `find` reads", "which `facts` reads"),
]

_RECOVERY = (
    "to go on, `save` this engine if it is savable, and make `Engine(program, resume=...)` from "
    "the file; or else start a new one"
)


class Error(Exception):
    """An error of gatta's. It prints as the command reports it, with the source line.

    `message`, `file`, `line`, `column` and `help` are those of the first of its `diagnostics`.
    """

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.diagnostics = [_for_python(diagnostic) for diagnostic in diagnostics]
        super().__init__(self.diagnostics)
        first = self.diagnostics[0]
        self.message = first.message
        self.help = first.help
        self.file = first.location.file if first.location else None
        self.line = first.location.line if first.location else None
        self.column = first.location.column if first.location else None

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics)).removeprefix("error: ")


class LoadError(Error):
    """Rules or data could not be read, or are wrong."""


class RunError(Error):
    """A condition, an action, a fact or a move failed."""


class LimitError(Error):
    """One of the `limits` was reached."""


class UsageError(Error, ValueError):
    """A call asked for something that is not there, such as an unknown field."""


# A traceback names each by its module.
for _class in Error, LoadError, RunError, LimitError, UsageError:
    _class.__module__ = "gatta"


def usage(message: str, advice: str | None = None) -> UsageError:
    """An error that has no place in a file."""
    return UsageError([_placeless(message, advice)])


def ended() -> RunError:
    """What an engine raises once an error in a condition has ended its run."""
    message = "an error or an interruption in a condition has ended this run"
    return RunError([_placeless(message, _RECOVERY)])


def _placeless(message: str, advice: str | None) -> Diagnostic:
    text = f"error: {message}" if advice is None else f"error: {message}\n  = help: {advice}"
    return Diagnostic(message=message, location=None, help=advice, text=text)


def check_counts(least: int, **counts: int | None) -> None:
    """Refuse a count that is given, unless it is a whole number from `least` up."""
    for name, count in counts.items():
        if count is None:
            continue
        if not hasattr(count, "__index__"):
            raise TypeError(f"`{name}` must be an int, but it is {count!r}")
        if not least <= count < 2**64:
            raise usage(f"`{name}` must be from {least} to 2**64 - 1, but it is {count}")


def only(facts: list[Fact], noun: str) -> Fact:
    """The one fact or move that a text should have held."""
    if len(facts) != 1:
        raise usage(f"this takes one {noun}, but the text has {len(facts)}")
    return facts[0]


def note_place(exception: BaseException, report: str) -> None:
    """Say where the rules called the function that raised. An engine may raise it again."""
    note = report.removeprefix("error: ")
    if note not in getattr(exception, "__notes__", ()):
        exception.add_note(note)


def note_recovery(exception: BaseException) -> None:
    """Say that this exception has ended the run, and what to do."""
    exception.add_note(f"The run has ended in a condition; {_RECOVERY}.")


def _for_python(diagnostic: Diagnostic) -> Diagnostic:
    return replace(
        diagnostic,
        message=_reworded(diagnostic.message),
        help=diagnostic.help and _reworded(diagnostic.help),
        text=_reworded(diagnostic.text),
    )


def _reworded(text: str) -> str:
    for pattern, replacement in _ADVICE:
        text = re.sub(pattern, replacement, text)
    return text
