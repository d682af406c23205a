"""HTML for notebooks. It names no colour, so that it suits any theme."""

import html
from collections.abc import Iterable, Sequence


def escape(value: object) -> str:
    """A value as text. A notebook would take what stands between two `$` for mathematics."""
    return html.escape(str(value)).replace("$", "<span>$</span>")


def code(value: object) -> str:
    """A value, in the font of source text."""
    return f"<code>{escape(value)}</code>"


def preformatted(value: object) -> str:
    """Text whose columns line up."""
    return f"<pre>{escape(value)}</pre>"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML already."""
    style = 'style="text-align: left; vertical-align: top; padding-right: 1em"'
    head = "".join(f"<th {style}>{escape(heading)}</th>" for heading in headings)
    body = ""
    for row in rows:
        body += "<tr>" + "".join(f"<td {style}>{cell}</td>" for cell in row) + "</tr>"
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def folded(summary: str, content: str, *, is_open: bool) -> str:
    """Content that a click shows or hides. Both are HTML already."""
    attribute = " open" if is_open else ""
    inner = f'<div style="margin-left: 1.5em">{content}</div>'
    return f"<details{attribute}><summary>{summary}</summary>{inner}</details>"
