"""The first screen of a mortality report."""

import numpy as np
import pandas as pd

from exceedance.config.mortality_models import AUTO
from exceedance.report import times
from exceedance.report.digest import Digest, marked
from exceedance.report.kinds import common
from exceedance.report.listing import Listing, interval, judged
from exceedance.report.numbers import number, p_value, percent
from exceedance.report.parts import Headline, Table, Tile
from exceedance.report.words import agree, capital, listed, sentences
from exceedance.text import count


def headline(digest: Digest) -> Headline:
    series = digest.series
    settings = digest.settings
    frequencies = [each for each in times.PERIODS if each in digest.frequencies]
    assessed = series[~digest.not_assessed]
    signals = len(digest.signals)
    scope = f"{capital(listed(frequencies))} deaths".strip() + (
        f" in {len(series):,} series" if len(series) > 1 else ""
    )
    if digest.latest is not None:
        scope += f", up to {digest.span([digest.latest], int(series['latest'].idxmax()))}"
    if len(assessed):
        scope += (
            ". Monitored from "
            f"{digest.span([assessed['monitor_start'].min()], int(assessed['monitor_start'].idxmin()))}"
        )
    unjudged = (digest.focus["status"][~digest.not_assessed] == "not_assessed").all()
    terms = [
        ("Expected range", f"Where {percent(settings.level)} of counts should fall if the baseline still holds."),
        ("Baseline", "The past periods that the expected deaths are worked out from."),
        ("Excess", "Deaths observed less deaths expected."),
        ("z-score", "How unusual a count is. Under 2 is usual, and over 4 is very rare."),
    ]
    if marked(series, "latest_provisional").any():
        terms.append(("Provisional", "Deaths are still being registered, so the count will rise."))
    return Headline(
        f"{scope}.",
        _verdict(digest) if len(assessed) else common.nothing_assessed(digest),
        "alarm" if signals else "unknown" if unjudged else "clear",
        [text for text in _details(digest, assessed) if text] if len(assessed) else [],
        [*_tiles(digest, assessed), *common.gap_tiles(digest)],
        _signals(digest),
        terms,
    )


def period_word(digest: Digest) -> str:
    words = {times.PERIODS.get(each) for each in set(digest.frequencies[~digest.not_assessed])}
    return str(words.pop()) if len(words) == 1 else "period"


def _side(digest: Digest) -> str:
    return digest.settings.signal_statuses[0]


def _verdict(digest: Digest) -> str:
    side = _side(digest)
    sids = digest.signals if len(digest.signals) else np.flatnonzero(~digest.not_assessed)
    focus = digest.focus.take(sids)
    moments = set(digest.when(focus["time"].unique(), sids[0])) if len(set(digest.frequencies[sids])) == 1 else set()
    when = f"In {moments.pop()}" if len(moments) == 1 else f"In the latest {period_word(digest)} of each series"
    when = when.replace("In", "On", 1) if period_word(digest) == "day" else when
    if len(digest.series) == 1:
        row = focus.iloc[0]
        (observed, lower, upper) = (each[0] for each in judged(focus))
        if row["status"] == "not_assessed":
            return f"{when}, the count could not be judged: {row['note']}."
        so_far = " so far" if row["unfinished"] else ""
        estimate = "an estimated " if row.get("reported", np.inf) < row["observed"] else ""
        expected = f"{number(row['expected'])} expected ({interval(lower, upper)})"
        return (
            f"{when}, deaths{so_far} were {row['status']} the expected range: "
            f"{estimate}{observed.replace('suppressed', 'a hidden count')} against {expected}."
        )
    assessed = int((~digest.not_assessed).sum())
    finding = f"none of the {assessed:,} series assessed was {side} its expected range"
    if len(digest.signals):
        finding = (
            f"deaths were {side} the expected range in {len(sids):,} of {assessed:,} series: "
            f"{common.named(digest, sids)}"
        )
    return f"{when}, {finding}{common.gaps(digest)}."


def _details(digest: Digest, assessed: pd.DataFrame) -> list[str]:
    (latest, whole) = digest.tables["chance"].itertuples()
    period = period_word(digest)
    side = _side(digest)
    several = len(digest.series) > 1
    unsettled = int(marked(assessed, "latest_provisional").sum())
    muted = int((digest.focus["status"][~digest.not_assessed] == "not_assessed").sum())
    shifting = int(assessed["caution"].str.contains("earlier level").sum())
    kept = int(assessed["caution"].str.contains("known shock").sum())
    return [
        (
            f"Chance alone would give about {_about(latest.expected_by_chance)} such signals."
            if several and len(digest.signals) > 0
            else ""
        ),
        f"Over the monitored period, {whole.flagged:,} of {count(whole.tests, period)}"
        f"{' across all series' if several else ''} {agree(whole.flagged, 'was', 'were')} {side} the range, where "
        f"chance would give about {_about(whole.expected_by_chance)}.",
        "" if several else excess_sentence(digest, 0),
        (
            f"The latest {period} is provisional{f' in {unsettled:,} series' if several else ''}. "
            "Unless it is corrected for delay, a provisional count is in no total, and can only be judged too high."
            if unsettled
            else ""
        ),
        (f"The latest {period} could not be judged in {muted:,} series." if muted and several else ""),
        (f"In {count(kept, 'series')} the baseline holds a known shock, so the range may be too high." if kept else ""),
        (f"In {count(shifting, 'series')} the baseline ends far from its earlier level." if shifting else ""),
        _beside_the_default(digest),
    ]


def _beside_the_default(digest: Digest) -> str:
    """How a model named for yearly counts did in the past, and where the default disagrees with it."""
    other = digest.table("second_opinion")
    if other.empty:
        return ""
    model = digest.settings.chosen_model
    scores = digest.table("backtest")
    covered = scores.query("frequency == 'yearly'").set_index("model")["coverage"] if len(scores) else {}
    differing = other[other["status"] != other["own_status"]]
    named = [
        f"{when}{f' in {digest.labels[sid]}' if len(digest.series) > 1 else ''} is {status} the range"
        for sid, status, when in zip(
            differing["sid"],
            differing["status"],
            digest.when(differing["time"].to_numpy(), differing["sid"].to_numpy()),
            strict=True,
        )
    ]
    return sentences(
        model in covered
        and AUTO in covered
        and f"Replayed as far ahead on this data’s own past, the {model} model’s {percent(digest.settings.level)} "
        f"range held {percent(covered[model])} of years, and the calibrated model’s {percent(covered[AUTO])}.",
        f"The two disagree: under the calibrated model, {listed(named)}."
        if named
        else "The calibrated model gives each year the same result.",
    )


def excess_sentence(digest: Digest, sid: int) -> str:
    row = digest.series.iloc[sid]
    if pd.isna(row["excess"]):
        return ""
    ends = interval(*(number(row[f"excess_{end}"], 0, True) for end in ("lower", "upper")))
    return (
        f"In all, {digest.span([row['monitor_start'], row['excess_end']], sid)} had {number(abs(row['excess']), 0)} "
        f"{'more' if row['excess'] >= 0 else 'fewer'} deaths than expected ({number(row['p_score'], 1, True)}%; "
        f"{percent(digest.settings.level)} limits {ends})."
    )


def _about(expected: float) -> str:
    return number(expected, 0 if expected >= 10 else 1 if expected >= 0.1 else 2)


def _tiles(digest: Digest, assessed: pd.DataFrame) -> list[Tile]:
    side = _side(digest)
    signals = len(digest.signals)
    if len(digest.series) > 1:
        return [
            Tile(f"{signals:,}", f"series {side} the range now", "alarm" if signals else "plain"),
            Tile(f"{(assessed[side] > 0).sum():,}", f"{side} it at some time in the monitored period"),
            Tile(f"{len(assessed):,}", "series assessed"),
        ]
    return [
        tile
        for row in assessed.to_dict("records")
        for tile in (
            Tile(
                f"{row[side]:,} of {row['assessed']:,}",
                f"{period_word(digest)}s {side} the range",
                "alarm" if signals else "plain",
            ),
            Tile(number(row["excess"], 0, True), "excess deaths in the monitored period"),
            Tile(number(row["p_score"], 1, True) + "%", "against the deaths expected"),
        )
        if tile.value.strip("%")
    ]


def _signals(digest: Digest) -> Table | None:
    if len(digest.series) == 1:
        return None
    rows = digest.focus.take(digest.signals).assign(q=digest.series["q_value"].to_numpy()[digest.signals])
    listing = Listing(digest, rows, most=10).series().time("When").observed()
    listing.number("Expected", "expected").limits("Expected range").number("Excess", "p_score", 0, True, "%")
    listing.number("z-score", "z", 1).each("False discovery rate", "q", p_value)
    listing.add("Note", (("Provisional" if each else "") for each in marked(listing.rows, "provisional")))
    note = "The false discovery rate is the share of this and the stronger signals that chance would explain."
    return listing.table("Signals, strongest first", note, "series.csv")
