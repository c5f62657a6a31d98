"""Find what is not ordinary in a baseline: shocks, dips, and a lasting change of level.

A bulletin repeats this search each week, so its answer must change little with one more. Two things see to that. Each
step of the trend is judged by the steps before it alone. And nothing is in or out at a threshold: a suspect period
loses weight gradually as the evidence against it grows.
"""

from dataclasses import dataclass, replace

import numpy as np

from exceedance.core.tables import ranges
from exceedance.mortality.models.calibrated.constants import CHOSEN, SEARCH, YEARLY
from exceedance.mortality.models.calibrated.first_look import fit_roughly, median
from exceedance.mortality.models.calibrated.fit import TINY, USUAL_PACE, OrdinaryYear, departures, fit_ordinary
from exceedance.mortality.observations.panel import Panel
from exceedance.mortality.observations.stretches import consecutive
from exceedance.stats.local_linear_trend import State, StateNoise, smooth
from exceedance.stats.skewed import Skewed

#: The z-scores at which a run of periods begins to lose weight, and has none left.
RUN_SUSPECT = 3.0
RUN_SHOCK = 4.5
#: A run goes on while its weeks average SLACK. No week counts for more than MOST, or a great wave would join up with
#: the next across the calm between them.
SLACK = 0.75
MOST = 2.5
#: A period with less weight than this is left out altogether, and by every model.
LEAST_WEIGHT = 0.05
#: A rise of this size, on the log scale, makes the search fully wary of further waves. A bad winter hardly does.
STRIKE = 0.2
#: A rise or a fall that lasts longer than this many years is a new level.
LONGEST_SHOCK_YEARS = 3.5
LONGEST_DIP_YEARS = 0.5
#: However sure, a smaller rise, fall or change of level is left to the trend. These are on the log scale.
LEAST_RISE = 0.04
LEAST_DIP = 0.1
LEAST_CHANGE = 0.15
#: What came before a change of level is dropped once this many years have followed it.
ENOUGH_YEARS = 2.0
FEWEST_YEARLY = 3
#: The weights return to 1 over this many years, so that one more week changes little.
TAPER_YEARS = 0.5
#: A step with less weight than this is rejected. A series that ends in so many years of them may have a new level.
REJECTED_WEIGHT = 0.5
SHIFTING_YEARS = 1.0
#: The trend starts from the median of the first so many years, give or take this much, so that it can doubt them too.
FIRST_YEARS = 3
FIRST_SD = 0.03


@dataclass(frozen=True)
class Shocks:
    """Arrays are series x period."""

    #: From 1 for an ordinary period to 0 for one that is left out.
    weight: np.ndarray
    #: 1 where a period that is left out is in a shock, and -1 where it is in a dip.
    sign: np.ndarray
    #: The periods before the last change of level.
    outdated: np.ndarray
    expected: np.ndarray
    #: For each series, whether it ends in what may be a new level, too young to start a baseline from.
    shifting: np.ndarray


def find_shocks(panel: Panel) -> Shocks:
    """Look against a rough fit, then again, in the series that have anything, against a full fit to the rest."""
    shocks = _against(fit_roughly(panel), panel)
    weight = shocks.weight * ~shocks.outdated * panel.baseline
    again = np.flatnonzero((weight != panel.baseline).any(1) & weight.any(1))
    if len(again) and panel.grid.frequency != "yearly":
        part = panel.take(again)
        second = _against(fit_ordinary(replace(part, baseline=weight[again] > 0, weight=weight[again])), part)
        for name, values in vars(second).items():
            getattr(shocks, name)[again] = values
    return _leaving_enough(shocks, panel)


def _leaving_enough(shocks: Shocks, panel: Panel) -> Shocks:
    """Where little would be left, there is too little to tell a shock by, and the weights go back towards 1."""
    left = (shocks.weight * ~shocks.outdated * panel.baseline).sum(1, keepdims=True) / panel.grid.per_year
    needed = FEWEST_YEARLY if panel.grid.frequency == "yearly" else ENOUGH_YEARS
    weight = 1 - (1 - shocks.weight) * np.clip((left - needed) / TAPER_YEARS + 0.5, 0, 1) ** 2
    outdated = shocks.outdated & (left >= needed)
    return replace(shocks, weight=weight, sign=shocks.sign * (weight == 0), outdated=outdated)


def _against(fit: OrdinaryYear, panel: Panel) -> Shocks:
    layout = fit.layout
    yearly = panel.grid.frequency == "yearly"
    noise = YEARLY.brisk_pace() if yearly else CHOSEN.state_noise(USUAL_PACE)
    deaths = np.where(panel.baseline, panel.counts, 0)
    exposed = layout.by_step(fit.pattern * panel.baseline)
    level = np.log(np.maximum(layout.by_step(fit.expected * panel.baseline), TINY) / np.maximum(exposed, TINY))
    departure, precision = departures(fit, deaths, panel.baseline * 1.0)
    values = level + departure

    step_weight, outdated_steps, shifting = _step_weights(values, precision, layout.step_years, noise)
    level, variance = smooth(values, precision * step_weight * ~outdated_steps, layout.step_years, noise).averaged()
    fit = replace(fit, trend=np.exp(layout.from_steps(level)), trend_variance=layout.from_steps(variance))
    outdated = outdated_steps[:, layout.step] & panel.baseline
    z = _run_scores(fit, deaths, panel.baseline & ~outdated)
    of_step = step_weight[:, layout.step]
    weight = _tapered(np.abs(z), RUN_SUSPECT, RUN_SHOCK) * of_step
    weight[weight < LEAST_WEIGHT] = 0
    step_sign = np.sign(values - level)[:, layout.step]
    sign = np.where(np.abs(z) > RUN_SUSPECT, np.sign(z), step_sign).astype(np.int8)
    return Shocks(weight, sign * (weight == 0) * panel.baseline, outdated, fit.expected, shifting)


def _tapered(z: np.ndarray, full: np.ndarray | float, none: np.ndarray | float) -> np.ndarray:
    return np.clip((none - z) / (none - full), 0, 1)


def _step_weights(values: np.ndarray, precision: np.ndarray, years: float, noise: StateNoise) -> tuple[np.ndarray, ...]:
    """Each step's weight by how far it lies from its prediction, the outdated steps, and the shifting series."""
    count, steps = values.shape
    known = precision > 0
    years_known = known.cumsum(1) * years
    start = median(np.where(known & (years_known <= FIRST_YEARS), values, np.nan), 1)
    state = State.first(np.nan_to_num(start), FIRST_SD**2, noise)
    weights = np.ones((count, steps))
    elapsed, gap, rejected, direction, struck = np.zeros((5, count))
    first_rejected, change = np.zeros((2, count), dtype=int)
    for step in range(steps):
        state = state.advanced(elapsed, noise)
        surprise = (values[:, step] - state.level[0]) * known[:, step]
        z = surprise * np.sqrt(precision[:, step] / (1 + state.p11[0] * precision[:, step]))
        suspicion = np.abs(z) * (1 + SEARCH.aftershock * struck * (z > 0))
        weight = _tapered(suspicion, SEARCH.suspect, SEARCH.shock)
        least = np.where(z < 0, LEAST_DIP, LEAST_RISE)
        weight = np.maximum(weight, _tapered(np.abs(surprise), least / 2, least))

        # How long the steps have been rejected on one side, without a break.
        side = np.sign(z) * (weight < REJECTED_WEIGHT)
        turned = known[:, step] & (side != direction)
        direction = np.where(turned, side, direction)
        first_rejected[turned] = step
        # A level that is new on both sides of a gap, or just after one, may have been so all through it.
        rejected = np.where(turned, 0, rejected) + (years + gap * (side > 0)) * np.abs(side)
        gap = np.where(known[:, step], 0, gap + elapsed)
        lasts = (
            known[:, step]
            & (step > first_rejected)
            & (rejected > np.where(direction > 0, LONGEST_SHOCK_YEARS, max(LONGEST_DIP_YEARS, years)))
        )
        is_large = np.abs(surprise) > LEAST_CHANGE
        lasts &= is_large | (direction < 0)
        if lasts.any():
            at_new_level = np.abs(values - values[:, step, None]) < LEAST_CHANGE
            weights[lasts[:, None] & at_new_level & (np.arange(steps) >= first_rejected[:, None])] = weight[lasts] = 1
            change = np.where(lasts & is_large, first_rejected, change)
            state = state._replace(p11=state.p11 + lasts * surprise**2)
            rejected[lasts] = direction[lasts] = 0

        struck = np.maximum(
            struck * np.exp(-elapsed / SEARCH.memory), (1 - weight) * np.clip(surprise / STRIKE, 0, 1) ** 2
        )
        weights[:, step] = weight
        state = state.updated(values[:, step], precision[:, step] * weight)
        elapsed = np.where(known[:, step], years, elapsed)
    before = np.arange(steps) < change[:, None]
    has_enough = (known & ~before).sum(1) * years >= max(ENOUGH_YEARS, FEWEST_YEARLY * years)
    shifting = ((change > 0) & ~has_enough) | (rejected >= max(2 * years, SHIFTING_YEARS))
    return weights, before & has_enough[:, None], shifting


def _run_scores(fit: OrdinaryYear, deaths: np.ndarray, used: np.ndarray) -> np.ndarray:
    """For each period in a run of high or of low ones, the z-score of the run's total. Otherwise 0."""
    layout = fit.layout
    mean = fit.expected * used
    sd = mean * np.sqrt(layout.from_slots(fit.variation.overdispersion) + fit.season_variance)
    standard = (deaths - mean) / np.sqrt(mean + sd * sd + TINY) * used
    slack = SLACK * min(np.sqrt(layout.days / 7), 1)
    series = np.arange(len(used)).repeat(used.shape[1])
    scores = np.zeros(used.shape)
    for sign in (-1, 1):
        # A run is a stretch that no part can be cut from without lowering its sum.
        gain = np.cumsum(np.minimum(sign * standard, MOST) - slack * used, axis=1)
        earlier = np.pad(gain[:, :-1], [(0, 0), (1, 0)])
        rising = gain > np.minimum.accumulate(earlier, axis=1)
        rising &= np.maximum.accumulate(gain[:, ::-1], axis=1)[:, ::-1] > earlier
        first, last = consecutive(rising.ravel(), series)
        promising = gain.ravel()[last] - earlier.ravel()[first] > RUN_SUSPECT - 2 * SLACK
        first = first[promising]
        last = last[promising]
        sizes = last - first + 1
        run = np.arange(len(first)).repeat(sizes)
        cells = np.divmod(ranges(first, sizes), used.shape[1])
        observed, expected, beyond, drift = (
            np.bincount(run, each, len(first))
            for each in (
                deaths[cells] * used[cells],
                mean[cells],
                sd[cells],
                mean[cells] * np.sqrt(np.asarray(fit.trend_variance)[cells]),
            )
        )
        share = replace(fit.variation, lasting=fit.variation.lasting[series[first], 0]).variance_of_mean(sizes)
        lasting = beyond**2 * share
        # Only a rise is allowed its long tail: the lower tail of a skewed sum is too short to be trusted far out.
        total = Skewed(
            expected,
            expected + lasting + drift**2,
            (sign > 0) * (expected + CHOSEN.skew * np.sqrt(share) * lasting**1.5),
        )
        z = total.score(observed)[run]
        scores[cells] = np.where(sign * z > np.abs(scores[cells]), z, scores[cells])
    return scores * used
