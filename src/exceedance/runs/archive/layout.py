"""The archive's format: numbered runs, each with a manifest and checksums, and inputs stored by their hash.

Anyone who has a file's hash can test guesses at its contents. So a run that hides counts publishes no hash of an input,
and nothing worked out from one. Those go in its seal, a private file that is stored among the inputs. The manifest has
the seal's own hash, which gives nothing away, since the seal also holds a random number.
"""

import json
import re
import secrets
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

from exceedance.runs.archive.keys import file_hash

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
SUMS = "SHA256SUMS"
CONFIG = "config.yaml"
#: What a seal takes from the manifest. The previous run's name may end in part of its key.
SEALED = ("key", "previous", "inputs")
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
    """With what its seal holds. Where the seal is lost, the run has no key, inputs or previous run."""
    manifest = json.loads((run / MANIFEST).read_bytes())
    if "seal" not in manifest:
        return manifest
    seal = store_of(run) / Path(manifest["seal"]).name
    if not seal.is_file() or file_hash(seal) != manifest["seal"]:
        return manifest | {"key": None, "previous": None, "inputs": {}}
    sealed = json.loads(seal.read_bytes())
    return manifest | {name: sealed[name] for name in (*SEALED, "config")}


def seal_of(manifest: dict[str, Any], config: dict[str, Any]) -> bytes:
    sealed = {name: manifest[name] for name in SEALED}
    return json.dumps({"random": secrets.token_hex(), **sealed, "config": config}, indent=1).encode()


def config_of(run: Path) -> dict[str, Any]:
    """The run's config in full, with the hashes of its files unless they are in a seal that is lost."""
    manifest = manifest_of(run) if (run / MANIFEST).is_file() else {}
    return manifest.get("config") or yaml.safe_load((run / CONFIG).read_bytes())


def stored_files(manifest: dict[str, Any]) -> dict[str, str]:
    """What a run needs from the folder of inputs, described under each hash."""
    copies = {digest: f"the copy of {name}" for digest, name in manifest["inputs"].items()}
    if "seal" in manifest:
        copies[manifest["seal"]] = "the run's seal"
    return copies


def hashes_in(folder: Path, only: Set[str] = frozenset()) -> dict[str, str]:
    found = [folder / name for name in only] or folder.rglob("*")
    paths = sorted((path for path in found if path.is_file()), key=Path.as_posix)
    with ThreadPoolExecutor(4) as pool:
        return dict(
            zip((path.relative_to(folder).as_posix() for path in paths), pool.map(file_hash, paths), strict=True)
        )


def sums_text(hashes: dict[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(hashes.items())).encode()


def alterations(run: Path, only: Set[str] = frozenset()) -> dict[str, str]:
    """Each file, or each of those named, that is not as it was archived, and how: `changed`, `removed` or `added`.

    SHA256SUMS vouches for the manifest, and the manifest for every other file.
    """
    hashes = hashes_in(run, only and only | {MANIFEST, SUMS})
    if absent := {name: "removed" for name in (MANIFEST, SUMS) if name not in hashes}:
        return absent
    sums = (run / SUMS).read_bytes()
    if sums_text({MANIFEST: hashes[MANIFEST]}) not in sums:
        return {MANIFEST: f"changed, or else its line in {SUMS} was"}
    listed = manifest_of(run)["files"] | {MANIFEST: hashes[MANIFEST]}
    altered = {} if sums == sums_text(listed) else {SUMS: "changed"}
    for name in sorted(only or (listed.keys() | hashes.keys()) - {SUMS}):
        if listed.get(name) == hashes.get(name):
            continue
        if name not in listed:
            altered[name] = "added"
        elif name not in hashes:
            altered[name] = "removed"
        else:
            altered[name] = "changed"
    return altered


def is_whole(run: Path, only: Set[str] = frozenset()) -> bool:
    """A stray file, as a file manager leaves, takes nothing from a run."""
    return set(alterations(run, only).values()) <= {"added"}
