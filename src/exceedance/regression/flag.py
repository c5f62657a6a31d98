"""Mark the observations outside their limits. They are in the fit, so they are a check on it and never a signal."""

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.core.tables import LIMITS, Tables, statuses
from exceedance.stats.resampling import tail_remark
from exceedance.stats.sides import tails_of

BEYOND = "beyond the range of the data"
NOTES = ("", "no value to compare", BEYOND, "no line was fitted")


def flag(block: Tables, settings: Regression) -> Tables:
    """The step that compares each point with its limits."""
    limits = block["limits"]
    series = block["series"]
    owner = limits["sid"].to_numpy() - series["sid"].iloc[0]
    observed = limits["observed"].to_numpy()
    expected = limits["expected"].to_numpy()
    lower = limits["lower"].to_numpy()
    upper = limits["upper"].to_numpy()
    x = [limits[f"x{index}"].to_numpy() for index in range(len(settings.columns.x))]
    beyond = np.any([_beyond(each, owner, ~np.isnan(observed)) for each in x], axis=0)
    note = np.select([np.isnan(expected), beyond, np.isnan(observed)], [3, 2, 1])
    columns = {
        **{name: limits[name] for name in ("role", "method", "observed", *LIMITS)},
        "status": statuses(observed, lower, upper),
        "note": pd.Categorical.from_codes(note, NOTES),
    }
    taken = {"sid", "family", *columns}
    named = {f"{name}_x" if name in taken else name: each for name, each in zip(settings.columns.x, x, strict=True)}

    outside = ((observed > upper) | (observed < lower)) & (limits["method"] == settings.method[0]).to_numpy()
    verdicts = {
        "outside": np.bincount(owner[outside], minlength=len(series)),
        "verdict": np.where(series["reason"] == "", "fitted", "not_assessed"),
        "signal": False,
        "stopped": False,
    }
    if "bootstrap" in settings.method:
        tail = tails_of(settings.level, settings.side)[0]
        verdicts["remark"] = [tail_remark(n, settings.draws, tail) for n in series["n"].tolist()]
    return block | {
        "limits": pd.DataFrame({"sid": limits["sid"], **named, **columns}, copy=False),
        "series": pd.DataFrame({**series, **verdicts}, copy=False),
    }


def _beyond(x: np.ndarray, owner: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    least = np.full(owner.max() + 1, np.inf)
    most = np.full(owner.max() + 1, -np.inf)
    np.minimum.at(least, owner[fitted], x[fitted])
    np.maximum.at(most, owner[fitted], x[fitted])
    return (x < least[owner]) | (x > most[owner])
