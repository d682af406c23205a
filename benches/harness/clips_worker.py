"""One CLIPS run in a process of its own, which measures itself so as to leave Python out.

Usage: python -m harness.clips_worker CONSTRUCTS FACTS REPORT [SAVED_FACTS]
"""

import json
import sys
import time
from pathlib import Path

import clips

from harness.memory import resident


def main(constructs: str, facts: str, report: str, saved_facts: str | None = None) -> None:
    """Run CLIPS, and write its firings and cost to `report` as JSON."""
    baseline = resident("VmRSS")
    engine = clips.Environment()
    engine.strategy = clips.Strategy.DEPTH
    # Do not keep the source text of every construct.
    engine.eval("(conserve-mem on)")
    # clipspy's error router would call back into Python at every write.
    for router in list(engine.routers()):
        router.delete()

    start = time.process_time()
    engine.load(constructs)
    engine.reset()
    engine.load_facts(facts)
    firings = engine.run()
    seconds = time.process_time() - start
    kibibytes = resident("VmHWM") - baseline

    figures = {"firings": firings, "seconds": seconds, "kibibytes": kibibytes}
    Path(report).write_text(json.dumps(figures), encoding="utf-8")
    if saved_facts is not None:
        engine.save_facts(saved_facts)


if __name__ == "__main__":
    main(*sys.argv[1:])
