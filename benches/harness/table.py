"""The results as a Markdown table that also lines up in a terminal."""

from collections.abc import Sequence

from harness.contest import Result


def render(results: Sequence[Result]) -> str:
    """Give one table for each rival. A ratio is the rival's figure over gatta's."""
    rivals = dict.fromkeys(result.rival_name for result in results)
    return "\n\n".join(
        _table(rival, [result for result in results if result.rival_name == rival])
        for rival in rivals
    )


def _table(rival: str, results: Sequence[Result]) -> str:
    head = ["Workload", "gatta s", f"{rival} s", "Ratio", "gatta MiB", f"{rival} MiB", "Ratio"]
    body = [_cells(result) for result in results]
    widths = [max(map(len, column)) for column in zip(head, *body, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(_line(cells, widths) for cells in (head, rule, *body))


def _cells(result: Result) -> list[str]:
    ours, theirs = result.our_cost, result.rival_cost
    return [
        result.title,
        f"{ours.seconds:.3f}",
        f"{theirs.seconds:.3f}",
        _ratio(theirs.seconds, ours.seconds),
        f"{ours.kibibytes / 1024:.1f}",
        f"{theirs.kibibytes / 1024:.1f}",
        _ratio(theirs.kibibytes, ours.kibibytes),
    ]


def _ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:.2f}" if ours else "-"


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    figures = map(str.rjust, cells[1:], widths[1:])
    return f"| {' | '.join([cells[0].ljust(widths[0]), *figures])} |"
