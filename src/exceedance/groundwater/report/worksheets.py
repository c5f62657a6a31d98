"""Each limit with its values and its arithmetic, so that a reviewer can check it by hand."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.distributions import CEILING, PERMIT
from exceedance.groundwater.report.view import SiteView
from exceedance.report.numbers import TERM_DIGITS, figure
from exceedance.report.parts import Part, Text, Worksheet
from exceedance.report.phrases import Phrases

WORDS = Phrases(__file__, "worksheets.txt")
#: A limit is shown to this many digits, and a result to all that a laboratory gives.
LIMIT_DIGITS = 4
RESULT_DIGITS = 9


def limit_name(basis: int) -> str:
    """The name by which the table of results points to a worksheet."""
    return f"L{basis + 1}"


def worked_line(mean: float, multiplier: float, sd: float, exponent: float, limit: float, sign: int = 1) -> str:
    """The mean plus or minus K standard deviations, carried back from the model's scale."""
    on_the_scale = f"{figure(mean)} {'+' if sign > 0 else '−'} {figure(multiplier)} × {figure(sd)}"
    if exponent == 1:
        formula = on_the_scale
    elif exponent == 0:
        formula = f"exp({on_the_scale})"
    else:
        power = f"(1/{figure(exponent)})" if exponent > 1 else figure(1 / exponent)
        is_negative = mean + sign * multiplier * sd < 0
        formula = f"max({on_the_scale}, 0)^{power}" if is_negative else f"({on_the_scale})^{power}"
    return f"{formula} = {figure(limit, LIMIT_DIGITS)}"


def bases_in_report(view: SiteView) -> pd.DataFrame:
    """The limits that judged a result of the reporting period, a series' latest result, or an exceedance on record."""
    limits = view.by_first_method(view.limits)
    in_period = limits[(limits["role"] == "monitored") & (limits["time"] >= view.period_start)]
    latest = view.focus[~view.background]
    used = pd.concat([in_period["basis"], latest["basis"], view.table("increases")["basis"]])
    bases = view.table("backgrounds")
    return bases[bases["basis"].isin(used) & (bases["model"] != "")]


def worksheets(view: SiteView) -> list[Part]:
    """A key, then one for each limit, by constituent."""
    bases = bases_in_report(view)
    if bases.empty:
        return []
    values = view.table("background_values")
    values = values[values["basis"].isin(bases["basis"])]
    texts = map(_value_text, values["observed"], values["nondetect"], values["taken_as"], values["informative"])
    by_basis = pd.Series(list(texts), index=values["basis"].to_numpy(), dtype=object).groupby(level=0).agg("; ".join)
    rows = bases.assign(
        first_day=view.when(bases["baseline_start"].to_numpy()),
        last_day=view.when(bases["baseline_end"].to_numpy()),
        results=bases["basis"].map(by_basis).fillna(""),
    ).to_dict("records")
    rows.sort(key=lambda row: (row["constituent"].casefold(), row["basis"] if row["background"] else 0))
    return [Text(WORDS.key()), *(_worksheet(view, row) for row in rows)]


def _value_text(value: float, nondetect: bool, taken_as: float, informative: bool) -> str:
    text = "ND"
    if not np.isnan(value):
        text = ("<" if nondetect else "") + figure(value, RESULT_DIGITS)
    if not np.isnan(taken_as):
        return f"{text} → {figure(taken_as, TERM_DIGITS)}"
    return text if informative else f"[{text}]"


def _worksheet(view: SiteView, row: dict[str, Any]) -> Worksheet:
    lines = []
    for side, sign in (("lower", -1), ("upper", 1)):
        if pd.notna(row[side]):
            terms = (row["mean"], row["multiplier"], row["sd"], row["exponent"], row[side])
            formula = worked_line(*terms, sign) if pd.notna(row["mean"]) else ""
            lines.append(WORDS.arithmetic(row, side, formula, view.method, CEILING))
    results = "" if row["model"] == PERMIT else row["results"]
    return Worksheet(WORDS.title(row, limit_name(row["basis"])), WORDS.about(row), results, lines)
