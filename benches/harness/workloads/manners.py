"""Miss Manners: a search in which an eager matcher builds many matches to use one."""

import re
from collections import defaultdict
from itertools import pairwise
from random import Random

from harness.contest import Contest
from harness.errors import BenchmarkError, require
from harness.facts import Facts, Row, Value, read_gatta
from harness.outcome import Outcome
from harness.settings import EXAMPLES, PROGRAMS, Settings
from harness.twins import Twins

TWINS = Twins(
    EXAMPLES / "manners.rules",
    PROGRAMS / "manners.clp",
    {"guest": ["name", "sex", "hobby"], "last_seat": ["seat"]},
)
HOBBIES = ["chess", "cooking", "hiking", "music", "poetry"]


def prepare(settings: Settings) -> Contest[Outcome]:
    """Seat 128 guests."""
    if settings.data is None:
        facts = _party(couples=settings.scaled(64))
    else:
        facts = read_gatta(settings.data / "manners128.facts", TWINS.fields)
    seats = len({name for name, _, _ in facts["guest"]})

    def judge(outcome: Outcome) -> str:
        _check_row(_printed_row(outcome.output), facts["guest"])
        # Other people's data may have dead ends, and then the count depends on the tie-breaks.
        if settings.data is None:
            outcome.require_firings(seats * (seats - 1) // 2 + 4 * seats - 1)
        return f"{seats} guests validly seated"

    return TWINS.contest(settings, f"Manners {seats}", facts, judge)


def _party(couples: int) -> Facts:
    # With at least three hobbies out of five, any two guests share one, so there is no dead end.
    random = Random(1)
    sexes = ["m", "f"] * couples
    random.shuffle(sexes)
    guests: list[Row] = [
        (name, sex, hobby)
        for name, sex in enumerate(sexes, start=1)
        for hobby in random.sample(HOBBIES, random.choice([3, 4]))
    ]
    return {"guest": guests, "last_seat": [(len(sexes),)]}


def _printed_row(output: list[str]) -> list[str]:
    places = []
    for line in output:
        place = re.fullmatch(r"seat (\d+): (\S+)", line)
        if place is None:
            raise BenchmarkError(f"printed {line!r}, which is not a place")
        places.append((int(place[1]), place[2]))
    places.sort()
    seats = [seat for seat, _ in places]
    require(seats == list(range(1, len(seats) + 1)), "a seat is empty, or taken twice")
    return [name for _, name in places]


def _check_row(row: list[str], guests: list[Row]) -> None:
    sexes = {str(name): sex for name, sex, _ in guests}
    hobbies: defaultdict[str, set[Value]] = defaultdict(set)
    for name, _, hobby in guests:
        hobbies[str(name)].add(hobby)
    require(sorted(row) == sorted(sexes), "not every guest is seated exactly once")
    for left, right in pairwise(row):
        require(sexes[left] != sexes[right], f"neighbours {left} and {right} are of one sex")
        require(bool(hobbies[left] & hobbies[right]), f"{left} and {right} share no hobby")
