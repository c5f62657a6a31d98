"""Compare counts with their limits, and give each series its verdict."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.mortality.fitting.totals import CUMULATIVE, empty_totals
from exceedance.mortality.flagging import plausibility
from exceedance.mortality.flagging.alarms import alarms, described_alarms, in_alarm
from exceedance.mortality.flagging.episodes import episodes
from exceedance.mortality.flagging.smoothing import smoothed_p_score
from exceedance.mortality.panel import PER
from exceedance.mortality.preparing.calendars import with_own_dates
from exceedance.mortality.preparing.delay import LEAST_REPORTED
from exceedance.mortality.preparing.suppression import blanked, is_blurred, is_hidden
from exceedance.mortality.stretches import NOT_A_TIME, Runs, picked
from exceedance.stats.groups import ratio
from exceedance.stats.resampling import caution
from exceedance.stats.sides import tails_of
from exceedance.tables import ABOVE, BELOW, LIMITS, NOT_ASSESSED, STATUSES, WITHIN, Tables, statuses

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
SHOCK_KEPT = "the baseline holds a known shock, since too little lies outside it: the range may be too high"
SHIFTING = "the baseline ends far from its earlier level"
TOTAL_RATES = ("observed", "expected", "excess", "excess_lower", "excess_upper")


def pool(shared: pd.DataFrame, settings: Mortality) -> Tables:
    return {"alarms": in_alarm(shared, settings.false_alarm_rate)}


def flag(block: Tables, settings: Mortality) -> Tables:
    limits = _judged(block["limits"], block["series"], settings)
    deciding = (limits["role"] == "monitored").to_numpy() & (limits["method"] == settings.method[0]).to_numpy()
    limits["alarm"] = alarms(limits, block["alarms"], settings.false_alarm_rate) if "alarms" in block else False
    if settings.totals or settings.monitor.end:
        limits["smoothed_p_score"] = smoothed_p_score(limits, block["series"])
    block = {name: table for name, table in block.items() if name != "alarms"}
    totals = block["totals"] if "totals" in block else empty_totals(settings, "population" in limits)
    evidence, recent = plausibility.measure(block["series"], limits, deciding & limits["observed"].notna().to_numpy())
    tables = block | {
        "recent": recent,
        "limits": limits.drop(columns=["incomplete", "undecided", "period", "alarm_periods"]),
        "series": _verdicts(block["series"], limits, deciding, settings).assign(**evidence),
        "totals": _judged_totals(totals),
        "episodes": episodes(limits, deciding),
    }
    if "second_opinion" in block:
        own = limits.loc[deciding, ["sid", "time", "status"]].rename(columns={"status": "own_status"})
        tables["second_opinion"] = block["second_opinion"].merge(own)
    tables = with_own_dates(tables, settings.calendar)
    return blanked(tables, settings.suppress) if settings.suppress else tables


def _status(table: pd.DataFrame, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The status codes, and where a shortfall is put down to deaths that are not yet registered."""
    status = statuses(observed, table["lower"].to_numpy(), table["upper"].to_numpy()).codes.copy()
    incomplete = (status == BELOW) & (table["provisional"].to_numpy() > 0)
    status[incomplete] = WITHIN
    return status, incomplete


def _judged(limits: pd.DataFrame, series: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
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
        at_least, at_most = (_status(limits, limits[end].to_numpy())[0] for end in ("least", "most"))
        least, most, lower, upper = (limits[name].to_numpy() for name in ("least", "most", "lower", "upper"))
        undecided = (hidden | is_blurred(least, most, lower, upper, expected)) & (at_least != at_most)
        status[undecided] = NOT_ASSESSED
    unfit = Runs.of(series, limits).each((series["reason"] != "").to_numpy())
    unknown = np.isnan(expected)
    remarks = {
        "ahead of the data": (limits["role"] == "predicted").to_numpy(),
        "no count": np.isnan(observed),
        "the series is not assessed": unfit,
        **({"no population": unknown & ~(limits["population"].to_numpy() > 0)} if "population" in limits else {}),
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
    if "reported" in limits:
        reach = columns.pop("delay_reach").to_numpy()
        floor = columns.pop("delay_floor").to_numpy()
        columns |= {"observed_lower": np.maximum(observed - reach, floor), "observed_upper": observed + reach}
    if settings.suppress:
        approximate = limits["hidden"].to_numpy() > 0
        for name, end in (("observed_lower", "least"), ("observed_upper", "most")):
            exact = columns.get(name, np.full(len(limits), np.nan))
            columns[name] = np.where(
                approximate & ~(limits["provisional"] & ("reported" in limits)), columns.pop(end), exact
            )
        columns["suppressed"] = hidden
    rates = _rates(columns, ("observed", *LIMITS, "excess"))
    return pd.DataFrame({name: columns[name] for name in FRONT} | columns | rates, copy=False)


def _rates(columns: dict[str, np.ndarray], names: tuple[str, ...]) -> dict[str, np.ndarray]:
    if "population" not in columns:
        return {}
    scale = ratio(np.float64(PER), np.asarray(columns["population"]))  # type: ignore[arg-type]
    return {f"{name}_rate": np.asarray(columns[name]) * scale for name in names}


def _judged_totals(totals: pd.DataFrame) -> pd.DataFrame:
    front = {name: totals[name] for name in ("sid", "start", "end", "method")}
    codes = _status(totals, totals["observed"].to_numpy())[0]
    if "hidden" in totals:
        at_least, at_most = (_status(totals, totals[f"observed_{end}"].to_numpy())[0] for end in ("lower", "upper"))
        codes = np.where(totals["observed"].isna() & (at_least == at_most), at_least, codes)
    status = pd.Categorical.from_codes(codes, STATUSES)
    return pd.DataFrame({**front, **totals, "status": status, **_rates(dict(totals), TOTAL_RATES)}, copy=False)


def _verdicts(series: pd.DataFrame, limits: pd.DataFrame, deciding: np.ndarray, settings: Mortality) -> pd.DataFrame:
    rows = np.flatnonzero(deciding & limits["observed"].notna().to_numpy())
    counted = limits[["sid", "status", "incomplete", "unfinished", "undecided", "z", "alarm", "alarm_p"]].take(rows)
    runs = Runs.of(series, counted)
    status = counted["status"].array.codes
    provisional = counted["incomplete"].to_numpy()
    assessed, above, below = (runs.count(mask) for mask in (status != NOT_ASSESSED, status == ABOVE, status == BELOW))
    mostly_hidden = runs.count(counted["undecided"].to_numpy()) > assessed
    verdict = np.select([above > 0, below > 0, (assessed > 0) & ~mostly_hidden], [ABOVE, BELOW, WITHIN], NOT_ASSESSED)
    unjudged = np.where(runs.sizes > 0, "no monitored period could be judged", "no count in the monitored period")
    unjudged = np.where(
        mostly_hidden, "most of its counts are hidden, and could lie on either side of a limit", unjudged
    )
    reason = series["reason"].to_numpy(dtype=object)

    # An incomplete latest period must not hide a signal in the last complete one.
    is_latest = np.arange(len(rows)) >= runs.each(runs.last_row(~provisional))
    recent = is_latest & (status != NOT_ASSESSED)
    alarm_row = runs.last(is_latest & counted["alarm"].to_numpy(), rows, -1)
    is_beyond = recent & (status == (ABOVE if settings.sign > 0 else BELOW))
    # A state rests on the row in alarm, or else one beyond its limit, or else the last that is finished.
    choices = [alarm_row, *(runs.last(mask, rows, -1) for mask in (is_beyond, ~counted["unfinished"].to_numpy()))]
    strongest = runs.reduce(np.fmax, np.where(recent, settings.sign * counted["z"].to_numpy(), np.nan), np.nan)
    latest = runs.last(np.ones(len(rows), bool), rows, -1)
    now = np.select([each >= 0 for each in choices], choices, latest)
    status_now = np.where(
        verdict == NOT_ASSESSED, NOT_ASSESSED, picked(limits["status"].array.codes, now, NOT_ASSESSED)
    )
    last_summed = runs.last(
        limits[["cumulative_excess_lower", "cumulative_excess_upper"]].take(rows).notna().any(axis=1).to_numpy(),
        rows,
        -1,
    )
    columns = {
        "verdict": np.take(STATUSES, verdict),
        "reason": np.where((reason == "") & (verdict == NOT_ASSESSED), unjudged, reason),
        "state": np.where(alarm_row >= 0, "alarm", np.take(STATUSES, status_now)),
        "state_time": picked(limits["time"].to_numpy(), now, NOT_A_TIME),
        "signal": alarm_row >= 0,
        "alarm_p": runs.reduce(np.fmin, np.where(is_latest, counted["alarm_p"], np.nan), np.nan),
        **described_alarms(limits, alarm_row, series["frequency"]),
        "outside": runs.count(is_beyond) > 0,
        "assessed": assessed,
        "above": above,
        "below": below,
        "latest_status": np.take(STATUSES, picked(limits["status"].array.codes, latest, NOT_ASSESSED)),
        **{f"latest_{name}": picked(limits[name].to_numpy(), latest, np.nan) for name in ("observed", "expected", "z")},
        "latest_provisional": picked(limits["provisional"].to_numpy(), latest, False),
        "recent": runs.count(recent),
        "p_value": np.minimum(special.ndtr(-strongest) * runs.count(recent), 1),
        **{name: picked(limits[f"cumulative_{name}"].to_numpy(), last_summed, np.nan) for name in CUMULATIVE},
        "excess_end": picked(limits["time"].to_numpy(), last_summed, NOT_A_TIME),
        "caution": _cautions(series, settings),
    }
    front = series[["sid", "frequency", "model", "n", "baseline_start", "baseline_end", "why"]]
    return pd.DataFrame(
        {
            **front,
            "verdict": None,
            "reason": None,
            **series.drop(columns=["offset", "replayed", "shock_kept", "shifting", "is_total"]),
            **columns,
        }
    )


def _cautions(series: pd.DataFrame, settings: Mortality) -> list[str]:
    given = series["caution"].tolist() if "caution" in series else [""] * len(series)
    kept = np.where(series["shock_kept"], SHOCK_KEPT, "").tolist()
    shifting = np.where(series["shifting"], SHIFTING, "").tolist()
    drawn = [""] * len(series)
    if "bootstrap" in settings.method:
        tail = tails_of(settings.level, settings.side)[0]
        drawn = [caution(n, settings.draws, tail) if n else "" for n in series["n"].tolist()]
    return ["; ".join(filter(None, each)) for each in zip(given, kept, shifting, drawn, strict=True)]
