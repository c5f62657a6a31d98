"""Turn a wide table long: a row for each cell under the headers that `across` names."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from exceedance.config.reading import Across, Reading
from exceedance.core.errors import InputError
from exceedance.core.text import fold, quoted
from exceedance.ingest.column import Column, combine_columns
from exceedance.ingest.laboratory.qualifiers import holds_only_marks
from exceedance.ingest.sheet import Sheet

#: The column that gathers the marks which stand beside a wide table's values.
MARKS = "marks beside the value"
MARK_WORD = r"(?:lab |data )?(?:q|qual|qualifiers?|flags?|remarks?|rmk)"


def lengthen(sheet: Sheet, settings: Reading, across: Across, value_name: str) -> Sheet:
    own = set(map(fold, across.name))
    named = [name for name in settings.headers() if name not in (across.first, across.last) and fold(name) not in own]
    free = sheet.unnamed([*named, *(settings.split.into if settings.split else [])])
    marks = marks_by_value(free) if hasattr(settings, "qualifiers") else {}
    beside = {id(column) for columns in marks.values() for column in columns}
    candidates = {id(column) for column in free if column.is_headed} - beside

    first = sheet.place(across.first) if across.first else 0
    last = sheet.place(across.last) if across.last else len(sheet.columns) - 1
    wide = [each for each in sheet.columns[min(first, last) : max(first, last) + 1] if id(each) in candidates]
    if not wide:
        raise InputError(f"{sheet.file} has no columns between across.first and across.last.\nCorrect them.")
    if not settings.header:
        _refuse_unread_header(sheet, wide)

    count = len(sheet.lines)
    rows = np.tile(np.arange(count), len(wide))
    moved = beside | set(map(id, wide))
    columns = [replace(column, codes=column.codes[rows]) for column in sheet.columns if id(column) not in moved]
    origin = np.arange(len(wide), dtype=np.int32).repeat(count)
    for level, name in enumerate(across.name, start=-len(across.name)):
        headers = [column.headers[level] if column.headers else column.name for column in wide]
        columns.append(Column(name, origin, pa.array(headers, pa.string())).rewritten(headers))
    columns.append(Column.stacked(value_name, wide))
    if marks:
        columns.append(Column.stacked(MARKS, [_joined_marks(marks.get(id(column), []), count) for column in wide]))
    return replace(sheet, columns=columns, lines=sheet.lines[rows])


def marks_by_value(columns: list[Column]) -> dict[int, list[Column]]:
    """The columns of marks that belong to each column of results, by its `id`.

    One is known by its header (d_Zinc, Zinc flag, r00940 beside p00940), or else by where it stands: a column of "<"
    before its result, and any other after it.
    """
    by_name = {fold(column.name): column for column in columns}
    marks: dict[int, list[Column]] = {}
    for place, column in enumerate(columns):
        name = fold(column.name)
        stems = (
            re.sub(r"^d_", "", name),
            re.sub(r"^r(?=\d{5}$)", "p", name),
            re.sub(rf"[ _.-]+{MARK_WORD}$", "", name),
        )
        owner = next((by_name[stem] for stem in stems if stem != name and stem in by_name), None)
        lowest_header = fold(column.headers[-1]) if column.headers else name
        if owner is None and (
            re.fullmatch(MARK_WORD, lowest_header) or (not lowest_header and holds_only_marks(column))
        ):
            neighbour = place + 1 if set(column.words) <= {"", "<", ">"} and not lowest_header else place - 1
            owner = columns[neighbour] if 0 <= neighbour < len(columns) else None
        if owner is not None:
            marks.setdefault(id(owner), []).append(column)
    return marks


def _joined_marks(columns: list[Column], rows: int) -> Column:
    """ProUCL's d_ columns hold 1 for a detect and 0 for a nondetect."""
    spelled = []
    for column in columns:
        detected = {"1": "", "1.0": "", "0": "<", "0.0": "<"} if fold(column.name).startswith("d_") else {}
        spelled.append(column.rewritten([detected.get(text, text) for text in column.words]))
    if not spelled:
        return Column.constant(MARKS, "", rows)
    return combine_columns(MARKS, spelled, lambda *texts: " ".join(filter(None, texts)))


def _refuse_unread_header(sheet: Sheet, wide: list[Column]) -> None:
    """Headers that repeat under a row of names, such as dates under wells, would merge what those names keep apart."""
    if len({column.name for column in wide}) == len(wide):
        return
    in_wide = set(map(id, wide))
    places = [place for place, column in enumerate(sheet.columns) if id(column) in in_wide]
    for line, cells in sheet.above.items():
        labels = list(dict.fromkeys(filter(None, (cells[place] for place in places if place < len(cells)))))
        if len(labels) > 1:
            raise InputError(
                f"{sheet.file}, line {sheet.header_line}: the headers repeat under {quoted(labels, 3)} on line "
                f"{line}.\nSet header: [{line}, {sheet.header_line}], and give across.name a name for each of the two "
                "rows."
            )
