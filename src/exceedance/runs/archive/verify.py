"""Prove an archived run: its files are as they were written, and its inputs give those files again."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from exceedance.config.base import without_hashes
from exceedance.config.load import load_archived
from exceedance.config.project import Project
from exceedance.core.errors import InputError, RunError
from exceedance.pipeline import jobs
from exceedance.runs.archive import layout
from exceedance.runs.archive.comparison import contradictions, differences, omissions, page_differences
from exceedance.runs.archive.keys import file_hash, processor, versions
from exceedance.runs.archive.publish import write_index
from exceedance.runs.changes.feed import with_changes
from exceedance.runs.changes.previous import read_changes


def verify(run: Path) -> str:
    """Say what was proved, or raise RunError with what was not."""
    manifest = check_hashes(run)
    intact = f"all {len(manifest['files'])} files and {len(manifest['inputs'])} inputs match their hashes"
    here = versions() | {"processor": processor()}
    there = manifest["versions"] | {"processor": manifest["processor"]}
    others = "; ".join(
        f"{name} was {there.get(name)}, is {here.get(name)}"
        for name in there | here
        if there.get(name) != here.get(name)
    )
    is_this_release = there.get("exceedance") == here["exceedance"]
    is_this_code = all(there.get(name) == here[name] for name in ("exceedance", "analysis_code", "report_code"))
    project = _project_of(run, manifest)
    kinds = {name: settings.kind for name, settings in project.analyses.items()}

    with TemporaryDirectory() as scratch:
        again = Path(scratch, "run")
        try:
            _recompute(run, project, Path(scratch), again)
        except InputError as error:
            if is_this_release:
                raise RunError(f"NOT REPRODUCED: {intact}, but the run cannot be repeated here.\n{error}") from None
            unlike = [f"this release refuses its input: {error}"]
        else:
            if not (unequal := _unequal_files(manifest, again, project.report.pdf)):
                but_pdf = " A PDF is vouched for by its hash alone." if project.report.pdf else ""
                return f"Verified {manifest['run']}: {intact}, and recomputing gives the same bytes.{but_pdf}"
            if not others:
                raise _alteration_error("the same inputs and software give other contents", unequal)
            unlike = []
        if faults := [*omissions(run, kinds, again if is_this_release else None), *contradictions(run)]:
            raise _alteration_error("they do not make a whole run that agrees with itself", faults)
        unlike = unlike or differences(run, again, is_this_release)
        if is_this_code and not unlike and (pages := list(page_differences(run, again))):
            raise _alteration_error("the tables give pages that say otherwise", pages)

    if not unlike:
        agreeing = "tables, summaries and pages' text" if is_this_code else "tables and the summaries' figures"
        return (
            f"Verified {manifest['run']}: {intact}, and the recomputed {agreeing} agree within rounding. All else is "
            f"vouched for by its hash alone, since the processor or the versions differ ({others})."
        )
    listing = "".join(f"\n  {each}" for each in unlike)
    if is_this_release:
        raise RunError(
            f"NOT REPRODUCED: {intact}, but there is a numerical difference beyond rounding.{listing}\n"
            f"Either the run was altered, or this is due to other versions ({others})."
        )
    return (
        f"{manifest['run']} is intact: {intact}, and its files agree with each other. This release computes otherwise, "
        "so its numbers are not confirmed. To reproduce them, verify with exceedance "
        f"{there.get('exceedance')}.{listing}"
    )


def check_hashes(run: Path) -> dict[str, Any]:
    """The run's manifest, if every file and input is as it was archived."""
    if not any((run / name).is_file() for name in (layout.MANIFEST, layout.SUMS, "index.html")):
        raise InputError(f"{run} is not a run.\nName results/latest, a folder in results/runs, or an exported file.")
    altered = layout.alterations(run)
    if layout.MANIFEST not in altered and layout.SUMS not in altered:
        manifest = layout.manifest_of(run)
        if manifest["format_version"] > layout.FORMAT_VERSION:
            raise InputError(f"{run} was written by a later release.\nUpgrade to {manifest['versions']['exceedance']}.")
        for digest, what in layout.stored_files(manifest).items():
            stored = layout.store_of(run) / Path(digest).name
            if not (stored.is_file() and file_hash(stored) == digest):
                altered[f"inputs/{digest} ({what})"] = "changed" if stored.is_file() else "removed"
    if altered:
        lines = "\n".join(f"  {name}: {how}" for name, how in altered.items())
        is_converted = (run / layout.SUMS).is_file() and b"\r\n" in (run / layout.SUMS).read_bytes()
        hint = (
            "\nIts line endings were converted. Check it out again with git's core.autocrlf off."
            if is_converted
            else ""
        )
        raise RunError(f"FAILED: {run} is not as it was archived.\n{lines}{hint}")
    return manifest


def _project_of(run: Path, manifest: dict[str, Any]) -> Project:
    try:
        project = load_archived(run / layout.CONFIG, layout.store_of(run), manifest.get("config"))
    except InputError as error:
        raise _alteration_error("the config is not one that a run writes", str(error).splitlines()) from None
    published = yaml.safe_load((run / layout.CONFIG).read_bytes())
    if "seal" in manifest and published != without_hashes(manifest["config"]):
        raise _alteration_error("the config is not the one in the run's seal", [layout.CONFIG])
    if strays := [file.name for file in project.files() if file.sha256 not in manifest["inputs"]]:
        raise _alteration_error("the config names files that are not among the run's inputs", strays)
    if strays := [name for name in project.analyses if f"{name}/summary.json" not in manifest["files"]]:
        raise _alteration_error("the config names analyses that the run does not hold", strays)
    return project


def _alteration_error(evidence: str, files: list[str]) -> RunError:
    listing = "".join(f"\n  {each}" for each in files)
    return RunError(
        f"FAILED: these files match their hashes, but {evidence}. They were altered, and the hashes with them.{listing}"
    )


def _unequal_files(manifest: dict[str, Any], again: Path, has_pdf: bool) -> list[str]:
    """A PDF is a print of a page that is compared, by a browser whose version is no part of the run."""
    archived = manifest["files"]
    recomputed = layout.hashes_in(again)
    names = [
        name
        for name in archived | recomputed
        if name != layout.CONFIG and not (has_pdf and name.endswith("/report.pdf"))
    ]
    return [name for name in names if archived.get(name) != recomputed.get(name)]


def _recompute(run: Path, project: Project, scratch: Path, target: Path) -> None:
    for name, settings in project.analyses.items():
        first = scratch / f"{name}.first.arrow"
        second = scratch / f"{name}.second.arrow"
        figures = scratch / f"{name}.figures"
        jobs.ingest(settings, first)
        jobs.baseline(settings, first, second)
        jobs.fit(settings, second, first)
        jobs.flag(settings, first, second)
        findings = jobs.conclude(settings, [second])
        jobs.plot(findings, figures)
        if (recorded := run / name / "changes.csv").is_file():
            findings = with_changes(findings, read_changes(recorded))
        jobs.report(project, name, findings, figures, target / name, [second], printed=False)
    write_index(project, target)
