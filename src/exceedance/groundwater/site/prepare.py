"""Refuse what is wrong for the whole site, and keep its series together."""

import numpy as np
import pandas as pd

from exceedance.config.base import Window
from exceedance.config.groundwater import Groundwater
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.core.windows import check_apart, check_order
from exceedance.groundwater.background.roles import roles
from exceedance.groundwater.background.updates import read_updates
from exceedance.groundwater.site.options import select_series
from exceedance.groundwater.site.site import Site
from exceedance.groundwater.standards.levels import fixed_standards, has_standard, takes_background


def prepare(tables: Tables, settings: Groundwater) -> Tables:
    tables = _with_updates(tables, settings)
    site = Site(tables, settings)
    check_order("monitor", settings.monitor, site.times)
    for chosen in site.profiles:
        window = Window(start=chosen["start"], end=chosen["end"])
        check_order("baseline", window, site.times)
        # Pooled wells are never monitored, so their background may run alongside the monitored period.
        if not chosen["wells"]:
            check_apart(window, settings.monitor, site.times)

    if site.in_pool.all():
        raise InputError("baseline.wells lists every well, so none is left to judge.\nList only the upgradient wells.")
    fixed = fixed_standards(site)
    has_background = (roles(site)["role"] == "baseline").any()
    if any(chosen["end"] or chosen["wells"] for chosen in site.profiles):
        if len(site.times) and not has_background:
            first, last = site.time_text(np.array([site.time.argmin(), site.time.argmax()]))
            raise InputError(
                f"The baseline holds no values. The data runs from {first} to {last}.\n"
                "Correct the start, end, wells or exclusions under baseline."
            )
    elif not (has_standard(fixed).any() or (site.options["permit_from"] < np.inf).any()):
        raise InputError(
            "The config does not say which values are background.\n"
            "Under baseline, give end (each well is its own background up to then) or wells (the upgradient wells)."
        )
    is_interwell = any(chosen["wells"] for chosen in site.profiles)
    if takes_background(site, fixed).any() and not is_interwell:
        raise InputError(
            "The protection standards would come from the background, but a well's own past may hold the release.\n"
            "Give standards or columns.standard, or list the upgradient wells under baseline.wells."
        )
    for given in (*settings.demonstrations, *settings.reviewed):
        select_series(given, site.wells, site.constituents)
    return tables | {"series": tables["series"].assign(family=0, group=_groups(site))}


def _with_updates(tables: Tables, settings: Groundwater) -> Tables:
    if not settings.updates:
        return tables
    updates, joined = read_updates(Site(tables, settings), settings.updates)
    return tables | {"observations": tables["observations"].assign(joined=joined), "updates": updates}


def _groups(site: Site) -> pd.Categorical:
    """Each series' groups by name. A constituent may be in two, as fluoride is in Appendix III and IV."""
    groups: list[list[str]] = [[] for _ in site.constituents.names]
    for name, constituents in site.settings.groups.items():
        for constituent in constituents:
            groups[site.constituents.number(constituent)].append(name)
    return pd.Categorical([" and ".join(dict.fromkeys(each)) for each in groups]).take(site.constituents.codes)
