"""How often a healthy feed raises a caution: python -m benchmarks.cautions CONFIG.yaml

Each analysis is run as of each of its latest periods or sampling events, as a scheduler would have run it.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from exceedance import steps
from exceedance.config.load import load
from exceedance.config.project import AnyAnalysis
from exceedance.errors import InputError
from exceedance.findings import Findings
from exceedance.steps import read
from exceedance.tables import Tables, split

RUNS = 40
#: Samples further apart than this belong to different events.
EVENT_DAYS = 14


def moments(tables: Tables, settings: AnyAnalysis) -> np.ndarray:
    times = np.unique(tables["observations"].dropna(subset="value")["time"])
    if times.dtype.kind == "M" and settings.kind == "groundwater":
        times = times[np.append(np.diff(times) > np.timedelta64(EVENT_DAYS, "D"), True)]
    elif settings.kind == "mortality" and len(times) > 1000:
        times = times[::-1][::7][::-1]
    return times[-RUNS:]


def replay(settings: AnyAnalysis) -> list[tuple[set[str], bool]]:
    """For each run that has something to monitor, its kinds of caution and whether it has a signal."""
    tables = read(settings)
    found: list[tuple[set[str], bool]] = []
    for moment in moments(tables, settings):
        rows = tables["observations"]
        known = tables | {"observations": rows[rows["time"] <= moment].reset_index(drop=True)}
        try:
            blocks = steps.fitted_and_flagged(split(steps.prepare(known, settings)), settings)
        except InputError:
            continue
        results = Findings.gather(settings, blocks, lambda: iter(())).tables
        if found or (results["series"]["verdict"] != "not_assessed").any():
            found.append((set(results["cautions"]["kind"]), results["series"]["signal"].any()))
    return found


if __name__ == "__main__":
    runs = []
    for name, settings in load(Path(sys.argv[1])).analyses.items():
        quick = settings.model_copy(update={"backtest": False}) if settings.kind == "mortality" else settings
        runs += (own := replay(quick))
        kinds = Counter(kind for each, _ in own for kind in each)
        print(f"{name}: {sum(bool(each) for each, _ in own)} of {len(own)} runs {dict(kinds) or ''}", flush=True)
    cautioned = [has_signal for kinds, has_signal in runs if kinds]
    print(f"Of {len(runs)} runs, {len(cautioned)} have a caution, and {cautioned.count(False)} of those exit 4.")
