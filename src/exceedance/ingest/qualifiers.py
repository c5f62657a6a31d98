"""What a laboratory's marks say about a result. A mark whose meaning varies between files is not guessed."""

import re
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from exceedance.config.reading import Meaning
from exceedance.ingest.column import Column
from exceedance.ingest.sheet import Sheet
from exceedance.text import folded, quoted

#: Each meaning is a bit, since a result can have several.
BITS = {meaning: 1 << place for place, meaning in enumerate(get_args(Meaning))}
UNKNOWN = -1
KNOWN = {
    "accepted": r"|=|-|na|n/a|detect(?:ed)?|accepted|approved|final|normal|routine|primary|original",
    "nondetect": (
        r"(?:n\.?d|bdl)? ?(?:<=?|≤) ?(?:[a-z]{0,2}[dqr]l|lo[dqr])?|uj?|n\.?d|bdl|bql|brl|no[nt][- ]?detect(?:ed)?"
        r"|(?:below|less than)(?: the)?(?: (?:detection|reporting|quantitation)(?: limit)?)?"
    ),
    "estimated": r"j[-+]?|estimated",
    "above_range": r">=?|≥|greater than",
    "rejected": r"(?:sample ?)?rejected",
    "blank": r"(?:field |trip |equipment |rinsate |method |lab )?blank",
    "duplicate": r"(?:field |lab )?(?:dup|duplicate|replicate)",
    "resample": r"re-?sample|retest|verification",
}


def meaning_of(mark: str, given: Mapping[str, str]) -> int:
    """The bits of a mark such as "U", or of several such as "< J" or "U,H". `given` are the config's, folded."""
    mark = folded(mark)
    if mark in given:
        return BITS[given[mark]]
    if known := next((meaning for meaning, pattern in KNOWN.items() if re.fullmatch(pattern, mark)), None):
        return BITS[known]
    parts = re.findall(r"[<>]=?|[^<>\s,;/()\[\]]+", mark)
    if parts == [mark] or not parts:
        return UNKNOWN
    # UNKNOWN has every bit, so one unknown part makes the whole unknown.
    return int(np.bitwise_or.reduce([meaning_of(part, given) for part in parts]))


def meanings(
    sheet: Sheet, column: Column, marks: Sequence[str], places: np.ndarray, given: Mapping[str, str]
) -> np.ndarray:
    """Each row's bits, from its place in `marks`. Unknown marks in kept rows are all named at once."""
    given = {folded(mark): meaning for mark, meaning in given.items()}
    found = np.array([meaning_of(mark, given) for mark in marks], dtype=np.int16)[places]
    if (unknown := (found == UNKNOWN) & sheet.kept).any():
        named = [marks[place] for place in np.unique(places[unknown]).tolist()]
        sheet.stop(
            int(unknown.argmax()),
            column,
            f"has a mark whose meaning is not known. The column's unknown marks are {quoted(named, 30)}.",
            f"Correct the cell, or say what each mark means, as in qualifiers: {{{quoted(named[:1])}: MEANING}}. "
            f"The meanings are {', '.join(BITS)}.",
        )
    return np.maximum(found, 0)


def having(bits: np.ndarray, meaning: str) -> np.ndarray:
    return bits & BITS[meaning] > 0
