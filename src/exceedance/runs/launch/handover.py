"""Stands in for `python` under `exceedance run`: hands a script to the pool of workers, and prints what it printed.

It imports nothing of the package, so that it starts at once.
"""

import os
import sys
from multiprocessing.connection import Client

if __name__ == "__main__":
    try:
        pool = Client(os.environ["EXCEEDANCE_WORKERS"])
    except (KeyError, OSError):
        # A job on another machine cannot reach the pool.
        os.execv(sys.executable, [sys.executable, "-P", *sys.argv[1:]])
    pool.send((sys.argv[1:], os.getcwd(), int(os.environ.get("OMP_NUM_THREADS", "1"))))  # noqa: PTH109
    status, printed = pool.recv()
    sys.stdout.buffer.write(printed.encode(errors="replace"))
    sys.exit(status)
