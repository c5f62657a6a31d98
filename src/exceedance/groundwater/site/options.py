"""Each series' settings, once the overrides are applied."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater, Selection
from exceedance.core.errors import InputError
from exceedance.core.text import fold, likely

PH = re.compile(r"(?<![a-z])ph(?![a-z])")
DEFAULT_PLAN = "1-of-2"


class Names:
    """The wells, or the constituents, of a site's series. `codes` numbers them in order of first appearance."""

    def __init__(self, keys: pd.DataFrame, kind: str) -> None:
        self.codes, distinct = pd.factorize(keys[kind])
        self.kind = kind
        self.names = np.array(distinct, dtype=object)
        self._numbers = {fold(name): number for number, name in enumerate(self.names)}

    def number(self, name: str) -> int:
        if fold(name) in self._numbers:
            return self._numbers[fold(name)]
        remedy = likely(name, self.names.tolist())
        raise InputError(f'The config names the {self.kind} "{name}", which is not in the data.\n{remedy}')

    def among(self, names: Iterable[str]) -> np.ndarray:
        """Which series have one of the names."""
        return np.isin(self.codes, [self.number(name) for name in names])


def select_series(selection: Selection, wells: Names, constituents: Names) -> np.ndarray:
    """The series that a selection names. It takes every well, or every constituent, where it names none."""
    chosen = np.ones(len(wells.codes), dtype=bool)
    for names, wanted in ((wells, selection.well), (constituents, selection.constituent)):
        if wanted:
            chosen &= names.among(wanted)
    return chosen


def resolve(settings: Groundwater, wells: Names, constituents: Names) -> tuple[list[dict[str, Any]], np.ndarray]:
    """The distinct sets of choices at a site, and the number of each series' set."""
    is_ph = np.array([bool(PH.search(fold(name))) for name in constituents.names])[constituents.codes]
    applies = np.column_stack([is_ph, *(select_series(each, wells, constituents) for each in settings.overrides)])
    packed = np.packbits(applies, axis=1)
    _, examples, profile = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    profiles = []
    for series in examples:
        chosen = settings.choices([settings.overrides[i] for i in np.flatnonzero(applies[series, 1:])])
        if message := settings.conflict(chosen):
            well = wells.names[wells.codes[series]]
            constituent = constituents.names[constituents.codes[series]]
            raise InputError(f"The overrides for {constituent} at {well} do not go together: {message}.")
        profiles.append(_fill_in_choices(chosen, bool(is_ph[series]), wells))
    return profiles, profile


def _fill_in_choices(chosen: dict[str, Any], is_ph: bool, wells: Names) -> dict[str, Any]:
    pool = tuple(sorted({wells.number(name) for name in chosen["wells"]}))
    return chosen | {
        "wells": pool,
        "background": ", ".join(wells.names[list(pool)]),
        "is_ph": is_ph,
        # pH is a logarithm already.
        "model": "normal" if is_ph and chosen["model"] in ("lognormal", "gamma") else chosen["model"],
        "side": chosen["side"] or ("two-sided" if is_ph else "upper"),
        "level": chosen["level"] or np.nan,
        "retest": "none" if chosen["level"] else chosen["retest"] or DEFAULT_PLAN,
    }
