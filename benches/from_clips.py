"""Checks what docs/from-clips.md says, by running it on CLIPS and on gatta.

Usage: python from_clips.py GATTA

The page is the input, so it cannot drift from what is checked: each program must print the block
that follows it, and each expression in the table of numbers must have the value beside it. The
twins `programs/constructs.clp` and `.rules` stand for the table of constructs, and must agree.
The counts for Rete in the course's lesson on matching are checked too.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import clips

BENCHES = Path(__file__).resolve().parent
PAGE = BENCHES.parent / "docs" / "from-clips.md"
LESSON = BENCHES.parent / "docs" / "course" / "4e_matching.md"
MAX_FIRINGS = 100
# The page's word for an expression that fails.
ERROR = "error"
# What the twins are told when they ask.
TYPED = "42"


@dataclass(frozen=True)
class Check:
    """What the page says that one engine gives, and what it gave."""

    subject: str
    engine: str
    expected: str
    actual: str


def run_clips(program: str, max_firings: int = MAX_FIRINGS) -> str:
    """Load, reset and run a program, and give what it printed."""
    printed: list[str] = []
    errors: list[str] = []
    unread = [ord(character) for character in reversed(TYPED + "\n")]

    class Console(clips.Router):  # type: ignore[misc]
        def query(self, name: str) -> bool:
            return name in ("stdin", "stdout", "stderr", "stdwrn")

        def write(self, name: str, text: str) -> None:
            (printed if name == "stdout" else errors).append(text)

        def read(self, name: str) -> int:
            return unread.pop() if unread else -1

        def unread(self, name: str, character: int) -> int:
            unread.append(character)
            return character

    engine = clips.Environment()
    engine.add_router(Console("console", 50))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "program.clp"
        path.write_text(program, encoding="utf-8")
        try:
            engine.load(str(path))
            engine.reset()
            engine.run(max_firings)
        except clips.CLIPSError as error:
            errors.append(str(error))
    return "".join(printed) + (f"{ERROR}: {''.join(errors).strip()}" if errors else "")


def run_gatta(gatta: str, program: str) -> str:
    """Run a program, and give what it printed, and then the first line of any error."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "program.rules"
        path.write_text(program, encoding="utf-8")
        command = [gatta, "run", str(path), "--seed", "1", "--max-firings", str(MAX_FIRINGS)]
        ran = subprocess.run(command, input=TYPED, capture_output=True, text=True, check=False)
    return ran.stdout + (ran.stderr.partition("\n")[0] if ran.returncode else "")


def check_programs(gatta: str, page: str) -> Iterator[Check]:
    """Each `clips` or `rules` block, against the block after it."""
    for section in page.split("\n#")[1:]:
        title = section.partition("\n")[0].strip("# ")
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
        for index, (language, program) in enumerate(blocks):
            if language == "clips":
                yield Check(title, "CLIPS", blocks[index + 1][1], run_clips(program))
            elif language == "rules":
                yield Check(title, "gatta", blocks[index + 1][1], run_gatta(gatta, program))


def check_expressions(gatta: str, page: str) -> Iterator[Check]:
    """Each row of four code cells: an expression and its value, for CLIPS and for gatta."""
    row = r"^\| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \|$"
    for theirs, their_value, ours, our_value in re.findall(row, page, re.MULTILINE):
        said = run_clips(f"(defrule show => (printout t {theirs}))")
        yield Check(theirs, "CLIPS", their_value, ERROR if ERROR in said else said)
        said = run_gatta(gatta, f"rule show {{ then print {ours} }}")
        yield Check(ours, "gatta", our_value, ERROR if ERROR in said else said)


def check_constructs(gatta: str) -> Check:
    """The twin programs, which use the constructs that the page puts side by side."""
    theirs = run_clips((BENCHES / "programs" / "constructs.clp").read_text(encoding="utf-8"))
    ours = run_gatta(gatta, (BENCHES / "programs" / "constructs.rules").read_text(encoding="utf-8"))
    return Check(f"constructs, {len(theirs.splitlines())} lines", "both", theirs, ours)


def check_rete_counts() -> Iterator[Check]:
    """The matches that the course says that a Rete network makes for its depot."""
    depot = (BENCHES / "programs" / "depot.clp").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \|.* ([\d,]+) \|$", LESSON.read_text(encoding="utf-8"), re.M)
    for parcels, matches in rows:
        trace = run_clips(f"(defglobal ?*parcels* = {parcels})\n{depot}", int(parcels) + 1)
        made = trace.count("==> Activation")
        yield Check(f"activations for {parcels} parcels", "CLIPS", matches, f"{made:,}")


def main(gatta: str) -> int:
    """Print a line for each check, and give the exit status."""
    page = PAGE.read_text(encoding="utf-8")
    checks = [
        *check_programs(gatta, page),
        *check_expressions(gatta, page),
        check_constructs(gatta),
        *check_rete_counts(),
    ]
    failed = 0
    for check in checks:
        holds = check.expected.strip() == check.actual.strip()
        print(f"{'ok' if holds else 'FAILED':8}{check.engine:7}{check.subject}")
        if not holds:
            failed += 1
            print(f"expected:\n{check.expected}\nbut got:\n{check.actual}\n")
    print(f"{len(checks)} checks, {failed} failed, with clipspy {clips.__version__}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
