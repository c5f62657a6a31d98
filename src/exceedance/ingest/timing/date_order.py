"""What one date cannot show, settled from its whole column: the order of its parts, and the zone of its clock."""

import re
from collections.abc import Sequence

import numpy as np

from exceedance.ingest.column import Column
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import UNORDERED, WEEKDAY, Kind, parse_time

SIX_DIGITS = re.compile(r"(\d\d)(\d\d)(\d\d)")
YEAR_AND_PART = re.compile(r"^(\d{4})[-/_ ](\d\d?)$")
#: Six digits are a year with a month or a week only within these years.
FIRST_CODED_YEAR = 1950
LAST_CODED_YEAR = 2099
#: Neighbouring rows lie close in time, so the right order gives the shortest path from each row's date to the next.
#: The year is taken to come last where the path with the year first is this many times as long, by separator.
YEAR_LAST_RATIO = {"-": 2.0, "/": 0.5}
#: The year is taken to come first where that path is this much shorter, and spans more days than one month's dates
#: could.
YEAR_FIRST_RATIO = 0.2
YEAR_FIRST_SPAN = 60
#: East of Greenwich, a local midnight falls at or after this hour of the day before, in UTC.
EARLIEST_MIDNIGHT = 10
HOUR = re.compile(r"[T ](\d\d):(00|30)(?::00(?:\.0+)?)? ?(Z|UTC|\+00:?(?:00)?)?$")


def order_of(sheet: Sheet, column: Column) -> str:
    """`day-first`, `month-first` or `year-first`. Where the column does not show which, the run stops."""
    matches = [UNORDERED.fullmatch(WEEKDAY.sub("", text)) for text in column.words]
    unordered = np.array([bool(each) for each in matches])
    if unordered.any() and all(len(each["year"]) == 2 for each in matches if each):
        separator = next(each["gap"] for each in matches if each)
        if _is_year_first(sheet, column, unordered, YEAR_LAST_RATIO["-" if separator == "-" else "/"]):
            return "year-first"
    pairs = np.array([each.group("first", "second") if each else (1, 1) for each in matches], int).reshape(-1, 2)
    first, second = pairs.T
    if (first == second).all():
        return "day-first"
    day_first = (first > 12)[column.codes]
    month_first = (second > 12)[column.codes]
    if day_first.any() or month_first.any():
        part = "day" if day_first.sum() >= month_first.sum() else "month"
        usual, odd = (day_first, month_first) if part == "day" else (month_first, day_first)
        problem = f"cannot have the {part} first, as line {sheet.lines[usual.argmax()]} has"
        sheet.refuse(odd & ~usual, column, problem, "Write every date in one order, best as 2020-03-15.")
        return f"{part}-first"
    if any(each and each["gap"] != "." for each in matches):
        problem = "may have the day or the month first, and no other date shows which"
        remedy = "Set dates: day-first or dates: month-first."
        sheet.refuse((first != second)[column.codes], column, problem, remedy, key="dates")
    return "day-first"


def as_weeks(column: Column) -> Column:
    """2020-11 is a week, not a month, where many of the column's numbers are over 12."""
    numbers = [int(parts[2]) for text in column.words if (parts := YEAR_AND_PART.fullmatch(text))]
    if sum(12 < number <= 53 for number in numbers) <= max(len(numbers) / 4, 2):
        return column
    return column.rewritten([YEAR_AND_PART.sub(r"\1-w\2", text) for text in column.words])


def with_separators(sheet: Sheet, column: Column, order: str | None) -> Column:
    """Six digits spelt out as a month (200402), a week (200441) or a day (190212)."""
    coded = np.array([bool(SIX_DIGITS.fullmatch(text)) for text in column.words])
    if not coded.any():
        return column
    spellings = {"month": r"\1\2-\3", "week": r"\1\2-w\3", "day": r"\1-\2-\3"}
    texts = {
        part: [SIX_DIGITS.sub(spelling, text) if six else text for text, six in zip(column.words, coded, strict=True)]
        for part, spelling in spellings.items()
    }
    if order:
        return column.rewritten(texts["day"])
    possible = [part for part in ("month", "week") if _all_real(np.array(texts[part])[coded].tolist())]
    if "month" not in possible and not np.isnan(_days(np.array(texts["day"])[coded].tolist(), "year-first")).any():
        possible.append("day")
    if possible == ["week", "day"]:
        remedy = 'Set time_pattern: "{year}{week}", or dates: year-first.'
        sheet.refuse(coded[column.codes], column, "may be a year and a week, or a year, month and day", remedy)
    if possible == ["day"]:
        return column.rewritten(
            [_with_century(text) if six else text for text, six in zip(texts["day"], coded, strict=True)]
        )
    return column.rewritten(texts[possible[0]]) if possible else column


def are_eves(texts: Sequence[str]) -> np.ndarray:
    """Which timestamps stand for the next day: local midnights east of Greenwich, written in UTC.

    They are known by all being at one hour, or at two that summer time sets apart.
    """
    clocks = []
    for text in texts:
        clock = HOUR.search(text)
        if not clock and ":" in text:
            return np.zeros(len(texts), dtype=bool)
        clocks.append(clock)
    hours = np.array([int(clock[1]) if clock else 0 for clock in clocks])
    late = hours >= EARLIEST_MIDNIGHT
    distinct = sorted({int(clock[1]) or 24 for clock in clocks if clock})
    in_utc = all(clock[3] for clock in clocks if clock)
    has_summer_time = len(distinct) == 2 and distinct[1] == distinct[0] + 1
    # Noon is a common stand-in for no time at all.
    is_one_hour = len(distinct) == 1 and distinct != [12]
    if in_utc:
        return late & (has_summer_time or is_one_hour)
    return late & (has_summer_time and distinct[0] >= 21)


def _is_year_first(sheet: Sheet, column: Column, unordered: np.ndarray, year_last_ratio: float) -> bool:
    rows = column.codes[unordered[column.codes]]
    days = {order: _days(column.words, order)[rows] for order in ("day-first", "month-first", "year-first")}
    paths = {order: np.abs(np.diff(each)).sum() for order, each in days.items() if not np.isnan(each).any()}
    if "year-first" not in paths:
        return False
    year_first = paths.pop("year-first")
    if not paths:
        return True
    year_last = min(paths.values())
    if year_first >= year_last_ratio * year_last:
        return False
    if year_first > YEAR_FIRST_RATIO * year_last or np.ptp(days["year-first"]) < YEAR_FIRST_SPAN:
        remedy = "Set dates: year-first, dates: day-first or dates: month-first."
        sheet.refuse(unordered[column.codes], column, "may have the year first or last", remedy, key="dates")
    return True


def _days(texts: Sequence[str], order: str) -> np.ndarray:
    times = [parse_time(text, order=order) for text in texts]
    return np.array([time.day if time.kind == Kind.DATE else np.nan for time in times])


def _all_real(texts: Sequence[str]) -> bool:
    return all(
        FIRST_CODED_YEAR <= int(text[:4]) <= LAST_CODED_YEAR
        and min(parse_time(text, calendar).kind for calendar in ("iso", "mmwr")) < Kind.BLANK
        for text in texts
    )


def _with_century(text: str) -> str:
    return str(np.datetime64(parse_time(text, order="year-first").day, "D"))
