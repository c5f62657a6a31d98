"""The limits of each background by each method, in the data's unit."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from exceedance.core.estimates import parameter_table, predictive_table
from exceedance.core.tables import LIMITS, Tables, random_streams
from exceedance.groundwater.limits.scales import to_data_scale
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.linear import EDGES, Line
from exceedance.stats.resampling import tail_remark

#: The level of the interval of the mean, where the config gives none.
MEAN_LEVEL = 0.95


def frequentist(table: pd.DataFrame) -> np.ndarray:
    """LIMITS x basis, on the model's scale."""
    mean = table["mean"].to_numpy()
    sd = table["sd"].to_numpy()
    size = table["size"].to_numpy()
    df = table["df"].to_numpy()
    multiplier = table["multiplier"].to_numpy()
    reach = multiplier * sd
    error = -special.stdtrit(df, _mean_tail(table)) * sd / np.sqrt(np.maximum(size, 1e-12))
    return mean + np.stack([0 * mean, -reach, reach, -error, error])


def in_data_units(table: pd.DataFrame, limits: np.ndarray) -> np.ndarray:
    """LIMITS x basis as they are reported. Order statistics take their place, and an open side is NaN."""
    limits = to_data_scale(limits, table["exponent"].to_numpy())
    ranked = (~table["parametric"] & (table["model"] != "")).to_numpy()
    limits[:3, ranked] = table.loc[ranked, ["median", "lowest", "highest"]].to_numpy().T
    # A pooled sd, a trend or another method can still pass the ceiling that the choice of model respects.
    limits[2] = np.minimum(limits[2], table["ceiling"])
    limits[3] = np.where(table["nonnegative"], np.maximum(limits[3], 0), limits[3])
    limits[1, (table["side"] == "upper").to_numpy()] = np.nan
    limits[2, (table["side"] == "lower").to_numpy()] = np.nan
    return limits


def by_method(
    site: Site, table: pd.DataFrame, fitted: Samples, method: str, source: np.ndarray
) -> tuple[np.ndarray, Tables]:
    """LIMITS x basis on the model's scale, and the `parameters` and `predictive` tables.

    Each method is asked for the chance per comparison that the frequentist multiplier has, so all share one design.
    `source` is the basis that describes each series.
    """
    settings = site.settings
    limits = np.full((len(LIMITS), len(table)), np.nan)
    parameters = np.full((3, len(table), 2), np.nan)
    edges = np.full((len(table), len(EDGES)), np.nan)
    shares = np.full((len(table), len(EDGES) - 1), np.nan)
    tails = np.stack([_tail(table), _mean_tail(table)])
    # A pooled background draws the same numbers whichever wells are judged against it.
    keys = site.keys.take(site.heads[table["source"]]).reset_index(drop=True).astype({"well": object})
    keys["well"] = np.where(table["background"] == "", keys["well"], table["background"])
    mean = table["mean"].to_numpy()
    sd = table["sd"].to_numpy()
    for mean_of in table["mean_of"].unique().tolist():
        for batch, index in fitted.alike((table["parametric"] & (table["mean_of"] == mean_of)).to_numpy()):
            # Kaplan-Meier gives its own sd, so the filled-in values are stretched to match.
            sample = fitted.value[index] - fitted.value[index].mean(axis=1, keepdims=True)
            sample = mean[batch, None] + sample * (sd[batch] / sample.std(axis=1, ddof=1))[:, None]
            streams = partial(random_streams, keys.take(batch), settings.seed)
            ones = np.ones((index.shape[1], 1))
            line = Line(ones, sample, np.ones(index.shape, dtype=bool), method, settings.draws, streams, settings.prior)
            of_limit, of_mean = (np.stack([tail, 1 - tail]) for tail in tails[:, batch])
            prediction = line.predict(ones[:1], of_limit, of_mean, mean_of)
            limits[:, batch] = [getattr(prediction, name)[:, 0] for name in LIMITS]
            parameters[:, batch] = prediction.parameters
            edges[batch] = prediction.edges
            shares[batch] = prediction.shares

    sids = np.arange(site.count)
    tables = {"parameters": parameter_table(sids, method, ["mean", "sigma"], parameters[:, source])}
    if method != "frequentist":
        edges = to_data_scale(edges, table["exponent"].to_numpy()[:, None])
        tables["predictive"] = predictive_table(sids, method, edges[source], shares[source])
    return limits, tables


def remarks(table: pd.DataFrame, draws: int) -> np.ndarray:
    """What the reader should know about each background's bootstrap limit."""
    pairs = zip(table["size"], _tail(table), strict=True)
    return np.array(["" if np.isnan(tail) else tail_remark(int(n), draws, tail) for n, tail in pairs], dtype=object)


def _tail(table: pd.DataFrame) -> np.ndarray:
    size = table["size"].where(table["parametric"])
    return special.stdtr(size - 1, -table["multiplier"] / np.sqrt(1 / table["mean_of"] + 1 / size)).to_numpy()


def _mean_tail(table: pd.DataFrame) -> np.ndarray:
    return (1 - table["level"].fillna(MEAN_LEVEL).to_numpy()) / 2
