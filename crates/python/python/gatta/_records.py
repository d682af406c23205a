"""What the engine's questions are answered with. `records.rs` makes these."""

from dataclasses import dataclass, field
from typing import Any, Literal

from . import _html
from ._values import Fact, String

Outcome = Literal["win", "draw", "loss"]

# How much of a large answer a notebook shows before a click.
_OPEN_LEVELS = 3
_OPEN_MOVES = 10
_SHOWN_REASONS = 20


@dataclass(frozen=True, kw_only=True, repr=False)
class _Printed:
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return _html.preformatted(self.text)


@dataclass(frozen=True, kw_only=True)
class Location:
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnostic(_Printed):
    """One error, warning or finding."""

    message: str
    location: Location | None
    help: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class TestResult(_Printed):
    """The result of one `test` block."""

    __test__ = False

    name: str
    location: Location
    failures: list[Diagnostic]

    @property
    def passed(self) -> bool:
        """Whether it has no failures."""
        return not self.failures


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """A question that `ask` has put. It has no `choices` if any value of a type will do."""

    question: str
    choices: list[str]
    reason: Diagnostic


@dataclass(frozen=True, kw_only=True, repr=False)
class Activation(_Printed):
    """A rule that waits to fire, with the values of its variables."""

    rule: str
    location: Location
    priority: int
    bindings: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Cause:
    """What added or removed a fact. Only a rule has `rule`, `firing` and `bindings`."""

    kind: Literal["rule", "init", "file", "caller"]
    location: Location | None = None
    rule: str | None = None
    firing: int | None = None
    bindings: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.kind == "caller":
            return "by a call from Python"
        if self.kind == "rule":
            return f"by {self.rule} at cycle {self.firing} ({self.location})"
        return f"by init ({self.location})" if self.kind == "init" else f"from {self.location}"


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """A proof tree: a fact, what added it, and the facts that this depended on.

    `absences` are the rule's `not` conditions. It is not complete if supports are left out,
    because they appear earlier in the tree or are too many.
    """

    fact: Fact
    cause: Cause
    supports: list["Derivation"]
    absences: list[str]
    is_complete: bool

    def _repr_html_(self, level: int = 1) -> str:
        heading = f"{_html.code(self.fact)} {_html.escape(self.cause)}"
        parts = [support._repr_html_(level + 1) for support in self.supports]
        parts += [f"<div>{_html.code(absence)}</div>" for absence in self.absences]
        if not self.is_complete:
            parts.append("<div>…</div>")
        if not parts:
            return f"<div>{heading}</div>"
        return _html.folded(heading, "".join(parts), is_open=level <= _OPEN_LEVELS)


@dataclass(frozen=True, kw_only=True, repr=False)
class Why(_Printed):
    """How a fact came to be, and what removed it if it is gone."""

    derivation: Derivation
    removed_by: Cause | None

    def _repr_html_(self) -> str:
        tree = self.derivation._repr_html_()
        if self.removed_by is None:
            return tree
        fact = _html.code(self.derivation.fact)
        return f"<div>{fact} was removed {_html.escape(self.removed_by)}</div>{tree}"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One part of a `WhyNot`. `condition` is the one that fails, as it is written."""

    kind: Literal[
        "no_match",
        "unless",
        "fires_next",
        "loses",
        "already_fired",
        "lacks_focus",
        "halted",
        "not_on_agenda",
        "present",
        "removed",
        "no_rule",
        "legal",
        "chance_is_due",
        "game_over",
        "other",
    ]
    rule: str | None
    condition: str | None
    diagnostic: Diagnostic


@dataclass(frozen=True, kw_only=True, repr=False)
class WhyNot(_Printed):
    """Why a rule does not fire, a fact is missing or a move is illegal, nearest miss first."""

    findings: list[Finding]

    def _repr_html_(self) -> str:
        parts = []
        for index, finding in enumerate(self.findings):
            heading, _, source = finding.diagnostic.text.partition("\n")
            content = _html.preformatted(source)
            parts.append(_html.folded(_html.escape(heading), content, is_open=index < _OPEN_LEVELS))
        return "".join(parts)


@dataclass(frozen=True, kw_only=True)
class Reason:
    """One `score`, `avoid` or `choose` of a move, and the rule that said it."""

    kind: Literal["score", "avoid", "choose"]
    amount: float
    rule: str
    doc: str
    location: Location
    bindings: dict[str, Any]

    def _repr_html_(self) -> str:
        effect = f"{self.amount:+.10g}" if self.kind == "score" else self.kind
        bindings = ", ".join(
            f"?{name} = {value!r}" if isinstance(value, String) else f"?{name} = {value}"
            for name, value in self.bindings.items()
        )
        words = f"{_html.escape(self.doc)} <small>{_html.escape(bindings)}</small>"
        return f"<div>{effect} {_html.code(self.rule)} {words}</div>"


@dataclass(frozen=True, kw_only=True)
class MoveExplanation:
    """What the rules and the search said of one move.

    `score` is None if a search left the move out. `value` is a search's value in words, and `line`
    the moves that it expects.
    """

    move: Fact
    score: float | None
    value: str | None
    is_avoided: bool
    reasons: list[Reason]
    line: list[str]

    def _cells(self, played: Fact | None) -> list[str]:
        move = f'<span style="white-space: nowrap">{_html.code(self.move)}</span>'
        score = self.value or ("not searched" if self.score is None else f"{self.score:.10g}")
        reasons = "".join(reason._repr_html_() for reason in self.reasons[:_SHOWN_REASONS])
        if len(self.reasons) > _SHOWN_REASONS:
            reasons += f"<div>and {len(self.reasons) - _SHOWN_REASONS} more</div>"
        if self.line:
            reasons += _html.code(" ".join(self.line))
        return [f"<b>{move}</b>" if self.move == played else move, _html.escape(score), reasons]


@dataclass(frozen=True, kw_only=True)
class Guess:
    """The hidden facts of a position that could lie behind what a player has seen."""

    facts: list[Fact]
    probability: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(_Printed):
    """One decision of a policy. `move` is None if it resigns, and `moves` are best first."""

    move: Fact | None
    decided_by: Literal["rule", "search", "score", "tie"]
    moves: list[MoveExplanation]
    guesses: list[Guess]

    def _repr_html_(self) -> str:
        headings = ["move", "score", "reasons"]
        rows = [explained._cells(self.move) for explained in self.moves]
        verdict = self.text.partition("\n")[0]
        page = f"<p>{_html.escape(verdict)}</p>{_html.table(headings, rows[:_OPEN_MOVES])}"
        if rest := rows[_OPEN_MOVES:]:
            page += _html.folded(f"{len(rest)} more", _html.table(headings, rest), is_open=False)
        if self.guesses:
            guesses = [
                [f"{guess.probability:.2%}", _html.code(" ".join(map(str, guess.facts)))]
                for guess in self.guesses[:_OPEN_MOVES]
            ]
            page += _html.table(["probability", f"guess, of {len(self.guesses)}"], guesses)
        return page


@dataclass(frozen=True, kw_only=True)
class Solution:
    """A position's value for the player to move, with perfect play, and its best line.

    `expected` is for a game with chance, a payoff or a measure to maximise. `value` is None if
    hill climbing got stuck.
    """

    value: Outcome | None
    expected: float | None
    payoffs: list[float]
    line: list[Fact]
    expanded: int


@dataclass(frozen=True, kw_only=True)
class Tally:
    """One player's results in a match."""

    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """Its share of the points, where a draw is half a win."""
        return (self.wins + self.draws / 2) / max(1, self.wins + self.draws + self.losses)


@dataclass(frozen=True, kw_only=True)
class Mean:
    """A measure or a payoff, over the games of a match."""

    mean: float
    standard_error: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """The totals of a match, by the order of its players and of the game's measures."""

    games: int
    mean_length: float
    tallies: list[Tally]
    payoffs: list[Mean]
    measures: list[Mean]
