"""Shows where an adapter's fuel goes."""

import cProfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from time import perf_counter_ns

# A component puts its fuel meter here.
_meter: Callable[[], int] = perf_counter_ns
_unit = "ns"


@contextmanager
def profile(top: int = 15) -> Iterator[None]:
    """Prints the functions that cost the most, which a run keeps in the query's log.

    Use it as `with profile():`, or as `@profile()` on a method. It counts fuel in a component, and
    nanoseconds elsewhere. Profiling costs fuel too, which is left out as far as it can be.
    """
    readings, overhead = 0, 0

    def read() -> int:
        nonlocal readings
        readings += 1
        return _meter() - readings * overhead

    samples = [read() for _ in range(32)]
    overhead = min(later - earlier for earlier, later in pairwise(samples))
    profiler = cProfile.Profile(read, 1.0, subcalls=False)
    profiler.enable()
    try:
        yield
    finally:
        profiler.disable()
        print(f"{'total ' + _unit:>15} {'own ' + _unit:>15} {'calls':>9}  function")
        for entry in sorted(profiler.getstats(), key=lambda entry: -entry.totaltime)[:top]:
            code = entry.code
            if not isinstance(code, str):
                file = code.co_filename.removeprefix("/adapter/")
                code = f"{code.co_qualname} ({file}:{code.co_firstlineno})"
            print(
                f"{entry.totaltime:15,.0f} {entry.inlinetime:15,.0f} {entry.callcount:9,}  {code}"
            )
