"""Choose each sample's model as the first of its candidates that passes a test of fit, or else nonparametric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS, estimate, treatments
from exceedance.groundwater.limits.scales import LADDER, SCALES, ladder_from, to_data_scale, to_model_scale
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.stats.groups import moments, ratio
from exceedance.stats.normality import gamma_power, shapiro_wilk

DOUBLE_QUANTIFICATION = "double-quantification"
PERMIT = "permit"
TOO_SHORT = "too short"
#: Under `auto`, no limit is over this many times the background's largest detect. A test of fit on a dozen values
#: says nothing about a tail so far out, and a limit there would hide a release.
CEILING = 3
#: What a nondetect imputed by default counts for in the degrees of freedom. In simulation, counting it in full gives
#: up to three times the false positive rate, and not counting it gives limits far too high (docs/validation.md).
IMPUTED_WORTH = 0.5
#: The level of the test of fit on a constituent's scale. At the Guidance's 10%, many small normal samples get their
#: largest value, which is a far lower limit.
SCALE_ALPHA = 0.01
#: The fewest values that Shapiro-Wilk can test.
LEAST_TESTED = 3


@dataclass(frozen=True)
class Description:
    #: A row for each sample.
    table: pd.DataFrame
    #: The values that the test of fit, the outlier test and the limit all see: on the model's scale, and filled in.
    fitted: Samples


def survey(samples: Samples, options: pd.DataFrame) -> pd.DataFrame:
    """What is known of each sample before any model is tried, which is all that its multiplier depends on.

    `options` has each sample's model, nondetects, minimum, adjust and is_ph.
    """
    used = samples.informative
    detects = used.where(~used.nondetect)
    share = ratio(samples.nondetects, samples.sizes)
    named = options["model"].to_numpy(dtype=object)
    named_treatment = options["nondetects"].to_numpy(dtype=object)
    treatment = treatments(named_treatment, share)

    enough = samples.sizes >= options["minimum"].to_numpy()
    varied = (detects.largest(detects.value) > detects.smallest(detects.value)) & (used.sizes >= LEAST_TESTED)
    searches = np.isin(named, ("auto", "ladder"))
    imputed = (treatment == "ros") & (named_treatment == "auto")
    columns = {
        "n": samples.sizes,
        "nondetect_share": share,
        "nondetect_method": treatment,
        "size": used.sizes.astype(float),
        "df": detects.sizes + np.where(imputed, IMPUTED_WORTH, 1) * used.nondetects - 1.0,
        "enough": enough,
        "varied": varied,
        "fittable": enough & varied & (named != "nonparametric") & ~(searches & (share > MANY_NONDETECTS)),
    }
    return pd.DataFrame(columns, copy=False)


def describe(
    samples: Samples, options: pd.DataFrame, facts: pd.DataFrame, multiplier: np.ndarray, tried: Sequence[str] = LADDER
) -> Description:
    """Fit the model named, or else the first that passes. `facts` is the survey.

    `multiplier` is the K of the upper limit that is wanted, or NaN. `auto` starts from the `scale` in `options`.
    Where there is none, as for a standard, it takes `tried` in order at the Guidance's levels.
    """
    used = samples.informative
    named = options["model"].to_numpy(dtype=object)
    auto = named == "auto"
    searches = auto | (named == "ladder")
    # A trend or a season would fail the test, and pH is a logarithm already.
    adjusted = searches & (options["adjust"] != "none").to_numpy()
    may_transform = (used.smallest(used.value) > 0) & ~(auto & options["is_ph"].to_numpy())
    ceiling = np.where(auto, ceilings(samples), np.inf)
    scale = np.asarray(options.get("scale", np.full(samples.count, "")), dtype=object)
    alpha = np.where(scale == "", _significance_level(used.sizes), SCALE_ALPHA)

    fits = _Fits(used, facts["nondetect_method"].to_numpy(dtype=object), (options["nondetects"] == "auto").to_numpy())
    model = np.full(samples.count, "", dtype=object)
    too_high = np.full(samples.count, "", dtype=object)
    unsettled = facts["fittable"].to_numpy().copy()
    for wanted, name in _candidates(named, scale, tried):
        trying = unsettled & wanted & (may_transform | (name == "normal"))
        if not trying.any():
            continue
        fits.fit(SCALES[name].exponent, trying)
        passes = trying & ((fits.p >= alpha) | ~searches | adjusted)
        over = passes & ~adjusted & (to_data_scale(fits.mean + multiplier * fits.sd, fits.exponent) > ceiling)
        too_high[over & (too_high == "")] = name
        model[passes & ~over] = name
        unsettled &= model == ""

    parametric = model != ""
    not_positive = unsettled & ~searches
    reason = first_label(
        {
            TOO_SHORT: ~facts["enough"],
            "the background has values of zero or less, which this model cannot take: use normal or nonparametric": (
                not_positive
            ),
        }
    )
    unfitted = np.where(facts["nondetect_share"] == 1, DOUBLE_QUANTIFICATION, "nonparametric")
    model = np.select([parametric, reason == ""], [model, unfitted], "")
    columns = {
        "model": pd.Categorical(model),
        "parametric": parametric,
        "reason": reason,
        "too_high": pd.Categorical(too_high),
        "nondetect_method": facts["nondetect_method"].where(parametric, ""),
        "df": facts["df"].where(parametric),
        **fits.columns(parametric),
    }
    # With no model to give a scale, logarithms keep ordinary skew from passing for outliers.
    unmodelled = to_model_scale(used.halved, np.where(may_transform, 0, 1)[used.owner])
    fitted = replace(used, value=np.where(parametric[used.owner], fits.values, unmodelled))
    return Description(facts.assign(**columns), fitted)


def ceilings(samples: Samples) -> np.ndarray:
    """The highest upper limit that `auto` allows. A sample with no positive detect has none."""
    return np.where(samples.largest_detect > 0, CEILING * samples.largest_detect, np.inf)


def _candidates(named: np.ndarray, scale: np.ndarray, tried: Sequence[str]) -> Iterator[tuple[np.ndarray, str]]:
    """Each model with the samples that may take it, in the order in which they do."""
    for choice, first in dict.fromkeys(zip(named, scale, strict=True)):
        order = ladder_from(first) if first else {"auto": tried, "ladder": LADDER}.get(choice, [choice])
        wanted = (named == choice) & (scale == first)
        yield from ((wanted, name) for name in order if name in SCALES)


def _significance_level(n: np.ndarray) -> np.ndarray:
    """The Guidance's levels for a test of fit, which is weak on a small sample and fussy on a large one."""
    return np.select([n < 10, n < 20], [0.10, 0.05], 0.01)


class _Fits:
    """The latest fit of each sample. Arrays have an entry per sample, but `values` one per value."""

    def __init__(self, used: Samples, treatment: np.ndarray, by_default: np.ndarray) -> None:
        self.used = used
        self.treatment = treatment
        self.by_default = by_default
        self.values = used.halved
        self.exponent = np.ones(used.count)
        self.mean, self.sd, self.w, self.p = np.full((4, used.count), np.nan)
        self.best_w = np.full(used.count, np.nan)
        self.best_p = np.full(used.count, np.nan)

    def fit(self, exponent: float, chosen: np.ndarray) -> None:
        used = self.used
        for batch, index in used.alike(chosen):
            values = used.value[index]
            nondetect = used.nondetect[index]
            is_gamma = np.isnan(exponent)
            self.exponent[batch] = gamma_power(np.where(nondetect, values / 2, values)) if is_gamma else exponent
            fitted_batch = estimate(
                values, nondetect, self.exponent[batch], self.treatment[batch], self.by_default[batch]
            )
            self.values[index], self.mean[batch], self.sd[batch], _ = fitted_batch
            self.w[batch], self.p[batch] = shapiro_wilk(fitted_batch.values)
        self.best_w = np.fmax(self.best_w, self.w)
        self.best_p = np.fmax(self.best_p, self.p)

    def columns(self, parametric: np.ndarray) -> dict[str, np.ndarray]:
        """Where no model was taken, the test on record is the best of those tried."""
        raw_mean, raw_sd, raw_error = self._in_data_units(parametric)
        estimates = {"mean": self.mean, "sd": self.sd, "raw_mean": raw_mean, "raw_sd": raw_sd, "raw_error": raw_error}
        return {
            "shapiro_w": np.where(parametric, self.w, self.best_w),
            "shapiro_p": np.where(parametric, self.p, self.best_p),
            "exponent": np.where(parametric, self.exponent, 1),
            **{name: np.where(parametric, each, np.nan) for name, each in estimates.items()},
        }

    def _in_data_units(self, parametric: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean, sd and standard error of the untransformed values."""
        used = self.used
        plain = np.where(used.nondetect, to_data_scale(self.values, self.exponent[used.owner]), used.value)
        n, mean, squares = moments(used.owner, plain, used.count)
        sd = np.sqrt(ratio(squares, n - 1))
        error = ratio(sd, np.sqrt(n))
        for batch, index in used.alike(parametric & (self.treatment == "kaplan-meier")):
            sample = used.value[index], used.nondetect[index]
            in_units = estimate(*sample, np.ones(len(batch)), self.treatment[batch], self.by_default[batch])
            _, mean[batch], sd[batch], error[batch] = in_units
        return mean, sd, error
