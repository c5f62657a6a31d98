"""A run and its inputs as one zip file, laid out like an output folder."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import error as DamagedData

from exceedance.core.errors import InputError, RunError
from exceedance.runs.archive import layout
from exceedance.runs.archive.verify import check_hashes
from exceedance.storage.atomic import atomic_write

MAX_UNPACKED_BYTES = 200 * 2**30


def export(run: Path, target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} already exists.\nChoose another name.")
    manifest = check_hashes(run)
    with (
        atomic_write(target) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as bundle,
    ):
        for name in [layout.MANIFEST, layout.SUMS, *manifest["files"]]:
            bundle.write(run / name, f"runs/{manifest['run']}/{name}")
        for digest in layout.stored_files(manifest):
            bundle.write(layout.store_of(run) / digest, f"inputs/{digest}")


@contextmanager
def opened(run: Path) -> Iterator[Path]:
    """The folder of a run, unpacked for the time being if it was exported."""
    if not run.is_file():
        yield run
        return
    with TemporaryDirectory() as folder:
        _unpack(run, Path(folder))
        runs = list(layout.archived_runs(Path(folder)).values())
        if len(runs) != 1:
            raise InputError(f"{run} is not an exported run.\nWrite one with `exceedance export RUN FILE.zip`.")
        yield runs[0]


def _unpack(path: Path, folder: Path) -> None:
    name = "its directory"
    try:
        with zipfile.ZipFile(path) as bundle:
            if sum(member.file_size for member in bundle.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB.\nUnzip it, and verify the folder."
                )
            for name in bundle.namelist():
                bundle.extract(name, folder)
    except (zipfile.BadZipFile, DamagedData, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise RunError(f"FAILED: {path} is damaged at {name}, or is not an exported run: {error}.") from None
