"""One date or period, in any of the usual spellings."""

import re
from datetime import date
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from exceedance.config.reading import PLACEHOLDER
from exceedance.core import periods

FIRST_YEAR = 1600
LAST_YEAR = 2199
EPOCH = date(1970, 1, 1).toordinal()
#: A spreadsheet's number for 1970-01-01.
SERIAL_OF_EPOCH = 25_569
UNKNOWN_WEEK = 99
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
ROMAN_MONTHS = dict(
    zip(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"), MONTH_NAMES, strict=True)
)


class Kind(IntEnum):
    DATE, WEEKLY, MONTHLY, QUARTERLY, YEARLY, BLANK, UNKNOWN, NO_SUCH_WEEK, UNREADABLE = range(9)


class Time(NamedTuple):
    kind: Kind
    #: The first day, counted from 1970-01-01.
    day: int = 0


YEAR = r"(?P<year>\d{4})"
ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
GAP = r"[-/., ]+"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
MONTH = r"(?P<month>\d\d?|[a-z]{3,9})"
NAMED_MONTH = r"(?P<month>[a-z]{3,9})"
WEEK = r"(?:w|wk|week|kw|u|uke|uge|v|vecka|woche|sm|sem|semaine|semana)[-. ]*(?P<week>\d\d?)"
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
#: Day and month in an order that the text does not give.
UNORDERED = re.compile(rf"(?P<first>\d\d?)(?P<gap>[-/. ]) ?(?P<second>\d\d?)[-/. ] ?{ANY_YEAR}")
#: What stands before the date in "2021 Week 01 ending January 09, 2021".
WEEK_OF = re.compile(r"^(?:(?:\d{4} )?week(?: \d\d?)? (?:ending|ended|commencing|beginning|starting|of)|w/[ce]):? ")
SERIAL = re.compile(r"([1-9]\d{4})(?:[.,]\d*)?")
UNKNOWN = re.compile(r"(?:\d{4}[- ]?w?)?(?:unk|unknown|not stated|not known|missing)")
SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{YEAR}{GAP}{MONTH}{GAP}{DAY}",
        rf"{YEAR}{GAP}{DAY}{GAP}{NAMED_MONTH}",
        rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{YEAR}m(?P<month>\d\d)d(?P<day>\d\d)",
        rf"{YEAR}[-_/, ]*{WEEK}",
        rf"{WEEK}(?:{GAP}| of ){YEAR}",
        rf"{YEAR}[-_/ ]*[qk](?P<quarter>\d)",
        rf"q(?P<quarter>\d)[-/ ]*{YEAR}",
        rf"(?P<quarter>\d)q[-/ ]*{YEAR}",
        rf"{YEAR}(?:[-/. ]|[-/. ]?m(?=\d)){MONTH}",
        rf"(?P<month>\d\d?)[-/. ]{YEAR}",
        rf"{DAY}(?: of |[-/., ]*){NAMED_MONTH}[-/., ]*{ANY_YEAR}",
        rf"{NAMED_MONTH}{GAP}{DAY}{GAP}{ANY_YEAR}",
        rf"{NAMED_MONTH}[-/., ]*{ANY_YEAR}",
        YEAR,
    )
]


def parse_time(
    text: str, calendar: str = "iso", order: str = "day-first", pattern: str | None = None, is_part: bool = False
) -> Time:
    """`text` is in lower case, with no time of day. `is_part` says that it names a part of a week split at New Year."""
    if text in ("", "na", "n/a", "nan", "nat", "null"):
        return Time(Kind.BLANK)
    if UNKNOWN.fullmatch(text):
        return Time(Kind.UNKNOWN)
    if pattern:
        parts = _compiled(pattern).fullmatch(text)
        return _time_of(calendar, **parts.groupdict()) if parts else Time(Kind.UNREADABLE)
    text = WEEKDAY.sub("", WEEK_OF.sub("", text))
    if parts := UNORDERED.fullmatch(text):
        first, second, third = parts.group("first", "second", "year")
        if order == "year-first":
            return _time_of(calendar, year=first, month=second, day=third)
        if order == "month-first":
            return _time_of(calendar, year=third, month=first, day=second)
        return _time_of(calendar, year=third, month=second, day=first)
    if parts := SERIAL.fullmatch(text):
        return Time(Kind.DATE, int(parts[1]) - SERIAL_OF_EPOCH)
    for spelling in SPELLINGS:
        parts = spelling.fullmatch(text)
        if parts and (time := _time_of(calendar, **parts.groupdict())).kind != Kind.UNREADABLE:
            # The parts of a split week are numbered in their own years, as week 53 or week 0.
            return time._replace(kind=Kind.WEEKLY) if is_part and time.kind == Kind.NO_SUCH_WEEK else time
    return Time(Kind.UNREADABLE)


def _time_of(calendar: str, year: str, month: str = "", day: str = "", week: str = "", quarter: str = "") -> Time:
    # A fixed pivot, as in POSIX, so that the reading never depends on today's date.
    number = int(year) if len(year) == 4 else int(year) + (1900 if int(year) > 68 else 2000)
    if not FIRST_YEAR <= number <= LAST_YEAR:
        return Time(Kind.UNREADABLE)
    if week:
        if int(week) == UNKNOWN_WEEK:
            return Time(Kind.UNKNOWN)
        first, after = _year_of_weeks(number, calendar)
        start = first + 7 * (int(week) - 1)
        return Time(Kind.WEEKLY if first <= start < after else Kind.NO_SUCH_WEEK, start)
    if month.isalpha():
        month = str(next((place for place, name in enumerate(MONTH_NAMES, 1) if name.startswith(month)), 0))
    kind = Kind.DATE if day else Kind.MONTHLY if month else Kind.QUARTERLY if quarter else Kind.YEARLY
    try:
        return Time(kind, date(number, int(month or 3 * int(quarter or 1) - 2), int(day or 1)).toordinal() - EPOCH)
    except ValueError:
        return Time(Kind.UNREADABLE)


@lru_cache(maxsize=1024)
def _year_of_weeks(year: int, calendar: str) -> list[int]:
    """The first day of a week-year, and of the next."""
    weeks = periods.first_period([year, year + 1], "weekly", calendar)
    return periods.first_day(weeks, "weekly", calendar).astype(int).tolist()


@lru_cache
def _compiled(pattern: str) -> re.Pattern[str]:
    digits = {"year": r"\d{4}", "quarter": r"\d"}
    parts = enumerate(PLACEHOLDER.split(pattern.casefold()))
    return re.compile(
        "".join(f"(?P<{part}>{digits.get(part, '[0-9]{1,2}')})" if at % 2 else re.escape(part) for at, part in parts)
    )
