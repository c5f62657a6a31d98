"""Each series' one state now, and each result's outcome. Every part of the report reads these."""

import numpy as np
import pandas as pd

from exceedance.core.tables import NOT_ASSESSED, WITHIN, ranges
from exceedance.groundwater.retesting.comparison import Results
from exceedance.groundwater.retesting.retests import AWAITING, VERDICTS
from exceedance.groundwater.site.events import time_between_events
from exceedance.groundwater.site.site import Site

#: From the gravest.
STATES = (
    *("verified", "awaiting_resample", "review", "explained", "disconfirmed", "no_exceedance"),
    *("not_assessed", "not_sampled", "stopped", "background"),
)
OUTCOMES = (*VERDICTS, "explained", "not_counted", "")
#: The latest event is the last in which this share of the live series were sampled. What follows it are resamples.
EVENT_SHARE = 0.25


def latest_event(site: Site, stopped: np.ndarray) -> float:
    """The time from which results belong to the latest event: half the usual gap before its last day."""
    record = site.record.where(site.so_far & (site.time <= site.now) & ~site.column("resample"))
    last = record.largest(record.time)[~stopped]
    if np.isnan(last).all():
        return site.now
    last_day = np.nanquantile(last, 1 - EVENT_SHARE, method="higher")
    between_events = time_between_events(site, site.now)
    return float(site.time[site.time > last_day - between_events / 2].min())


def with_states(site: Site, series: pd.DataFrame, increases: pd.DataFrame, event_start: float) -> pd.DataFrame:
    """An increase that is verified or open stays so, whether or not its series was sampled at the latest event."""
    standing = increases[increases["current"] & (increases["outcome"].array.codes <= AWAITING)]
    explained = standing.groupby("sid")["explained"].all().reindex(series["sid"], fill_value=False).to_numpy()
    sampled = site.record.where(site.so_far & (site.time >= event_start)).sizes > 0
    latest_verdict = series["latest_verdict"].array
    states = {
        "background": site.in_pool,
        "stopped": series["stopped"].to_numpy(),
        "explained": explained,
        "not_sampled": ~sampled & (latest_verdict.codes > AWAITING),
    }
    of_verdict = pd.Index(STATES).get_indexer(VERDICTS)[latest_verdict.codes]
    codes = np.select(list(states.values()), [STATES.index(name) for name in states], of_verdict)
    return series.assign(
        state=pd.Categorical.from_codes(codes, STATES),
        state_time=series["latest"],
        signal=series["signal"] & ~explained,
    )


def held_for_review(series: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """A review with no ruling takes the place of the state. The findings stay in the verdicts and `standard_state`."""
    reasons = reviews[reviews["ruling"] == ""].drop_duplicates("sid").set_index("sid")["reason"].astype("str")
    is_held = series["sid"].isin(reasons.index)
    return series.assign(
        state=series["state"].mask(is_held, "review"),
        signal=series["signal"] | is_held,
        reason=pd.Categorical(series["sid"].map(reasons).where(is_held, series["reason"].astype("str"))),
    )


def result_outcomes(judged: Results, status: np.ndarray, increases: pd.DataFrame) -> np.ndarray:
    """Places in OUTCOMES. A result beyond its limit has that of the increase that it is part of."""
    codes = np.where(increases["explained"], OUTCOMES.index("explained"), increases["outcome"].array.codes)
    lengths = (increases["last"] - increases["row"] + 1).to_numpy()
    of_increase = np.full(len(status), OUTCOMES.index("not_counted"))
    of_increase[ranges(increases["row"].to_numpy(), lengths)] = codes.repeat(lengths)
    plain = [OUTCOMES.index("no_exceedance"), OUTCOMES.index("not_assessed")]
    return np.select([status == WITHIN, status == NOT_ASSESSED], plain, of_increase[judged.closing])
