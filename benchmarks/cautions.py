"""How often a healthy feed raises a caution: python -m benchmarks.cautions CONFIG.yaml

Each analysis is run on its last issues in turn, each compared with those before, as a scheduler would have run it. In
an earlier issue of deaths, every series is as far behind the others as it is in the file. Each caution is printed.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from exceedance.config.load import load
from exceedance.config.project import AnyAnalysis
from exceedance.core import periods
from exceedance.core.errors import NO_ALL_CLEAR, InputError
from exceedance.core.findings import Findings
from exceedance.core.tables import split
from exceedance.pipeline import steps
from exceedance.report.publication import cautions_in_words
from tests.runs.feeds import Archive, status_of

ISSUES = 40
#: Samples further apart than this belong to different events.
EVENT_DAYS = 14


def issues_of_results(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    times = np.unique(rows["time"])
    if times.dtype.kind == "M":
        times = times[np.append(np.diff(times) > np.timedelta64(EVENT_DAYS, "D"), True)]
    return (rows[rows["time"] <= time] for time in times[-ISSUES:])


def issues_of_deaths(rows: pd.DataFrame, series: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A week apart, or a period where every series' periods are longer."""
    if "released" in rows:
        return (rows[rows["released"] <= date] for date in np.unique(rows["released"])[-ISSUES:])
    days = max(365.25 / series["frequency"].map(periods.PER_YEAR).max(), 7)
    last_counted = rows["time"].where(rows["value"].notna()).groupby(rows["sid"]).transform("max")
    days_to_the_end = (last_counted - rows["time"]).dt.days
    return (rows[days_to_the_end > (back - 0.5) * days] for back in reversed(range(ISSUES)))


def replay(settings: AnyAnalysis, folder: Path) -> Iterator[Findings]:
    """From the first issue that has something to monitor."""
    tables = steps.read(settings)
    rows = tables["observations"]
    archive = Archive(folder)
    for known in issues_of_deaths(rows, tables["series"]) if settings.kind == "mortality" else issues_of_results(rows):
        try:
            issue = steps.prepare(tables | {"observations": known.reset_index(drop=True)}, settings)
            findings = steps.analyse_blocks(split(issue), settings)
        except InputError:
            continue
        if archive.last or (findings.tables["series"]["verdict"] != "not_assessed").any():
            yield archive.add(findings)


if __name__ == "__main__":
    runs = []
    for name, settings in load(Path(sys.argv[1])).analyses.items():
        quick = settings.model_copy(update={"backtest": False}) if settings.kind == "mortality" else settings
        with TemporaryDirectory() as scratch:
            for findings in replay(quick, Path(scratch)):
                runs.append((name, bool(findings.verdict.cautions), status_of(findings) == NO_ALL_CLEAR))
                for sentence in cautions_in_words(findings.verdict.cautions)["sentence"]:
                    print(f"{name}, {str(findings.tables['series']['latest'].max())[:10]}: {sentence}", flush=True)
    table = pd.DataFrame(runs, columns=["analysis", "cautions", "exit 4"]).assign(runs=1).set_index("analysis")
    print(pd.concat([table.groupby(level=0, sort=False).sum(), table.sum().to_frame("all").T]))
