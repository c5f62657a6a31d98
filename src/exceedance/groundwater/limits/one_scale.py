"""The scale of each constituent: the power under which its wells' backgrounds, taken together, are most nearly normal.

A dozen skewed values pass for normal, and get too low a limit. The constituent's wells together show the skew.
"""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.groundwater.limits.nondetects import estimate
from exceedance.groundwater.limits.scales import SCALES, to_model_scale
from exceedance.groundwater.site.samples import Samples

#: From the lowest power to the highest.
CANDIDATES = ("lognormal", "cube-root", "square-root", "normal")
#: Of powers that the data cannot tell apart, by this much in log likelihood, the lowest is taken: its limit holds
#: under the others too.
AS_LIKELY = 0.5


def constituent_scales(samples: Samples, options: pd.DataFrame, facts: pd.DataFrame) -> np.ndarray:
    """The model that `auto` tries first for each sample, or "" under any other model."""
    used = samples.informative
    auto = (options["model"] == "auto").to_numpy()
    # pH is a logarithm already, and a trend or a season is fitted to the values as they are.
    may_transform = (used.smallest(used.value) > 0) & (~options["is_ph"] & (options["adjust"] == "none")).to_numpy()
    # A well's background that is still being collected must not move the limits of the others.
    is_known = (options["complete"] | (options["background"] != "")).to_numpy()
    counts = auto & may_transform & is_known & facts["fittable"].to_numpy()

    group = options.groupby(["constituent", "unit", "stage", "alone"], sort=False).ngroup().to_numpy()
    each = _log_likelihoods(used, counts, facts["nondetect_method"].to_numpy(object), options["nondetects"] == "auto")
    summed = np.array([np.bincount(group, of_one) for of_one in each])
    lowest = (summed >= summed.max(axis=0) - AS_LIKELY).argmax(axis=0)
    return np.select([~auto, ~may_transform], ["", "normal"], np.take(CANDIDATES, lowest[group]))


def _log_likelihoods(used: Samples, chosen: np.ndarray, treatment: np.ndarray, by_default: pd.Series) -> np.ndarray:
    """Box and Cox's, at each sample's own mean and sd: candidate x sample. A nondetect adds its chance of being one."""
    likelihoods = np.zeros((len(CANDIDATES), used.count))
    for batch, index in used.alike(chosen):
        values = used.value[index]
        nondetect = used.nondetect[index]
        for place, name in enumerate(CANDIDATES):
            power = SCALES[name].exponent
            powers = np.full(len(batch), float(power))
            fitted = estimate(values, nondetect, powers, treatment[batch], by_default.to_numpy()[batch])
            sd = fitted.sd[:, None]
            z = (to_model_scale(values, powers[:, None]) - fitted.mean[:, None]) / sd
            terms = -(z**2) / 2 - np.log(sd) + np.log(power or 1) + (power - 1) * np.log(values)
            terms[nondetect] = special.log_ndtr(z[nondetect])
            likelihoods[place, batch] = terms.sum(axis=1)
    return likelihoods
