"""The tables that steps hand to each other.

A table about series has an integer column `sid`, in rising order, and the `keys` table says which series that is.
"""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

Tables = dict[str, pd.DataFrame]

STATUSES = ("within", "above", "below", "not_assessed")
WITHIN, ABOVE, BELOW, NOT_ASSESSED = range(len(STATUSES))
#: The columns that every model gives.
LIMITS = ("expected", "lower", "upper", "mean_lower", "mean_upper")
ROWS_PER_BLOCK = 250_000


def key_names(keys: pd.DataFrame) -> list[str]:
    return [name for name in keys.columns if name != "sid"]


def series_names(keys: pd.DataFrame, separator: str = ", ") -> np.ndarray:
    """Each series' key as text: "MW-3, Zinc"."""
    return np.array([separator.join(row) for row in keys[key_names(keys)].to_numpy(dtype=object)], dtype=object)


def random_streams(keys: pd.DataFrame, seed: int) -> list[np.random.Generator]:
    """A generator for each series that depends on the seed and its own key alone."""
    labels = ("\0".join(row).casefold() for row in keys[key_names(keys)].to_numpy(dtype=object))
    return [
        np.random.default_rng([seed, int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])]) for text in labels
    ]


def statuses(observed: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> pd.Categorical:
    """Compare values with their limits. An open side is NaN, and a value equal to a limit is within."""
    codes = (observed > upper).astype(np.int8)
    codes[observed < lower] = STATUSES.index("below")
    codes[np.isnan(observed) | (np.isnan(lower) & np.isnan(upper))] = STATUSES.index("not_assessed")
    return pd.Categorical.from_codes(codes, STATUSES, validate=False)


def families(series: pd.DataFrame) -> np.ndarray:
    """Series that must stay in one block share a number. Most stand alone."""
    return series.get("family", series["sid"]).to_numpy()


def split(tables: Tables) -> list[Tables]:
    """Cut an analysis into blocks of whole families of series, the unit of work of every later step.

    Blocks depend on the data alone, so results are the same to the last bit however blocks are shared among jobs.
    Tables that are not about series travel with the first block.
    """
    series = tables["series"]
    family = families(series)
    heads = series["sid"].to_numpy()[np.flatnonzero(np.diff(family, prepend=-1))]
    rows_before = np.searchsorted(tables["observations"]["sid"].to_numpy(), heads)
    starts = heads[np.flatnonzero(np.diff(rows_before // ROWS_PER_BLOCK, prepend=-1))]
    blocks: list[Tables] = [{} for _ in starts]
    for name, table in tables.items():
        if "sid" not in table:
            blocks[0][name] = table
            continue
        cuts = [*np.searchsorted(table["sid"].to_numpy(), starts), len(table)]
        for block, first, after in zip(blocks, cuts, cuts[1:], strict=False):
            block[name] = table.iloc[first:after].reset_index(drop=True)
    return blocks


def join_blocks(blocks: Iterable[Tables]) -> Tables:
    """Stack the tables of the same name."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for block in blocks:
        for name, table in block.items():
            parts.setdefault(name, []).append(table)
    return {name: stack_frames(frames) for name, frames in parts.items()}


def stack_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate, keeping categorical columns so even where their categories differ."""
    frames = [frame for frame in frames if len(frame)] or frames[:1]
    if len(frames) == 1:
        return frames[0]
    for name in frames[0].select_dtypes("category"):
        types = [frame[name].dtype if name in frame else None for frame in frames]
        if all(each == "category" for each in types) and not all(each == types[0] for each in types):
            categories = list(dict.fromkeys(value for frame in frames for value in frame[name].cat.categories))
            frames = [frame.assign(**{name: frame[name].cat.set_categories(categories)}) for frame in frames]
    return pd.concat(frames, ignore_index=True)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The rows of several runs, one run after another."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def by_series(table: pd.DataFrame) -> pd.DataFrame:
    """In order of `sid`, and otherwise as it was."""
    if "sid" not in table or table["sid"].is_monotonic_increasing:
        return table.reset_index(drop=True)
    return table.sort_values("sid", kind="stable", ignore_index=True)


def with_keys(table: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The table as users see it: the series key in place of `sid`."""
    if "sid" not in table:
        return table
    rest = table.drop(columns=["sid", "family"], errors="ignore")
    rows = table["sid"].to_numpy() - (keys["sid"].iloc[0] if len(keys) else 0)
    front = {f"{name}_key" if name in rest else name: keys[name].array.take(rows) for name in key_names(keys)}
    return pd.concat([pd.DataFrame(front, index=rest.index, copy=False), rest], axis=1)
