"""What the design achieves, by constituent and for the site, and what would fix it where it falls short."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from exceedance.core.text import count
from exceedance.groundwater.background.history import history
from exceedance.groundwater.design.budget import AUTO_PLANS, RULE, Rule, meets_target
from exceedance.groundwater.design.power import RATED, reference_curve
from exceedance.groundwater.design.replay import Replay
from exceedance.groundwater.limits.bases import tabulate
from exceedance.groundwater.limits.calibrated import CALIBRATED
from exceedance.groundwater.site.events import events_in_dates
from exceedance.groundwater.site.labels import distinct
from exceedance.groundwater.site.site import Site
from exceedance.stats.plans import RetestPlan

#: What follows the site, whatever design a frozen limit keeps.
AS_THE_SITE_IS = ["wells", "events_per_year", "share", "occasions", "target_confidence"]
#: The largest background that a remedy proposes.
MOST_VALUES = 2000
#: A frozen limit stands while wells come and go, so a rate meets its target up to this multiple of it.
LEEWAY = 1.05
#: The confidence of the limits on the share of the replay's tests that failed.
REPLAY_LEVEL = 0.95


def appraise(site: Site, table: pd.DataFrame, design_now: pd.DataFrame, replayed: Replay) -> dict[str, pd.DataFrame]:
    """The `design` and `site` tables, from each background as it is now."""
    # A frozen limit was set for the comparisons of its day, and must now hold for today's.
    confidence = table["confidence"] ** (design_now["occasions"] / table["occasions"])
    table = table.assign(confidence=confidence, **design_now[AS_THE_SITE_IS])
    part = table[table["budgeted"]]
    part = part.assign(spent=np.log(part["confidence"]), allowed=np.log(part["target_confidence"]))
    sums = part.groupby("constituent")[["wells", "spent", "allowed"]].sum()
    weakest = part.sort_values("power_3sd", kind="stable").drop_duplicates("constituent").sort_values("constituent")
    costliest = part.take(np.argsort(-part["spent"] / part["allowed"], kind="stable")).drop_duplicates("constituent")
    costliest = costliest.sort_values("constituent")
    met = meets_target(sums["spent"], LEEWAY * sums["allowed"]).to_numpy()

    events = int(table["events_per_year"].iloc[0])
    needed = reference_curve(events)[RATED]
    remedies = np.full(len(sums), "", dtype=object)
    weak = (weakest["power_rating"] == "low").to_numpy() & ~(
        weakest["chart"] | (weakest["model"] == CALIBRATED)
    ).to_numpy()
    for chosen, rows, remedy in (
        (weak, weakest, lambda rule, target: _for_power(rule, target, events, needed)),
        (~met, costliest, _for_rate),
    ):
        limits, numbers = distinct(rows.loc[chosen, ["target_confidence", *RULE]])
        remedies[chosen] = np.array([remedy(Rule(*rule), target) for target, *rule in limits], dtype=object)[numbers]

    plans = part.drop_duplicates(["constituent", "plan"]).groupby("constituent")["plan"].agg(", ".join)
    design = pd.DataFrame(
        {
            "constituent": pd.array(site.constituents.names[sums.index], dtype="str"),
            "wells": sums["wells"].to_numpy(),
            "plan": pd.array(plans, dtype="str"),
            "target_rate": -np.expm1(sums["allowed"].to_numpy()),
            "achieved_rate": -np.expm1(sums["spent"].to_numpy()),
            "meets_target": met,
            **{name: weakest[name].array for name in ("power_3sd", "power_4sd", "power_rating")},
            "remedy": pd.array(remedies, dtype="str"),
        }
    )
    return {"design": design, "site": _summary(site, table, part, design, replayed)}


def would_meet_target(site: Site) -> bool:
    """Whether the limits, as they now are, meet the site's false positive rate."""
    past = history(site)
    options = past.options.take(past.current).reset_index(drop=True)
    part = tabulate(past.samples.take(past.current), options, site.settings.control_chart).table.query("budgeted")
    return bool(meets_target(np.log(part["confidence"]).sum(), LEEWAY * np.log(part["target_confidence"]).sum()))


def _summary(
    site: Site, table: pd.DataFrame, part: pd.DataFrame, design: pd.DataFrame, replayed: Replay
) -> pd.DataFrame:
    given = site.settings.design
    in_force = bool(table["level"].isna().any())
    events = int(table["events_per_year"].iloc[0])
    # Where the config counts more wells or constituents than the data has, the others are taken to be like these.
    spent = part["spent"].sum() / part["share"].sum() if len(part) else np.nan
    judged = ~site.in_pool & site.readable
    tested = judged & table["budgeted"].to_numpy()[site.source]
    summary = {
        "in_force": in_force,
        "target_rate": given.false_positive_rate if in_force else np.nan,
        "achieved_rate": -np.expm1(spent),
        "meets_target": not len(part) or bool(meets_target(spent, LEEWAY * np.log1p(-given.false_positive_rate))),
        "wells": given.wells or len(np.unique(site.wells.codes[tested])),
        "constituents": given.constituents or len(design),
        "events_per_year": events,
        "tests": int(tested.sum()),
        "replay_tests": replayed.tests,
        "replay_failed": replayed.failed,
        **_share_failed(replayed),
        "dates_differ": in_force and bool(len(design)) and _other_rate_in_dates(site) > 0,
    }
    if not in_force:
        sentences = [
            "Each limit has a confidence of its own: no site-wide rate is controlled, and no exceedance is retested."
        ]
    elif not len(part):
        sentences = ["No series has a limit with a false positive rate to share."]
    else:
        sentences = [_design_rate(summary, part), *_shortfalls(site, design)]
    return pd.DataFrame([summary | {"statement": " ".join(sentences)}])


def _design_rate(summary: dict[str, Any], part: pd.DataFrame) -> str:
    assumed = (
        "that these wells vary as the unaffected wells did on which the calibrated model was set"
        if (part["model"] == CALIBRATED).mean() > 0.5
        else "that clean results are independent, steady and follow the model fitted to their background. Real wells "
        "often do not"
    )
    return (
        f"The design false positive rate is {_percent(summary['achieved_rate'])} a year for the site, against a target "
        f"of {_percent(summary['target_rate'])}. It assumes {count(summary['events_per_year'], 'event')} a year, and "
        f"{assumed}."
    )


def _share_failed(replayed: Replay) -> dict[str, float]:
    """With Clopper and Pearson's limits."""
    tests, failed = replayed
    tail = (1 - REPLAY_LEVEL) / 2
    lower = special.betaincinv(failed, tests - failed + 1, tail) if failed else 0
    upper = special.betaincinv(failed + 1, tests - failed, 1 - tail) if failed < tests else 1
    shares = (failed / tests, lower, upper) if tests else (np.nan,) * 3
    return dict(zip(("replay_rate", "replay_lower", "replay_upper"), shares, strict=True))


def _shortfalls(site: Site, design: pd.DataFrame) -> Iterator[str]:
    if len(over := design[~design["meets_target"]]):
        worst = over.loc[over["achieved_rate"].idxmax()]
        yield (
            f"The plan cannot meet the share of {count(len(over), 'constituent')}. The costliest is "
            f"{worst['constituent']}, at {worst['achieved_rate']:.2%} against {worst['target_rate']:.2%}: "
            f"{worst['remedy']}."
        )
    if weak := int((design["power_rating"] == "low").sum()):
        yield f"Power is under the EPA reference curve for {count(weak, 'constituent')}."
    if in_dates := _other_rate_in_dates(site):
        given = site.settings.design.events_per_year
        yield f"The recent dates show about {count(in_dates, 'event')} a year, where the design assumes {given}."


def _other_rate_in_dates(site: Site) -> int:
    """The events a year that the recent dates show, or 0 unless the config gives another number."""
    given = site.settings.design.events_per_year
    if not (site.dated and given):
        return 0
    in_dates = int(events_in_dates(site, np.array([site.now]))[0])
    return 0 if in_dates == given else in_dates


def _percent(share: float) -> str:
    return "over 99%" if share > 0.99 else f"{share * 100:.3g}%"


def _longer_plans(rule: Rule) -> list[Rule]:
    current = RetestPlan.named(rule.plan)
    return [rule._replace(plan=name) for name in AUTO_PLANS if RetestPlan.named(name).failures > current.failures]


def _for_rate(rule: Rule, confidence: float) -> str:
    remedies = [f"{each.plan} retesting" for each in _longer_plans(rule) if each.chance() <= 1 - confidence][:1]
    sizes = range(int(rule.size) + 1, MOST_VALUES)
    enough = bisect_left(sizes, True, key=lambda n: rule._replace(size=n, df=n - 1).chance() <= 1 - confidence)
    if enough < len(sizes):
        remedies.append(f"a background of {sizes[enough]} values in place of {rule.size:.0f}")
    return " or ".join(remedies or ["only a prediction limit from a parametric model"]) + " would meet the target"


def _for_power(rule: Rule, confidence: float, events: int, needed: np.ndarray) -> str:
    if np.isnan(rule.multiplier):
        return (
            "a nonparametric limit at a lower rank, or fewer resamples, would have more power and more false positives"
        )
    for longer in _longer_plans(rule):
        at_one_well = longer.solved(confidence)._replace(occasions=events)
        powers = np.array([at_one_well.chance(shift) for shift in (3, 4)])
        if (powers >= needed).all():
            return f"{longer.plan} retesting would raise the power at 3 and 4 sd to {powers[0]:.0%} and {powers[1]:.0%}"
    return "the reference power needs a larger background, a pooled sd or fewer constituents"
