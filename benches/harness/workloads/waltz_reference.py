"""Waltz labelling without a rule engine, to say what the right answer is."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from harness.errors import require

Labels = dict[tuple[int, int], str]
"""The label of each edge, by the points that it runs from and to."""

SEEDS = {"ell": ["boundary", "boundary"], "arrow": ["boundary", "convex", "boundary"]}


@dataclass(frozen=True)
class Junction:
    """A shape and its neighbours. Three are listed as side, middle, side."""

    shape: str
    neighbours: list[int]


def junctions(lines: Iterable[tuple[int, int]]) -> dict[int, Junction]:
    """Find the junction at each point."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for a, b in lines:
        neighbours[a].add(b)
        neighbours[b].add(a)
    return {point: _junction(point, sorted(others)) for point, others in neighbours.items()}


def labels(drawing: dict[int, Junction]) -> Labels:
    """Label the two outermost junctions, and spread the labels until nothing changes."""
    found = {(point, other): "blank" for point in drawing for other in drawing[point].neighbours}

    def mark(point: int, marks: list[str]) -> bool:
        changed = False
        for other, label in zip(drawing[point].neighbours, marks, strict=True):
            if label != "blank" and found[point, other] == "blank":
                found[point, other] = found[other, point] = label
                changed = True
        return changed

    for point in max(drawing), min(drawing):
        require(drawing[point].shape in SEEDS, f"outermost point {point} is not an ell or arrow")
        mark(point, SEEDS[drawing[point].shape])
    spreading = True
    while spreading:
        spreading = False
        for point, junction in drawing.items():
            known = [found[point, other] for other in junction.neighbours]
            spreading |= mark(point, _forced(junction.shape, known))
    return found


def _junction(point: int, others: list[int]) -> Junction:
    require(len(others) in (2, 3), f"point {point} must have 2 or 3 lines, not {len(others)}")
    if len(others) == 2:
        return Junction("ell", others)
    span, middle = min((sum(_angle(point, a, b) for b in others), a) for a in others)
    first, second = (other for other in others if other != middle)
    shape = "tee" if abs(span - math.pi) < 0.001 else "fork" if span > math.pi else "arrow"
    return Junction(shape, [first, middle, second])


def _angle(point: int, a: int, b: int) -> float:
    to_a, to_b = (math.atan2(end % 100 - point % 100, end // 100 - point // 100) for end in (a, b))
    return abs(math.remainder(to_a - to_b, math.tau))


def _forced(shape: str, known: list[str]) -> list[str]:
    """Say what each edge of a junction must be, if it is still blank."""
    if shape == "tee":
        return ["boundary", "blank", "boundary"]
    if shape == "ell" and ("convex" in known or "concave" in known):
        return ["boundary"] * 2
    if shape == "fork":
        if "convex" in known:
            return ["convex"] * 3
        if "boundary" in known and "concave" in known:
            return ["boundary"] * 3
        if known.count("blank") == 1:
            return ["concave"] * 3
    if shape == "arrow":
        first, middle, second = known
        for side in first, second:
            if side in ("boundary", "concave"):
                return [side, "convex", side]
        if "convex" in (first, second) or middle == "concave":
            return ["convex", "concave", "convex"]
    return known
