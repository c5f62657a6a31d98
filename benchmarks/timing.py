"""Clocks for the races."""

import subprocess
import sys
import time
from typing import NamedTuple


class Times(NamedTuple):
    """Seconds on the same work. Where the peer is a statsmodels loop, it is the lean one, and `plain` is the other."""

    peer: float
    ours: float
    plain: float | None = None


def cpu(work, repeats=3):
    """The least CPU time of a few runs, the first of which also pays for imports; and the answer."""
    spent = []
    for _ in range(repeats):
        started = time.process_time()
        answer = work()
        spent.append(time.process_time() - started)
    return min(spent), answer


def wall(*words, folder):
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started
