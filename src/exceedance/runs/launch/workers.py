"""A pool of processes that run one step's script after another.

A fresh interpreter spends longer importing pandas than most steps spend working, so `exceedance run` keeps workers
between jobs. The rules do not know: handover.py stands in for `python`.
"""

import io
import multiprocessing
import os
import runpy
import signal
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from exceedance.core.errors import FAILED
from exceedance.core.places import short_scratch

#: The variable that holds the pool's socket, and the arguments with which `python` hands a script to it.
ADDRESS = "EXCEEDANCE_WORKERS"
CLIENT = ["-I", "-S", str(Path(__file__).with_name("handover.py"))]
#: Each block needs the same memory as the one before, so glibc should keep it rather than ask the system again.
KEPT_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


@contextmanager
def serving(cores: int) -> Iterator[list[tuple[list[str], str]]]:
    """Run scripts for the jobs started meanwhile. Yields a list of each failed command and what it printed."""
    os.environ.update(KEPT_MEMORY | dict(os.environ))
    failures: list[tuple[list[str], str]] = []
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _warm_up)
    # This starts a worker while Snakemake is still loading.
    pool.submit(int)

    def answer(job: Connection) -> None:
        with job, suppress(OSError, EOFError):
            request = job.recv()
            try:
                status, printed = pool.submit(_run_script, *request).result()
            except BrokenExecutor:
                status, printed = FAILED, "The process was stopped. It may have run out of memory."
            if status:
                failures.append((request[0], printed))
            job.send((status, printed))

    def listen(listener: Listener) -> None:
        with suppress(OSError):
            while True:
                Thread(target=answer, args=[listener.accept()], daemon=True).start()

    # Only this user can open the folder, and so the socket.
    with TemporaryDirectory(dir=short_scratch()) as folder, Listener(f"{folder}/pool", backlog=cores) as listener:
        Thread(target=listen, args=[listener], daemon=True).start()
        os.environ[ADDRESS] = listener.address
        try:
            yield failures
        finally:
            del os.environ[ADDRESS]
            for worker in multiprocessing.active_children():
                worker.kill()
            pool.shutdown()


def _warm_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_end_with_the_run, daemon=True).start()
    for module in ("exceedance.pipeline.jobs", "exceedance.pipeline.scripting"):
        import_module(module)


def _end_with_the_run() -> None:
    """No job may outlive a run that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _run_script(command: list[str], folder: str, threads: int) -> tuple[int, str]:
    import pyarrow

    os.chdir(folder)
    pyarrow.set_cpu_count(threads)
    sys.argv = command
    printed = io.StringIO()
    status = 0
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            runpy.run_path(command[0], run_name="__main__")
        except SystemExit as stop:
            status = int(stop.code or 0)
        except Exception:
            traceback.print_exc()
            status = FAILED
    return status, printed.getvalue()
