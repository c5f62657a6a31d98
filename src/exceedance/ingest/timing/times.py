"""A sheet's times, from one column or several."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from exceedance.config.reading import Reading, TimedColumns
from exceedance.core.text import fold, is_total
from exceedance.ingest.column import Column, combine_columns
from exceedance.ingest.sheet import EMPTY, NOT_DATA, Sheet
from exceedance.ingest.timing.date_order import are_eves, as_weeks, order_of, with_separators
from exceedance.ingest.timing.dates import ROMAN_MONTHS, SERIAL, Kind, parse_time
from exceedance.ingest.timing.months import in_english
from exceedance.ingest.timing.seasons import calendar_years

CLOCK = (
    r"(?i)(?:T|,? +|(\d{4}):)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:[a-z]{1,4})? ?"
    r"(?:[-+]\d\d:?(?:\d\d)?)?$"
)
EVENT = re.compile(r"(?:event|round)? ?#?(\d{1,4}(?:\.\d+)?)")
#: After a time: "(provisional)", "*", or the "(4 days)" of a week that is split at New Year.
REMARK = re.compile(r"(?<=\d) ?(?:\((?P<words>[^()]*)\)|(?P<stars>\*+))$")
PROVISIONAL = re.compile(r"provis|prelim|partial|incomplete|voorlopig|vorläufig|^p$")
PART_OF_A_WEEK = re.compile(r"([1-6]) (?:da|tag|jour|d[ií]a|giorn)\w*")
STANDARDS_ROW = re.compile(r"(?i)\b(mcl|gwps|standards?|criteri\w+|guideline|action level)\b")
HOW_TO_WRITE = 'Write it as 2020-03-15, 2020-W11, 2020-03 or 2020, or describe it: time_pattern: "KW-{year}{week}".'


@dataclass(frozen=True)
class Times:
    """Arrays with an entry for each distinct cell of `column`."""

    column: Column
    kind: np.ndarray
    #: Dates, or event numbers.
    value: np.ndarray
    provisional: np.ndarray
    #: How many days a part of a split week has, and 0 for a whole period.
    part_days: np.ndarray

    def of_kind(self, *kinds: Kind) -> np.ndarray:
        return np.isin(self.kind, kinds)[self.column.codes]

    def rows(self) -> np.ndarray:
        return self.column.spread(self.value)


def read_times(sheet: Sheet, settings: Reading, columns: TimedColumns, events: bool = False) -> Times:
    """With `events`, a column of small numbers is taken for sampling events."""
    if not columns.time:
        return read_dates(sheet, _compose_times(sheet, columns), settings)
    times = read_dates(sheet, sheet[columns.time], settings, settings.time_pattern)
    if events and not np.isin(times.kind, [Kind.DATE, Kind.WEEKLY, Kind.MONTHLY, Kind.QUARTERLY]).any():
        matches = [EVENT.fullmatch(text) for text in times.column.words]
        numbers = np.array([float(each[1]) if each else np.nan for each in matches])
        if (~np.isnan(numbers) & (times.kind != Kind.YEARLY)).any():
            return replace(times, kind=np.where(np.isnan(numbers), times.kind, Kind.DATE), value=numbers)
    return times


def read_dates(sheet: Sheet, column: Column, settings: Reading, pattern: str | None = None) -> Times:
    eves = are_eves(column.words)
    dates = pc.replace_substring_regex(column.texts, CLOCK, r"\1")
    if eves.any():
        dates = [_next_day(text) if eve else text for text, eve in zip(dates.to_pylist(), eves, strict=True)]
    column = column.rewritten(dates)
    column = column.rewritten([_whole(fold(text)) for text in column.words])
    if not pattern:
        column = with_separators(sheet, as_weeks(column.rewritten(in_english(column.words))), settings.dates)
    order = settings.dates or ("day-first" if pattern else order_of(sheet, column))

    parsed = []
    for text in column.words:
        remark = None if pattern else REMARK.search(text)
        words = (remark["words"] or "provisional") if remark else ""
        part = PART_OF_A_WEEK.fullmatch(words)
        time = parse_time(text[: remark.start()] if remark else text, settings.calendar, order, pattern, bool(part))
        day = time.day + (sheet.serial_shift if SERIAL.fullmatch(text) else 0)
        parsed.append((time.kind, day, bool(PROVISIONAL.search(words)), int(part[1]) if part else 0))
    kind, days, provisional, part_days = np.array(parsed, dtype=int).reshape(-1, 4).T
    return Times(column, kind, days.astype("datetime64[D]").astype("datetime64[s]"), provisional > 0, part_days)


def keep_timed(sheet: Sheet, times: Times, has_value: np.ndarray, settings: Reading) -> None:
    """Leave out the rows that are no data. A value with no readable time stops the run, unless that is "unknown"."""
    if (times.kind < Kind.BLANK).all():
        return
    column = times.column
    untimed = times.of_kind(Kind.BLANK, Kind.UNREADABLE)
    totals = column.each(lambda text: any(map(is_total, [text, *text.split("-")[1:]])), bool)
    # A total may also be named in the first column, with no time beside it.
    totals |= times.of_kind(Kind.BLANK) & sheet.columns[0].each(is_total, bool)
    sheet.leave_out(totals, "a row of totals")
    sheet.leave_out(untimed & (~has_value | sheet.columns[0].each(STANDARDS_ROW.search, bool)), NOT_DATA)
    timeless = times.of_kind(Kind.UNKNOWN, Kind.NO_SUCH_WEEK) & ~has_value
    sheet.leave_out(timeless, "" if settings.across else EMPTY)
    other = "mmwr" if settings.calendar == "iso" else "iso"
    sheet.refuse(
        times.of_kind(Kind.NO_SUCH_WEEK),
        column,
        f"is a week that its year does not have in the {settings.calendar.upper()} calendar",
        f"Correct it, or set calendar: {other} if the file counts {other.upper()} weeks.",
        key="calendar",
    )
    order = f" Day and month are read {settings.dates}, as set under dates." if settings.dates else ""
    sheet.refuse(times.of_kind(Kind.UNREADABLE), column, "is not a date or a period", HOW_TO_WRITE + order)
    remedy = "Fill in the time. If an empty cell repeats the one above it, list the column under fill_down."
    sheet.refuse(times.of_kind(Kind.BLANK), column, "is empty, but the row has a value", remedy)


def _next_day(text: str) -> str:
    time = parse_time(text)
    return str(np.datetime64(time.day + 1, "D")) if time.kind == Kind.DATE and text[:4].isdigit() else text


def _whole(text: str) -> str:
    """A spreadsheet may have written the year 2020 as 2020.0 or 2,020, and pandas a week as its two ends."""
    if span := re.fullmatch(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d", text):
        return span[1]
    if re.fullmatch(r"\d(?:\.\d+)?e\+?0?\d", text):
        text = f"{float(text):.10g}"
    return re.sub(r"^(\d+)[.,]0+$|^([12])[,. ](\d{3})$", r"\1\2\3", text)


def _compose_times(sheet: Sheet, columns: TimedColumns) -> Column:
    """The year and its parts as one text, such as 2020-w11."""
    roles = [
        role for role in ("year", "frequency", "period", "week", "quarter", "month", "day") if getattr(columns, role)
    ]
    parts = [sheet[getattr(columns, role)] for role in roles]
    if columns.week or columns.month:
        parts[0] = calendar_years(sheet, parts[0], parts[1])

    def join(*texts: str) -> str:
        given = {role: _whole(fold(text)) for role, text in zip(roles, texts, strict=True)}
        year = given.pop("year").rstrip("*")
        kind = given.pop("frequency", roles[-1])[:1]
        if kind in ("y", "a") or not (year or any(given.values())):
            return year
        if columns.month:
            given["month"] = ROMAN_MONTHS.get(given["month"], given["month"])
            return "-".join([year, *given.values()])
        number = re.sub(r"^(?:[^\W\d_]{1,13})[-. ]*(?=\d)", "", given.popitem()[1])
        return f"{year}-{kind if number[:1].isdigit() else ''}{number}"

    return combine_columns(" and ".join(part.name for part in parts), parts, join)
