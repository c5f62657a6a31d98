"""Fit each series' line, and find its limits at the observations and the points asked for."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.core.estimates import parameter_table, predictive_table
from exceedance.core.tables import LIMITS, Tables, by_series, join_blocks, random_streams
from exceedance.stats.linear import Line
from exceedance.stats.sides import blank_other_side, tails_of


def fit(block: Tables, settings: Regression) -> Tables:
    """The step that fits each series and sets its limits."""
    series = block["series"]
    observations = block["observations"]
    starts = np.searchsorted(observations["sid"].to_numpy(), series["sid"].to_numpy())
    sizes = np.diff(starts, append=len(observations))
    # Series of like size are fitted together, so that padding never more than doubles the work.
    classes = np.frexp(sizes)[1]
    parts = join_blocks(
        part for each in np.unique(classes) for part in _fit_alike(block, settings, classes == each, starts, sizes)
    )
    ordered = {name: by_series(table) for name, table in parts.items()}
    return {name: table for name, table in block.items() if name != "observations"} | ordered


def _fit_alike(
    block: Tables, settings: Regression, chosen: np.ndarray, starts: np.ndarray, sizes: np.ndarray
) -> Iterator[Tables]:
    observations = block["observations"]
    series = block["series"][chosen]
    sids = series["sid"].to_numpy()
    sizes = sizes[chosen]
    places = np.arange(max(sizes.max(), 1))
    real = places < sizes[:, None]
    rows = np.where(real, starts[chosen, None] + places, 0)
    x = [observations[f"x{index}"].to_numpy()[rows] for index in range(len(settings.columns.x))]
    design = np.stack([np.ones(rows.shape), *x], axis=2)
    values = observations["observed"].to_numpy()[rows]
    mask = real & ~np.isnan(values) & (series["reason"] == "").to_numpy()[:, None]
    streams = partial(random_streams, block["keys"][chosen], settings.seed)
    names = ["intercept", *(["slope"] if len(x) == 1 else (f"slope of {name}" for name in settings.columns.x)), "sigma"]
    own_rows = observations.take(rows[real]).reset_index(drop=True)

    for method in settings.method:
        line = Line(design, values, mask, method, settings.draws, streams, settings.prior)
        prediction = line.predict(design, tails_of(settings.level, settings.side), focus=np.maximum(sizes - 1, 0))
        numbers = blank_other_side({name: getattr(prediction, name)[real] for name in LIMITS}, settings.side)
        methods = pd.Categorical.from_codes(np.full(len(own_rows), settings.method.index(method)), settings.method)
        yield {
            "limits": pd.DataFrame({**own_rows, "method": methods, **numbers}, copy=False),
            "parameters": parameter_table(sids, method, names, prediction.parameters),
        }
        if method != "frequentist":
            yield {"predictive": predictive_table(sids, method, prediction.edges, prediction.shares)}
        if method == settings.method[0]:
            yield {"series": _describe_lines(series, line, np.where(mask, values, np.nan), prediction.expected)}


def _describe_lines(series: pd.DataFrame, line: Line, values: np.ndarray, expected: np.ndarray) -> pd.DataFrame:
    fit = line.fit
    centred = values - np.nansum(values, axis=1, keepdims=True) / np.maximum(fit.n, 1)[:, None]
    total = np.where(fit.reasons == "", np.nansum(centred**2, axis=1), np.nan)
    given = series["reason"].to_numpy(dtype=object)
    return pd.DataFrame(
        {
            "sid": series["sid"].to_numpy(),
            "model": "linear",
            "n": fit.n,
            "why": "least squares on every row with a value",
            "sigma": fit.sigma,
            "r_squared": 1 - np.nansum((values - expected) ** 2, axis=1) / total,
            "reason": np.where(given != "", given, fit.reasons),
        }
    )
