"""A sheet's times: from one column or several, with the order of day and month settled for the whole column."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from exceedance.config.reading import Reading, TimedColumns
from exceedance.ingest.column import Column, combined
from exceedance.ingest.dates import UNORDERED, WEEKDAY, Kind, parse_time
from exceedance.ingest.reshape import is_total
from exceedance.ingest.sheet import Sheet
from exceedance.text import folded

CLOCK = r"(?i)(?:T|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:[a-z]{1,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?$"
EVENT = re.compile(r"(?:event|round)? ?#?(\d{1,4}(?:\.\d+)?)")
NOT_DATA = "not a row of data: a note, a heading or units"
HOW_TO_WRITE = 'Write it as 2020-03-15, 2020-W11, 2020-03 or 2020, or describe it: time_pattern: "KW-{year}{week}".'


@dataclass(frozen=True)
class Times:
    """Arrays with an entry for each distinct cell of `column`."""

    column: Column
    kind: np.ndarray
    #: Dates, or event numbers.
    value: np.ndarray

    def of_kind(self, *kinds: Kind) -> np.ndarray:
        return np.isin(self.kind, kinds)[self.column.codes]

    def rows(self) -> np.ndarray:
        return self.column.spread(self.value)


def read_times(sheet: Sheet, settings: Reading, columns: TimedColumns, events: bool = False) -> Times:
    """With `events`, a column of small numbers is taken for sampling events."""
    if not columns.time:
        return read_dates(sheet, _composed(sheet, columns), settings)
    times = read_dates(sheet, sheet[columns.time], settings, settings.time_pattern)
    if events and not np.isin(times.kind, [Kind.DATE, Kind.WEEKLY, Kind.MONTHLY, Kind.QUARTERLY]).any():
        found = [EVENT.fullmatch(text) for text in times.column.words]
        numbers = np.array([float(each[1]) if each else np.nan for each in found])
        if (~np.isnan(numbers) & (times.kind != Kind.YEARLY)).any():
            return Times(times.column, np.where(np.isnan(numbers), times.kind, Kind.DATE), numbers)
    return times


def read_dates(sheet: Sheet, column: Column, settings: Reading, pattern: str | None = None) -> Times:
    column = column.rewritten(pc.replace_substring_regex(column.texts, CLOCK, ""))
    column = column.rewritten([_whole(folded(text)) for text in column.words])
    day_first = bool(pattern) or _is_day_first(sheet, column, settings.dates)
    found = np.array([parse_time(text, settings.calendar, day_first, pattern) for text in column.words], dtype=int)
    kind, days = found.reshape(-1, 2).T
    return Times(column, kind, days.astype("datetime64[D]").astype("datetime64[s]"))


def keep_timed(sheet: Sheet, times: Times, has_value: np.ndarray, settings: Reading) -> None:
    """Leave out the rows that are no data. A value with no readable time stops the run, unless that is "unknown"."""
    if (times.kind < Kind.BLANK).all():
        return
    column, untimed = times.column, times.of_kind(Kind.BLANK, Kind.UNREADABLE)
    sheet.leave_out(column.each(lambda text: any(map(is_total, [text, *text.split("-")[1:]])), bool), "a row of totals")
    sheet.leave_out(untimed & ~has_value, NOT_DATA)
    timeless = times.of_kind(Kind.UNKNOWN, Kind.NO_SUCH_WEEK) & ~has_value
    sheet.leave_out(timeless, "" if settings.across else "no value, and no known time")
    other = "mmwr" if settings.calendar == "iso" else "iso"
    sheet.refuse(
        times.of_kind(Kind.NO_SUCH_WEEK),
        column,
        f"is a week that its year does not have in the {settings.calendar.upper()} calendar",
        f"Correct it, or set calendar: {other} if the file counts {other.upper()} weeks.",
    )
    order = f" Day and month are read {settings.dates}, as set under dates." if settings.dates else ""
    sheet.refuse(times.of_kind(Kind.UNREADABLE), column, "is not a date or a period", HOW_TO_WRITE + order)
    sheet.refuse(times.of_kind(Kind.BLANK), column, "is empty, but the row has a value", "Fill in the time.")


def _whole(text: str) -> str:
    """A spreadsheet may have written the year 2020 as 2020.0 or 2,020, and pandas a week as its two ends."""
    if span := re.fullmatch(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d", text):
        return span[1]
    if re.fullmatch(r"\d(?:\.\d+)?e\+?0?\d", text):
        text = f"{float(text):.10g}"
    return re.sub(r"^(\d+)[.,]0+$|^([12])[,. ](\d{3})$", r"\1\2\3", text)


def _composed(sheet: Sheet, columns: TimedColumns) -> Column:
    """The year and its parts as one text, such as 2020-w11."""
    roles = [
        role for role in ("year", "frequency", "period", "week", "quarter", "month", "day") if getattr(columns, role)
    ]
    parts = [sheet[getattr(columns, role)] for role in roles]

    def join(*texts: str) -> str:
        given = {role: _whole(folded(text)) for role, text in zip(roles, texts, strict=True)}
        year, kind = given.pop("year"), given.pop("frequency", roles[-1])[:1]
        if kind in ("y", "a") or not (year or any(given.values())):
            return year
        if columns.month:
            return "-".join([year, *given.values()])
        number = re.sub(r"^(?:week|wk|kw|w|quarter|q|m)[-. ]*(?=\d)", "", given.popitem()[1])
        return f"{year}-{kind if number.isdigit() else ''}{number}"

    return combined(" and ".join(part.name for part in parts), parts, join)


def _is_day_first(sheet: Sheet, column: Column, given: str | None) -> bool:
    if given:
        return given == "day-first"
    found = [UNORDERED.fullmatch(WEEKDAY.sub("", text)) for text in column.words]
    first, second = (
        np.array([each.group("first", "second") if each else (1, 1) for each in found], int).reshape(-1, 2).T
    )
    if (first == second).all():
        return True
    day_first, month_first = (first > 12)[column.codes], (second > 12)[column.codes]
    if day_first.any() or month_first.any():
        wins = bool(day_first.sum() >= month_first.sum())
        usual, odd = (day_first, month_first) if wins else (month_first, day_first)
        problem = f"cannot have the {'day' if wins else 'month'} first, as line {sheet.lines[usual.argmax()]} has"
        sheet.refuse(odd & ~usual, column, problem, "Write every date in one order, best as 2020-03-15.")
        return wins
    if any(each and each["gap"] != "." for each in found):
        problem = "may have the day or the month first, and no other date shows which"
        sheet.refuse((first != second)[column.codes], column, problem, "Set dates: day-first or dates: month-first.")
    return True
