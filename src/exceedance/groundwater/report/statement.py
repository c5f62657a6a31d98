"""The method statement that an engineer certifies. Its template has a sentence only for what some limit used."""

import pandas as pd

from exceedance.config.groundwater import Override
from exceedance.groundwater.limits.distributions import CEILING
from exceedance.groundwater.limits.scales import SCALES
from exceedance.groundwater.report.view import SiteView
from exceedance.groundwater.report.worksheets import bases_in_report
from exceedance.groundwater.standards import trends
from exceedance.report.parts import Part
from exceedance.report.phrases import Phrases
from exceedance.stats.plans import RetestPlan

WORDS = Phrases(__file__, "statement.txt")


def statement(view: SiteView) -> list[Part]:
    """A paragraph for each kind of choice."""
    bases = bases_in_report(view)
    plans = bases["plan"].astype("str").value_counts().index
    return WORDS.parts(
        "statement",
        view=view,
        bases=bases,
        scales=SCALES,
        ceiling=CEILING,
        fitted=_fitted_values(view, bases),
        plans={name: RetestPlan.named(name) for name in plans},
        intervals=_intervals(view),
        trend_alpha=trends.ALPHA,
        overrides=[_describe_override(each) for each in view.settings.overrides],
    )


def _fitted_values(view: SiteView, bases: pd.DataFrame) -> pd.Series:
    """How many values shape each of these limits."""
    return bases["basis"].map(view.table("background_values").groupby("basis")["informative"].sum())


def _intervals(view: SiteView) -> dict[tuple[str, str], int]:
    """How many series have confidence limits for each parameter and model, the commonest first."""
    rows = view.table("assessment")
    if rows.empty:
        return {}
    sizes = rows[rows["parameter"] != ""].groupby(["parameter", "model"], observed=True).size()
    return sizes.sort_values(ascending=False).to_dict()


def _describe_override(given: Override) -> str:
    chosen = given.model_dump(mode="json", exclude={"well", "constituent"})
    chosen |= {f"background {name}": value for name, value in chosen.pop("baseline", {}).items()}
    choices = [f"{name.replace('_', ' ')} {_spell(value)}" for name, value in chosen.items()]
    whose = " at ".join(", ".join(names) for names in (given.constituent, given.well) if names)
    return f"{whose}: {'; '.join(choices)}."


def _spell(value: object) -> str:
    """A setting's value, as the config might give it."""
    match value:
        case {"start": start, "end": end}:
            return f"{start} to {end}"
        case dict():
            ends = " to ".join(f"{value[end]:g}" for end in ("lower", "value") if value.get(end) is not None)
            return f"{ends} {value['unit']}".strip()
        case list():
            return ", ".join(map(_spell, value)) or "none"
        case bool():
            return "yes" if value else "no"
        case _:
            return str(value)
