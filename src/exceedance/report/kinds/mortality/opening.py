"""The first screen of a mortality report."""

import numpy as np
import pandas as pd

from exceedance.config.mortality_models import AUTO
from exceedance.report import times
from exceedance.report.digest import Digest, marked
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality import study
from exceedance.report.kinds.mortality.sentences import (
    about,
    alarm_words,
    at,
    change,
    count_sentence,
    excess_sentence,
    period_word,
    side,
    whole_period,
)
from exceedance.report.listing import Listing
from exceedance.report.naming import are_totals
from exceedance.report.numbers import number, p_value, percent
from exceedance.report.parts import Headline, Table, Tile
from exceedance.report.words import agree, capital, listed, sentences
from exceedance.text import count

JUDGED = ("alarm", "above", "below", "within")


def headline(digest: Digest) -> Headline:
    assessed = digest.series[~digest.not_assessed]
    is_study = bool(digest.window and study.verdict(digest))
    if assessed.empty:
        verdict = common.nothing_assessed(digest)
    elif is_study:
        ending = _at_the_end(digest) if _unjudged_since(digest) else _now(digest)
        verdict = sentences(study.verdict(digest), ending)
    else:
        verdict = _now(digest)
    return Headline(
        _scope(digest, assessed),
        sentences(len(assessed) and study.unanswered(digest), verdict, len(assessed) and _unjudged_since(digest)),
        _tone(digest, is_study),
        [text for text in _details(digest, assessed) if text] if len(assessed) else [],
        study.tiles(digest) if is_study else _tiles(digest, assessed),
        None if is_study and _unjudged_since(digest) else _signals(digest),
        _terms(digest),
        study.groups(digest) if is_study else _groups(digest),
    )


def advice(digest: Digest) -> list[str]:
    is_shifting = digest.series["caution"].str.contains("earlier level").any()
    return ["Where a baseline has moved to a new level for good, give baseline.start."] if is_shifting else []


def _scope(digest: Digest, assessed: pd.DataFrame) -> str:
    series = digest.series
    frequencies = [each for each in times.PERIODS if each in digest.frequencies]
    scope = f"{capital(listed(frequencies))} deaths".strip()
    if len(series) > 1:
        scope += f" in {len(series):,} series"
    if digest.latest is not None:
        scope += f", up to {digest.span([digest.latest], int(series['latest'].idxmax()))}"
    if len(assessed):
        starts = assessed["monitor_start"]
        scope += f". Monitored from {digest.span([starts.min()], int(starts.idxmin()))}"
    return f"{scope}."


def _terms(digest: Digest) -> list[tuple[str, str]]:
    settings = digest.settings
    terms = [
        ("Expected range", f"Where {percent(settings.level)} of counts should fall if the baseline still holds."),
        (
            "Alarm",
            f"A spike or a sustained {change(digest)} too large for chance, allowing for the number of series. In "
            f"ordinary times, at most {percent(settings.false_alarm_rate)} of {period_word(digest)}s have any.",
        ),
        ("Baseline", "The past periods that the expected deaths are worked out from."),
        ("Excess", "Deaths observed less deaths expected."),
        ("z-score", "How unusual a count is. Under 2 is usual, and over 4 is very rare."),
    ]
    if marked(digest.series, "latest_provisional").any():
        terms.append(("Provisional", "Deaths are still being registered, so the count will rise."))
    return terms


def _tone(digest: Digest, is_study: bool) -> str:
    if len(digest.signals):
        return "alarm"
    if not digest.not_assessed.all() and study.unanswered(digest):
        return "watch"
    if is_study:
        return "watch" if study.needs_a_look(digest) else "clear"
    if not np.isin(digest.states, JUDGED).any():
        return "unknown"
    # Among the groups, some are beyond a limit by chance.
    return "watch" if digest.lead is not None and digest.series["outside"].iloc[digest.lead] else "clear"


def _now(digest: Digest) -> str:
    if len(digest.series) > 1:
        return sentences(digest.lead is not None and _all_deaths(digest, digest.lead), _among_groups(digest))
    if len(digest.signals):
        return f"Alarm: {alarm_words(digest, 0)}. {count_sentence(digest, digest.focus)}"
    return sentences(
        count_sentence(digest, digest.focus), digest.series["outside"].any() and "That raises no alarm by itself."
    )


def _at_the_end(digest: Digest) -> str:
    if not len(signals := digest.signals):
        return ""
    which = (
        "the series was" if len(digest.series) == 1 else f"{len(signals):,} series {agree(len(signals), 'was', 'were')}"
    )
    return f"At the end of the monitored period, {which} in alarm."


def _all_deaths(digest: Digest, sid: int) -> str:
    """In the latest complete period, and in any provisional one that the state rests on."""
    rows = digest.rows("limits", sid)
    complete = rows[(rows["role"] == "monitored") & rows["observed"].notna() & ~rows["unfinished"]]
    told = pd.concat([complete.tail(1), rows[rows["time"] == digest.series["state_time"].iloc[sid]]]).drop_duplicates(
        "time"
    )
    return sentences(*(count_sentence(digest, told.iloc[[place]], "all deaths") for place in range(len(told))))


def _among_groups(digest: Digest) -> str:
    signals = digest.signals
    judged = np.flatnonzero(np.isin(digest.states, JUDGED))
    if not len(judged):
        return f"No series could be judged in its latest {period_word(digest)}{common.gaps(digest)}."
    moments = digest.series["state_time"].to_numpy()
    when = at(digest, judged, moments[judged])
    is_said = digest.lead is not None and _all_deaths(digest, digest.lead).startswith(capital(when))
    opening = "" if is_said else f"{when}, "
    if len(signals):
        strongest = digest.lead if digest.lead in signals else signals[0]
        assert strongest is not None
        return capital(
            f"{opening}{len(signals):,} of {len(judged):,} series {agree(len(signals), 'was', 'were')} in alarm: "
            f"{common.named(digest, signals)}{common.gaps(digest)}. "
            f"{digest.labels[strongest]}: {alarm_words(digest, strongest)}."
        )
    outside = digest.number_in(side(digest))
    by_chance = about(digest.tables["chance"]["expected_by_chance"].iloc[0])
    beyond = (
        f"{outside:,} {agree(outside, 'was', 'were')} {side(digest)} the expected range, where chance would give "
        f"about {by_chance}"
        if outside
        else f"none was {side(digest)} its expected range"
    )
    return capital(
        f"{opening}none of the {len(judged):,} series assessed was in alarm, and {beyond}{common.gaps(digest)}."
    )


def _unjudged_since(digest: Digest) -> str:
    """An end that the data has passed must not read as an all-clear for today."""
    if not digest.latest > digest.series["monitor_end"].max():
        return ""
    newest = digest.span([digest.latest], int(digest.series["latest"].idxmax()))
    return f"The later data, up to {newest}, is not judged."


def _details(digest: Digest, assessed: pd.DataFrame) -> list[str]:
    whole = digest.tables["chance"].iloc[1]
    period = period_word(digest)
    several = len(digest.series) > 1
    unsettled = int(marked(assessed, "latest_provisional").sum())
    shifting = int(assessed["caution"].str.contains("earlier level").sum())
    kept = int(assessed["caution"].str.contains("known shock").sum())
    flagged = int(whole["flagged"])
    return [
        "" if digest.lead is None or digest.window else excess_sentence(digest, whole_period(digest).iloc[digest.lead]),
        f"Over the monitored period, {flagged:,} of {count(int(whole['tests']), period)}"
        f"{' across all series' if several else ''} {'was' if 1 in (flagged, whole['tests']) else 'were'} "
        f"{side(digest)} the range, where chance would give about {about(whole['expected_by_chance'])}.",
        (
            f"The latest {period} is provisional{f' in {unsettled:,} series' if several else ''}. "
            "Unless it is corrected for delay, a provisional count is in no total, and can only be judged too high."
            if unsettled
            else ""
        ),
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


def _tiles(digest: Digest, assessed: pd.DataFrame) -> list[Tile]:
    other_side = "below" if side(digest) == "above" else "above"
    if len(digest.series) > 1:
        return common.tiles(digest, ["alarm", side(digest), "within"], [other_side, "not_assessed", "stopped"])
    return [
        tile
        for row in assessed.to_dict("records")
        for tile in (
            Tile(
                f"{row[side(digest)]:,} of {row['assessed']:,}",
                f"{period_word(digest)}s {side(digest)} the range",
                "alarm" if len(digest.signals) else "plain",
            ),
            Tile(number(row["excess"], 0, True), "excess deaths in the monitored period"),
            Tile(number(row["p_score"], 1, True) + "%", "against the deaths expected"),
        )
        if tile.value.strip("%")
    ]


def _groups(digest: Digest) -> Table | None:
    """Of very many series, only the widest totals."""
    if len(digest.series) == 1:
        return None
    sids = digest.natural
    if len(sids) > study.MOST_GROUPS:
        is_total = np.any([are_totals(column) for _, column in digest.keys.items()], axis=0)
        sids = sids[is_total[sids]][:10]
    rows = digest.focus.assign(state=digest.states).take(sids)
    if rows.empty:
        return None
    listing = Listing(digest, rows, len(sids)).series("Group").outcome("State", "state")
    if rows["time"].nunique(dropna=False) > 1:
        listing.time("When")
    listing.observed("Deaths").limits("Expected range").number("Excess", "p_score", 0, True, "%")
    listing.add("Note", ("Provisional" if each else "" for each in marked(rows, "provisional")))
    return listing.table(f"Each group, {at(digest, sids, rows['time'])}")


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
