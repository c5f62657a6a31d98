"""The archive's format: numbered runs, each with a manifest and checksums, and inputs stored by their hash."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from exceedance.runs.keys import file_hash

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SUMS = "SHA256SUMS"
CONFIG = "config.yaml"
RUN_NAME = re.compile(r"(\d{4,})_\d{4}-\d\d-\d\d_[0-9a-f]{8}")


def archived_runs(output: Path) -> dict[int, Path]:
    """The runs by number, oldest first."""
    named = ((RUN_NAME.fullmatch(path.name), path) for path in output.glob("runs/*"))
    return dict(sorted((int(name[1]), path) for name, path in named if name))


def store_of(run: Path) -> Path:
    """The folder of a run's inputs. The run may be `latest` copied as a real folder."""
    output = run.resolve().parent
    return (output.parent if output.name == "runs" else output) / "inputs"


def manifest_of(run: Path) -> dict[str, Any]:
    return json.loads((run / MANIFEST).read_bytes())


def hashes_in(folder: Path) -> dict[str, str]:
    paths = sorted((path for path in folder.rglob("*") if path.is_file()), key=Path.as_posix)
    with ThreadPoolExecutor(4) as pool:
        return dict(
            zip((path.relative_to(folder).as_posix() for path in paths), pool.map(file_hash, paths), strict=True)
        )


def sums_text(hashes: dict[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(hashes.items())).encode()


def alterations(run: Path) -> dict[str, str]:
    """Each file that is not as it was archived, and how: `changed`, `removed` or `added`.

    SHA256SUMS vouches for the manifest, and the manifest for every other file.
    """
    hashes = hashes_in(run)
    if absent := {name: "removed" for name in (MANIFEST, SUMS) if name not in hashes}:
        return absent
    sums = (run / SUMS).read_bytes()
    if sums_text({MANIFEST: hashes[MANIFEST]}) not in sums:
        return {MANIFEST: f"changed, or else its line in {SUMS} was"}
    listed = manifest_of(run)["files"] | {MANIFEST: hashes[MANIFEST]}
    altered = {} if sums == sums_text(listed) else {SUMS: "changed"}
    for name in sorted((listed.keys() | hashes.keys()) - {SUMS}):
        if listed.get(name) != hashes.get(name):
            altered[name] = "added" if name not in listed else "removed" if name not in hashes else "changed"
    return altered


def is_whole(run: Path) -> bool:
    """A stray file, as a file manager leaves, takes nothing from a run."""
    return set(alterations(run).values()) <= {"added"}
