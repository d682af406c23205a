"""Two programs that do one job, and how they are compared. Nothing here knows an engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from harness.errors import BenchmarkError, require

Answer = TypeVar("Answer")
Answer_co = TypeVar("Answer_co", covariant=True)


@dataclass(frozen=True)
class Cost:
    """User and system CPU time, and peak resident memory."""

    seconds: float
    kibibytes: int


class Entrant(Protocol[Answer_co]):
    """One side of a contest."""

    @property
    def name(self) -> str:
        """What to call it in the report."""

    def answer(self) -> Answer_co:
        """Do the job untimed, and say what came of it."""

    def measure(self) -> Cost:
        """Do the job, and say what it cost."""


@dataclass(frozen=True)
class Result:
    """What a contest found."""

    title: str
    verdict: str
    rival_name: str
    our_cost: Cost
    rival_cost: Cost


@dataclass(frozen=True)
class Contest(Generic[Answer]):
    """A job for gatta and a rival.

    `judge` raises BenchmarkError at a wrong answer. It sums up a right one in words that do not
    depend on how ties were broken, so that the two sides' verdicts must be equal. Where answers
    are samples, `compare` raises at two that differ by more than chance would have them.
    """

    title: str
    ours: Entrant[Answer]
    rival: Entrant[Answer]
    judge: Callable[[Answer], str]
    compare: Callable[[Answer, Answer], None] | None = None

    def hold(self, repeat: int) -> Result:
        """Check both answers, then measure the sides in turn and keep each one's fastest run."""
        (our_answer, ours), (their_answer, theirs) = map(self._judged, (self.ours, self.rival))
        if self.compare is not None:
            self.compare(our_answer, their_answer)
        require(ours == theirs, f"{self.ours.name} gave {ours}, but {self.rival.name} {theirs}")
        rounds = [(self.ours.measure(), self.rival.measure()) for _ in range(repeat)]
        our_cost, rival_cost = (
            min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)
        )
        return Result(self.title, ours, self.rival.name, our_cost, rival_cost)

    def _judged(self, entrant: Entrant[Answer]) -> tuple[Answer, str]:
        try:
            answer = entrant.answer()
            return answer, self.judge(answer)
        except BenchmarkError as error:
            raise BenchmarkError(f"{entrant.name}: {error}") from error
