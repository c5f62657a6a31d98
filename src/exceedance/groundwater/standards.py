"""The fixed groundwater protection standard of each series."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Standard
from exceedance.errors import InputError
from exceedance.groundwater.labels import distinct
from exceedance.groundwater.site import Site


def fixed_standards(site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Each series' standard in its own unit, or NaN; and whether it is from the config, which outranks a column."""
    found, configured = np.full(site.count, np.nan), np.zeros(site.count, dtype=bool)
    if "standard" in site.observations:
        own = site.observations.groupby("sid")["standard"].last().reindex(range(site.count))
        alike = own.groupby([site.options["constituent"], site.options["unit"]])
        found = own.fillna(alike.transform("min")).to_numpy(copy=True)

    by_constituent = {site.constituents.number(name): standard for name, standard in site.settings.standards.items()}
    if by_constituent or any(chosen["standard"] for chosen in site.profiles):
        kinds = {"profile": site.profile, "constituent": site.constituents.codes, "unit": site.series["unit"]}
        rows, numbers = distinct(pd.DataFrame(kinds)[site.readable])
        given, mixed = np.full(len(rows), np.nan), np.asarray(site.series.get("several_units", configured))
        for index, (profile, constituent, unit) in enumerate(rows):
            if standard := site.profiles[profile]["standard"] or by_constituent.get(constituent):
                name = site.constituents.names[constituent]
                if not standard.unit and mixed[site.constituents.codes == constituent].any():
                    raise InputError(
                        f"The standard for {name} has no unit, and the file gives {name} in several units.\n"
                        f"Write the standard with its unit, as in {standard.value:g} {unit}."
                    )
                given[index] = _in_unit(standard, unit, name)
        configured[site.readable] = ~np.isnan(given[numbers])
        found[configured] = given[numbers][configured[site.readable]]
    return found, configured


def _in_unit(standard: Standard, unit: str, constituent: str) -> float:
    if not standard.unit:
        return standard.value
    from exceedance.ingest.units import factor

    if (scale := factor(standard.unit, unit)) is None:
        found = f"is in {unit}" if unit else "has no unit"
        raise InputError(
            f"The standard for {constituent} is in {standard.unit}, but the data {found}.\n"
            "Give the standard as a plain number, in the unit of the data."
        )
    return float(f"{standard.value * scale:.12g}")
