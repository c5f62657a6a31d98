"""Replay the method on the site's own background, where every verified increase is a false one.

The design rate assumes independent results from one steady distribution. Real water drifts and differs from well to
well, and this measures what that costs.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.core.tables import ABOVE, BELOW, NOT_ASSESSED
from exceedance.groundwater.limits import methods
from exceedance.groundwater.limits.bases import tabulate
from exceedance.groundwater.retesting.comparison import compare, single_results
from exceedance.groundwater.retesting.retests import AWAITING, CONTINUING, VERIFIED, walk
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site

#: A larger site is replayed on this many backgrounds, evenly spread, which gives thousands of tests.
MOST_BACKGROUNDS = 1000
#: With this many wells in a pool, each can be judged by the others, as a compliance well is.
ENOUGH_WELLS = 3
#: Otherwise this share of the background, and at least its minimum, sets the limit for the rest.
TRAINING_SHARE = 0.5


class Replay(NamedTuple):
    tests: int
    #: The tests that ended in a verified increase, or found one still going on.
    failed: int


def replay(site: Site, samples: Samples, options: pd.DataFrame) -> Replay:
    """Backgrounds whose limits are not for single values at a fixed level are left out."""
    plain = (options["mean_of"] == 1) & (options["adjust"] == "none") & (options["test"] == "prediction-limit")
    chosen = np.flatnonzero(
        plain & ~options["by_permit"] & options["level"].isna() & (samples.sizes > options["minimum"])
    )
    if not len(chosen):
        return Replay(0, 0)
    chosen = chosen[:: -(-len(chosen) // MOST_BACKGROUNDS)]
    samples = samples.take(chosen)

    # A trial is one well of one background.
    pairs = np.unique(np.column_stack([samples.owner, site.sid[samples.rows]]), axis=0)
    background, series = pairs.T
    trials = samples.take(background)
    options = options.take(chosen[background]).reset_index(drop=True)
    # Trials of one pool hold the same values, so each chooses its scale alone.
    options["alone"] = np.where(options["background"] == "", -1, np.arange(len(options)))
    own = site.sid[trials.rows] == series[trials.owner]
    minimum = options["minimum"].to_numpy()
    by_others = (np.bincount(background)[background] >= ENOUGH_WELLS) & (trials.where(~own).sizes >= minimum)
    training_size = np.maximum(np.ceil(TRAINING_SHARE * trials.sizes), minimum).astype(int)
    early = trials.time <= trials.time[trials.starts + training_size - 1][trials.owner]
    training = np.where(by_others[trials.owner], ~own, early)

    table = tabulate(trials.where(training), options, site.settings.control_chart).table
    return _test_held_back(site, trials.where(own & ~training), table)


def _test_held_back(site: Site, held_back: Samples, table: pd.DataFrame) -> Replay:
    _, lower, upper, _, _ = methods.in_data_units(table, methods.frequentist(table))[:, held_back.owner]
    outcomes = single_results(site, held_back.rows, np.ones(len(held_back.rows), dtype=bool))
    status, _ = compare(outcomes, table, held_back.owner, lower, upper)

    judged = replace(held_back, value=status).where(status != NOT_ASSESSED)
    plans = pd.Categorical(table["plan"])[judged.owner]
    never = np.zeros(len(judged.rows), dtype=bool)
    failed, undecided = np.zeros((2, len(judged.rows)), dtype=bool)
    for side in (ABOVE, BELOW):
        outside = judged.value == side
        test, outcome = walk(judged, outside, never, never, plans)
        failed |= (outcome == VERIFIED) | (test == CONTINUING)
        undecided |= outside & (outcome[test] == AWAITING) & (test >= 0)
    # A well's last result has no resample after it, so it could fail no test, and counts as none.
    has_resample = (judged.place < judged.sizes[judged.owner] - 1) | (plans == "none")
    tests = int((has_resample & ~undecided).sum())
    return Replay(tests, int(failed.sum()))
