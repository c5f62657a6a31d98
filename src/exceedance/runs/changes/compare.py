"""The step before the report: compare the findings with the previous run's.

That run is read from its published files, whose format is stable.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core import changes
from exceedance.core.findings import Findings
from exceedance.runs.changes import absences, accounts, revisions, signals
from exceedance.runs.changes.feed import with_changes
from exceedance.runs.changes.issues import earlier_issues, settings_in
from exceedance.runs.changes.previous import Labels, Pair, read_as_text
from exceedance.runs.changes.settings import changed_settings, reads_other_rows


def compare(findings: Findings, previous: Path, name: str) -> Findings:
    """The findings with their changes, and with the cautions that those raise.

    They are left as they are where the previous run has no analysis of this name and kind.
    """
    after = findings.settings.model_dump(mode="json")
    issues = earlier_issues(previous, name, after)
    # Where every run had this data, the comparison is with the one before.
    previous = issues[0] if issues else previous
    before = settings_in(previous, name, after["kind"])
    if before is None:
        return findings

    labels = Labels(findings.tables["keys"])
    parts = [changed_settings(before, after), *accounts.more_notes(previous / name, findings)]
    if isinstance(findings.settings, Mortality):
        parts.append(absences.late_rows([issue / name for issue in issues], findings, labels))
    old = read_as_text(previous / name / "series.csv")
    if labels.match(findings.tables["series"], old.columns):
        sids = labels.sids_of(old.iloc[:, : labels.width])
        pair = Pair(findings, labels, previous / name, old, sids, reads_other_rows(before, after))
        parts += _changes_in_series(pair, before)
    return with_changes(findings, _in_order(pd.concat(parts, ignore_index=True)))


def _changes_in_series(pair: Pair, settings_then: dict[str, Any]) -> Iterator[pd.DataFrame]:
    yield from absences.changed_cover(pair)
    settings = pair.findings.settings
    # Any figure of a run that hid less could disclose a count.
    if isinstance(settings, Mortality) and settings.suppress:
        hid_as_much = settings_then.get("suppress") == settings.suppress and "hidden" in pair.old
        if not hid_as_much:
            return
    yield from signals.changed_findings(pair)
    if settings.is_timed:
        yield from revisions.changed_values(pair)


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The most urgent first, and each change once."""
    is_repeat = rows.duplicated(["change", "series", "time", "after"]) & (rows["change"] != changes.SETTING)
    # An alarm that has become exceptional is told of as that.
    is_told = rows["series"].isin(
        rows["series"][(rows["change"] == changes.NEW_LEVEL) & (rows["after"] == "exceptional")]
    )
    rows = rows[~is_repeat & ~(is_told & (rows["change"] == changes.CONTINUING))]
    return rows.sort_values("change", key=lambda each: each.map(changes.ORDER.index), kind="stable", ignore_index=True)
