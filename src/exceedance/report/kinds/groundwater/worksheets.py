"""Each limit with its values and its arithmetic, so that a reviewer can check it by hand."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.groundwater.fitting.calibrated import CALIBRATED
from exceedance.groundwater.fitting.distributions import CEILING, DOUBLE_QUANTIFICATION, PERMIT
from exceedance.report.digest import Digest
from exceedance.report.numbers import p_value, percent
from exceedance.report.parts import Part, Text, Worksheet
from exceedance.report.words import capital, sentences
from exceedance.text import count

#: A term has enough digits to give the limit to the digits shown.
TERM_DIGITS = 6
LIMIT_DIGITS = 4
KEY = (
    "Values are in order of sampling. “<2 → 1” is a nondetect with the value that it has in the fit. One in brackets "
    "has a reporting limit above every detect, and does not shape the limit. A worked line is the mean plus K standard "
    "deviations on the model’s scale, carried back to the data’s unit."
)


def limit_name(basis: int) -> str:
    return f"L{basis + 1}"


def figure(value: float, digits: int = TERM_DIGITS) -> str:
    """With no separator of thousands, so that it can be typed into a calculator."""
    text = f"{value:.{digits}g}"
    if "e" in text and 1e-9 < abs(value) < 1e9:
        text = np.format_float_positional(float(text), trim="-")
    return text.replace("-", "−", 1) if value < 0 else text


def worked_line(mean: float, multiplier: float, sd: float, exponent: float, limit: float, sign: str = "+") -> str:
    inner = f"{figure(mean)} {sign} {figure(multiplier)} × {figure(sd)}"
    if exponent == 0:
        inner = f"exp({inner})"
    elif exponent != 1:
        is_negative = mean + (1 if sign == "+" else -1) * multiplier * sd < 0
        power = f"(1/{figure(exponent)})" if exponent > 1 else figure(1 / exponent)
        inner = f"max({inner}, 0)^{power}" if is_negative else f"({inner})^{power}"
    return f"{inner} = {figure(limit, LIMIT_DIGITS)}"


def bases_in_report(digest: Digest) -> pd.DataFrame:
    """The limits that judged a result of the reporting period, a series' latest result, or an exceedance on record."""
    limits = digest.deciding(digest.limits)
    in_period = limits[(limits["role"] == "monitored") & (limits["time"] >= digest.period_start)]
    latest = digest.focus[~digest.background]
    used = pd.concat([each["basis"] for each in (in_period, latest, digest.table("increases"))])
    bases = digest.table("backgrounds")
    return bases[bases["basis"].isin(used) & (bases["model"] != "")]


def worksheets(digest: Digest) -> list[Part]:
    bases = bases_in_report(digest)
    values = digest.table("background_values")
    values = values[values["basis"].isin(bases["basis"])]
    listed = (
        pd.Series(_value_texts(values), index=values["basis"].to_numpy(), dtype=object).groupby(level=0).agg("; ".join)
    )
    first, last = (digest.when(bases[name].to_numpy()) for name in ("baseline_start", "baseline_end"))
    rows = bases.assign(first=first, last=last, values=bases["basis"].map(listed).fillna("")).to_dict("records")
    rows.sort(key=lambda row: (row["constituent"].casefold(), row["basis"] if row["background"] else 0))
    return [Text(KEY), *(_worksheet(digest, row) for row in rows)] if rows else []


def _value_texts(values: pd.DataFrame) -> list[str]:
    texts = []
    for value, nondetect, taken_as, informative in zip(
        *(values[name].tolist() for name in ("observed", "nondetect", "taken_as", "informative")), strict=True
    ):
        text = "ND" if value != value else f"<{figure(value, 9)}" if nondetect else figure(value, 9)
        texts.append(f"{text} → {figure(taken_as)}" if taken_as == taken_as else text if informative else f"[{text}]")
    return texts


def _worksheet(digest: Digest, row: dict[str, Any]) -> Worksheet:
    whose = f"at {row['well']}" if row["well"] else f"from {row['background']}"
    version = f", version {row['version']}" if row["version"] > 1 else ""
    title = f"{limit_name(row['basis'])}. {row['constituent']} {whose}{version}, in {row['unit'] or 'a unit not given'}"
    about = sentences(
        row["n"] and f"{count(row['n'], 'value')}, {row['first']} to {row['last']}.",
        f"{capital(row['model'].replace('-', ' '))}: {row['why']}.",
        pd.notna(row["shapiro_p"]) and f"Shapiro-Wilk W {row['shapiro_w']:.3f}, p {p_value(row['shapiro_p'])}.",
        pd.notna(row["df"]) and f"{figure(row['df'], 4)} degrees of freedom.",
        row["plan"] not in ("", "none") and f"Retesting {row['plan']}.",
        pd.notna(row["confidence"])
        and f"Confidence {percent(row['confidence'])} over {figure(row['occasions'], 3)} comparisons.",
        row["without_outliers"]
        and "An outlier that awaits a ruling is held out, since it would clear a well on this day.",
        row["widening"] > 1 and f"K holds a factor of {row['widening']:.3f} for this site’s own scatter.",
    )
    sides = [(name, sign) for name, sign in (("lower", "−"), ("upper", "+")) if pd.notna(row[name])]
    lines = [f"{capital(name)} limit: {_arithmetic(digest, row, name, sign)}" for name, sign in sides]
    return Worksheet(title, about, "" if row["model"] == PERMIT else row["values"], lines)


def _arithmetic(digest: Digest, row: dict[str, Any], side: str, sign: str) -> str:
    limit = row[side]
    if row["model"] == PERMIT:
        return f"fixed by the permit = {figure(limit)}"
    if row["model"] == DOUBLE_QUANTIFICATION:
        return f"the latest reporting limit = {figure(limit)}" if limit else "any quantified result"
    if pd.isna(row["mean"]):
        end = "largest detect" if side == "upper" else "smallest value"
        which = end if row["rank"] == 1 else f"value ranked {row['rank']} from the {end}"
        return f"the {which} = {figure(limit)}"
    terms = (row["mean"], row["multiplier"], row["sd"], row["exponent"])
    if side == "upper" and "held at" in row["why"]:
        return f"{CEILING} × {figure(limit / CEILING)} = {figure(limit, LIMIT_DIGITS)}, the most that is allowed"
    if digest.method != "frequentist":
        return (
            f"by the {digest.method} method = {figure(limit, LIMIT_DIGITS)}, from a mean of {figure(row['mean'])} and "
            f"an sd of {figure(row['sd'])} on the model’s scale"
        )
    remark = {"none": "", "trend": ", on the trend at the latest event", "season": ", in the latest event’s season"}
    is_calibrated = row["model"] == CALIBRATED
    return worked_line(*terms, limit, sign) + (
        ", from the level and the spread" if is_calibrated else remark[row["adjust"]]
    )
