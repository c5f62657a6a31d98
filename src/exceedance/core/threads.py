"""Jobs are the parallelism. One thread each also keeps the order of sums, and so the last digit, fixed."""

import os

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def use_one_thread() -> None:
    """Call it before NumPy is imported."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
