"""Intrawell limits that hold on real wells, which drift and have heavy tails. The equations are in docs/wells.md."""

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.distributions import LEAST_TESTED, ceilings
from exceedance.groundwater.site.labels import for_distinct
from exceedance.groundwater.site.samples import Samples
from exceedance.stats.groups import moments, ratio
from exceedance.stats.plans import RetestPlan
from exceedance.stats.retesting import Comparison, solve_multiplier

CALIBRATED = "calibrated"
#: Each result counts for this much of the next one in the level, so that the level follows a drift.
DECAY = 0.85
#: The constituent's other wells count for this many degrees of freedom each, and for at most so many in all.
DF_PER_WELL = 2
MOST_BORROWED_DF = 6
#: However steady a background, laboratories and sampling move a concentration by about this share.
LEAST_VARIATION = 0.04
#: The next results share an error of level as large as one result's own, and their tail is Student's with 4 degrees of
#: freedom. With this scale, that law matches the false increases of real unaffected wells.
LEVEL_SIZE = 1
TAIL_DF = 4
SCALE = 0.51
#: The site's own backgrounds are replayed on their last so many results. Two in a row are then over so many spreads
#: in this share of unaffected wells.
REPLAYED = 3
REPLAY_SPREADS = 2.9
USUAL_FAILURES = 0.01
#: That share counts for this many backgrounds. A site may hold early releases, so it widens limits by at most a half.
USUAL_WEIGHT = 100
MOST_WIDENING = 1.5
#: The share of failures falls as this power of the limit's reach.
TAIL_POWER = 2.5
#: The decimal places at which a result may have been rounded.
PLACES = range(8, -5, -1)


def estimates(samples: Samples, table: pd.DataFrame) -> pd.DataFrame:
    """For each basis: whether it is `usable`, its level and spread as `mean` and `sd`, `df`, and the `widening`."""
    used = samples.informative
    usable = (table["enough"] & (table["background"] == "")).to_numpy() & (used.sizes >= LEAST_TESTED)
    # A background lends only once it is complete, so that no later result can move another well's limit.
    lends = usable & (table["complete"] & (table["alone"] < 0)).to_numpy()
    level, spread, df = _level_and_spread(used, table, lends)
    widening = _site_widening(samples, table, lends)
    return pd.DataFrame({"usable": usable, "mean": level, "sd": spread, "df": df, "widening": widening})


def multipliers(table: pd.DataFrame) -> np.ndarray:
    """Equation W4.

    NaN where one result can verify an increase, since lone spikes are far commoner than the law says.
    """

    def of_the_law(plan: str, occasions: float, two_sided: bool, confidence: float) -> float:
        if not plan or np.isnan(confidence) or RetestPlan.named(plan).needs_one_result:
            return np.nan
        return solve_multiplier(
            Comparison(LEVEL_SIZE, TAIL_DF, RetestPlan.named(plan), occasions, 1, two_sided), confidence
        )

    rules = table.assign(two_sided=table["side"] == "two-sided")[
        ["plan", "occasions", "two_sided", "target_confidence"]
    ]
    doubt_of_spread = np.sqrt(1 + TAIL_DF / table["df"].to_numpy())
    return SCALE * for_distinct(of_the_law, rules) * doubt_of_spread * table["widening"].to_numpy()


def second_opinion(samples: Samples, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """The limits that each intrawell basis would have under this model, where it has another."""
    lower, upper = np.full((2, len(table)), np.nan)
    wanted = ((table["background"] == "") & (table["model"] != CALIBRATED) & (table["mean_of"] == 1)).to_numpy()
    if wanted.any():
        other = table.assign(**estimates(samples, table))
        wanted = wanted & other["usable"].to_numpy()
        other = other[wanted]
        reach = multipliers(other) * other["sd"]
        lower[wanted] = other["mean"] - reach
        upper[wanted] = np.minimum(other["mean"] + reach, ceilings(samples)[wanted])
    return {"calibrated_lower": lower, "calibrated_upper": upper}


def _level_and_spread(used: Samples, table: pd.DataFrame, lends: np.ndarray) -> tuple[np.ndarray, ...]:
    owner = used.owner
    # Equation W1. A nondetect is taken at its reporting limit, which a later detect can just exceed.
    weight = DECAY ** (used.sizes[owner] - 1 - used.place)
    level = ratio(np.bincount(owner, weight * used.value, used.count), np.bincount(owner, weight, used.count))

    # Equation W2. A nondetect lies anywhere under its limit, and a detect anywhere within its rounding.
    n, mean, squares = moments(owner, used.value, used.count)
    own_df = np.maximum(n - 1, 1)
    censoring = np.bincount(owner, used.nondetect * used.value**2 / 12, used.count)
    own_sd = np.sqrt((squares + censoring) / own_df + _resolution(used) ** 2 / 12)

    # Equation W3. A concentration varies in proportion to its size. pH, and what can be negative, do not.
    is_relative = (used.smallest(used.value) > 0) & ~table["is_ph"].to_numpy()
    size = np.where(is_relative, mean, 1)
    variation = pd.Series(own_sd / size).where(lends)
    alike = variation.groupby([table[name].to_numpy() for name in ("constituent", "unit", "stage")] + [is_relative])
    typical = alike.transform("median").fillna(0).to_numpy()
    borrowed_df = np.clip(DF_PER_WELL * (alike.transform("count").to_numpy() - 1), 0, MOST_BORROWED_DF)
    shrunk = (own_df * own_sd + borrowed_df * typical * size) / (own_df + borrowed_df)
    return level, np.hypot(shrunk, LEAST_VARIATION * level * is_relative), own_df + borrowed_df


def _resolution(samples: Samples) -> np.ndarray:
    """The step that each sample's detects are rounded to."""
    step = np.zeros(len(samples.value))
    for places in PLACES:
        steps = samples.value * 10.0**places
        step[(np.abs(steps - np.rint(steps)) < 1e-6) & (np.abs(steps) > 0.5)] = 10.0**-places
    return np.nan_to_num(samples.smallest(np.where(samples.nondetect, np.nan, step)))


def _site_widening(samples: Samples, table: pd.DataFrame, lends: np.ndarray) -> np.ndarray:
    """Equation W5: how much further this site's wells have strayed than is usual."""
    is_late = samples.sizes[samples.owner] - samples.place <= REPLAYED
    early = samples.where(~is_late).informative
    tested = lends & (early.sizes > LEAST_TESTED)
    level, spread, _ = _level_and_spread(early, table, tested)
    late = samples.where(is_late)
    over = ~late.nondetect & (late.value > (level + REPLAY_SPREADS * spread)[late.owner])
    twice = over & np.roll(over, 1) & (late.place > 0)
    failed = tested & (late.where(twice).sizes > 0)

    stage = table["stage"].to_numpy()
    share = (np.bincount(stage, failed) + USUAL_WEIGHT * USUAL_FAILURES) / (np.bincount(stage, tested) + USUAL_WEIGHT)
    return np.clip((share / USUAL_FAILURES) ** (1 / TAIL_POWER), 1, MOST_WIDENING)[stage]
