"""Choose each sample's model, and estimate its mean and sd on the scale where it is normal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.groundwater.labels import first_label
from exceedance.groundwater.samples import Samples
from exceedance.intervals import censoring
from exceedance.intervals.groups import moments, ratio
from exceedance.intervals.normality import gamma_power, shapiro_wilk

PARAMETRIC = ("normal", "lognormal", "gamma")
DOUBLE_QUANTIFICATION = "double-quantification"
#: The largest shares of nondetects for which `auto` takes half the limit, and for which it takes a parametric model.
FEW_NONDETECTS, MANY_NONDETECTS = 0.15, 0.5
#: Under this coefficient of variation, normal and lognormal limits differ too little for the choice to matter.
NARROW = 0.05
#: Past this sd of the logarithms, a lognormal limit lies far above anything ever seen, and would hide a release.
#: From this many values on, the largest of them can serve instead.
WILD, ENOUGH_FOR_RANKS = 1.5, 20


def scaled(values: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """Values on a model's scale: a power, or the logarithm for an exponent of 0. Zero or less is far down."""
    if np.all(exponent == 1):
        return values
    positive = np.maximum(values, 1e-150)
    return np.select([exponent == 1, exponent == 0], [values, np.log(positive)], positive**exponent)


def unscaled(values: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    powered = np.maximum(values, 0) ** (1 / np.where(exponent == 0, 1, exponent))
    return np.select([exponent == 1, exponent == 0], [values, np.exp(np.minimum(values, 700))], powered)


@dataclass(frozen=True)
class Description:
    """`table` has a row for each sample. `values` are those of `samples.informative`, scaled and filled in."""

    table: pd.DataFrame
    values: np.ndarray


def describe(samples: Samples, options: pd.DataFrame, logs_first: bool) -> Description:
    """`options` has each sample's model, nondetects, minimum, adjust and is_ph.

    A small lognormal sample usually passes for normal, and its normal limit is then far too low. With `logs_first`,
    `auto` keeps the logarithms unless they are clearly rejected. Without it, the raw values are tried first.
    """
    used, named = samples.informative, options["model"].to_numpy(dtype=object)
    auto, share = named == "auto", ratio(samples.nondetects, samples.sizes)
    detects = used.where(~used.nondetect)
    varied = (detects.largest(detects.value) > detects.smallest(detects.value)) & (used.sizes >= 3)
    positive = used.smallest(used.value) > 0
    enough = samples.sizes >= options["minimum"].to_numpy()
    fits = enough & varied & (named != "nonparametric") & ~(auto & (share > MANY_NONDETECTS))
    may_scale = fits & positive & ~options["is_ph"].to_numpy() & ~(auto & (options["adjust"] != "none").to_numpy())

    exponents = np.array([1.0, 0.0, 1.0])[:, None].repeat(samples.count, axis=1)
    w, p, sd = np.full((3, 3, samples.count), np.nan)
    w[0], p[0], sd[0] = _shapiro(used, exponents[0], fits & (auto | (named == "normal")))
    w[1], p[1], sd[1] = _shapiro(used, exponents[1], may_scale & (auto | (named == "lognormal")))
    alpha = np.where(used.sizes < 20, 0.05, 0.01)
    try_gamma = may_scale & ((named == "gamma") | (auto & ~(p[:2] >= alpha).any(axis=0)))
    halved = used.halved
    for batch, index in used.alike(try_gamma):
        exponents[2, batch] = gamma_power(halved[index])
    w[2], p[2], sd[2] = _shapiro(used, exponents[2], try_gamma)

    n, mean, squares = moments(used.owner, halved, samples.count)
    passes, choosing = p >= alpha, auto & fits
    keeps_logs = logs_first & (p[1] >= 0.01) & (squares > (n - 1) * (NARROW * mean) ** 2)
    wild = logs_first & auto & (sd[1] > WILD) & (used.sizes >= ENOUGH_FOR_RANKS)
    keeps_logs, passes[1:] = keeps_logs & ~wild, passes[1:] & ~wild
    model = first_label(
        {
            "": ~enough,
            DOUBLE_QUANTIFICATION: share == 1,
            "normal": (fits & (named == "normal"))
            | (choosing & ((passes[0] & ~keeps_logs) | (options["adjust"] != "none").to_numpy())),
            "lognormal": (may_scale & (named == "lognormal")) | (choosing & passes[:2].any(axis=0)),
            "gamma": try_gamma & (~auto | passes[2]),
            "nonparametric": (named == "nonparametric") | (auto & (varied | (share > 0))),
        }
    )
    parametric, kind = model.isin(PARAMETRIC), np.select([model == "lognormal", model == "gamma"], [1, 2])
    # For a nonparametric model, the fit on record is the best of those rejected.
    shown = np.where(parametric, kind, np.nan_to_num(p, nan=-1).argmax(axis=0)), np.arange(samples.count)
    exponent = exponents[kind, shown[1]]

    method = options["nondetects"].to_numpy(dtype=object)
    treatment = first_label(
        {
            "": ~parametric | (share == 0),
            "half": (method == "half") | ((method == "auto") & (share <= FEW_NONDETECTS)),
            "kaplan-meier": method == "kaplan-meier",
        },
        "ros",
    )
    estimates, values = _estimate(used, exponent, treatment, parametric)
    # Imputed values say nothing new about the spread. Counting them raises the false positive rate by half.
    df = np.where((treatment == "ros") & (method == "auto"), detects.sizes, used.sizes) - 1
    reason = first_label(
        {
            "": model != "",
            "too short": ~enough,
            "the background is constant": ~varied & (share == 0),
            "the background has too few distinct detects for this model: use auto or nonparametric": ~varied,
        },
        "the background has values of zero or less, which this model cannot take: use normal or nonparametric",
    )
    table = {
        "model": model,
        "n": samples.sizes,
        "nondetect_share": share,
        "nondetect_method": treatment,
        "shapiro_w": w[shown],
        "shapiro_p": p[shown],
        "wild": wild,
        "exponent": exponent,
        **estimates,
        "size": used.sizes.astype(float),
        "df": np.where(parametric, df, np.nan),
        "parametric": parametric,
        "reason": reason,
    }
    return Description(pd.DataFrame(table, copy=False), values)


def _shapiro(used: Samples, exponent: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """W, p and the sd on a scale. Nondetects are imputed on it: a stack of equal stand-ins would fail any test."""
    found = np.full((3, used.count), np.nan)
    for batch, index in used.alike(chosen):
        values = scaled(used.value[index], exponent[batch, None])
        if (censored := used.nondetects[batch] > 0).any():
            values[censored] = censoring.imputed(*censoring.ordered(values[censored], used.nondetect[index[censored]]))
        found[:, batch] = *shapiro_wilk(values), values.std(axis=1, ddof=1)
    return found


def _estimate(
    used: Samples, exponent: np.ndarray, treatment: pd.Categorical, parametric: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The mean and sd on the model's scale and in the data's unit, and the scaled values behind them."""
    plain = used.halved.copy()
    values = scaled(plain, exponent[used.owner]).copy()
    for batch, index in used.alike(np.asarray(treatment == "ros")):
        index = np.take_along_axis(index, np.lexsort((~used.nondetect[index], used.value[index])), axis=1)
        values[index] = censoring.imputed(scaled(used.value[index], exponent[batch, None]), used.nondetect[index])
        plain[index] = unscaled(values[index], exponent[batch, None])
    estimates = {}
    for prefix, filled, power in (("", values, exponent), ("raw_", plain, np.ones(used.count))):
        n, mean, squares = moments(used.owner, filled, used.count)
        sd = np.sqrt(ratio(squares, n - 1))
        for batch, index in used.alike(np.asarray(treatment == "kaplan-meier")):
            sample = censoring.ordered(scaled(used.value[index], power[batch, None]), used.nondetect[index])
            mean[batch], sd[batch] = censoring.kaplan_meier(*sample)
        estimates[f"{prefix}mean"], estimates[f"{prefix}sd"] = np.where(parametric, [mean, sd], np.nan)
    return estimates, values
