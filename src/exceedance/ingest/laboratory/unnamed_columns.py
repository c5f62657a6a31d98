"""Columns that the config leaves unnamed, though the results would be misread without them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exceedance.config.reading import GroundwaterReading
from exceedance.core.text import fold, words_of
from exceedance.ingest.column import Column, combinations
from exceedance.ingest.laboratory import units
from exceedance.ingest.laboratory.qualifiers import (
    BITS,
    FEW,
    UNKNOWN,
    bits_by_cell,
    has_meaning,
    implied_by,
    is_yes_or_no,
)
from exceedance.ingest.sheet import Sheet

FLAG_HEADER = re.compile(r"qual|flag|remark|remarque|censor|condition|modifier")
COMMENT_HEADER = re.compile(r"comment|note|remark|status|narrative")
LIMIT_HEADER = re.compile(r"limit|\b(?:rl|dl|mdl|pql|lod|loq)\b")
SITE_HEADER = re.compile(r"(site|facility|plant|global)( (id|name|code|no))?")
FRACTIONS = {"total": 1, "unfiltered": 1, "total recoverable": 1, "dissolved": 2, "filtered": 2}
FRACTION_LETTERS = {"t": 1, "d": 2, "n": 1, "y": 2}
#: What it does to a result to overlook each meaning.
CONSEQUENCES = {
    "nondetect": ("marks a nondetect", "these results would count as detects"),
    "above_range": ("marks a result above the laboratory's range", "these results would count as lower than they are"),
    "no_result": ("says that there is no result", "these rows would count as nondetects"),
    "rejected": ("marks a rejected result", "these results would be used"),
    "blank": ("marks a blank or a spike", "these would count as samples of the well"),
}
#: Nondetects repeat their few reporting limits. Rows are suspected of it where they have at most this share of the
#: others' variety, and are at least this many.
LIMIT_VARIETY = 0.5
FEWEST_SUSPECTS = 4


@dataclass(frozen=True)
class Understood:
    """Each row as the named columns give it."""

    well: Column
    constituent: Column
    unit: Column
    value: np.ndarray
    bits: np.ndarray
    #: The rows that take their value from the column of limits.
    at_limit: np.ndarray


def marks_of(column: Column) -> np.ndarray:
    """For each distinct cell, the bits that can be trusted although the config does not name the column."""
    if len(column.distinct) > FEW:
        return np.zeros(len(column.distinct), dtype=np.int16)
    implied = implied_by(column)
    bits = bits_by_cell(column, implied)
    if not (FLAG_HEADER.search(fold(column.name)) or COMMENT_HEADER.search(fold(column.name))):
        # "Dry" may be a weight basis, and "NM" a state.
        bits[(bits == BITS["no_result"]) & np.array([" " not in text for text in column.words], dtype=bool)] = 0
    # A lone U may say "upgradient" or "unknown". Words and signs are not mistaken so.
    is_for_marks = implied or FLAG_HEADER.search(fold(column.name)) or (UNKNOWN not in bits and len(set(bits)) > 1)
    is_plain = np.array([len(text) > 2 or text in ("<", ">", "ND") for text in column.words], dtype=bool)
    is_age_or_depth = np.array([any(map(str.isdigit, text)) for text in column.words], dtype=bool) & (not implied)
    return np.where((bool(is_for_marks) | is_plain) & ~is_age_or_depth, np.maximum(bits, 0), 0)


def changes_results(column: Column) -> bool:
    return bool((marks_of(column) & sum(BITS[meaning] for meaning in (*CONSEQUENCES, "duplicate"))).any())


def suspected_nondetects(column: Column, constituent: np.ndarray, value: np.ndarray) -> np.ndarray:
    """In a column of yes and no or of numbered remarks, the rows of one whose results repeat a few values."""
    is_coded = FLAG_HEADER.search(fold(column.name)) and all(map(str.isdigit, filter(None, column.words[:FEW])))
    if (is_yes_or_no(column) or is_coded) and len(column.distinct) > 1:
        result = combinations([constituent, np.unique(value, return_inverse=True)[1]])[0]
        for code in range(len(column.distinct)):
            rows = column.codes == code
            if rows.sum() >= FEWEST_SUSPECTS and (~rows).sum() >= FEWEST_SUSPECTS:
                own, others = (len(np.unique(result[each])) / each.sum() for each in (rows, ~rows))
                if own <= LIMIT_VARIETY * others:
                    return rows
    return np.zeros(len(value), dtype=bool)


def fraction_of(column: Column) -> Callable[[str], int]:
    """A function from the column's text to 1 for total, 2 for dissolved, and 0 for anything else."""
    known = FRACTIONS | (FRACTION_LETTERS if re.search("fraction|filter|dissolved", fold(column.name)) else {})
    return lambda text: known.get(fold(text), 0)


def holds_units(column: Column) -> bool:
    """By a header that says so, or by cells that are all units."""
    known = [units.is_known(text) for text in column.words[:FEW] if text]
    if re.search(r"unit|uom", fold(column.name)):
        return any(known)
    return bool(known) and all(known) and any("/" in text for text in column.words[:FEW])


def refuse_overlooked(sheet: Sheet, settings: GroundwaterReading, unnamed: list[Column], read: Understood) -> None:
    columns = settings.columns
    for column in unnamed:
        if len(column.distinct) > FEW:
            continue
        _refuse_marks(sheet, column, read)
        if SITE_HEADER.fullmatch(words_of(column.name)):
            rows = _differing_rows(sheet, read.well, column.each(lambda text: hash(fold(text)) if text else 0, int))
            remedy = "Keep one site with where, or wells of the same name at two sites would be taken for one."
            sheet.refuse(rows, column, "is not the site of its well's other results", remedy)
        if not columns.fraction:
            rows = _differing_rows(sheet, read.constituent, column.each(fraction_of(column), int))
            remedy = "Name the column under columns.fraction to keep them apart, or keep one with where."
            sheet.refuse(rows, column, "is not the fraction of its constituent's other results", remedy)
        if not holds_units(column):
            continue
        if LIMIT_HEADER.search(words_of(column.name)):
            if not columns.limit_unit:
                own = _measures(column)
                results = _measures(read.unit)
                rows = read.at_limit & (own != 0) & (results != 0) & (own != results)
                remedy = "Name the column under columns.limit_unit, so that the limits are converted."
                sheet.refuse(rows, column, "is the unit of a limit, and not that of its result", remedy)
        elif not columns.unit:
            rows = _differing_rows(sheet, read.constituent, _measures(column))
            remedy = "Name the column under columns.unit, so that the results are converted."
            sheet.refuse(rows, column, "is not the unit of its constituent's other results", remedy)


def _refuse_marks(sheet: Sheet, column: Column, read: Understood) -> None:
    overlooked = marks_of(column)[column.codes] & ~read.bits
    for meaning, (problem, consequence) in CONSEQUENCES.items():
        rows = has_meaning(overlooked, meaning)
        if meaning == "no_result":
            rows &= np.isnan(read.value)
        sheet.refuse(rows, column, problem, f"Name the column under columns.qualifier, or {consequence}.")
    if not has_meaning(read.bits, "nondetect").any() and not fraction_of(column)("y"):
        sheet.refuse(
            suspected_nondetects(column, read.constituent.codes, read.value),
            column,
            "may mark a nondetect, as the results beside it repeat a few values",
            "Name the column under columns.qualifier, and say under qualifiers what each of its marks means.",
        )


def _measures(column: Column) -> np.ndarray:
    """A number for each row's unit that is the same for two spellings of one, and 0 for none."""
    return column.each(lambda text: hash(units.measure(text)) if text else 0, int)


def _differing_rows(sheet: Sheet, group: Column, kinds: np.ndarray) -> np.ndarray:
    """The rows whose kind is not that of their group's first row. A kind of 0 is unknown."""
    known = np.flatnonzero((kinds != 0) & sheet.kept)[::-1]
    first = np.zeros(len(group.distinct), dtype=kinds.dtype)
    first[group.codes[known]] = kinds[known]
    return (kinds != 0) & (kinds != first[group.codes])
