"""The results as a Markdown table that also lines up in a terminal."""

from collections.abc import Sequence

from harness.contest import Result
from harness.race import Lap, Rates


def render(results: Sequence[Result | Rates]) -> str:
    """Give one table for each rival and kind of result. A ratio above 1 favours gatta."""
    tables: dict[tuple[str, ...], list[list[str]]] = {}
    for result in results:
        if isinstance(result, Rates):
            tables.setdefault(_rate_head(result.rival_name), []).append(_rate_cells(result))
        else:
            tables.setdefault(_head(result.rival_name), []).append(_cells(result))
    return "\n\n".join(_table(head, body) for head, body in tables.items())


def _table(head: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *body, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(_line(cells, widths) for cells in (head, rule, *body))


def _head(rival: str) -> tuple[str, ...]:
    return ("Workload", "gatta s", f"{rival} s", "Ratio", "gatta MiB", f"{rival} MiB", "Ratio")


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


def _rate_head(rival: str) -> tuple[str, ...]:
    return ("Workload", "gatta /s", f"{rival} /s", "Ratio", "gatta's run", f"{rival}'s run")


def _rate_cells(rates: Rates) -> list[str]:
    return [
        f"{rates.title}, {rates.unit}",
        _rounded(rates.ours.rate),
        _rounded(rates.rival.rate),
        _rounded(rates.ours.rate / rates.rival.rate),
        _run(rates.ours),
        _run(rates.rival),
    ]


def _rounded(figure: float) -> str:
    """Keep three significant digits."""
    rounded: float = float(f"{figure:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _run(lap: Lap) -> str:
    return f"{lap.work:,} in {lap.seconds:.2f} s"


def _ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:.2f}" if ours else "-"


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    figures = map(str.rjust, cells[1:], widths[1:])
    return f"| {' | '.join([cells[0].ljust(widths[0]), *figures])} |"
