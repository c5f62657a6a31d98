"""Plain names for series, and the order in which people expect them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from exceedance.core.labels import ALL, are_totals
from exceedance.report.words import capital

NEEDS_A_NAME = re.compile(r"([<>≤≥]=? ?)?\d|$")
UNDER = re.compile(r"(<|under|less than|y_lt)")


def join_keys(keys: pd.DataFrame) -> list[str]:
    columns = [[text or "(blank)" for text in column.tolist()] for _, column in keys.items()]
    return [" · ".join(parts) for parts in zip(*columns, strict=True)]


def of_groups(keys: pd.DataFrame, whole: str) -> list[str]:
    """A key that is added up over is left out: "Male", and not "Age: All · Male".

    A bare "0" needs its column's name. A total over every key is named `whole`.
    """
    columns = [
        [
            "" if text == ALL else f"{capital(str(name))} {text or '(blank)'}" if NEEDS_A_NAME.match(text) else text
            for text in column.tolist()
        ]
        for name, column in keys.items()
    ]
    return [" · ".join(filter(None, parts)) or whole for parts in zip(*columns, strict=True)]


def natural_ranks(column: Any) -> np.ndarray:
    """MW-2 comes before MW-10, and 5-9 before 10-14."""
    codes, distinct = pd.factorize(column)

    def reading(text: str) -> tuple[bool, list[Any]]:
        pieces = re.split(r"(\d+)", text.casefold())
        return not UNDER.match(text.casefold()), [int(each) if place % 2 else each for place, each in enumerate(pieces)]

    order = sorted(range(len(distinct)), key=lambda place: reading(distinct[place]))
    return np.argsort(order).astype(int)[codes]


def natural_order(keys: pd.DataFrame) -> np.ndarray:
    """Totals first, the widest of them leading, and then by each key in turn."""
    totals = [are_totals(column) for _, column in keys.items()]
    ranks = [
        np.where(total, -1, natural_ranks(column)) for total, (_, column) in zip(totals, keys.items(), strict=True)
    ]
    return np.lexsort([*ranks[::-1], -np.sum(totals, axis=0)]) if ranks else np.arange(len(keys))
