"""The `parameters` and `predictive` tables, which every kind of analysis fills the same way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def parameter_table(sids: np.ndarray, method: str, names: Sequence[str], parameters: np.ndarray) -> pd.DataFrame:
    """`parameters` holds the estimate, lower and upper limit, each series x name."""
    fitted = ~np.isnan(parameters[0]).all(1)
    named = pd.Categorical(names).take(np.tile(np.arange(len(names)), fitted.sum()))
    return _long(sids[fitted], method, ("estimate", "lower", "upper"), parameters[:, fitted], parameter=named)


def predictive_table(sids: np.ndarray, method: str, edges: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    """A histogram for each series, from series x edge and series x bin."""
    fitted = ~np.isnan(edges).any(1)
    bins = np.stack([edges[:, :-1], edges[:, 1:], shares])
    return _long(sids[fitted], method, ("left", "right", "share"), bins[:, fitted])


def _long(sids: np.ndarray, method: str, names: Sequence[str], values: np.ndarray, **labels: object) -> pd.DataFrame:
    sid = np.repeat(sids, values.shape[2]).astype(np.int32)
    methods = pd.Categorical.from_codes(np.zeros(len(sid), dtype=np.int8), [method])
    numbers = {name: each.ravel() for name, each in zip(names, values, strict=True)}
    return pd.DataFrame({"sid": sid, "method": methods, **labels, **numbers}, copy=False)
