"""The one error that the benchmark reports without a traceback."""


class BenchmarkError(Exception):
    """A workload could not be run, or gave a wrong answer."""


def require(holds: bool, fault: str) -> None:
    """Fail with `fault` unless something holds."""
    if not holds:
        raise BenchmarkError(fault)
