"""Seasons such as 2017-18, whose weeks or months lie in two calendar years."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from exceedance.core.text import fold
from exceedance.ingest.column import Column
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import MONTH_NAMES
from exceedance.ingest.timing.months import in_english

SEASON = r"((?:19|20)\d\d) ?[-/–] ?(?:19|20)?(\d\d)"
ROWS_LOOKED_AT = 100_000
LAST_WEEKS = 52


def calendar_years(sheet: Sheet, years: Column, parts: Column) -> Column:
    """The column of years, with each season replaced by the year that the row's week or month falls in."""
    first_year = years.each(_first_year, int)
    number = np.array([_number(text) for text in in_english([fold(each) for each in parts.words])])[parts.codes]
    if not first_year.any():
        _refuse_seasons_as_years(sheet, years, number)
        return years
    seasonal = (first_year > 0) & (number > 0)
    start = _start(first_year[seasonal], number[seasonal])
    if start is None:
        remedy = "Sort the rows by time, or give each row its calendar year."
        sheet.refuse(seasonal, years, "is a season, and the rows do not show when it starts", remedy)
    texts = np.where(seasonal, (first_year + (number < (start or 0))).astype(str), years.each(str, object))
    return Column.of(years.name, pd.Series(texts))


def _refuse_seasons_as_years(sheet: Sheet, years: Column, number: np.ndarray) -> None:
    """One number does not say whether a season is named for the year that it starts in, or the one that it ends in."""
    rows = np.flatnonzero(number[:ROWS_LOOKED_AT])
    starts = _starts_in_order(_seasons(years.codes[rows], number[rows]))
    # A year of dates may open with the last week of the year before.
    starts = [start for start in starts if start < LAST_WEEKS]
    if len(starts) >= max(len(np.unique(years.codes[rows])) / 2, 1):
        problem = f"runs from part {starts[0]} of one year into the next, and so names a season"
        sheet.refuse(number > 0, years, problem, "Write both of its years, as in 2017-18.")


def _seasons(season: np.ndarray, number: np.ndarray) -> list[np.ndarray]:
    """Each season's weeks or months, in the order of the rows."""
    return [pd.unique(number[season == each]) for each in np.unique(season)]


def _starts_in_order(seasons: list[np.ndarray]) -> list[int]:
    """The first part of each season that runs in order over New Year."""
    return [
        int(each[0])
        for each in seasons
        if np.count_nonzero(np.diff(each) < 0) == 1 and each[-1] < each[0] and len(each) > 2
    ]


def _start(first_year: np.ndarray, number: np.ndarray) -> int | None:
    """The week or month that opens a season: from the order of the rows, or else from the unfinished last season."""
    seasons = _seasons(first_year, number)
    if in_order := Counter(_starts_in_order(seasons)):
        return min(start for start, count in in_order.items() if count == max(in_order.values()))
    last = set(seasons[-1].tolist()) if seasons else set()
    starts = [each for each in last if each > 1 and each - 1 not in last]
    return starts[0] if len(starts) == 1 else None


def _first_year(text: str) -> int:
    season = re.fullmatch(SEASON, text)
    return int(season[1]) if season and (int(season[1]) + 1) % 100 == int(season[2]) else 0


def _number(text: str) -> int:
    if digits := re.fullmatch(r"\D*(\d\d?)(?:\.0)?", text):
        return int(digits[1])
    return next((place for place, name in enumerate(MONTH_NAMES, 1) if len(text) > 2 and name.startswith(text)), 0)
