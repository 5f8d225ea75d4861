"""Import this first: it holds the numerical libraries to one thread."""

import os
import time

for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS":
    os.environ[variable] = "1"


def timed(function, seconds=2.0, most=200, clock=time.perf_counter):
    """The shortest of as many runs as fit in `seconds`, and the last result."""
    times = []
    while sum(times) < seconds and len(times) < most:
        start = clock()
        result = function()
        times.append(clock() - start)
    return min(times), result


def duration(seconds):
    if seconds == float("inf"):
        return "misses"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))
