"""Which treatment a sample's nondetects get, and the values and estimates that follow from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.labels import first_label
from exceedance.stats import censoring

#: The Guidance's largest shares of nondetects for half the limit, and for any parametric model.
FEW_NONDETECTS = 0.15
MANY_NONDETECTS = 0.5
TREATMENTS = {"half": "half their limit", "ros": "regression on order statistics", "kaplan-meier": "Kaplan-Meier"}


class Estimates(NamedTuple):
    """A row, or an entry, for each sample. All are on the model's scale."""

    #: The sample with its nondetects filled in.
    values: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    #: The standard error of the mean.
    error: np.ndarray


def treatments(named: np.ndarray, share: np.ndarray) -> pd.Categorical:
    """The treatment that the config names or, under `auto`, that suits the share of nondetects."""
    half = (named == "half") | ((named == "auto") & (share <= FEW_NONDETECTS))
    return first_label({"": share == 0, "half": half, "kaplan-meier": named == "kaplan-meier"}, "ros")


def estimate(
    values: np.ndarray, nondetect: np.ndarray, exponent: np.ndarray, treatment: np.ndarray, by_default: np.ndarray
) -> Estimates:
    """Estimates for samples of one size, a row each. A nondetect's value is its reporting limit."""
    exponent = exponent[:, None]
    filled = to_model_scale(np.where(nondetect, values / 2, values), exponent)
    if (ros := treatment == "ros").any():
        filled[ros] = _by_regression(values[ros], nondetect[ros], exponent[ros], by_default[ros])
    mean = filled.mean(axis=1)
    sd = filled.std(axis=1, ddof=1)
    error = sd / np.sqrt(values.shape[1])

    if (product_limit := treatment == "kaplan-meier").any():
        on_scale = to_model_scale(values[product_limit], exponent[product_limit])
        filled[product_limit] = _in_rising_order(censoring.kaplan_meier_filled, on_scale, nondetect[product_limit])
        sample = censoring.sort_censored(on_scale, nondetect[product_limit])
        mean[product_limit], sd[product_limit] = censoring.kaplan_meier(*sample)
        error[product_limit] = censoring.kaplan_meier_error(*sample)
    return Estimates(filled, mean, sd, error)


def _by_regression(values: np.ndarray, nondetect: np.ndarray, exponent: np.ndarray, capped: np.ndarray) -> np.ndarray:
    """Robust regression on order statistics, kept to what a nondetect can be.

    The line can run below zero, and over a reporting limit. The published method allows the second, so only `capped`
    samples are held under their limits.
    """
    on_scale = to_model_scale(values, exponent)
    imputed = _in_rising_order(censoring.impute_nondetects, on_scale, nondetect)
    has_floor = (exponent != 0) & (values.min(axis=1, keepdims=True) >= 0)
    return np.clip(imputed, np.where(has_floor, 0, -np.inf), np.where(capped[:, None], on_scale, np.inf))


def _in_rising_order(
    fill: Callable[[np.ndarray, np.ndarray], np.ndarray], values: np.ndarray, nondetect: np.ndarray
) -> np.ndarray:
    """Apply a method that needs sorted rows, and put its values back in time order."""
    order = np.lexsort((~nondetect, values))
    filled = np.empty_like(values)
    np.put_along_axis(filled, order, fill(*censoring.sort_censored(values, nondetect)), axis=1)
    return filled
