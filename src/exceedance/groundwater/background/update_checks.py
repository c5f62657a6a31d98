"""Whether the values since a background was frozen could join it. The answer is a proposal, for the user to adopt."""

import numpy as np
import pandas as pd

from exceedance.groundwater.background.checks import ALPHA, STRICT_ALPHA, list_by_series, outcomes
from exceedance.groundwater.background.roles import AFTER_BACKGROUND
from exceedance.groundwater.background.suspects import kept_by_ruling, suspects
from exceedance.groundwater.limits.distributions import PERMIT
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS
from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.standards.trends import trend_test
from exceedance.stats import groups

LEAST_NEW = 4


def update_checks(site: Site, unresolved: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Rows of `checks`, and the observations that hold up an update until they are ruled on.

    `unresolved` marks the series with an exceedance that is verified or awaits its resample.
    """
    own = site.column("due") & ~site.column("resample")
    new = own | (site.observations["note"] == AFTER_BACKGROUND).to_numpy()
    new &= site.so_far & ~site.in_background & ~site.column("ruled_out")
    whole = site.pooled(new | (site.in_background & site.so_far))
    samples = whole.comparable
    basis = site.series.take(site.heads)
    owner = samples.owner
    later = new[samples.rows]
    exponent = basis["exponent"].to_numpy()

    normal = ~np.isnan(exponent) & (whole.nondetects == 0) & ((exponent == 1) | (whole.smallest(whole.value) > 0))
    values = to_model_scale(samples.halved, np.where(normal, exponent, 1)[owner])
    welch = groups.welch(owner, later, values, samples.count)
    wilcoxon = groups.wilcoxon(owner, later, values, samples.count)
    is_new = new[whole.rows]
    added = whole.where(is_new).sizes
    enough = (added >= LEAST_NEW) & (site.background.sizes > 0) & (basis["model"] != PERMIT).to_numpy()
    statistic, p = np.where(enough, np.where(normal, welch, wilcoxon), np.nan)

    doubted = whole.where(_doubted(site, whole, is_new))
    has_exceedance = unresolved[site.heads] & (basis["background"] == "").to_numpy()
    refusals = {
        "an exceedance among the new values is verified or awaits its resample": has_exceedance,
        "a new value stands apart from the background, and awaits a ruling": doubted.sizes > 0,
        "the new nondetects' reporting limits are above the limit": (
            whole.where(is_new & whole.nondetect & (whole.value > basis["upper"].to_numpy()[whole.owner])).sizes > 1
        ),
        "the new values differ from the background": p < ALPHA,
        "with the new values, the background would have a trend": trend_test(samples)[1] < STRICT_ALPHA,
    }
    refused = np.any(list(refusals.values()), axis=0)
    rows = outcomes("update", first_label({"Welch": normal}, "Wilcoxon"), added, (statistic, p), ALPHA, "").assign(
        outcome=first_label({"not_tested": ~enough, "refused": refused}, "proposed"),
        detail=first_label(
            {f"fewer than {LEAST_NEW} new values": ~enough, **refusals},
            "the new values agree with the background",
        ),
    )
    return list_by_series(site, rows), doubted.rows[(enough & ~has_exceedance)[doubted.owner]]


def _doubted(site: Site, whole: Samples, is_new: np.ndarray) -> np.ndarray:
    """New detects that could lift a limit over a later release, unless the config keeps them.

    A pooled background often passes its own largest value, so there only an outlier is one.
    """
    testable = is_new & ~whole.nondetect & ~kept_by_ruling(site)[whole.rows]
    basis = site.series[["background", "nondetect_share", "lower", "upper"]].take(site.heads)
    is_strict = ((basis["background"] == "") | (basis["nondetect_share"] > MANY_NONDETECTS)).to_numpy()[whole.owner]
    lower = basis["lower"].to_numpy()[whole.owner]
    upper = basis["upper"].to_numpy()[whole.owner]
    beyond = (whole.value > upper) | (whole.value < lower)
    return testable & ((beyond & is_strict) | suspects(site, whole))
