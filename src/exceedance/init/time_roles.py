"""Propose the columns that give the time."""

import re

import numpy as np

from exceedance.core.text import words_of
from exceedance.ingest.column import Column
from exceedance.ingest.timing.dates import ROMAN_MONTHS, Kind
from exceedance.ingest.timing.seasons import SEASON
from exceedance.init.survey import MOSTLY, Survey, distinct, kinds_of, without

LATER_DATE = r"report|releas|vintage|regist|anal|anl|prep|receiv|birth|constr|as of"
DATE_HEADERS = (
    "sampl.*(date|dt|time)|collect|death.*date|date.*death",
    "date|dato|datum|fecha",
    "time|week|month|period|day|dt|tid|w c",
)
YEAR_HEADER = r"\b(year|yr|jahr|jaar|år|aar|année|annee|año|ano|anno|rok|vuosi|season)\b"
YEAR = rf"(1[6-9]|20)\d\d(\.0)?\*?( \(.*\))?|{SEASON}"
PART_HEADERS = {
    "week": r"week|\bwk|\bkw\b|woche|\buge|\buke|vecka|semaine|semana|settimana|viikko|tydzie",
    "month": r"month|monat|mois|maand|månad|måned|\bmes\b|mese|mês",
    "quarter": r"quarter|quartal|kvartal|trimest",
}
DAY_HEADER = r"^(day|dag|tag|jour|d[ií]a|giorno)$"
PARTS_PER_YEAR = {"week": 53, "month": 12, "quarter": 4}


def time_roles(survey: Survey) -> tuple[dict[str, str], dict[str, str]]:
    """The roles that give the time, and any key that says how to read it."""
    dates = dated(survey)
    years = year_columns(survey)
    # A date of export or of reporting does not say when the deaths were.
    if dates and not (years and re.search(LATER_DATE, words_of(dates[0].name))):
        return {"time": str(survey.take(dates))}, {}
    if year := survey.take(years):
        return {"year": year} | parts_of_the_year(survey), {}
    for column in survey.free:
        coded = re.fullmatch(r"(\D*)\d{4}(\D{0,2})\d\d", column.text(len(column.codes) // 2))
        if coded and survey.share(column, r"\D*(19|20)\d\d\D{0,2}[0-5]\d") > 0.9:
            part = "week" if survey.share(column, r".*(0\d|1[0-2])") < 0.9 else "month"
            return {"time": str(survey.take([column]))}, {"time_pattern": f"{coded[1]}{{year}}{coded[2]}{{{part}}}"}
    return {}, {}


def dated(survey: Survey) -> list[Column]:
    """The free columns of dates or periods, the likeliest first. Bare numbers need a header that says so."""
    hinted = survey.headed(*DATE_HEADERS)
    unhinted = [column for column in without(survey.free, hinted) if survey.share(column, r"[\d.,]*") < 0.5]
    with_dates = [
        column
        for column in [*hinted, *unhinted]
        if (survey.kinds(column) < Kind.YEARLY).mean() > MOSTLY and survey.share(column, SEASON) < 1
    ]
    return sorted(
        with_dates, key=lambda each: (len(each.distinct) == 1, bool(re.search(LATER_DATE, words_of(each.name))))
    )


def year_columns(survey: Survey) -> list[Column]:
    candidates = distinct([*survey.headed(YEAR_HEADER), *survey.headed("", unless="death|count|value|result")])
    return [column for column in candidates if survey.share(column, YEAR) > 0.9]


def parts_of_the_year(survey: Survey) -> dict[str, str]:
    """The columns of weeks, months and days that go with a year: by their headers, or else by their cells."""
    kinds = [column for column in survey.free if survey.share(column, "weekly|monthly|quarterly") > 0.9]
    numbered = [column for column in survey.free if survey.share(column, r"[0-5]?\d") == 1]
    if kinds and numbered:
        return {"period": str(survey.take(numbered)), "frequency": str(survey.take(kinds))}
    days = survey.headed(DAY_HEADER)
    for role, header in PART_HEADERS.items():
        candidates = [each for each in survey.headed(header) if _holds_parts(each.words, role)]
        if role == "week" and days and survey.headed(PART_HEADERS["month"]):
            continue
        if part := survey.take(sorted(candidates, key=lambda each: len(each.distinct))):
            return {role: part} | ({"day": str(survey.take(days))} if role == "month" and days else {})
    for column in survey.headed("", unless="age|death|count"):
        if part := part_named_by(column.words):
            return {part: str(survey.take([column]))}
    return {}


def part_named_by(texts: list[str]) -> str | None:
    """`week`, `month` or `quarter`, where these texts are all those of a year and little else."""
    if len(texts) > 400:
        return None
    numbers = {int(digits[1]) for text in texts if (digits := re.fullmatch(r"[^\d-]*(\d\d?)(\.0)?\*?", text))}
    if set(range(1, 53)) <= numbers and len(texts) <= 56:
        return "week"
    if (set(range(1, 13)) == numbers and len(texts) <= 14) or ROMAN_MONTHS.keys() <= set(map(str.casefold, texts)):
        return "month"
    named = [text for text in texts if re.search(r"[^\W\d_]", text)]
    if np.count_nonzero(kinds_of([f"2000-{text}" for text in named]) <= Kind.MONTHLY) >= 12:
        return "month"
    return "quarter" if sum(bool(re.fullmatch("[Qq][1-4]", text)) for text in texts) == 4 else None


def _holds_parts(texts: list[str], role: str) -> bool:
    numbers = [int(digits[1]) for text in texts if (digits := re.fullmatch(r"\D*(\d+)(\.0)?( ?\(.*\))?\*?", text))]
    if role == "month" and len(numbers) < len(texts) / 2:
        return bool((kinds_of([f"2000-{text}" for text in texts]) <= Kind.MONTHLY).mean() > 0.5)
    return sum(number <= PARTS_PER_YEAR[role] for number in numbers) > MOSTLY * len(texts)
