"""Share the site's false positive rate among its limits, choose retesting plans, and find the multipliers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.groundwater.distributions import DOUBLE_QUANTIFICATION
from exceedance.groundwater.labels import for_distinct
from exceedance.intervals.multipliers import bonferroni
from exceedance.intervals.plans import Plan
from exceedance.intervals.ranks import rank_failure_chance
from exceedance.intervals.retesting import Comparison, failure_chance, solve_multiplier

DEFAULT_PLANS = ("1-of-2", "1-of-3", "1-of-4")
#: For sizes that are not whole, as along a trend, multipliers are found this often in each doubling, and interpolated.
SIZE_STEPS = 4


class Rule(NamedTuple):
    """All that a limit's error rate and power depend on. A limit with no multiplier is an order statistic."""

    size: float
    df: float
    plan: str
    occasions: float
    mean_of: int
    two_sided: bool
    rank: int
    multiplier: float

    def chance(self, shift: float = 0) -> float:
        """The chance of a verified exceedance on some occasion."""
        plan = Plan.named(self.plan)
        if np.isnan(self.multiplier):
            n = int(self.size)
            return rank_failure_chance(n, self.rank, plan, self.occasions, self.mean_of, shift, self.two_sided)
        return failure_chance(self._comparison(), self.multiplier, shift)

    def solved(self, confidence: float) -> "Rule":
        return self._replace(multiplier=solve_multiplier(self._comparison(), confidence))

    def _comparison(self) -> Comparison:
        return Comparison(self.size, self.df, Plan.named(self.plan), self.occasions, self.mean_of, self.two_sided)


RULE = list(Rule._fields)


def designed(table: pd.DataFrame, settings: Groundwater) -> pd.DataFrame:
    """The backgrounds with their `share` of the budget, `plan`, `multiplier`, `target_confidence` and `confidence`."""
    has_rate = table["parametric"] | (table["model"] == "nonparametric")
    by_design = table["level"].isna()
    table = table.assign(
        budgeted=has_rate & by_design & (table["wells"] > 0),
        two_sided=(table["side"] == "two-sided") & (table["parametric"] | table["lowest"].notna()),
        multiplier=np.where(table["chart"], settings.control_chart.scl, np.nan),
        mean_of=table["mean_of"].where(has_rate, 1),
        confidence=np.nan,
    )
    share, wells = _shares(table, settings)
    table["share"] = share
    table["occasions"] = np.where(by_design, wells * settings.design.events_per_year, table["future"])
    target = table["level"].fillna((1 - settings.design.false_positive_rate) ** table["share"])
    table["target_confidence"] = target.where(has_rate)

    fixed = has_rate & (table["chart"] | ~table["parametric"])
    table["plan"] = _plans(table, fixed)
    table.loc[fixed, "confidence"] = 1 - chances(table[fixed])
    free = has_rate & ~fixed
    table.loc[free, "multiplier"], table.loc[free, "confidence"] = multipliers(table[free]), target[free]
    return table


def chances(table: pd.DataFrame) -> np.ndarray:
    return for_distinct(lambda *rule: Rule(*rule).chance(), table[RULE])


def multipliers(table: pd.DataFrame) -> np.ndarray:
    """The K that gives each row its target confidence."""
    size = table["size"].to_numpy()
    simple = (table["level"].notna() & ((table["multiplicity"] == "bonferroni") | (table["future"] == 1))).to_numpy()
    found = np.empty(len(table))
    arguments = ["size", "df", "level", "future", "mean_of", "two_sided"]
    found[simple] = bonferroni(*(table[name].to_numpy()[simple] for name in arguments))
    steps = np.log2(size) * SIZE_STEPS
    between = ~simple & (size % 1 != 0)

    def solved(rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        rules = table.loc[rows, ["target_confidence", *RULE]].assign(size=sizes[rows], multiplier=0.0)
        return for_distinct(lambda confidence, *rule: Rule(*rule).solved(confidence).multiplier, rules)

    found[~simple] = solved(~simple, np.where(between, 2 ** (np.floor(steps) / SIZE_STEPS), size))
    if between.any():
        found[between] += steps[between] % 1 * (solved(between, 2 ** (np.ceil(steps) / SIZE_STEPS)) - found[between])
    return found


def meets_target(log_confidence: Any, log_target: Any) -> Any:
    return log_confidence >= log_target * (1 + 1e-9)


def _shares(table: pd.DataFrame, settings: Groundwater) -> tuple[np.ndarray, np.ndarray]:
    """Each background's share of the site's budget, and the number of wells that its limit must hold for.

    With c constituents at w wells, a well's own background takes 1 / (c w) and a pooled one 1 / c.
    """
    constituent, pooled = table["constituent"].to_numpy(), (table["background"] != "").to_numpy()
    wells = np.maximum(table["wells"].to_numpy(), 1)
    tests = np.bincount(constituent, wells * table["budgeted"])
    constituents = int(np.count_nonzero(tests)) or 1
    usual_wells, own_wells = max(float(tests.sum()) / constituents, 1), np.maximum(tests, 1)[constituent]
    weight = np.where(pooled, wells / own_wells * usual_wells, 1)
    share = (
        weight / max(weight[table["budgeted"]].sum(), 1) * constituents / (settings.design.constituents or constituents)
    )
    if given := settings.design.wells:
        return np.where(pooled, share, share * usual_wells / given), np.where(pooled, wells * given / own_wells, 1)
    return share, wells


def _plans(table: pd.DataFrame, fixed: pd.Series) -> np.ndarray:
    """The plan named, or else the constituent's smallest default plan that meets its share.

    A multiplier meets any share, so only the `fixed` limits can call for more resamples.
    """
    constituent, named = table["constituent"].to_numpy(), table["retest"].to_numpy(dtype=object)
    part = table[fixed & table["budgeted"] & (named == "")]
    count, members = constituent.max() + 1, part["constituent"].to_numpy()
    allowed = np.bincount(members, np.log(part["target_confidence"]), count)
    choice = np.full(count, len(DEFAULT_PLANS) - 1)
    for index in reversed(range(len(DEFAULT_PLANS) - 1)):
        spent = np.bincount(members, np.log1p(-chances(part.assign(plan=DEFAULT_PLANS[index]))), count)
        choice[meets_target(spent, allowed)] = index
    plans = np.where(named == "", np.array(DEFAULT_PLANS, dtype=object)[choice[constituent]], named)
    return np.select([table["model"] == "", table["model"] == DOUBLE_QUANTIFICATION], ["", "1-of-2"], plans)
