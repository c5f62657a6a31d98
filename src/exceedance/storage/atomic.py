"""Write under a temporary name, so that a file or folder is either whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, and rename it to `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL}")
    try:
        yield partial
        partial.replace(path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    """Delete a file or folder. A folder is renamed first: half of one must not pass for the whole."""
    # Two jobs may remove the same folder at once.
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path.replace(path.with_name(f"{os.urandom(8).hex()}{PARTIAL}")), ignore_errors=True)
        else:
            path.unlink()


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """A second name for a large file takes no time and no room, where the file system allows one."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)
