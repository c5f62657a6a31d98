"""Whether the latest counts could be real: not far too low, and not copies of earlier ones.

Each question is asked of every series alone, and of all together. The flag step measures a block, and `cautions` adds
the blocks up. A count's age is the number of periods from it to its series' last complete count.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from exceedance.core.cautions import Caution, about, about_series
from exceedance.core.tables import NOT_ASSESSED, Tables, series_names
from exceedance.mortality.alarm.evidence import COLLAPSED_Z
from exceedance.mortality.feed.delivery import STALE_DAYS
from exceedance.mortality.observations.stretches import NOT_A_TIME, Runs, pick
from exceedance.stats.groups import ratio

#: So many periods of history are looked at: two years of weeks, and so two Christmases.
AGES = 107
#: The last so many set the level that the series now runs at. A fault may have lasted for up to half of them.
LEVEL_AGES = 26
#: Gaps are counted over this many.
GAP_AGES = 52
#: A count is too low where it is under this share of that level: for one series, and for all together.
LOW_ALONE = 0.75
LOW_TOGETHER = 0.85
#: It must also be under this share of the lowest but one in its history, so that a holiday's usual dip passes.
OF_THE_LOWEST = 0.9
#: The chance of a needless caution from each question, asked of any one series, and of all together.
CHANCE_ALONE = 1e-6
CHANCE_TOGETHER = 1e-3


class Recent(NamedTuple):
    """Series x age. A period before the series began has no values."""

    exists: np.ndarray
    observed: np.ndarray
    expected: np.ndarray
    #: The lower of that and the calm level, since a winter with no influenza is no broken feed.
    calm: np.ndarray
    upper: np.ndarray
    #: The counts that could show a copy: zeros repeat by nature, and a hidden count is a stand-in.
    telling: np.ndarray


def measure(series: pd.DataFrame, limits: pd.DataFrame, counted: np.ndarray) -> tuple[dict, pd.DataFrame]:
    """Columns for `series`, and the block's sums by age. `counted` marks the monitored rows that have a count."""
    runs = Runs.of(series, limits)
    last = runs.last_row(counted & ~limits["incomplete"].to_numpy())
    recent = _recent(limits, runs, last)
    z = limits["z"].to_numpy()
    newest_z = pick(z, last, np.nan)
    previous_z = pick(z, np.where(recent.exists[:, 1], last - 1, -1), np.nan)
    # A count that is hidden by choice is no fault of the feed.
    is_judged = counted & ((limits["status"].array.codes != NOT_ASSESSED) | limits["undecided"].to_numpy())
    is_made_up = (previous_z < COLLAPSED_Z) & (recent.observed[:, 0] > recent.upper[:, 0])
    columns = {
        "recent_gaps": (recent.exists & np.isnan(recent.observed))[:, 1 : GAP_AGES + 1].sum(1),
        "is_judged": runs.last_row(is_judged) >= np.maximum(last, 0),
        "is_short": recent.observed[:, 0] < LOW_TOGETHER * recent.calm[:, 0],
        "low_chance": _chance_so_low(recent, newest_z),
        "pair_observed": np.where(is_made_up, recent.observed[:, :2].sum(1), np.nan),
        "pair_expected": recent.expected[:, :2].sum(1),
        "is_copy": (recent.telling[:, 1:] == recent.telling[:, :1]).any(1),
        "repeat_chance": _chance_so_steady(recent.telling),
    }
    times = pick(limits["time"].to_numpy(), last, NOT_A_TIME)
    return columns, _sums_by_age(series, recent, times)


def cautions(tables: Tables, watched: np.ndarray) -> list[Caution]:
    """The cautions about the `watched` series' latest counts."""
    series = tables["series"]
    by_frequency = [ages.groupby("age").sum(numeric_only=True) for _, ages in tables["recent"].groupby("frequency")]
    low = series["low_chance"] * watched.sum() < CHANCE_ALONE
    if any(map(_are_low_together, by_frequency)):
        low |= series["is_short"]
    repeated = series["repeat_chance"] * watched.sum() < CHANCE_ALONE
    if any(map(_are_copied_together, by_frequency)):
        repeated |= series["is_copy"]
    return [
        *about_series("low", tables, low.to_numpy() & watched, of_deaths=True),
        *_made_up(tables, watched),
        *about_series("repeated", tables, repeated.to_numpy() & watched),
    ]


def _recent(limits: pd.DataFrame, runs: Runs, last: np.ndarray) -> Recent:
    rows = last[:, None] - np.arange(AGES)
    exists = rows >= runs.starts[:, None]

    def by_age(name: str) -> np.ndarray:
        return pick(limits[name].to_numpy(float), np.where(exists, rows, -1).ravel(), np.nan).reshape(rows.shape)

    observed = by_age("observed")
    is_telling = observed > 0
    if "hidden" in limits:
        is_telling &= by_age("hidden") == 0
    expected = by_age("expected")
    calm = np.fmin(expected, by_age("calm_expected"))
    return Recent(exists, observed, expected, calm, by_age("upper"), np.where(is_telling, observed, np.nan))


def _sums_by_age(series: pd.DataFrame, recent: Recent, times: np.ndarray) -> pd.DataFrame:
    """Over the series that are up to date. A total would count its parts again."""
    silence = pd.Series(times).groupby(series["frequency"].to_numpy()).transform("max") - times
    pooled = (silence < pd.Timedelta(days=STALE_DAYS)).to_numpy() & ~series["is_total"].to_numpy()
    parts = []
    for frequency in series["frequency"].unique():
        own = Recent(*(each[pooled & (series["frequency"] == frequency).to_numpy()] for each in recent))
        is_known = ~np.isnan(own.observed + own.expected)
        is_paired = ~np.isnan(own.telling + own.telling[:, :1])
        sums = {
            "series": is_known.sum(0),
            # One series' spike must not hide the others' shortfall.
            "observed": np.fmin(own.observed, own.upper).sum(0, where=is_known),
            "expected": own.calm.sum(0, where=is_known),
            "pairs": is_paired.sum(0),
            "ties": (own.telling == own.telling[:, :1]).sum(0),
            "ties_by_chance": np.where(is_paired, _tie_chance(own.telling[:, :1]), 0).sum(0),
        }
        parts.append(pd.DataFrame({"frequency": frequency, "age": np.arange(AGES), **sums}))
    return pd.concat(parts, ignore_index=True)


def _least_plausible_share(shares: np.ndarray, low: float) -> np.ndarray:
    """For each row of counts over their expected values, by age, the least that the newest could be."""
    level = pd.DataFrame(shares[:, 1 : LEVEL_AGES + 1]).median(axis=1).to_numpy()
    second_lowest = np.sort(shares[:, LEVEL_AGES // 2 :], axis=1)[:, 1]
    return np.fmin(low * np.fmin(level, 1), OF_THE_LOWEST * second_lowest)


def _chance_so_low(recent: Recent, z: np.ndarray) -> np.ndarray:
    """By the series' own model, or 1 where its history makes the count plausible."""
    chance = special.ndtr(z)
    suspects = np.flatnonzero(chance < CHANCE_ALONE)
    shares = ratio(recent.observed[suspects], recent.calm[suspects])
    is_too_low = np.zeros(len(z), dtype=bool)
    is_too_low[suspects] = shares[:, 0] < _least_plausible_share(shares, LOW_ALONE)
    return np.where(is_too_low, chance, 1)


def _are_low_together(ages: pd.DataFrame) -> bool:
    shares = ratio(ages["observed"].to_numpy(), ages["expected"].to_numpy())
    newest = ages.iloc[0]
    return bool(
        newest["series"] > 1
        and shares[0] < _least_plausible_share(shares[None], LOW_TOGETHER)[0]
        and special.pdtr(newest["observed"], newest["expected"]) < CHANCE_TOGETHER
    )


def _tie_chance(count: np.ndarray) -> np.ndarray:
    """The most that a Poisson count's chance of being exactly this can be, by Stirling's formula."""
    return 1 / np.sqrt(2 * np.pi * np.maximum(count, 1))


def _chance_so_steady(telling: np.ndarray) -> np.ndarray:
    """That of each series' closing run of equal counts. Rounded counts show their own, higher, rate of ties."""
    is_tie = telling[:, :-1] == telling[:, 1:]
    run = np.logical_and.accumulate(is_tie, axis=1).sum(1)
    earlier_pairs = (~np.isnan(telling[:, :-1] + telling[:, 1:])).sum(1) - run
    usual_rate = (is_tie.sum(1) - run) / np.maximum(earlier_pairs, 1)
    return np.fmax(_tie_chance(telling[:, 0]), usual_rate) ** run


def _are_copied_together(ages: pd.DataFrame) -> bool:
    """Whether most of the newest counts equal those of one earlier period."""
    ages = ages.iloc[1:].query("pairs > 1")
    usual_rate = (ages["ties"] / ages["pairs"]).median()
    rate = np.fmax(ages["ties_by_chance"] / ages["pairs"], usual_rate)
    chance = special.bdtrc(ages["ties"] - 1, ages["pairs"], rate)
    # The many older periods share one chance between them. The period just before is the likeliest to be copied.
    allowed = CHANCE_TOGETHER / np.where(ages.index == 1, 1, AGES)
    return bool(((chance < allowed) & (ages["ties"] > ages["pairs"] / 2)).any())


def _made_up(tables: Tables, watched: np.ndarray) -> list[Caution]:
    """A count that collapsed, and the next, which makes up for it. The largest series is named first."""
    pairs = tables["series"][watched].dropna(subset="pair_observed").sort_values("pair_expected", ascending=False)
    if pairs.empty:
        return []
    names = series_names(tables["keys"].iloc[pairs["sid"]])
    largest = pairs.iloc[0]
    return about("made_up", names, observed=float(largest["pair_observed"]), expected=float(largest["pair_expected"]))
