"""Hold each contest. Progress goes to standard error, and the table to standard output."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import options, table
from harness.contest import Result
from harness.errors import BenchmarkError
from harness.race import Rates
from harness.settings import Settings
from harness.workloads import WORKLOADS
from harness.workloads.rates import RACES


def main() -> int:
    """Give exit status 1 if any workload fails. The others still run."""
    asked = options.parse()
    results: list[Result | Rates] = []
    for name in asked.workloads:
        print(f"{name}: ", end="", file=sys.stderr, flush=True)
        try:
            result = _hold(name, asked)
        except BenchmarkError as error:
            print(f"FAILED: {error}", file=sys.stderr)
        else:
            print(f"both right: {result.verdict}", file=sys.stderr)
            results.append(result)
    if results:
        print(file=sys.stderr)
        print(table.render(results))
    return 0 if len(results) == len(asked.workloads) else 1


def _hold(name: str, asked: options.Options) -> Result | Rates:
    with TemporaryDirectory(prefix="gatta-bench-") as scratch:
        settings = Settings(asked.gatta, Path(scratch), asked.scale, asked.data, asked.baseline)
        if name in RACES:
            return RACES[name](settings).hold(seconds=asked.scale, repeat=asked.repeat or 1)
        return WORKLOADS[name](settings).hold(asked.repeat or 3)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
