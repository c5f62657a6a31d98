"""The section "What changed": first what became of the signals, then of the data, and then why limits moved."""

import numpy as np
import pandas as pd

from exceedance.core import changes
from exceedance.core.tables import series_names
from exceedance.report.listing import Listing
from exceedance.report.numbers import round_for_display
from exceedance.report.parts import Cell, Part, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.view import View
from exceedance.report.words import OUTCOMES, capital

WORDS = Phrases(__file__, "news.txt")
#: A new signal that is a verified increase is told apart from one that is still open.
VERIFIED = "verified"
#: The changes of each table, in their order.
OF_SERIES = (
    *(VERIFIED, changes.NEW_SIGNAL, changes.NEW_LEVEL, changes.DISCONFIRMED),
    *(changes.CONTINUING, changes.RESOLVED, changes.ENDED_LEVEL),
    *(changes.STILL_ABSENT, changes.STOPPED, changes.UNASSESSED),
    *(changes.REMOVED, changes.NEW_SERIES, changes.WITHDRAWN),
)
OF_THE_PAST = (
    *(changes.BACKGROUND_MOVED, changes.BACKGROUND_UPDATED, changes.REDETERMINED, changes.ONSET),
    *(changes.SETTING, changes.REVISED, changes.STATUS, changes.LIMIT),
)
MOST_OF_A_KIND = 10


def section(view: View) -> list[Part]:
    """Nothing on a first run."""
    if view.findings.changes is None:
        return []
    if view.findings.changes.empty:
        return [Text(WORDS.nothing())]
    rows = _locate(view, view.findings.changes)
    is_verified = (rows["change"] == changes.NEW_SIGNAL) & (rows["after"] == VERIFIED)
    rows["change"] = rows["change"].mask(is_verified, VERIFIED)
    moved = rows[rows["change"] == changes.BASELINE_MOVED]
    # A limit that moved with its baseline is told of once.
    rows = rows[~((rows["change"] == changes.LIMIT) & rows["sid"].isin(moved["sid"]))]
    settings_changed = set(rows["series"][rows["change"] == changes.SETTING])
    shifts = 100 * (
        pd.to_numeric(moved["after"], errors="coerce") / pd.to_numeric(moved["before"], errors="coerce") - 1
    )
    of_the_data = WORDS.of_the_data(
        view.settings,
        added=_added_spans(view, rows[rows["change"] == changes.ADDED]),
        moved=len(moved),
        shifts=shifts.dropna().tolist(),
        counts=_count(rows, OF_THE_PAST),
    )
    return present(
        Text(WORDS.of_the_series(view.settings, _count(rows, OF_SERIES), "suppress" in settings_changed)),
        _table(view, rows, OF_SERIES, "The series"),
        Text(of_the_data),
        *(WORDS.parts("moved_background") if (rows["change"] == changes.BACKGROUND_MOVED).any() else []),
        _table(view, rows, OF_THE_PAST, "The past, and the settings"),
    )


def _locate(view: View, rows: pd.DataFrame) -> pd.DataFrame:
    """With each row's series, or -1, and its time as one of the data's."""
    sids = pd.Series(np.arange(len(view.series)), series_names(view.tables["keys"]))
    sid = rows["series"].map(sids[~sids.index.duplicated()]).where(rows["change"] != changes.SETTING)
    read = pd.to_datetime if isinstance(view.latest, np.datetime64) else pd.to_numeric
    time = rows["time"].replace("", None).where(rows["change"] != changes.MORE_NOTES)
    return rows.assign(sid=sid.fillna(-1).astype(int), moment=read(time, errors="coerce"))


def _count(rows: pd.DataFrame, kinds: tuple[str, ...]) -> dict[str, int]:
    numbers = rows["change"].value_counts()
    return {kind: int(numbers[kind]) for kind in kinds if kind in numbers}


def _added_spans(view: View, rows: pd.DataFrame) -> list[str]:
    """One for each frequency."""
    spans = []
    for frequency, alike in rows.groupby("after", sort=False):
        example = int((view.frequencies == frequency).argmax())
        spans.append(view.span(alike["moment"], example))
    return spans


def _table(view: View, rows: pd.DataFrame, kinds: tuple[str, ...], title: str) -> Table | None:
    groups = [rows[rows["change"] == kind] for kind in kinds]
    is_whole = view.is_complete and kinds is OF_SERIES
    shown = pd.concat(groups if is_whole else [group.head(MOST_OF_A_KIND) for group in groups])
    listing = Listing(view, shown, None, sum(map(len, groups)))
    listing.add("Change", (capital(WORDS.name(view.settings, kind, 1)) for kind in shown["change"]))
    names = [
        Cell(view.labels[sid], sid) if sid >= 0 else Cell(name)
        for sid, name in zip(shown["sid"], shown["series"], strict=True)
    ]
    listing.cells("Series" if kinds is OF_SERIES else "Series or setting", names, "name")
    moments = view.when(shown["moment"].to_numpy(), shown["sid"].clip(lower=0).to_numpy())
    listing.add("When", map(capital, moments), "time")
    is_setting = shown["change"] == changes.SETTING
    for heading in ("before", "after"):
        cells = zip(shown[heading], is_setting, strict=True)
        listing.add(capital(heading), (text if plain else _as_on_the_page(text) for text, plain in cells), "prose")
    return listing.table(title, source="changes.csv")


def _as_on_the_page(text: str) -> str:
    """A state by its name, and each number with the page's digits."""
    if text == changes.SIGNAL:
        return "Had a signal"
    if text in OUTCOMES:
        return OUTCOMES[text][0]
    words = text.split(" ")
    values = pd.to_numeric(pd.Series([word.lstrip("<") for word in words]), errors="coerce")
    spelled = round_for_display(values, digits=4).texts()
    return " ".join(
        ("<" if word.startswith("<") else "") + figure if figure else word
        for word, figure in zip(words, spelled, strict=True)
    )
