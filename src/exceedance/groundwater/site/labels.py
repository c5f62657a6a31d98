"""Columns of text, built without a Python step for each row."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd


def first_label(conditions: Mapping[str, Any], otherwise: str = "") -> pd.Categorical:
    """Each row's first label whose condition holds."""
    labels = list(dict.fromkeys([*conditions, otherwise]))
    holds = [np.asarray(condition) for condition in conditions.values()]
    codes = np.select(holds, np.arange(len(holds), dtype=np.int16), labels.index(otherwise))
    return pd.Categorical.from_codes(codes, labels, validate=False)


def distinct(table: pd.DataFrame) -> tuple[list[tuple], np.ndarray]:
    """A table's distinct rows, and the number of each row among them."""
    numbers = table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
    return list(table.take(np.unique(numbers, return_index=True)[1]).itertuples(index=False)), numbers


def for_distinct(function: Callable[..., Any], table: pd.DataFrame, dtype: type = float) -> np.ndarray:
    """The function of each row's values, called once for each distinct row."""
    rows, numbers = distinct(table)
    return np.array([function(*row) for row in rows], dtype=dtype)[numbers]
