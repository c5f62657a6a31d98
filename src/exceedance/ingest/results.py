"""One sheet's laboratory results, each with its well, constituent, time, unit and marks."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from exceedance.config.reading import GroundwaterReading
from exceedance.ingest import units
from exceedance.ingest.column import Column, combined
from exceedance.ingest.dates import Kind
from exceedance.ingest.numbers import Numbers, read_numbers, refuse_unreadable
from exceedance.ingest.oversights import refuse_overlooked
from exceedance.ingest.qualifiers import BITS, UNKNOWN, having, meaning_of, meanings
from exceedance.ingest.reshape import sheets, value_name
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.times import keep_timed, read_times
from exceedance.text import folded

NOT_MEASURED = r"ns|nm|nt|nr|dry|not (?:sampled|measured|analy[sz]ed|tested|reported)|no sample"
BLANK_WELL = re.compile(r"\bblanks?\b", re.IGNORECASE)
DUPLICATE_WELL = re.compile(r"(?<=\S)[-_ ]*[-_ (](?:dup|duplicate)\)?$", re.IGNORECASE)
UNIT_IN_NAME = re.compile(r"(.*\S)\s*(?:[(\[]([^()\[\]]+)[)\]]|[,_] ?(\S+))")


def cells(sheet: Sheet, settings: GroundwaterReading) -> dict[str, Any]:
    columns = settings.columns
    times = read_times(sheet, settings, columns, events=True)
    result = read_numbers(sheet, sheet[value_name(settings)], settings)
    given = {folded(mark): meaning for mark, meaning in settings.qualifiers.items()}
    understood = np.array([meaning_of(remark, given) != UNKNOWN for remark in result.remarks])[result.remark]
    keep_timed(sheet, times, result.rows(~np.isnan(result.values) | (understood & ~result.missing)), settings)
    sheet.leave_out(times.of_kind(Kind.UNKNOWN), "the date is unknown")
    if settings.across:
        sheet.leave_out(result.column.blank(), "")

    well, constituent, unit = _names(sheet, settings)
    bits = _marks(sheet, settings, result, understood)
    bits |= well.each(lambda name: BITS["duplicate"] * bool(DUPLICATE_WELL.search(name)), np.int16)
    sheet.leave_out(having(bits, "rejected"), "rejected")
    sheet.leave_out(having(bits, "blank") | well.each(BLANK_WELL.search, bool), "a blank, not a sample of the well")
    well = well.rewritten([DUPLICATE_WELL.sub("", name) for name in well.words])

    limit, limit_unit = _amounts(sheet, settings, columns.limit, columns.limit_unit, unit)
    value = result.rows(result.values)
    nondetect = having(bits, "nondetect") | (result.column.blank() & ~np.isnan(limit))
    sheet.leave_out(np.isnan(value) & ~nondetect, "no result")
    at_limit = nondetect & ~(value > 0) & ~np.isnan(limit)
    for key in (well, constituent):
        sheet.refuse(key.blank(), key, "is empty, but the row has a result", "Fill it in on every row.")
    refuse_overlooked(sheet, settings, constituent, nondetect)
    unit = unit.categorical()
    unit = pd.api.types.union_categoricals([unit, limit_unit])[np.arange(len(unit)) + len(unit) * at_limit]
    found = {
        "key0": well.categorical(),
        "key1": constituent.categorical(),
        "time": times.rows(),
        "value": np.where(at_limit, limit, value),
        "unit": unit,
        "nondetect": nondetect,
        **{mark: having(bits, mark) & ~nondetect for mark in ("estimated", "above_range")},
        **{mark: having(bits, mark) for mark in ("duplicate", "resample")},
    }
    if columns.standard:
        own = Column("", unit.codes, pa.array(unit.categories.tolist(), pa.string()))
        found["standard"], found["standard_unit"] = _amounts(
            sheet, settings, columns.standard, columns.standard_unit, own
        )
    if columns.x and columns.y:
        found |= {axis: _amounts(sheet, settings, getattr(columns, axis), None, well)[0] for axis in "xy"}
    return found


def locations(settings: GroundwaterReading) -> pd.DataFrame:
    """The wells' coordinates, from the file of their own."""
    assert settings.locations
    columns, parts = settings.locations.columns, []
    for sheet in sheets(settings.locations):
        place = {axis: read_numbers(sheet, sheet[getattr(columns, axis)], settings.locations) for axis in "xy"}
        numbers = {axis: found.rows(np.where(found.bare, found.values, np.nan)) for axis, found in place.items()}
        parts.append(pd.DataFrame({"well": sheet[columns.well].each(str, object), **numbers}))
    return pd.concat(parts).dropna()


def _names(sheet: Sheet, settings: GroundwaterReading) -> tuple[Column, Column, Column]:
    """The well, the constituent with its fraction, and the unit, which may stand in a name: "Boron (mg/L)"."""
    columns = settings.columns

    def named(name: str | None, otherwise: str) -> Column:
        return sheet[name] if name else Column("", np.zeros(len(sheet.lines), dtype=np.int8), pa.array([otherwise]))

    well = named(columns.well, "Well")
    constituent, unit = named(columns.constituent, sheet[value_name(settings)].name), named(columns.unit, "")
    if not columns.unit and (settings.across or not columns.constituent):
        found = [UNIT_IN_NAME.fullmatch(name) for name in constituent.words]
        pairs = [
            (each[1], each[2] or each[3]) if each and units.is_known(each[2] or each[3]) else (name, "")
            for name, each in zip(constituent.words, found, strict=True)
        ]
        constituent, unit = (constituent.rewritten([pair[place] for pair in pairs]) for place in (0, 1))
    if columns.fraction:
        parts = [constituent, sheet[columns.fraction]]
        constituent = combined(
            constituent.name, parts, lambda name, part: name and f"{name} ({part})".replace(" ()", "")
        )
    return well, constituent, unit


def _marks(sheet: Sheet, settings: GroundwaterReading, result: Numbers, understood: np.ndarray) -> np.ndarray:
    """The bits of each row's meanings: from the qualifier columns, the result's own cell and ProUCL's d_ column."""
    bits = np.zeros(len(sheet.lines), dtype=np.int16)
    for name in settings.columns.qualifier:
        bits |= meanings(sheet, sheet[name], sheet[name].words, sheet[name].codes, settings.qualifiers)
    sheet.leave_out(result.rows(result.remarked(NOT_MEASURED) & ~understood), "no result")
    refuse_unreadable(sheet, result, np.isnan(result.values) & ~understood & result.remarked(r".*[\d#].*|.{5,}|inf"))
    bits |= meanings(sheet, result.column, result.remarks, result.rows(result.remark), settings.qualifiers)
    if sheet.has(name := f"d_{result.column.name}") and sheet[name] is not result.column:
        detected = sheet[name].each(lambda text: {"": 1, "1": 1, "0": 0}.get(text.removesuffix(".0"), -1), int)
        sheet.refuse(detected < 0, sheet[name], "is neither 1 nor 0", "Write 1 for a detect and 0 for a nondetect.")
        bits[detected == 0] |= BITS["nondetect"]
    return bits


def _amounts(
    sheet: Sheet, settings: GroundwaterReading, name: str | None, unit_name: str | None, unit: Column
) -> tuple[np.ndarray, pd.Categorical]:
    """A column such as the reporting limit, with its own unit where it has one and otherwise `unit`."""
    values = np.full(len(sheet.lines), np.nan)
    if name:
        found = read_numbers(sheet, sheet[name], settings)
        refuse_unreadable(sheet, found, ~(found.missing | (found.remarked("<?") & ~np.isnan(found.values))))
        values = found.rows(found.values)
    if unit_name:
        unit = combined("", [sheet[unit_name], unit], lambda own, usual: own or usual)
    return values, unit.categorical()
