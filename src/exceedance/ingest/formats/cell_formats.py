"""What a workbook shows but does not store as a value: marks in number formats, and formulas never worked out.

calamine reads values alone. A quick look at the file says whether more is needed, and only then is openpyxl asked.
"""

import html
import io
import operator
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from exceedance.core.errors import InputError

MAX_UNPACKED_BYTES = 2**30
#: A worksheet is held as a full rectangle, so one far-off cell can fill the memory.
MAX_CELLS = 100_000_000
XLSX_COLUMNS = 16_384
#: Stands for a formula that has no stored value.
UNSAVED = "=FORMULA"
CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d*\.?\d+)\]")
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
#: What a number format says of a result, such as the "<" of "<"0.00 or the U of 0.0" U".
SHOWN_MARK = re.compile(r"[<>]|(?<![A-Za-z])(?:ND|UJ|U|J)(?![A-Za-z])")
FORMULA_WITHOUT_VALUE = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")
FORMULA_WITH_VALUE = re.compile(rb"</f><v>(?!0?</v>)")


@dataclass(frozen=True)
class Traits:
    counts_from_1904: bool
    records_merges: bool = True
    has_telling_formats: bool = False
    has_unsaved_formulas: bool = False
    #: Some programs store 0 for every formula, and ask for a calculation on opening.
    zero_is_unsaved: bool = False
    #: For each text with a raised footnote mark, the text without it. 12 with a raised 1 is stored as "121".
    without_footnotes: Mapping[str, str] = field(default_factory=dict)


def traits_of(file: str, data: bytes) -> Traits:
    if not data.startswith(b"PK"):
        return _xls_traits(file, data)
    bundle = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in bundle.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{file} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB.\nSave the sheet as CSV.")
    return _ods_traits(file, bundle) if "content.xml" in bundle.namelist() else _xlsx_traits(file, bundle)


def shown_cells(data: bytes, title: str, traits: Traits) -> dict[tuple[int, int], str]:
    """The text of each cell of an xlsx sheet that shows more than its value, by row and column from 0."""
    texts = {}
    if traits.has_telling_formats:
        for cell in _cells(data, title, values=True):
            if cell.data_type == "n" and _is_telling(cell.number_format):
                texts[cell.row - 1, cell.column - 1] = _shown(cell.value, cell.number_format)
    if traits.has_unsaved_formulas:
        formulas = {(cell.row - 1, cell.column - 1) for cell in _cells(data, title, False) if cell.data_type == "f"}
        if not traits.zero_is_unsaved:
            formulas -= {(cell.row - 1, cell.column - 1) for cell in _cells(data, title, values=True)}
        texts |= dict.fromkeys(formulas, UNSAVED)
    return texts


def _cells(data: bytes, title: str, values: bool) -> Iterator[Any]:
    """The filled cells. Without `values`, a formula is given in place of its result."""
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values)[title]
        # Some programs record a wrong size, which would cut the table short.
        sheet.reset_dimensions()
        for row in sheet.iter_rows():
            yield from (cell for cell in row if cell.value is not None or cell.data_type == "str")


def _xlsx_traits(file: str, bundle: zipfile.ZipFile) -> Traits:
    parts = {name.casefold(): name for name in bundle.namelist()}
    book, styles = (bundle.read(parts[name]) if name in parts else b"" for name in ("xl/workbook.xml", "xl/styles.xml"))
    formats = [html.unescape(each.decode()) for each in re.findall(rb'formatCode="([^"]*)"', styles)]
    shared = parts.get("xl/sharedstrings.xml")
    without_footnotes = _without_footnotes(bundle.read(shared)) if shared else {}
    has_formulas = has_empty_formulas = has_results = False
    for name in parts.values():
        if re.fullmatch(r"xl/worksheets/[^/]*\.xml", name):
            sheet = bundle.read(name)
            _check_extent(file, sheet)
            without_footnotes |= _without_footnotes(sheet)
            if b"</f>" in sheet:
                has_formulas = True
                has_results |= bool(FORMULA_WITH_VALUE.search(sheet))
                has_empty_formulas |= any(_is_unsaved(sheet, each) for each in FORMULA_WITHOUT_VALUE.finditer(sheet))
    never_calculated = has_formulas and not has_results and b'fullCalcOnLoad="1"' in book
    return Traits(
        counts_from_1904=bool(re.search(rb'date1904="(1|true)"', book)),
        has_telling_formats=any(map(_is_telling, formats)),
        has_unsaved_formulas=has_empty_formulas or never_calculated,
        zero_is_unsaved=never_calculated,
        without_footnotes=without_footnotes,
    )


def _without_footnotes(part: bytes) -> dict[str, str]:
    """Only where the rest is a number or a date: in a unit such as m3, the raised figure belongs."""
    plain = {}
    for _, text in re.findall(r"(?s)<(si|is)>(.*?)</\1>", part.decode()) if b"superscript" in part else ():
        runs = [(html.unescape(re.sub(r"<[^>]*>", "", run)), "superscript" in run) for run in text.split("</r>")]
        kept = "".join(run for run, is_raised in runs if not is_raised)
        if kept.rstrip()[-1:].isdigit():
            plain["".join(run for run, _ in runs)] = kept
    return plain


def _is_unsaved(sheet: bytes, formula: re.Match[bytes]) -> bool:
    """A formula may rightly give empty text."""
    return b't="str"' not in sheet[sheet.rfind(b"<c ", 0, formula.start()) : formula.start()]


def _check_extent(file: str, sheet: bytes) -> None:
    last_cell = re.compile(rb'<c r="[A-Z]+(\d+)"').match(sheet, sheet.rfind(b"<c ", 0, sheet.rfind(b"</c>")))
    rows = int(last_cell[1]) if last_cell else 0
    if rows * XLSX_COLUMNS <= MAX_CELLS:
        return
    from openpyxl.utils import column_index_from_string

    far_columns = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', sheet))
    if rows * max((column_index_from_string(each.decode()) for each in far_columns), default=1) > MAX_CELLS:
        raise InputError(f"{file} has a sheet that spans over {MAX_CELLS:,} cells.\nDelete any far-off cell.")


def _xls_traits(file: str, data: bytes) -> Traits:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    except Exception:  # xlrd has no one error for a damaged file.
        raise InputError(f"{file} is protected by a password, or damaged.\nSave it as .xlsx or CSV.") from None
    _refuse_marks(file, [book.format_map[style.format_key].format_str or "" for style in book.xf_list])
    return Traits(counts_from_1904=bool(book.datemode))


def _ods_traits(file: str, bundle: zipfile.ZipFile) -> Traits:
    text = b"".join(bundle.read(name) for name in ("content.xml", "styles.xml") if name in bundle.namelist())
    _refuse_marks(file, [html.unescape(each.decode()) for each in re.findall(rb"<number:text>([^<]*)", text)])
    return Traits(counts_from_1904=b'table:date-value="1904-01-01"' in text, records_merges=False)


def _refuse_marks(file: str, formats: list[str]) -> None:
    if any(map(_sections, formats)):
        raise InputError(
            f"{file} shows a mark such as < through a number format, which can be read only from .xlsx.\n"
            "Save it as .xlsx or CSV."
        )


def _is_telling(form: str) -> bool:
    """Whether a number format adds a mark, or the leading zeros of a name such as 002."""
    return bool(re.fullmatch("00+", form) or _sections(form))


def _shown(value: float, form: str) -> str:
    text = repr(value).removesuffix(".0")
    if set(form) == {"0"} and text.isdigit():
        return text.zfill(len(form))
    for condition, mark in _sections(form):
        if condition is None or COMPARISONS[condition[0]](value, condition[1]):
            return f"{mark}{text}" if mark in "<>" else f"{text} {mark}"
    return text


@lru_cache
def _sections(form: str) -> list[tuple[tuple[str, float] | None, str]]:
    """Each section of a number format: when it applies, and the mark that it adds. [] where none adds any."""
    sections: list[tuple[tuple[str, float] | None, str]] = []
    parts = form.split(";")
    for place, part in enumerate(parts):
        given = CONDITION.search(part)
        mark = SHOWN_MARK.search(re.sub(r"\[.*?\]|[_*].|\\", "", part))
        # With no conditions, the sections are for positive numbers, negative ones and zero.
        by_sign = (">" if len(parts) > 2 else ">=", "<", "=", "=")[min(place, 3)], 0.0
        usual = None if len(parts) == 1 or CONDITION.search(form) else by_sign
        sections.append(((given[1], float(given[2])) if given else usual, mark[0] if mark else ""))
    return sections if any(mark for _, mark in sections) else []
