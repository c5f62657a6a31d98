"""The section "What changed": first what became of the signals, then of the data, and then why limits moved."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.report.digest import Digest
from exceedance.report.listing import Listing, interval
from exceedance.report.numbers import number, rounded
from exceedance.report.parts import Cell, Part, Table, Text, present
from exceedance.report.words import OUTCOMES, capital, listed, sentences
from exceedance.runs import absences
from exceedance.runs.previous import Labels
from exceedance.text import count

#: Each kind of change in the tables, with its words for one and for several.
OF_ALARMS = {
    "new signal": ("new alarm", "new alarms"),
    "continuing signal": ("continuing alarm", "continuing alarms"),
    "resolved signal": ("ended alarm", "ended alarms"),
}
OF_EXCEEDANCES = {
    "verified": ("newly verified increase", "newly verified increases"),
    "new signal": ("new open exceedance", "new open exceedances"),
    "new level": ("new SSL", "new SSLs"),
    "disconfirmed exceedance": ("disconfirmed exceedance", "disconfirmed exceedances"),
    "continuing signal": ("exceedance that still stands", "exceedances that still stand"),
    "resolved signal": ("increase that no longer signals", "increases that no longer signal"),
    "ended level": ("SSL that has ended", "SSLs that have ended"),
}
OF_COVER = {
    name: (name if "series" in name else f"series {name}",) * 2
    for name in ("still absent", "stopped series", "no longer assessed", "removed series", "new series")
} | {"latest value withdrawn": ("latest value withdrawn", "latest values withdrawn")}
OF_THE_PAST = {
    "background moved": ("moved background", "moved backgrounds"),
    "background updated": ("updated background", "updated backgrounds"),
    "changed determination": ("changed determination", "changed determinations"),
    "changed setting": ("changed setting", "changed settings"),
    "revised value": ("revised value", "revised values"),
    "changed status": ("earlier count with another status", "earlier counts with another status"),
    "changed limit": ("changed limit", "changed limits"),
}
MOST_OF_A_KIND = 10


def section(digest: Digest, changes: pd.DataFrame | None) -> list[Part]:
    if changes is None:
        return []
    if changes.empty:
        return [Text("No signal, value, limit or setting differs from the previous run.")]
    is_site = isinstance(digest.settings, Groundwater)
    rows = _located(digest, changes)
    rows["change"] = rows["change"].mask((rows["change"] == "new signal") & (rows["after"] == "verified"), "verified")
    moved = rows[rows["change"] == "moved baseline"]
    # A limit that moved with its baseline is told of once.
    rows = rows[~((rows["change"] == "changed limit") & rows["sid"].isin(moved["sid"]))]
    of_series = (OF_EXCEEDANCES if is_site else OF_ALARMS) | OF_COVER
    quiet = "no exceedance is new or has been decided" if is_site else "no alarm has begun or ended"
    if (rows["series"][rows["change"] == "changed setting"] == "suppress").any() and digest.settings.suppress:
        quiet = "counts and alarms are not compared, since that report hid other counts"
    news = _counted(rows, of_series) or (quiet if digest.settings.is_timed else "")
    past = _counted(rows, OF_THE_PAST)
    return present(
        news and Text(f"Since the previous report: {news}."),
        _table(digest, rows, of_series, "The series"),
        Text(
            sentences(
                _added(digest, rows[rows["change"] == "added period"]), _moved(moved), past and f"Besides: {past}."
            )
        ),
        (rows["change"] == "background moved").any()
        and Text(
            "A background should stay as it was when its limit was set. Find out why these values differ before "
            "relying on their limits.",
            "A background has moved.",
            "caution",
        ),
        _table(digest, rows, OF_THE_PAST, "The past, and the settings"),
    )


def _located(digest: Digest, changes: pd.DataFrame) -> pd.DataFrame:
    """With each row's series, or -1, and its time as one of the data's."""
    sids = pd.Series(np.arange(len(digest.series)), Labels(digest.tables["keys"]).text)
    sid = changes["series"].map(sids[~sids.index.duplicated()]).where(changes["change"] != "changed setting")
    is_dated = isinstance(digest.latest, np.datetime64)
    read = pd.to_datetime if is_dated else pd.to_numeric
    return changes.assign(
        sid=sid.fillna(-1).astype(int), moment=read(changes["time"].replace("", None), errors="coerce")
    )


def _counted(rows: pd.DataFrame, kinds: dict) -> str:
    numbers = rows["change"].value_counts()
    counts = [count(int(numbers[kind]), *words) for kind, words in kinds.items() if kind in numbers]
    return listed(counts, most=len(counts))


def _added(digest: Digest, rows: pd.DataFrame) -> str:
    spans = []
    for frequency, alike in rows.groupby("after", sort=False):
        spans.append(digest.span(alike["moment"], int((digest.frequencies == frequency).argmax())))
    return f"New in the data: {listed(spans)}." if spans else ""


def _moved(rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    before, after = (pd.to_numeric(rows[name], errors="coerce") for name in ("before", "after"))
    shifts = (100 * (after / before - 1)).dropna()
    least, most = (f"{number(each, 1, True)}%" for each in (shifts.min(), shifts.max()))
    shift = least if least == most else interval(least, most)
    effect = f", which changes the deaths expected in the periods already monitored by {shift}"
    return f"The baseline has moved in {count(len(rows), 'series')}{effect if len(shifts) else ''}."


def _table(digest: Digest, rows: pd.DataFrame, kinds: dict, title: str) -> Table | None:
    groups = [rows[rows["change"] == kind] for kind in kinds]
    is_whole = digest.is_complete and kinds is not OF_THE_PAST
    shown = pd.concat([group if is_whole else group.head(MOST_OF_A_KIND) for group in groups])
    listing = Listing(digest, shown, None, sum(map(len, groups)))
    listing.add("Change", (capital(kinds[kind][0]) for kind in shown["change"]))
    names = [
        Cell(digest.labels[sid], sid) if sid >= 0 else Cell(name)
        for sid, name in zip(shown["sid"], shown["series"], strict=True)
    ]
    listing.cells("Series or setting" if kinds is OF_THE_PAST else "Series", names, "name")
    listing.add(
        "When", map(capital, digest.when(shown["moment"].to_numpy(), shown["sid"].clip(lower=0).to_numpy())), "time"
    )
    for heading in ("before", "after"):
        is_setting = shown["change"] == "changed setting"
        texts = (
            text if plain else _as_on_the_page(text) for text, plain in zip(shown[heading], is_setting, strict=True)
        )
        listing.add(capital(heading), texts, "prose")
    return listing.table(title, source="changes.csv")


def _as_on_the_page(text: str) -> str:
    """A state by its name, and each number with the page's digits."""
    if text == absences.SIGNAL:
        return "Had a signal"
    if text in OUTCOMES:
        return OUTCOMES[text][0]
    words = text.split(" ")
    values = pd.to_numeric(pd.Series([word.lstrip("<") for word in words]), errors="coerce")
    spelled = rounded(values, digits=4).texts()
    return " ".join(
        ("<" if word.startswith("<") else "") + figure if figure else word
        for word, figure in zip(words, spelled, strict=True)
    )
