"""Columns that the config leaves unnamed, though the results would be misread without them."""

import re
from collections.abc import Callable

import numpy as np

from exceedance.config.reading import GroundwaterReading
from exceedance.ingest import units
from exceedance.ingest.column import Column
from exceedance.ingest.qualifiers import BITS, UNKNOWN, meaning_of
from exceedance.ingest.reshape import value_name
from exceedance.ingest.sheet import Sheet
from exceedance.text import folded

#: A column of marks, fractions or units has no more distinct cells than this.
FEW = 60
FLAG_HEADER = re.compile(r"qual|flag|remark|censor|condition")
FRACTIONS = {"total": 1, "unfiltered": 1, "total recoverable": 1, "dissolved": 2, "filtered": 2}
FRACTION_LETTERS = {"t": 1, "d": 2, "n": 1, "y": 2}


def marks_nondetects(column: Column) -> bool:
    if column.is_numeric or len(column.distinct) > FEW:
        return False
    bits = [meaning_of(text, {}) for text in column.words]
    marked = any(each != UNKNOWN and each & BITS["nondetect"] for each in bits)
    # A column of nothing but U may say "upgradient" or "unknown".
    return marked and (
        "<" in column.words
        or bool(FLAG_HEADER.search(folded(column.name)))
        or (UNKNOWN not in bits and "" in column.words)
    )


def fraction_of(column: Column) -> Callable[[str], int]:
    """A function from the column's text to 1 for total, 2 for dissolved, and 0 for anything else."""
    known = FRACTIONS | (FRACTION_LETTERS if re.search("fraction|filter|dissolved", folded(column.name)) else {})
    return lambda text: known.get(folded(text), 0)


def holds_units(column: Column) -> bool:
    return bool(re.search(r"unit|uom", folded(column.name))) and any(map(units.is_known, column.words[:FEW]))


def refuse_overlooked(sheet: Sheet, settings: GroundwaterReading, constituent: Column, nondetect: np.ndarray) -> None:
    columns = settings.columns
    for column in sheet.unnamed([*settings.columns.names(), value_name(settings)]):
        if column.is_numeric or len(column.distinct) > FEW:
            continue
        if marks_nondetects(column):
            rows = column.each(lambda text: max(meaning_of(text, {}), 0) & BITS["nondetect"], bool)
            remedy = "Name the column under columns.qualifier, or these results would count as detects."
            sheet.refuse(rows & ~nondetect, column, "marks a nondetect", remedy)
        if not columns.fraction:
            rows = _differing(sheet, constituent, column.each(fraction_of(column), int))
            remedy = "Name the column under columns.fraction to keep them apart, or keep one with where."
            sheet.refuse(rows, column, "is not the fraction of its constituent's other results", remedy)
        if not columns.unit and holds_units(column):
            measures = {"": 0} | {text: hash(units.measure(text)) for text in column.words if text}
            rows = _differing(sheet, constituent, column.each(measures.__getitem__, int))
            remedy = "Name the column under columns.unit, so that the results are converted."
            sheet.refuse(rows, column, "is not the unit of its constituent's other results", remedy)


def _differing(sheet: Sheet, constituent: Column, kinds: np.ndarray) -> np.ndarray:
    """The rows whose kind is not that of their constituent's first row. A kind of 0 is unknown."""
    known = np.flatnonzero((kinds != 0) & sheet.kept)[::-1]
    first = np.zeros(len(constituent.distinct), dtype=kinds.dtype)
    first[constituent.codes[known]] = kinds[known]
    return (kinds != 0) & (kinds != first[constituent.codes])
