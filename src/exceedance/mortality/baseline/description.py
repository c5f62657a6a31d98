"""What each baseline came to be: its extent, why it is so, and the spans left out of it."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.tables import ranges
from exceedance.mortality.baseline.notes import BEFORE, BY_CALENDAR, DIP, OUTDATED, OUTSIDE, PROVISIONAL, SHOCK
from exceedance.mortality.baseline.schedule import left_to_the_data
from exceedance.mortality.observations.stretches import NOT_A_TIME, Runs, consecutive
from exceedance.stats.groups import ratio

KNOWN_SHOCK = " Known shocks are left out of it by the calendar."
CHANGED = " It starts after a lasting change of level."
SHOCKED = " Periods far from an ordinary year are left out of it."


def describe_baselines(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """The series, with their baselines as they were used."""
    runs = Runs.of(series, rows)
    time = rows["time"].to_numpy()
    fitted = rows["value"].notna().to_numpy() & (rows["role"] == "baseline").to_numpy()
    note = rows["note"].array

    def has_note(notes: list[str]) -> np.ndarray:
        return runs.count(note.categories.isin(notes)[note.codes]) > 0

    known_shocks = [each for each in note.categories if each.startswith(BY_CALENDAR)]
    why = (
        np.where(series["model"] != "", _why(settings), "")
        + np.where(has_note(known_shocks), KNOWN_SHOCK, "")
        + np.where(has_note([OUTDATED]), CHANGED, "")
        + np.where(has_note([SHOCK, DIP]), SHOCKED, "")
    )
    return series.assign(
        n=runs.count(fitted),
        baseline_start=runs.first(fitted, time, NOT_A_TIME),
        baseline_end=runs.last(fitted, time, NOT_A_TIME),
        why=why,
    )


def exclusions(limits: pd.DataFrame) -> pd.DataFrame:
    """The runs of periods left out of the baselines. `limits` are one method's."""
    time = limits["time"].to_numpy()
    sid = limits["sid"].to_numpy()
    note = limits["note"].array
    is_in_window = ~note.categories.isin([BEFORE, OUTSIDE, PROVISIONAL])[note.codes]
    first, last = consecutive((limits["role"] == "excluded").to_numpy() & is_in_window, sid, note.codes)
    sizes = last - first + 1
    cells = ranges(first, sizes)
    span = np.arange(len(first)).repeat(sizes)
    observed = np.bincount(span, limits["value"].to_numpy()[cells], len(first))
    expected = np.bincount(span, limits["expected"].to_numpy()[cells], len(first))
    reason = note.take(first)
    p_score = np.where(reason.isin([SHOCK, DIP]), 100 * ratio(observed - expected, expected), np.nan)
    spans = {"start": time[first], "end": time[last], "periods": sizes, "reason": reason, "p_score": p_score}
    return pd.DataFrame({"sid": sid[first], **spans})


def _why(settings: Mortality) -> str:
    given = settings.baseline
    chosen = f"The model is {settings.chosen_model}, {'the default' if settings.model == 'auto' else 'as set'}. "
    if left_to_the_data(settings):
        return chosen + (
            "The baseline is the last ten usable years, or twenty of yearly counts, or as many as there are. The "
            "newest years weigh most."
            if settings.traits.is_robust
            else "The baseline is the longest window that predicted its own last years about as well as any."
        )
    if given.start:
        return chosen + "The baseline is as given."
    if given.years:
        return chosen + f"The baseline is {'' if given.end else 'the last '}{given.years} years, as given."
    return chosen + "The baseline is this model's usual history."
