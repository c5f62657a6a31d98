"""What a laboratory's marks say about a result. A mark whose meaning varies between files is not guessed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from exceedance.config.reading import Meaning
from exceedance.core.text import fold, quoted, words_of
from exceedance.ingest.column import Column
from exceedance.ingest.sheet import Sheet

#: Each meaning is a bit, since a result can have several.
BITS = {meaning: 1 << place for place, meaning in enumerate(get_args(Meaning))}
UNKNOWN = -1
#: A column of marks, fractions or units has no more distinct cells than this.
FEW = 60
LIMIT = r"(?:[\w-]+ )*(?:limit|level|range)"
KNOWN = {
    "accepted": r"|=|-|na|n/a|detect(?:ed)?|accepted|approved|final|normal|routine|primary|original",
    "nondetect": (
        r"(?:n\.?d|bdl)? ?(?:<=?|≤) ?(?:[a-z]{0,2}[dqr]l|lo[dqr])?|uj?|n\.?d|bdl|bql|brl|not present"
        rf"|\*?no[nt][- ]?detect(?:ed)?(?: at {LIMIT})?|(?:below|less than)(?: the)?"
        rf"(?: detection| reporting| quantitation| {LIMIT})?|left[- ]?censored"
        r"|< ?[a-z]{2,3}|[^\d<>]+ < [^\d<>]+"
    ),
    "estimated": (
        rf"j[-+]?|estimated|dnq|detected,? not quantified|present below {LIMIT}|\*present <ql|between inst\w* {LIMIT}"
    ),
    "above_range": rf">=?|≥|greater than|(?:present )?above {LIMIT}|\*present >ql",
    "rejected": r"(?:sample ?)?rejected",
    "blank": r"(?:field |trip |equipment |rinsate |method |lab )?blank|matrix spike(?: duplicate)?|lab(?:oratory)? "
    "control .*",
    "duplicate": r"(?:field |lab )?(?:dup|duplicate|replicate)",
    "resample": r"re-?sample|retest|verification",
    "no_result": r"ns|nm|nt|nr|dry|not (?:sampled|measured|analy[sz]ed|tested|reported)|no sample|unable to measure",
}
YES = ("y", "yes", "t", "true", "1", "1.0")
NO = ("n", "no", "f", "false", "0", "0.0")
#: What a yes means under such a header, and what a no means. The first that matches holds.
QUESTIONS = (
    (r"^d ", "accepted", "nondetect"),
    (r"(right|upper) ?censor", "above_range", "accepted"),
    (r"uncensored", "accepted", "nondetect"),
    (r"no[nt] ?detect|undetect|censor|\bcens?\b|\bnd\b|\bbdl\b|below|less than|\blt\b|^<", "nondetect", "accepted"),
    (r"detect|\bhit\b", "accepted", "nondetect"),
    (r"reject", "rejected", "accepted"),
    (r"reportable|usable", "accepted", "rejected"),
)
#: The codes of EQuIS and GeoTracker for the kind of sample.
SAMPLE_TYPES = {"n": "accepted", "fd": "duplicate", "lr": "duplicate"} | dict.fromkeys(
    ("tb", "fb", "eb", "rb", "mb", "lb", "ms", "sd", "msd", "bs", "bd", "lcs", "lcsd"), "blank"
)


def meaning_of(mark: str, given: Mapping[str, str]) -> int:
    """The bits of a mark such as "U", or of several such as "< J" or "U,H". `given` are meanings by folded mark."""
    mark = fold(mark)
    if mark in given:
        return BITS[given[mark]]
    if known := next((meaning for meaning, pattern in KNOWN.items() if re.fullmatch(pattern, mark)), None):
        return BITS[known]
    parts = re.findall(r"[<>]=?|[^<>\s,;/()\[\]]+", mark)
    if parts == [mark] or not parts:
        return UNKNOWN
    # UNKNOWN has every bit, so one unknown part makes the whole unknown.
    return int(np.bitwise_or.reduce([meaning_of(part, given) for part in parts]))


def is_yes_or_no(column: Column) -> bool:
    filled = {fold(text) for text in column.words[: FEW + 1]} - {""}
    return bool(filled) and filled <= {*YES, *NO}


def implied_by(column: Column) -> dict[str, str]:
    """The meanings that a column's header gives its marks, as DETECT_FLAG does to Y and N."""
    header = words_of(column.name)
    if re.search(r"result|value|conc", header) and not re.search(r"flag|^d |reportable|detected|censored", header):
        return {}
    if re.search(r"(sample|samp|qc|qaqc) (type|purpose)", header):
        return SAMPLE_TYPES
    if is_yes_or_no(column):
        for pattern, yes, no in QUESTIONS:
            if re.search(pattern, header):
                return dict.fromkeys(YES, yes) | dict.fromkeys(NO, no)
    return {}


def for_every_column(qualifiers: Mapping[str, Any]) -> dict[str, str]:
    return {fold(mark): meaning for mark, meaning in qualifiers.items() if isinstance(meaning, str)}


def vocabulary(sheet: Sheet, column: Column, qualifiers: Mapping[str, Any]) -> dict[str, str]:
    """The meanings of a column's marks. Those given for it outrank those of its header, and both the general ones."""
    by_mark = for_every_column(qualifiers) | implied_by(column)
    for name, own in qualifiers.items():
        if not isinstance(own, str) and sheet[name] is column:
            by_mark |= for_every_column(own)
    return by_mark


def bits_by_cell(column: Column, given: Mapping[str, str]) -> np.ndarray:
    return np.array([meaning_of(text, given) for text in column.words], dtype=np.int16)


def holds_only_marks(column: Column) -> bool:
    """Whether every cell is a short mark or empty, and some are known."""
    if column.is_numeric or len(column.distinct) > FEW:
        return False
    is_known = bits_by_cell(column, {}) > BITS["accepted"]
    return bool(is_known.any()) and all(re.fullmatch(r"\D{0,4}", text) for text in column.words)


def meanings(
    sheet: Sheet, column: Column, marks: Sequence[str], places: np.ndarray, given: Mapping[str, str]
) -> np.ndarray:
    """Each row's bits, from its place in `marks`. Unknown marks in kept rows are all named at once."""
    bits = np.array([meaning_of(mark, given) for mark in marks], dtype=np.int16)[places]
    if (unknown := (bits == UNKNOWN) & sheet.kept).any():
        named = [marks[place] for place in np.unique(places[unknown]).tolist()]
        sheet.stop(
            int(unknown.argmax()),
            column,
            f"has a mark whose meaning is not known. The column's unknown marks are {quoted(named, 30)}.",
            f"Correct the cell, or say what each mark means, as in qualifiers: {{{quoted(named[:1])}: MEANING}}. "
            f"The meanings are {', '.join(BITS)}.",
        )
    return np.maximum(bits, 0)


def has_meaning(bits: np.ndarray, meaning: str) -> np.ndarray:
    return bits & BITS[meaning] > 0
