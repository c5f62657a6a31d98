"""Processes that run one step's script after another.

A fresh interpreter spends longer importing pandas than most steps spend working, so workers are kept between jobs.
A worker reads a command as a line of JSON, and answers with its exit status and what it printed.
"""

import io
import json
import os
import runpy
import signal
import subprocess
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from exceedance.errors import FAILED

#: Jobs are the parallelism. One thread each also keeps the order of sums, and so the last digit, fixed.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
#: Each block needs the same memory as the one before, so glibc should keep it rather than ask the system again.
KEPT_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class Workers:
    """As many workers as there are jobs at once."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[str]] = []

    def warm_up(self) -> None:
        self._idle.append(self._take())

    def run(self, command: list[str], threads: int) -> tuple[int, str]:
        worker = self._take()
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([command, threads, str(Path.cwd())]), file=worker.stdin, flush=True)
        if not (answer := worker.stdout.readline()):
            return FAILED, f"The process was stopped with status {worker.wait()}. It may have run out of memory."
        self._idle.append(worker)
        status, printed = json.loads(answer)
        return status, printed

    def close(self) -> None:
        while self._idle:
            self._idle.pop().communicate()

    def _take(self) -> "subprocess.Popen[str]":
        with suppress(IndexError):
            return self._idle.pop()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=KEPT_MEMORY | dict(os.environ) | ONE_THREAD,
        )


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: SimpleQueue[str] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    for module in ("exceedance.jobs", "exceedance.scripting"):
        import_module(module)
    while True:
        print(json.dumps(_run_script(*json.loads(requests.get()))), file=answers, flush=True)


def _listen(requests: SimpleQueue[str]) -> None:
    for line in sys.stdin:
        requests.put(line)
    # The pipe closes when the run ends or is killed, and no job may outlive it.
    os._exit(0)


def _run_script(command: list[str], threads: int, folder: str) -> tuple[int, str]:
    import pyarrow

    os.chdir(folder)
    pyarrow.set_cpu_count(threads)
    sys.argv, printed, status = command, io.StringIO(), 0
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            runpy.run_path(command[0], run_name="__main__")
        except SystemExit as stop:
            status = int(stop.code or 0)
        except Exception:
            traceback.print_exc()
            status = FAILED
    return status, printed.getvalue()


if __name__ == "__main__":
    _serve()
