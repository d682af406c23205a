"""A line drawing of staircases of cubes, in which each cube hides a corner of the next."""

from itertools import pairwise

Point = tuple[int, int]

CUBES = 7
STEP_X, STEP_Y = 10, 6
STAIRCASE_WIDTH = 100


def staircases(count: int) -> list[tuple[int, int]]:
    """Draw staircases side by side. The point (x, y) is written 100 * x + y."""
    lines: list[tuple[int, int]] = []
    for staircase in range(count):
        for cube in range(CUBES):
            left, bottom = staircase * STAIRCASE_WIDTH + cube * STEP_X, cube * STEP_Y
            for stroke in _cube(is_hidden=cube > 0, hides=cube < CUBES - 1):
                lines.extend(pairwise(100 * (left + x) + bottom + y for x, y in stroke))
    return lines


def _cube(*, is_hidden: bool, hides: bool) -> list[list[Point]]:
    # The next cube's lines go out of sight at (12, 6) and (10, 12), its own (2, 0) and (0, 6).
    start, end = ((2, 0), (0, 6)) if is_hidden else ((0, 0), (0, 0))
    top_right = [(12, 6), (12, 12), (10, 12)] if hides else [(12, 12)]
    outline = [start, (8, 0), (12, 4), *top_right, (4, 12), (0, 8), end]
    return [outline, [(0, 8), (8, 8), (8, 0)], [(8, 8), (12, 12)]]
