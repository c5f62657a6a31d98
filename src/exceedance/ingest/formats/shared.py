"""Let the analyses of one run share the reading of a file, though each is a job of its own."""

import fcntl
import hashlib
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from exceedance.config.base import File
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.sheet import Sheet
from exceedance.storage.atomic import atomic_write

#: Set only by the ingest job, to a folder of the run's own. It has a folder for each file that is shared, by its hash.
FOLDER: ContextVar[Path | None] = ContextVar("shared sheets", default=None)


def once(read: Callable[[File, Sought], list[Sheet]], file: File, sought: Sought) -> list[Sheet]:
    """The first job to come reads the file. The others wait for it, and take its sheets."""
    folder = FOLDER.get()
    if not (folder and file.sha256 and (folder / file.sha256).is_dir()):
        return read(file, sought)
    kept = folder / file.sha256 / hashlib.sha256(repr((file.name, sought)).encode()).hexdigest()
    with kept.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists():
            sheets = read(file, sought)
            with atomic_write(kept) as partial, partial.open("wb") as stream:
                pickle.dump(sheets, stream, pickle.HIGHEST_PROTOCOL)
            return sheets
    with kept.open("rb") as stream:
        return pickle.load(stream)
