"""Prove an archived run: its files are as they were written, and its inputs give those files again."""

from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from exceedance.errors import InputError, RunError
from exceedance.runs import archive
from exceedance.runs.keys import file_hash, processor, versions

#: Under other libraries, numbers this close are the same result.
TOLERANCE = 1e-6


def verify(run: Path) -> str:
    """Say what was proved, or raise RunError with what was not."""
    manifest = check_hashes(run)
    intact = f"all {len(manifest['files'])} files and {len(manifest['inputs'])} inputs match their hashes"
    here = versions() | {"processor": processor()}
    there = manifest["versions"] | {"processor": manifest["processor"]}
    others = "; ".join(
        f"{name} was {there[name]}, is {here.get(name)}" for name in there if there[name] != here.get(name)
    )

    with TemporaryDirectory() as scratch:
        again = Path(scratch, "run")
        try:
            _recompute(run, Path(scratch), again)
        except InputError as error:
            raise RunError(f"NOT REPRODUCED: {intact}, but the run cannot be repeated here.\n{error}") from None
        hashes = archive.hashes_in(again)
        # A PDF is a print of a page that is compared, by a browser whose version is no part of the run.
        compared = [name for name in manifest["files"] if name != archive.CONFIG and not name.endswith(".pdf")]
        unequal = [name for name in compared if hashes.get(name) != manifest["files"][name]]
        if not others:
            unequal += [name for name in hashes if name not in manifest["files"]]
        if not unequal:
            return f"Verified {manifest['run']}: {intact}, and recomputing gives the same bytes."
        if not others:
            raise RunError(
                "FAILED: these files match their hashes, but the same inputs and software give other contents. "
                "They were altered, and the hashes with them.\n" + "\n".join(f"  {name}" for name in unequal)
            )
        tables = [name for name in unequal if name.endswith(".csv")]
        differences = [f"  {name}: {text}" for name in tables if (text := _difference(run / name, again / name))]
    if differences:
        raise RunError(
            f"NOT REPRODUCED: {intact}, so there is no sign of tampering, but there is a numerical difference under "
            f"other versions ({others}).\n" + "\n".join(differences) + "\nInstall the manifest's versions to settle it."
        )
    return (
        f"Verified {manifest['run']}: {intact}, and the recomputed tables agree within {TOLERANCE:g}. "
        f"Pages and figures are vouched for by their hashes alone, since the versions differ ({others})."
    )


def check_hashes(run: Path) -> dict[str, Any]:
    """The run's manifest, if every file and input is as it was archived."""
    if not any((run / name).is_file() for name in (archive.MANIFEST, archive.SUMS, "index.html")):
        raise InputError(f"{run} is not a run.\nName results/latest, a folder in results/runs, or an exported file.")
    altered = archive.alterations(run)
    if archive.MANIFEST not in altered and archive.SUMS not in altered:
        manifest = archive.manifest_of(run)
        if manifest["format_version"] > archive.FORMAT_VERSION:
            raise InputError(f"{run} was written by a later release.\nUpgrade to {manifest['versions']['exceedance']}.")
        for digest, name in manifest["inputs"].items():
            stored = archive.store_of(run) / digest
            if not (stored.is_file() and file_hash(stored) == digest):
                altered[f"inputs/{digest} (the copy of {name})"] = "changed" if stored.is_file() else "removed"
    if altered:
        lines = "\n".join(f"  {name}: {how}" for name, how in altered.items())
        raise RunError(f"FAILED: {run} is not as it was archived.\n{lines}")
    return manifest


def _recompute(run: Path, scratch: Path, target: Path) -> None:
    from exceedance import jobs
    from exceedance.config.load import load
    from exceedance.runs.publish import write_index

    project = load(run / archive.CONFIG, store=archive.store_of(run))
    for name, settings in project.analyses.items():
        first, second, figures = (scratch / f"{name}.{each}" for each in ("first.arrow", "second.arrow", "figures"))
        jobs.ingest(settings, first)
        jobs.baseline(settings, first, second)
        jobs.fit(settings, second, first)
        jobs.flag(settings, first, second)
        jobs.plot(settings, [second], figures)
        recorded = run / name / "changes.csv"
        jobs.report(
            project, name, [second], figures, target / name, recorded if recorded.is_file() else None, printed=False
        )
    write_index(project, target)


def _difference(archived: Path, recomputed: Path) -> str:
    """The first real difference between two tables, or "". A later release may add columns."""
    import numpy as np
    import pandas as pd

    if not recomputed.is_file():
        return "no longer written"
    old, new = (pd.read_csv(path, dtype=str, keep_default_na=False, chunksize=2**18) for path in (archived, recomputed))
    with old, new:
        for was, now in zip_longest(old, new, fillvalue=pd.DataFrame()):
            if len(was) != len(now) or not set(was) <= set(now):
                return "other rows or columns"
            for column in was:
                unequal = was[column] != now[column]
                before, after = was[column][unequal], now[column][unequal]
                first, second = (pd.to_numeric(each, errors="coerce") for each in (before, after))
                if (far := before.index[~np.isclose(first, second, rtol=TOLERANCE, atol=1e-9)]).size:
                    return f'row {far[0] + 1}, {column} was "{before[far[0]]}" and is "{after[far[0]]}"'
    return ""
