"""Waltz line labelling: some thirty rules, and facts that are modified again and again."""

import hashlib
from collections import Counter

from harness.contest import Contest
from harness.errors import require
from harness.facts import Row, read_gatta
from harness.outcome import Outcome
from harness.settings import EXAMPLES, PROGRAMS, Settings
from harness.twins import Twins
from harness.workloads import waltz_drawing, waltz_reference

TWINS = Twins(EXAMPLES / "waltz.rules", PROGRAMS / "waltz.clp", {"line": ["from", "to"]})

# How the original benchmark writes labels, so that digests can be compared with its output.
MARKS = {"boundary": "B", "convex": "+", "concave": "-", "blank": "nil"}


def prepare(settings: Settings) -> Contest[Outcome]:
    """Label a drawing of 50 regions."""
    if settings.data is None:
        regions = settings.scaled(50)
        lines = waltz_drawing.staircases(regions)
    else:
        regions = 50
        lines = _lines(read_gatta(settings.data / "waltz50.facts", TWINS.fields)["line"])
    junctions = waltz_reference.junctions(lines)
    labels = waltz_reference.labels(junctions)

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("line", [])
        edges = [(*edge, label, "true", "true") for edge, label in labels.items()]
        outcome.require_rows("edge", edges)
        found = Counter(row[:2] for row in outcome.rows("junction"))
        wanted = Counter((point, junction.shape) for point, junction in junctions.items())
        require(found == wanted, "a junction is missing, repeated or of the wrong shape")
        counts = Counter(junction.shape for junction in junctions.values())
        counts.update(labels.values())
        tally = ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
        return f"{tally}; digest {_digest(labels)}"

    return TWINS.contest(settings, f"Waltz {regions}", {"line": list(lines)}, judge)


def _lines(rows: list[Row]) -> list[tuple[int, int]]:
    lines = [(a, b) for a, b in rows if isinstance(a, int) and isinstance(b, int)]
    require(len(lines) == len(rows), "the ends of a line must be integers")
    return lines


def _digest(labels: waltz_reference.Labels) -> str:
    text = "".join(f"{a} {b} {MARKS[label]}\n" for (a, b), label in sorted(labels.items()))
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:8]
