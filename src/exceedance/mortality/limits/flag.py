"""Compare counts with their limits, period by period and in total."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.tables import ABOVE, BELOW, LIMITS, NOT_ASSESSED, STATUSES, WITHIN, Tables, statuses
from exceedance.mortality.alarm.budget import alarm_levels
from exceedance.mortality.alarm.events import no_events, with_alarms
from exceedance.mortality.feed import plausibility
from exceedance.mortality.limits.episodes import episodes
from exceedance.mortality.limits.smoothing import smoothed_p_score
from exceedance.mortality.limits.summary import summarise_series
from exceedance.mortality.limits.totals import empty_totals
from exceedance.mortality.observations.calendars import with_own_dates
from exceedance.mortality.observations.delay import LEAST_REPORTED
from exceedance.mortality.observations.panel import PER
from exceedance.mortality.observations.stretches import Runs
from exceedance.mortality.observations.suppression import blank_stand_ins, is_blurred, is_hidden
from exceedance.stats.groups import ratio

FRONT = (
    "sid",
    "time",
    "role",
    "method",
    "observed",
    *LIMITS,
    "status",
    "note",
    "provisional",
    "z",
    "excess",
    "p_score",
)
UNFINISHED = "provisional: not above its range so far, but too early to tell"
TOTAL_RATES = ("observed", "expected", "excess", "excess_lower", "excess_upper")


def flag(block: Tables, settings: Mortality) -> Tables:
    """The flag step."""
    limits = _judge_counts(block["limits"], block["series"], settings)
    deciding = (limits["role"] == "monitored").to_numpy() & (limits["method"] == settings.method[0]).to_numpy()
    limits["alarm_level"] = alarm_levels(limits, block.get("alarms"), settings.false_alarm_rate)
    limits["alarm"] = limits["alarm_level"].array.codes > 0
    alarms = limits.loc[deciding & limits["alarm"], ["sid", "time", "alarm_level"]]
    events = with_alarms(block["events"] if "events" in block else no_events(settings), alarms)
    if settings.totals or settings.monitor.end:
        limits["smoothed_p_score"] = smoothed_p_score(limits, block["series"])
    block = {name: table for name, table in block.items() if name != "alarms"}
    totals = block["totals"] if "totals" in block else empty_totals(settings, settings.has_population)
    evidence, recent = plausibility.measure(block["series"], limits, deciding & limits["observed"].notna().to_numpy())
    tables = block | {
        "recent": recent,
        "limits": limits.drop(columns=["incomplete", "undecided", "period"]),
        "series": summarise_series(block["series"], limits, events, deciding, settings).assign(**evidence),
        "totals": _judge_totals(totals, settings),
        "episodes": episodes(limits, deciding, bool(settings.suppress)),
        "events": events.drop(columns=["is_clear", "is_watched", "may_be_older"]),
        "alarm_times": alarms,
    }
    if "second_opinion" in block:
        own = limits.loc[deciding, ["sid", "time", "status"]].rename(columns={"status": "own_status"})
        tables["second_opinion"] = block["second_opinion"].merge(own)
    tables = with_own_dates(tables, settings.calendar)
    return blank_stand_ins(tables, settings.suppress) if settings.suppress else tables


def _status(table: pd.DataFrame, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The status codes, and where a shortfall is put down to deaths that are not yet registered."""
    status = statuses(observed, table["lower"].to_numpy(), table["upper"].to_numpy()).codes.copy()
    incomplete = (status == BELOW) & (table["provisional"].to_numpy() > 0)
    status[incomplete] = WITHIN
    return status, incomplete


def _judge_counts(limits: pd.DataFrame, series: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    observed = limits["value"].to_numpy()
    expected = limits["expected"].to_numpy()
    muted = limits["muted"].array
    status, incomplete = _status(limits, observed)
    status[(muted.codes > 0) & (status != WITHIN)] = NOT_ASSESSED
    # With so little reported, a corrected count says more of the period before than of its own.
    guessed = limits.get("reported", limits["value"]).to_numpy() < LEAST_REPORTED * observed
    status[guessed] = NOT_ASSESSED
    # An unfinished count can only rise, so all that it can show is an excess.
    unfinished = limits["unfinished"].to_numpy() & (status != ABOVE)
    status[unfinished] = NOT_ASSESSED
    hidden, undecided = np.zeros((2, len(limits)), dtype=bool)
    if settings.suppress:
        hidden = is_hidden(observed, limits["hidden"].to_numpy(), settings.suppress)
        least = limits["least"].to_numpy()
        most = limits["most"].to_numpy()
        at_least = _status(limits, least)[0]
        at_most = _status(limits, most)[0]
        lower = limits["lower"].to_numpy()
        upper = limits["upper"].to_numpy()
        undecided = (hidden | is_blurred(least, most, lower, upper, expected)) & (at_least != at_most)
        status[undecided] = NOT_ASSESSED
    unfit = Runs.of(series, limits).each((series["reason"] != "").to_numpy())
    unknown = np.isnan(expected)
    remarks = {
        "ahead of the data": (limits["role"] == "predicted").to_numpy(),
        "no count": np.isnan(observed),
        "the series is not assessed": unfit,
        "no population": unknown & ~(limits["population"].to_numpy() > 0) if settings.has_population else False,
        "the model gives no limit here": unknown & (limits["role"] == "monitored").to_numpy(),
        **{note: muted.codes == code for code, note in enumerate(muted.categories) if note},
        "too little is reported yet": guessed,
        UNFINISHED: unfinished,
        "hidden, and could lie on either side of a limit": undecided,
        "provisional, so not called a deficit": incomplete,
        "corrected for reporting delay": limits.get("reported", limits["value"]).to_numpy() < observed,
    }
    notes = list(dict.fromkeys([*limits["note"].cat.categories, *remarks]))
    note = limits["note"].array.codes
    note = note.astype(np.int16)
    for remark, mask in remarks.items():
        note[mask & (note == 0)] = notes.index(remark)

    columns = {
        **limits.drop(columns=["value", "muted", "uncorrected"], errors="ignore"),
        "observed": observed,
        "undecided": undecided,
        "status": pd.Categorical.from_codes(status, STATUSES, validate=False),
        "note": pd.Categorical.from_codes(note, notes, validate=False),
        "excess": (excess := observed - expected),
        "p_score": 100 * ratio(excess, expected),
    }
    if settings.has_delay:
        reach = columns.pop("delay_reach").to_numpy()
        floor = columns.pop("delay_floor").to_numpy()
        columns |= {"observed_lower": np.maximum(observed - reach, floor), "observed_upper": observed + reach}
    if settings.suppress:
        approximate = limits["hidden"].to_numpy() > 0
        for name, end in (("observed_lower", "least"), ("observed_upper", "most")):
            exact = columns.get(name, np.full(len(limits), np.nan))
            columns[name] = np.where(
                approximate & ~(limits["provisional"] & settings.has_delay), columns.pop(end), exact
            )
        columns["suppressed"] = hidden
    rates = _rates(columns, ("observed", *LIMITS, "excess"), settings)
    return pd.DataFrame({name: columns[name] for name in FRONT} | columns | rates, copy=False)


def _rates(columns: dict[str, np.ndarray], names: tuple[str, ...], settings: Mortality) -> dict[str, np.ndarray]:
    if not settings.has_population:
        return {}
    scale = ratio(np.float64(PER), np.asarray(columns["population"]))  # type: ignore[arg-type]
    return {f"{name}_rate": np.asarray(columns[name]) * scale for name in names}


def _judge_totals(totals: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    front = {name: totals[name] for name in ("sid", "start", "end", "method")}
    codes = _status(totals, totals["observed"].to_numpy())[0]
    if settings.suppress:
        at_least = _status(totals, totals["observed_lower"].to_numpy())[0]
        at_most = _status(totals, totals["observed_upper"].to_numpy())[0]
        codes = np.where(totals["observed"].isna() & (at_least == at_most), at_least, codes)
    status = pd.Categorical.from_codes(codes, STATUSES)
    return pd.DataFrame(
        {**front, **totals, "status": status, **_rates(dict(totals), TOTAL_RATES, settings)}, copy=False
    )
