"""The earlier issues of an analysis's feed: its archived runs on other data, one run for each."""

from pathlib import Path
from typing import Any

from exceedance.config.load import as_resolved_today
from exceedance.runs.archive import layout

#: A quarter of weekly issues, which holds several rounds of a source that reports in monthly batches.
MOST_ISSUES = 13
#: The search for them goes back through at most this many runs.
MOST_RUNS = 100


def settings_in(run: Path, name: str, kind: str) -> dict[str, Any] | None:
    """The settings of the run's analysis of this name and kind, if it has one."""
    given = layout.config_of(run)["analyses"].get(name)
    return as_resolved_today(given) if given and given["kind"] == kind else None


def earlier_issues(previous: Path, name: str, settings: dict[str, Any]) -> list[Path]:
    """Newest first. Runs on today's data are passed over, so that a rerun with new wording keeps the week's news."""
    issues: list[Path] = []
    later_data = _data_of(settings)
    run = previous
    for _ in range(MOST_RUNS):
        given = layout.config_of(run)["analyses"].get(name)
        if not given or given["kind"] != settings["kind"]:
            break
        if _data_of(given) != later_data:
            issues.append(run)
            later_data = _data_of(given)
        earlier = layout.manifest_of(run)["previous"] if (run / layout.MANIFEST).is_file() else None
        if len(issues) == MOST_ISSUES or not earlier or not _is_readable(run.with_name(earlier), name):
            break
        run = run.with_name(earlier)
    if issues and issues[0] != previous and not layout.is_whole(issues[0]):
        return []
    return issues


def _is_readable(run: Path, name: str) -> bool:
    """Whether the files that are read from an older issue are as archived. To hash them all would take too long."""
    return layout.is_whole(run, only={layout.CONFIG, f"{name}/series.csv"})


def _data_of(settings: dict[str, Any]) -> tuple[list[Any], str | None]:
    """A run that has lost its seal names its files with no hash."""
    hashes = [file["sha256"] if isinstance(file, dict) else None for file in settings["input"]]
    return hashes, settings.get("as_of")
