"""Share the site's false positive rate among its limits, choose retesting plans, and find the multipliers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.groundwater import ControlChart, Design
from exceedance.groundwater.limits.distributions import DOUBLE_QUANTIFICATION
from exceedance.groundwater.site.labels import for_distinct
from exceedance.stats.multipliers import bonferroni
from exceedance.stats.plans import RetestPlan
from exceedance.stats.ranks import rank_failure_chance
from exceedance.stats.retesting import Comparison, failure_chance, solve_multiplier

AUTO_PLANS = ("1-of-2", "1-of-3", "1-of-4")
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
        plan = RetestPlan.named(self.plan)
        if np.isnan(self.multiplier):
            n = int(self.size)
            return rank_failure_chance(n, self.rank, plan, self.occasions, self.mean_of, shift, self.two_sided)
        return failure_chance(self._comparison(), self.multiplier, shift)

    def solved(self, confidence: float) -> "Rule":
        return self._replace(multiplier=solve_multiplier(self._comparison(), confidence))

    def _comparison(self) -> Comparison:
        return Comparison(self.size, self.df, RetestPlan.named(self.plan), self.occasions, self.mean_of, self.two_sided)


RULE = list(Rule._fields)


def allotments(options: pd.DataFrame, wells: np.ndarray, events: int, design: Design) -> pd.DataFrame:
    """Each background's `share` of the site's false positive rate, and the confidence and occasions that follow.

    `wells` counts the series that each background gives a limit with an error rate.
    """
    by_design = options["level"].isna().to_numpy()
    budgeted = by_design & (wells > 0)
    share, covered = _shares(options, wells, budgeted, design)
    columns = {
        "wells": wells,
        "events_per_year": events,
        "budgeted": budgeted,
        "share": share,
        "occasions": np.where(by_design, covered * events, options["future"]),
        "target_confidence": np.where(by_design, (1 - design.false_positive_rate) ** share, options["level"]),
    }
    return pd.DataFrame(columns)


def first_multipliers(table: pd.DataFrame, chart: ControlChart) -> np.ndarray:
    """The K that each basis would have under a parametric model, with its own sd and before any plan is chosen."""
    table = table.assign(plan=_plans_named(table), two_sided=table["side"] == "two-sided", multiplier=np.nan)
    charted = (table["test"] == "control-chart").to_numpy()
    wanted = table["fittable"].to_numpy() & ~charted
    multiplier = np.where(charted, chart.scl, np.nan)
    multiplier[wanted] = multipliers(table[wanted])
    return multiplier


def apply_design(table: pd.DataFrame) -> pd.DataFrame:
    """The bases, with their models and first multipliers, given their `plan`, `multiplier` and `confidence`."""
    has_rate = table["parametric"] | (table["model"] == "nonparametric")
    table = table.assign(
        budgeted=table["budgeted"] & has_rate,
        two_sided=(table["side"] == "two-sided") & (table["parametric"] | table["lowest"].notna()),
        multiplier=table["multiplier"].where(table["parametric"]),
        mean_of=table["mean_of"].where(has_rate, 1),
        target_confidence=table["target_confidence"].where(has_rate),
    )
    fixed = has_rate & (table["chart"] | ~table["parametric"])
    table["plan"] = _plans(table, fixed)
    table["confidence"] = table["target_confidence"]
    table.loc[fixed, "confidence"] = 1 - chances(table[fixed])
    changed = has_rate & ~fixed & (table["pooled_sd"] | (table["plan"] != _plans_named(table)))
    table.loc[changed, "multiplier"] = multipliers(table[changed])
    return table


def chances(table: pd.DataFrame) -> np.ndarray:
    """For each row, the chance that a clean well has a verified exceedance on some occasion."""
    return for_distinct(lambda *rule: Rule(*rule).chance(), table[RULE])


def multipliers(table: pd.DataFrame) -> np.ndarray:
    """The K that gives each row its target confidence."""
    size = table["size"].to_numpy()
    simple = (table["level"].notna() & ((table["multiplicity"] == "bonferroni") | (table["future"] == 1))).to_numpy()
    multiplier = np.empty(len(table))
    arguments = ["size", "df", "level", "future", "mean_of", "two_sided"]
    multiplier[simple] = bonferroni(*(table[name].to_numpy()[simple] for name in arguments))
    steps = np.log2(size) * SIZE_STEPS
    between = ~simple & (size % 1 != 0)

    def solved(rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        rules = table.loc[rows, ["target_confidence", *RULE]].assign(size=sizes[rows], multiplier=0.0)
        return for_distinct(lambda confidence, *rule: Rule(*rule).solved(confidence).multiplier, rules)

    multiplier[~simple] = solved(~simple, np.where(between, 2 ** (np.floor(steps) / SIZE_STEPS), size))
    if between.any():
        multiplier[between] += (
            steps[between] % 1 * (solved(between, 2 ** (np.ceil(steps) / SIZE_STEPS)) - multiplier[between])
        )
    return multiplier


def meets_target(log_confidence: Any, log_target: Any) -> Any:
    """Whether a confidence reaches its target, to within rounding error."""
    return log_confidence >= log_target * (1 + 1e-9)


def _shares(
    options: pd.DataFrame, wells: np.ndarray, budgeted: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """Each background's share of the site's budget, and the number of wells that its limit must hold for.

    With c constituents at w wells, a well's own background takes 1 / (c w) and a pooled one 1 / c.
    """
    constituent = options["constituent"].to_numpy()
    pooled = (options["background"] != "").to_numpy()
    wells = np.maximum(wells, 1)
    tests = np.bincount(constituent, wells * budgeted)
    constituents = int(np.count_nonzero(tests)) or 1
    usual_wells = max(float(tests.sum()) / constituents, 1)
    own_wells = np.maximum(tests, 1)[constituent]
    weight = np.where(pooled, wells / own_wells * usual_wells, 1)
    share = weight / max(weight[budgeted].sum(), 1) * constituents / (design.constituents or constituents)
    if given := design.wells:
        return np.where(pooled, share, share * usual_wells / given), np.where(pooled, wells * given / own_wells, 1)
    return share, wells


def _plans_named(table: pd.DataFrame) -> np.ndarray:
    """With `auto` as the first plan that it tries."""
    return np.where(table["retest"] == "auto", AUTO_PLANS[0], table["retest"].to_numpy(dtype=object))


def _plans(table: pd.DataFrame, fixed: pd.Series) -> np.ndarray:
    """The plan named or, under `auto`, the smallest that meets the constituent's share.

    A multiplier meets any share, so only the `fixed` limits can call for more resamples.
    """
    plans = _plans_named(table)
    if (auto := (table["retest"] == "auto").to_numpy()).any():
        group = table.groupby(["constituent", "stage", "alone"], sort=False).ngroup().to_numpy()
        deciding = (fixed & table["budgeted"]).to_numpy() & auto
        count = group.max() + 1
        allowed = np.bincount(group[deciding], np.log(table["target_confidence"][deciding]), count)
        choice = np.full(count, AUTO_PLANS[-1], dtype=object)
        for plan in reversed(AUTO_PLANS[:-1]):
            spent = np.bincount(group[deciding], np.log1p(-chances(table[deciding].assign(plan=plan))), count)
            choice[meets_target(spent, allowed)] = plan
        plans[auto] = choice[group[auto]]
    return np.select([table["model"] == "", table["model"] == DOUBLE_QUANTIFICATION], ["", "1-of-2"], plans)
