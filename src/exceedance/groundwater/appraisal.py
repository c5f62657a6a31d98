"""What the design achieves, by constituent and for the site, and what would fix it where it falls short."""

from bisect import bisect_left

import numpy as np
import pandas as pd

from exceedance.groundwater.design import DEFAULT_PLANS, RULE, Rule, meets_target
from exceedance.groundwater.labels import distinct
from exceedance.groundwater.power import RATED, reference_curve
from exceedance.groundwater.site import DAYS_PER_YEAR, Site
from exceedance.intervals.plans import Plan
from exceedance.text import count

#: The largest background that a remedy proposes.
MOST_VALUES = 2000


def appraise(site: Site, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The `design` and `site` tables, from the backgrounds with their power."""
    part = table[table["budgeted"]]
    part = part.assign(spent=np.log(part["confidence"]), allowed=np.log(part["target_confidence"]))
    sums = part.groupby("constituent")[["wells", "spent", "allowed"]].sum()
    weakest = part.sort_values("power_3sd", kind="stable").drop_duplicates("constituent").sort_values("constituent")
    costliest = part.take(np.argsort(-part["spent"] / part["allowed"], kind="stable")).drop_duplicates("constituent")
    costliest, met = costliest.sort_values("constituent"), meets_target(sums["spent"], sums["allowed"]).to_numpy()

    events = site.settings.design.events_per_year
    needed = reference_curve(events)[RATED]
    remedies = np.full(len(sums), "", dtype=object)
    weak = (weakest["power_rating"] == "low").to_numpy() & ~weakest["chart"].to_numpy()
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
    return {"design": design, "site": _summary(site, table, part, design)}


def _summary(site: Site, table: pd.DataFrame, part: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    given = site.settings.design
    in_force, target = bool(table["level"].isna().any()), given.false_positive_rate
    # Where the config counts more wells or constituents than the data has, the others are taken to be like these.
    spent = part["spent"].sum() / part["share"].sum() if len(part) else np.nan
    achieved, met = -np.expm1(spent), not len(part) or bool(meets_target(spent, np.log1p(-target)))
    over, weak = design[~design["meets_target"]], int((design["power_rating"] == "low").sum())
    sentences = []
    if not in_force:
        sentences.append("The config gives a level, so the site design is not in force and no exceedance is retested.")
    elif not len(part):
        sentences.append("No series has a limit with a false positive rate to share.")
    else:
        sentences.append(
            f"On a clean site these limits would verify an increase in {achieved * 100:.3g}% of years, against a "
            f"target of {target * 100:.3g}%."
        )
    if len(over):
        worst = over.loc[over["achieved_rate"].idxmax()]
        sentences.append(
            f"The plan cannot meet the share of {count(len(over), 'constituent')}. The costliest is "
            f"{worst['constituent']}, at {worst['achieved_rate']:.2%} against {worst['target_rate']:.2%}: "
            f"{worst['remedy']}."
        )
    if weak:
        sentences.append(f"Power is under the EPA reference curve for {count(weak, 'constituent')}.")
    if len(part) and (found := _events_found(site)) and found != given.events_per_year:
        sentences.append(
            f"The design assumes {count(given.events_per_year, 'event')} a year, but the monitored data has about "
            f"{found}: set design.events_per_year to match."
        )
    tested = ~site.in_pool & table["budgeted"].to_numpy()[site.source]
    summary = {
        "in_force": in_force,
        "target_rate": target if in_force else np.nan,
        "achieved_rate": achieved,
        "meets_target": met,
        "wells": given.wells or len(np.unique(site.wells.codes[tested])),
        "constituents": given.constituents or len(design),
        "events_per_year": given.events_per_year,
        "tests": int(tested.sum()),
        "statement": " ".join(sentences),
    }
    return pd.DataFrame([summary])


def _events_found(site: Site) -> int:
    """The yearly number of routine monitored events, by the median gap between them. 0 if the data cannot tell."""
    routine = site.samples(site.has_role("monitored") & ~site.column("resample"))
    gaps = np.diff(routine.time)[np.diff(routine.owner) == 0]
    return round(1 / max(float(np.median(gaps)), 1 / DAYS_PER_YEAR)) if site.dated and len(gaps) > 2 else 0


def _longer_plans(rule: Rule) -> list[Rule]:
    current = Plan.named(rule.plan)
    return [rule._replace(plan=name) for name in DEFAULT_PLANS if Plan.named(name).failures > current.failures]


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
        found = np.array([at_one_well.chance(shift) for shift in (3, 4)])
        if (found >= needed).all():
            return f"{longer.plan} retesting would raise the power at 3 and 4 sd to {found[0]:.0%} and {found[1]:.0%}"
    return "the reference power needs a larger background, a pooled sd or fewer constituents"
