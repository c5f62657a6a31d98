"""Amounts in the config, such as standards and a permit's limits, in each series' own unit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Standard
from exceedance.core.errors import InputError
from exceedance.groundwater.site.labels import distinct

if TYPE_CHECKING:
    from exceedance.groundwater.site.site import Site

NEUTRAL_PH = 7


def amounts_in_config(site: "Site", key: str, by_name: Mapping[str, Standard]) -> np.ndarray:
    """The lower and the upper end of each series' amount under this key of the overrides, or by its constituent."""
    ends = np.full((2, site.count), np.nan)
    by_constituent = {site.constituents.number(name): amount for name, amount in by_name.items()}
    if not (by_constituent or any(chosen[key] for chosen in site.profiles)):
        return ends
    kinds = {"profile": site.profile, "constituent": site.constituents.codes, "unit": site.series["unit"]}
    rows, numbers = distinct(pd.DataFrame(kinds)[site.readable])
    given = np.full((2, len(rows)), np.nan)
    for index, (profile, constituent, unit) in enumerate(rows):
        if amount := site.profiles[profile][key] or by_constituent.get(constituent):
            given[:, index] = in_unit(site, key, amount, unit, constituent)
    ends[:, site.readable] = given[:, numbers]
    return ends


def floor_and_ceiling(lower: np.ndarray, upper: np.ndarray, options: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A single number is a floor where only a fall is watched for, and for pH on the acid side."""
    acid = options["is_ph"].to_numpy() & (upper < NEUTRAL_PH)
    is_floor = np.isnan(lower) & (acid | (options["side"] == "lower").to_numpy())
    return np.where(is_floor, upper, lower), np.where(is_floor, np.nan, upper)


def in_unit(site: "Site", key: str, amount: Standard, unit: str, constituent: int) -> list[float]:
    """An amount from the config, converted to the unit of its constituent's results."""
    from exceedance.ingest.laboratory.units import factor

    name = site.constituents.names[constituent]
    several_units = np.asarray(site.series.get("several_units", False)) & (site.constituents.codes == constituent)
    if not amount.unit and several_units.any():
        raise InputError(
            f"The {key} for {name} has no unit, and the file gives {name} in several units.\n"
            f"Write the {key} with its unit, as in {amount.value:g} {unit}."
        )
    if (scale := factor(amount.unit, unit) if amount.unit else 1) is None:
        unit_clause = f"is in {unit}" if unit else "has no unit"
        raise InputError(
            f"The {key} for {name} is in {amount.unit}, but the data {unit_clause}.\n"
            f"Give the {key} as a plain number, in the unit of the data."
        )
    return [np.nan if end is None else float(f"{end * scale:.12g}") for end in (amount.lower, amount.value)]
