"""Signs that the latest counts are not what they seem: series that stop, cannot be judged, or collapse."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from exceedance import cautions
from exceedance.cautions import Caution
from exceedance.mortality.stretches import Runs, picked
from exceedance.stats.groups import ratio
from exceedance.tables import NOT_ASSESSED, Tables

#: A count has collapsed where it is under this share of what was expected, and far too low to be chance. The chance
#: is that of any such count among all the series.
COLLAPSED_SHARE = 0.5
COLLAPSE_CHANCE = 1e-4
#: A count that has lost its last digit is a tenth of itself, and so under a fifth of the one before. Below this many
#: deaths, chance could do the same.
CUT_SHARE = 0.2
FEWEST_BEFORE_A_CUT = 40
#: Columns of `series` that serve only these checks.
EVIDENCE = ["complete_observed", "complete_expected", "complete_z", "is_cut", "is_judged"]


def evidence(series: pd.DataFrame, limits: pd.DataFrame, counted: np.ndarray) -> dict[str, np.ndarray]:
    """Of each series' last complete count. `counted` marks the monitored rows that have a count."""
    runs = Runs.of(series, limits)
    last = runs.last_row(counted & ~limits["incomplete"].to_numpy())
    observed, expected, z = (picked(limits[name].to_numpy(), last, np.nan) for name in ("observed", "expected", "z"))
    previous = np.where(last > runs.starts, last - 1, -1)
    before, expected_before = (picked(limits[name].to_numpy(), previous, np.nan) for name in ("observed", "expected"))
    # Registrations fall every weekend, and that is expected.
    before = before * np.fmin(ratio(expected, expected_before), 1)
    judged = counted & (limits["status"].array.codes != NOT_ASSESSED)
    # A count that is hidden by choice is no fault of the feed.
    judged |= counted & limits["undecided"].to_numpy()
    return {
        "complete_observed": observed,
        "complete_expected": expected,
        "complete_z": z,
        "is_cut": (before >= FEWEST_BEFORE_A_CUT) & (observed < CUT_SHARE * before),
        "is_judged": runs.last_row(judged) >= np.maximum(last, 0),
    }


def feed_cautions(tables: Tables, newly_stopped: np.ndarray) -> Iterator[Caution]:
    series = tables["series"]
    retired = series["retired"].to_numpy()
    live = ~series["stopped"].to_numpy() & ~retired
    yield from cautions.raised_on_reading(tables)

    judged = live & series["is_judged"].to_numpy()
    no_longer = live & ~judged & (series["assessed"] > 0).to_numpy()
    if not judged.any():
        yield cautions.NOTHING_ASSESSED
    elif no_longer.sum() >= cautions.LOST_SHARE * (judged | no_longer).sum():
        yield cautions.lost(cautions.series_names(tables["keys"][no_longer]))

    if (collapsed := _collapsed(series, live)).any():
        yield Caution(
            "collapse",
            f"The last count is implausibly low in {cautions.about(tables, collapsed)}. Check that the file is whole.",
        )
    if cautions.is_news(int((newly_stopped & ~retired).sum()), series):
        yield cautions.stopped(cautions.series_names(tables["keys"][newly_stopped & ~retired]))


def _collapsed(series: pd.DataFrame, live: np.ndarray) -> np.ndarray:
    """Series that collapse alone, or all of them where counts too small to tell alone collapse together."""
    observed, expected, z = (series[f"complete_{name}"].to_numpy() for name in ("observed", "expected", "z"))
    known = live & (expected > 0)
    is_low = known & (observed < COLLAPSED_SHARE * expected)
    alone = (is_low & (special.ndtr(z) * known.sum() < COLLAPSE_CHANCE)) | (live & series["is_cut"].to_numpy())
    all_observed = observed[known].sum()
    all_expected = expected[known].sum()
    together = (
        known.sum() > 1
        and all_observed < COLLAPSED_SHARE * all_expected
        and special.pdtr(all_observed, all_expected) < COLLAPSE_CHANCE**2
    )
    return alone | (is_low & together)
