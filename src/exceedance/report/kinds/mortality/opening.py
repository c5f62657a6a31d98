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
    terms = [
        ("Expected range", f"Where {percent(settings.level)} of counts should fall if the baseline still holds."),
        (
            "Alarm",
            f"A spike or a sustained {_change(digest)} too large for chance, allowing for the number of series. In "
            f"ordinary times, at most {percent(settings.false_alarm_rate)} of {period_word(digest)}s have any.",
        ),
        ("Baseline", "The past periods that the expected deaths are worked out from."),
        ("Excess", "Deaths observed less deaths expected."),
        ("z-score", "How unusual a count is. Under 2 is usual, and over 4 is very rare."),
    ]
    if marked(series, "latest_provisional").any():
        terms.append(("Provisional", "Deaths are still being registered, so the count will rise."))
    return Headline(
        f"{scope}.",
        sentences(_verdict(digest), _unjudged_since(digest)) if len(assessed) else common.nothing_assessed(digest),
        _tone(digest),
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


def _change(digest: Digest) -> str:
    return "rise" if digest.settings.sign > 0 else "fall"


def _tone(digest: Digest) -> str:
    if len(digest.signals):
        return "alarm"
    if (digest.focus["status"][~digest.not_assessed] == "not_assessed").all():
        return "unknown"
    # Among several series, some are beyond a limit by chance.
    return "watch" if len(digest.series) == 1 and digest.series["outside"].any() else "clear"


def _verdict(digest: Digest) -> str:
    signals = digest.signals
    if len(digest.series) == 1:
        quiet = "That raises no alarm by itself." if digest.series["outside"].any() else ""
        return sentences(
            len(signals) and f"Alarm: {alarm_words(digest, 0)}.", count_sentence(digest, 0), not len(signals) and quiet
        )
    assessed = np.flatnonzero(~digest.not_assessed)
    when = _when(digest, signals if len(signals) else assessed)
    if len(signals):
        return (
            f"{when}, {len(signals):,} of {len(assessed):,} series {agree(len(signals), 'was', 'were')} in alarm: "
            f"{common.named(digest, signals)}{common.gaps(digest)}. "
            f"{digest.labels[signals[0]]} shows {alarm_words(digest, signals[0])}."
        )
    outside = int(digest.series["outside"].sum())
    by_chance = _about(digest.tables["chance"]["expected_by_chance"].iloc[0])
    beyond = (
        f"{outside:,} {agree(outside, 'was', 'were')} {_side(digest)} the expected range, where chance would give "
        f"about {by_chance}"
        if outside
        else f"none was {_side(digest)} its expected range"
    )
    return f"{when}, none of the {len(assessed):,} series assessed was in alarm, and {beyond}{common.gaps(digest)}."


def _unjudged_since(digest: Digest) -> str:
    """An end that the data has passed must not read as an all-clear for today."""
    if not digest.latest > digest.series["monitor_end"].max():
        return ""
    newest = digest.span([digest.latest], int(digest.series["latest"].idxmax()))
    return f"The later data, up to {newest}, is not judged."


def _when(digest: Digest, sids: np.ndarray) -> str:
    """The time that these series' states are about, as the opening of a sentence."""
    is_one_frequency = len(set(digest.frequencies[sids])) == 1
    moments = set(digest.when(digest.focus["time"].take(sids).unique(), sids[0])) if is_one_frequency else set()
    when = moments.pop() if len(moments) == 1 else f"the latest {period_word(digest)} of each series"
    return f"{'On' if set(digest.frequencies[sids]) == {'daily'} else 'In'} {when}"


def alarm_words(digest: Digest, sid: int) -> str:
    """Which kind of alarm a series is in, since when, and its excess."""
    row = digest.series.iloc[sid]
    start = digest.span([row["alarm_start"]], sid)
    at_least = "at least " if row["alarm_may_be_older"] else ""
    if at_least:
        kind = f"a {_change(digest)} since {start} or earlier"
    elif row["alarm_kind"] == "sustained":
        kind = f"a sustained {_change(digest)} since {start}"
    else:
        timing = "since" if row["alarm_start"] != row["alarm_end"] else "on" if row["frequency"] == "daily" else "in"
        kind = f"{'a spike' if digest.settings.sign > 0 else 'a dip'} {timing} {start}"
    if pd.isna(row["alarm_excess"]):
        return kind
    return f"{kind}, with {at_least}{_deaths_beyond(row['alarm_excess'])} so far"


def _deaths_beyond(excess: float) -> str:
    deaths = agree(round(abs(excess)), "death", "deaths")
    return f"{number(abs(excess), 0)} {'more' if excess >= 0 else 'fewer'} {deaths} than expected"


def count_sentence(digest: Digest, sid: int) -> str:
    """A series' latest count beside its range."""
    when = _when(digest, np.array([sid]))
    row = digest.focus.iloc[sid]
    if row["status"] == "not_assessed":
        return f"{when}, the count could not be judged: {row['note']}."
    observed, lower, upper = (each[0] for each in judged(digest.focus.iloc[[sid]]))
    so_far = " so far" if row["unfinished"] else ""
    estimate = "an estimated " if row.get("reported", np.inf) < row["observed"] else ""
    return (
        f"{when}, deaths{so_far} were {row['status']} the expected range: "
        f"{estimate}{observed.replace('suppressed', 'a hidden count')} against {number(row['expected'])} expected "
        f"({interval(lower, upper)})."
    )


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
            f"{latest.flagged:,} series {agree(latest.flagged, 'was', 'were')} {side} the range in the latest "
            f"{period}, where chance would give about {_about(latest.expected_by_chance)}."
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
        f"In all, {digest.span([row['monitor_start'], row['excess_end']], sid)} had {_deaths_beyond(row['excess'])} "
        f"({number(row['p_score'], 1, True)}%; "
        f"{percent(digest.settings.level)} limits {ends})."
    )


def _about(expected: float) -> str:
    return number(expected, 0 if expected >= 10 else 1 if expected >= 0.1 else 2)


def _tiles(digest: Digest, assessed: pd.DataFrame) -> list[Tile]:
    side = _side(digest)
    signals = len(digest.signals)
    if len(digest.series) > 1:
        return [
            Tile(f"{signals:,}", "series in alarm", "alarm" if signals else "plain"),
            Tile(f"{(assessed['outside'] & ~assessed['signal']).sum():,}", f"{side} the range, with no alarm"),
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
    alarms = digest.series[["alarm_kind", "alarm_start", "alarm_excess"]]
    rows = digest.focus.join(alarms).take(digest.signals)
    listing = Listing(digest, rows, most=10).series().each("Kind", "alarm_kind", capital, "text")
    listing.time("Since", "alarm_start").number("Excess deaths so far", "alarm_excess", 0, True)
    listing.time("Latest").observed().limits("Expected range").each("Chance", "alarm_p", p_value)
    listing.add("Note", (("Provisional" if each else "") for each in marked(listing.rows, "provisional")))
    note = "The chance is that of evidence this strong in one series in ordinary times."
    return listing.table("Alarms, strongest first", note, "series.csv")
