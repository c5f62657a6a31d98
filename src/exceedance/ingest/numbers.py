"""Numbers as people write them, with whatever is written around them, such as the "<" and the J of "< 0,5 J"."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from exceedance.config.reading import Reading
from exceedance.core.text import fold
from exceedance.ingest.column import Column, flags, match_texts
from exceedance.ingest.sheet import Sheet

EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
PLAIN = rf"[-+]?(?:\d+\.?\d*|\.\d+){EXPONENT}"
#: A number under each decimal mark. The other mark, a space or an apostrophe may stand between thousands.
WITH_MARK = {
    mark: rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+){EXPONENT}"
    for mark, other in (".,", ",.")
}
AROUND = rf"(?s)^(?P<before>[^\d]*?)\s*(?P<number>[-+]?[.,]?\d(?:[\d.,'’]| \d)*{EXPONENT})\s*(?P<after>[^\d]*)$"
#: After a number, a footnote's raised figure or a counting uncertainty.
ASIDE = re.compile(r"(?<=\d) ?(?:[¹²³⁴-⁹]+[)⁾]?$|(?:±|\+/-) ?[\d.,]+)")
MISSING = r"|na|n/a|n\.a\.?|#n/a|#na|nan|null|none|missing|not available|\.{1,3}|-{1,3}|–|—|:|\?"
#: Codes for a missing value in some files, and real values in others.
SENTINELS = (-999, -9999, -99999, -999.9, -999.99)
MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Numbers:
    """Arrays with an entry for each distinct cell of `column`."""

    column: Column
    #: NaN where the cell holds no number.
    values: np.ndarray
    #: The rest of the cell, as a place in `remarks`. Place 0 is "", for a bare number.
    remark: np.ndarray
    remarks: list[str]
    missing: np.ndarray

    def rows(self, by_cell: np.ndarray) -> np.ndarray:
        return self.column.spread(by_cell)

    def remarked(self, pattern: str) -> np.ndarray:
        return match_texts(pa.array(self.remarks, pa.string()), pattern)[self.remark]

    @property
    def bare(self) -> np.ndarray:
        return ~np.isnan(self.values) & (self.remark == 0)


def read_numbers(sheet: Sheet, column: Column, settings: Reading, counts: bool = False) -> Numbers:
    """`counts` says that the values are whole numbers as a rule, which bears on what 1,234 and 1.234 mean."""
    rest = np.full(len(column.distinct), "", dtype=object)
    if column.is_numeric:
        values = column.distinct.to_numpy(zero_copy_only=False).copy()
        missing = np.isnan(values)
    else:
        values = _from_text(sheet, column, settings, counts, rest)
        missing = np.isnan(values)
        missing[missing] = match_texts(column.texts.filter(missing), MISSING)
    if settings.missing:
        listed = set(map(fold, settings.missing))
        missing |= [fold(text).removesuffix(".0") in listed for text in column.words]
    values[missing | np.isinf(values)] = np.nan
    for cell in np.flatnonzero(np.isnan(values) & ~missing & (rest == "")).tolist():
        rest[cell] = column.texts[cell].as_py()
    rest[missing] = ""
    if (coded := np.isin(values, SENTINELS)).any():
        remedy = f"If it means that there is no value, add missing: [{values[coded][0]:g}] to the analysis."
        sheet.refuse(coded[column.codes], column, "looks like a code for a missing value", remedy)
    remarked = np.flatnonzero(rest != "")
    remarks, places = np.unique(rest[remarked].astype(str), return_inverse=True)
    remark = np.zeros(len(values), dtype=np.int32)
    remark[remarked] = places + 1
    return Numbers(column, values, remark, ["", *remarks.tolist()], missing)


def plain_numbers(sheet: Sheet, name: str, settings: Reading, counts: bool = False) -> np.ndarray:
    """Each row's number, or NaN for a missing one. Anything else stops the run."""
    numbers = read_numbers(sheet, sheet[name], settings, counts)
    refuse_unreadable(sheet, numbers, ~numbers.bare & ~numbers.missing)
    return numbers.rows(numbers.values)


def refuse_unreadable(sheet: Sheet, numbers: Numbers, cells: np.ndarray) -> None:
    if cells.any():
        remedy = "Correct the cell. If it means that there is no value, list its text under missing."
        sheet.refuse(numbers.rows(cells), numbers.column, "is not a number", remedy)


def _from_text(sheet: Sheet, column: Column, settings: Reading, counts: bool, rest: np.ndarray) -> np.ndarray:
    """The number in each distinct cell. What stands around it goes into `rest`."""
    texts = column.texts
    values = np.full(len(rest), np.nan)
    plain = match_texts(texts, PLAIN)
    values[plain] = pc.utf8_ltrim(texts.filter(plain), "+").cast(pa.float64()).to_numpy()

    others = np.flatnonzero(~plain)
    spelled = [
        unicodedata.normalize("NFKC", ASIDE.sub("", text)).replace("−", "-") for text in texts.take(others).to_pylist()
    ]
    parts = pc.extract_regex(pa.array(spelled, pa.string()), AROUND)
    has_number = flags(parts.is_valid())
    others = others[has_number]
    parts = parts.filter(has_number)
    digits = parts.field("number")
    readable = {mark: match_texts(digits, pattern) for mark, pattern in WITH_MARK.items()}
    # In a workbook a number is a number, whatever mark its text cells use.
    pointed = np.flatnonzero(plain & flags(pc.match_substring(texts, "."))) if sheet.separator else others[:0]
    either = match_texts(texts.take(pointed), r"[-+]?[1-9]\d{0,2}\.\d{3}")
    both = readable["."] & readable[","]
    evidence = {
        ".": np.concatenate([pointed[~either], others[readable["."] & ~both]]),
        ",": others[readable[","] & ~both],
    }
    doubtful = {mark: others[both & flags(pc.match_substring(digits, mark))] for mark in ".,"}
    doubtful["."] = np.concatenate([pointed[either], doubtful["."]])
    has_whole = bool(np.count_nonzero(plain) > len(pointed))
    mark = _decimal_mark(sheet, column, settings.decimal, evidence, doubtful, counts, has_whole)

    if mark == ",":
        values[pointed] = _to_numbers(texts.take(pointed), mark)
    others = others[readable[mark]]
    parts = parts.filter(readable[mark])
    values[others] = _to_numbers(parts.field("number"), mark)
    around = pc.utf8_trim_whitespace(pc.binary_join_element_wise(parts.field("before"), parts.field("after"), " "))
    rest[others] = around.to_numpy(zero_copy_only=False)
    return values


def _to_numbers(digits: pa.Array, mark: str) -> np.ndarray:
    ungrouped = pc.replace_substring_regex(digits, rf"^\+|[{',' if mark == '.' else '.'} '’]", "")
    return pc.replace_substring(ungrouped, ",", ".").cast(pa.float64()).to_numpy()


def _decimal_mark(
    sheet: Sheet,
    column: Column,
    given: str | None,
    evidence: dict[str, np.ndarray],
    doubtful: dict[str, np.ndarray],
    counts: bool,
    has_whole: bool,
) -> str:
    """One mark for the whole column. `evidence` holds the cells that need each; `doubtful`, those like 1,234."""
    rows = {mark: np.isin(column.codes, cells) for mark, cells in evidence.items() if len(cells)}
    if given or rows:
        mark = given or max(rows, key=lambda each: rows[each].sum())
        other = "," if mark == "." else "."
        if other in rows:
            basis = (
                f'decimal is "{mark}"'
                if given
                else f"line {sheet.lines[rows[mark].argmax()]} uses a {MARK_NAMES[mark]}"
            )
            remedy = f'Correct the cell, or set decimal: "{other}" if the whole file uses {MARK_NAMES[other]}s.'
            sheet.refuse(rows[other], column, f"has a decimal {MARK_NAMES[other]}, but {basis}", remedy)
        return mark
    european = sheet.separator == ";"
    unsettled = {".": counts or (european and has_whole), ",": european or not (counts or has_whole)}
    for mark, cells in doubtful.items():
        if len(cells) and (unsettled[mark] or all(map(len, doubtful.values()))):
            problem = f"may have a decimal {MARK_NAMES[mark]} or one between thousands, and no other cell shows which"
            sheet.refuse(np.isin(column.codes, cells), column, problem, 'Set decimal: "." or decimal: ",".')
    return "."
