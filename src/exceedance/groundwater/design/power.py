"""The chance of finding a rise at one well within a year, beside the EPA reference curve."""

import numpy as np
import pandas as pd

from exceedance.core.text import count
from exceedance.groundwater.design.budget import RULE, Rule
from exceedance.groundwater.site.labels import distinct, first_label

SHIFTS = np.arange(0, 5.1, 0.5)
#: The places in SHIFTS of 3 and 4 standard deviations, where power is rated.
RATED = [6, 8]


def reference_curve(events_per_year: int) -> np.ndarray:
    """The power of a 99% normal limit on 10 values for a year's events, without retests."""
    rule = Rule(10, 9, "none", events_per_year, 1, False, 1, np.nan).solved(0.99)
    return np.array([rule.chance(shift) for shift in SHIFTS])


def power(table: pd.DataFrame, of_series: np.ndarray, current: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `curve`, power at 3 and 4 sd and rating of the bases in force; and the table of the curves.

    `of_series` is the basis of each judged series, and `current` that of each background.
    """
    events_per_year = int(table["events_per_year"].iloc[current[0]])
    series = np.bincount(of_series, minlength=len(table))
    in_force = (series > 0) | np.isin(np.arange(len(table)), current)
    rated = (table["confidence"].notna() & (table["wells"] > 0)).to_numpy() & in_force
    rows, numbers = distinct(table.loc[rated, RULE].assign(occasions=events_per_year))
    users = np.bincount(numbers, series[rated], len(rows)).astype(int)
    order = np.argsort(-users, kind="stable")
    rules = [Rule(*rows[number]) for number in order]
    reference = reference_curve(events_per_year)
    curves = np.array([[np.nan] * len(SHIFTS), *([rule.chance(shift) for shift in SHIFTS] for rule in rules)])

    curve = np.zeros(len(table), dtype=int)
    curve[rated] = np.argsort(order)[numbers] + 1
    rated_power = curves[curve][:, RATED]
    matched = (rated_power >= reference[RATED] - 1e-9).sum(axis=1)
    rating = first_label({"good": matched == 2, "acceptable": matched == 1, "low": rated})
    columns = {"power_3sd": rated_power[:, 0], "power_4sd": rated_power[:, 1], "power_rating": rating, "curve": curve}
    listed = {
        "curve": np.repeat(np.arange(len(rules)) + 1, len(SHIFTS)),
        "label": pd.array([_label(rule) for rule in rules], dtype="str").repeat(len(SHIFTS)),
        "series": np.repeat(users[order], len(SHIFTS)),
        "shift": np.tile(SHIFTS, len(rules)),
        "power": curves[1:].ravel(),
        "reference": np.tile(reference, len(rules)),
    }
    return pd.DataFrame(columns), pd.DataFrame(listed)


def _label(rule: Rule) -> str:
    ranked = np.isnan(rule.multiplier)
    parts = {
        "nonparametric" if ranked else f"K = {rule.multiplier:.2f}": True,
        f"n = {rule.size:.0f}" if rule.size % 1 == 0 else "along a trend": True,
        "no retest" if rule.plan == "none" else rule.plan: True,
        f"{'medians' if ranked else 'means'} of {count(rule.mean_of, 'value')}": rule.mean_of > 1,
        "two-sided": rule.two_sided,
    }
    return ", ".join(text for text, holds in parts.items() if holds)
