"""One sheet's laboratory results, each with its well, constituent, time, unit and marks."""

import re
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from exceedance.config.reading import GroundwaterReading
from exceedance.core.text import fold, quoted
from exceedance.ingest.column import Column, combine_columns
from exceedance.ingest.laboratory import units
from exceedance.ingest.laboratory.qualifiers import (
    BITS,
    UNKNOWN,
    bits_by_cell,
    for_every_column,
    has_meaning,
    implied_by,
    meaning_of,
    meanings,
    vocabulary,
)
from exceedance.ingest.laboratory.unnamed_columns import COMMENT_HEADER, Understood, marks_of, refuse_overlooked
from exceedance.ingest.numbers import Numbers, read_numbers, refuse_unreadable
from exceedance.ingest.reshape import sheets, value_name
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.times import keep_timed, read_times
from exceedance.ingest.wide import MARKS

#: In a comment beside an empty result.
LOST = re.compile(
    r"\b(?:lost|broken?|dry|frozen|spill\w*|insufficient|cancel\w*|pending|no sample|not (?:sampled|analy|collected))",
    re.IGNORECASE,
)
#: The reasons for leaving out a sample that was due.
UNUSABLE = ("no result", "rejected")
#: A remark in the column of wells, which must not be carried down as if it were one.
NOT_A_WELL = re.compile(r"(field )?dup(licate)?[-# \d]*|re-?sample|\(.*\)", re.IGNORECASE)
BLANK_WELL = re.compile(r"\bblanks?\b", re.IGNORECASE)
DUPLICATE_WELL = re.compile(r"(?<=\S)[-_ ]*[-_ (](?:dup|duplicate)\)?$", re.IGNORECASE)
UNIT_IN_NAME = re.compile(r"(.*\S)\s*(?:[(\[]([^()\[\]]+)[)\]]|[,_] ?(\S+))")


def cells(sheet: Sheet, settings: GroundwaterReading) -> dict[str, Any]:
    columns = settings.columns
    times = read_times(sheet, settings, columns, events=True)
    result = read_numbers(sheet, sheet[value_name(settings)], settings)
    given = for_every_column(settings.qualifiers)
    understood = np.array([meaning_of(remark, given) != UNKNOWN for remark in result.remarks])[result.remark]
    keep_timed(sheet, times, result.rows(~np.isnan(result.values) | (understood & ~result.missing)), settings)
    sheet.leave_out(times.of_kind(Kind.UNKNOWN), "the date is unknown")
    if settings.across:
        sheet.leave_out(result.column.blank(), "")

    well, constituent, unit = _names(sheet, settings)
    if columns.well in settings.fill_down:
        remedy = "Write the well's name on every row, with any remark in another column."
        sheet.refuse(well.each(NOT_A_WELL.fullmatch, bool), well, "is no well, and cannot be filled down", remedy)
    qualifiers = _qualifier_columns(sheet, settings, result.column)
    bits = _marks(sheet, settings, qualifiers, result, understood)
    bits |= well.each(lambda name: BITS["duplicate"] if DUPLICATE_WELL.search(name) else 0, np.int16)
    sheet.leave_out(has_meaning(bits, "no_result"), "no result")
    sheet.leave_out(has_meaning(bits, "rejected"), "rejected")
    sheet.leave_out(
        has_meaning(bits, "blank") | well.each(BLANK_WELL.search, bool), "a blank or a spike, not a sample of the well"
    )
    well = well.rewritten([DUPLICATE_WELL.sub("", name) for name in well.words])

    limit, limit_unit = _amounts(sheet, settings, columns.limit, columns.limit_unit, unit)
    value = result.rows(result.values)
    unnamed = sheet.unnamed([*columns.names(), value_name(settings), *(column.name for column in qualifiers)])
    unexplained = result.column.blank() & ~np.isnan(limit) & ~has_meaning(bits, "above_range")
    bits[_empty_nondetects(sheet, unexplained, bits, qualifiers, unnamed)] |= BITS["nondetect"]
    nondetect = has_meaning(bits, "nondetect")
    at_limit = (nondetect | has_meaning(bits, "above_range")) & ~(value > 0) & ~np.isnan(limit)
    refuse_overlooked(sheet, settings, unnamed, Understood(well, constituent, unit, value, bits, at_limit))
    sheet.leave_out(np.isnan(value) & ~nondetect & ~at_limit, "no result")
    for key in (well, constituent):
        remedy = "Fill it in. If an empty cell repeats the one above it, list the column under fill_down."
        sheet.refuse(key.blank(), key, "is empty, but the row has a result", remedy)
    unit = unit.categorical()
    unit = pd.api.types.union_categoricals([unit, limit_unit])[np.arange(len(unit)) + len(unit) * at_limit]
    by_role = {
        "key0": well.categorical(),
        "key1": constituent.categorical(),
        "time": times.rows(),
        "value": np.where(at_limit, limit, value),
        "unit": unit,
        "nondetect": nondetect,
        **{mark: has_meaning(bits, mark) & ~nondetect for mark in ("estimated", "above_range")},
        **{mark: has_meaning(bits, mark) for mark in ("duplicate", "resample")},
    }
    if columns.standard:
        own = Column("", unit.codes, pa.array(unit.categories.tolist(), pa.string()))
        by_role["standard"], by_role["standard_unit"] = _amounts(
            sheet, settings, columns.standard, columns.standard_unit, own
        )
    if columns.x and columns.y:
        by_role |= {axis: _amounts(sheet, settings, getattr(columns, axis), None, well)[0] for axis in "xy"}
    return by_role


def locations(settings: GroundwaterReading) -> pd.DataFrame:
    """The wells' coordinates, from the file of their own."""
    assert settings.locations
    columns = settings.locations.columns
    parts = []
    for sheet in sheets(settings.locations):
        place = {axis: read_numbers(sheet, sheet[getattr(columns, axis)], settings.locations) for axis in "xy"}
        numbers = {
            axis: numbered.rows(np.where(numbered.bare, numbered.values, np.nan)) for axis, numbered in place.items()
        }
        parts.append(pd.DataFrame({"well": sheet[columns.well].each(str, object), **numbers}))
    return pd.concat(parts).dropna()


def _names(sheet: Sheet, settings: GroundwaterReading) -> tuple[Column, Column, Column]:
    """The well, the constituent with its fraction, and the unit, which may stand in a name: "Boron (mg/L)"."""
    columns = settings.columns

    def named(name: str | None, otherwise: str) -> Column:
        return sheet[name] if name else Column.constant("", otherwise, len(sheet.lines))

    well = named(columns.well, "Well")
    constituent = named(columns.constituent, sheet[value_name(settings)].name)
    unit = named(columns.unit, "")
    if not columns.unit and (settings.across or not columns.constituent):
        matches = [UNIT_IN_NAME.fullmatch(name) for name in constituent.words]
        pairs = [
            (each[1], each[2] or each[3]) if each and units.is_known(each[2] or each[3]) else (name, "")
            for name, each in zip(constituent.words, matches, strict=True)
        ]
        constituent, unit = (constituent.rewritten([pair[place] for pair in pairs]) for place in (0, 1))
    if columns.fraction:
        parts = [constituent, sheet[columns.fraction]]
        constituent = combine_columns(
            constituent.name, parts, lambda name, part: name and f"{name} ({part})".replace(" ()", "")
        )
    return well, constituent, unit


def _qualifier_columns(sheet: Sheet, settings: GroundwaterReading, result: Column) -> list[Column]:
    """Those named, the marks beside a wide table's values, and ProUCL's d_ column."""
    names = [*settings.columns.qualifier, *(name for name in (MARKS, f"d_{result.name}") if sheet.has(name))]
    return [sheet[name] for name in names if sheet[name] is not result]


def _marks(
    sheet: Sheet, settings: GroundwaterReading, qualifiers: list[Column], result: Numbers, understood: np.ndarray
) -> np.ndarray:
    """The bits of each row's meanings, from the columns of qualifiers and the result's own cell."""
    _refuse_shared_marks(sheet, settings, qualifiers)
    bits = np.zeros(len(sheet.lines), dtype=np.int16)
    for column in qualifiers:
        bits |= meanings(sheet, column, column.words, column.codes, vocabulary(sheet, column, settings.qualifiers))
    refuse_unreadable(sheet, result, np.isnan(result.values) & ~understood & result.remarked(r".*[\d#].*|.{5,}|inf"))
    given = vocabulary(sheet, result.column, settings.qualifiers)
    return bits | meanings(sheet, result.column, result.remarks, result.rows(result.remark), given)


def _refuse_shared_marks(sheet: Sheet, settings: GroundwaterReading, qualifiers: list[Column]) -> None:
    """A mark accepted for a column of review states may mean something else in the column that marks nondetects."""
    censoring = [column for column in qualifiers if has_meaning(marks_of(column), "nondetect").any()]
    others = [column for column in qualifiers if not has_meaning(marks_of(column), "nondetect").any()]
    own_only = {name: own for name, own in settings.qualifiers.items() if not isinstance(own, str)}
    accepted = {mark for mark, meaning in for_every_column(settings.qualifiers).items() if meaning == "accepted"}
    for column, other in product(censoring, others):
        shared = accepted & set(map(fold, other.words))
        is_shared = np.array([fold(text) in shared for text in column.words], dtype=bool)
        is_unknown = bits_by_cell(column, vocabulary(sheet, column, own_only)) == UNKNOWN
        sheet.refuse(
            (is_shared & is_unknown)[column.codes],
            column,
            f"is also a mark in column {quoted([other.name])}, where it may mean something else",
            f"Give each column its own meanings, as in qualifiers: {{{quoted([column.name])}: {{MARK: MEANING}}}}.",
        )


def _empty_nondetects(
    sheet: Sheet, empty: np.ndarray, bits: np.ndarray, qualifiers: list[Column], unnamed: list[Column]
) -> np.ndarray:
    """Which empty results beside a limit are nondetects: those of which nothing says otherwise."""
    if not empty.any():
        return empty
    # "Detected, not quantified" is known only to be under the limit.
    stated = has_meaning(bits, "estimated")
    doubted = np.zeros(len(empty), dtype=bool)
    for column in [*qualifiers, *unnamed]:
        marks = marks_of(column)[column.codes]
        marked = has_meaning(marks, "nondetect")
        stated |= marked | has_meaning(marks, "estimated")
        # Where a column marks the nondetects among the empty results, those that it leaves unmarked are not.
        if (marked & empty).any() or "nondetect" in implied_by(column).values():
            doubted |= ~marked
        if COMMENT_HEADER.search(fold(column.name)):
            doubted |= column.each(LOST.search, bool)
    return empty & (stated | ~doubted)


def _amounts(
    sheet: Sheet, settings: GroundwaterReading, name: str | None, unit_name: str | None, unit: Column
) -> tuple[np.ndarray, pd.Categorical]:
    """A column such as the reporting limit, with its own unit where it has one and otherwise `unit`."""
    values = np.full(len(sheet.lines), np.nan)
    if name:
        numbers = read_numbers(sheet, sheet[name], settings)
        refuse_unreadable(sheet, numbers, ~(numbers.missing | (numbers.remarked("<?") & ~np.isnan(numbers.values))))
        values = numbers.rows(numbers.values)
    if unit_name:
        unit = combine_columns("", [sheet[unit_name], unit], lambda own, usual: own or usual)
    return values, unit.categorical()
