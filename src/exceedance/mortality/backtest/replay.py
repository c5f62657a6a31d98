"""Replay each series' own history under every model, and redo its total excess under other baselines."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import AUTO, MODELS
from exceedance.core.tables import Tables, stack_frames, statuses
from exceedance.mortality.backtest.alarm_trials import alarm_backtest, alarm_trials
from exceedance.mortality.models import run
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.terms import years_spanned
from exceedance.mortality.observations.panel import Batch, Panel, extent, last_true
from exceedance.mortality.observations.stretches import NOT_A_TIME
from exceedance.stats.groups import ratio
from exceedance.stats.sides import blank_other_side, tails_of


class Backtest(NamedTuple):
    #: At most this many of the baseline's last years are replayed, each from at least so many before it.
    test_years: int
    min_training_years: int
    #: The other lengths of baseline under which the excess is worked out again.
    other_lengths: tuple[int, ...]


YEARLY = Backtest(test_years=10, min_training_years=5, other_lengths=(5, 10, 15, 20))
SEASONAL = Backtest(test_years=4, min_training_years=3, other_lengths=(3, 5, 7, 10))
WHOLE_YEAR = "all year"
SEASONS = (WHOLE_YEAR, "Jan–Mar", "Apr–Jun", "Jul–Sep", "Oct–Dec", "yearly total")
#: The shares of counts that should lie under each of these limits, for the calibration plot.
CLAIMS = np.array([0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99])
POWER = 0.8
FURTHEST_AHEAD = 5


def run_backtest(
    batch: Batch, series: pd.DataFrame, set_aside: np.ndarray, season: np.ndarray | bool, settings: Mortality
) -> Iterator[Tables]:
    """`series` are the batch's, and `season` says whether its model fits seasonal waves to each.

    The shocks that its model `set_aside` are not replayed, and are left out by the others.
    """
    chosen = np.flatnonzero(series["replayed"].to_numpy() & (batch.panel.baseline.sum(1) > batch.grid.per_year))
    if not len(chosen):
        return
    whole = batch.panel.take(chosen)
    panel = replace(whole, baseline=whole.baseline & ~set_aside[chosen])
    sids = series["sid"].to_numpy()[chosen]
    yearly = panel.grid.frequency == "yearly"
    season = season[chosen] if isinstance(season, np.ndarray) else season
    plain = ForecastOptions(tails_of(settings.level, "two-sided"))

    def options(model: str, owner: np.ndarray) -> ForecastOptions:
        """The model in use is replayed as it is used."""
        if model != batch.model:
            return plain
        return replace(plain, season=season[owner] if isinstance(season, np.ndarray) else season)

    valid = [name for name, model in MODELS.items() if panel.grid.frequency in model.frequencies]
    trials, owner = _trials(panel)
    for model in valid if settings.backtest else dict.fromkeys([batch.model, *_compared_models(panel)]):
        if len(owner):
            forecast = run(model, _as_usual(model, trials), options(model, owner))
            yield _score_trials(model, trials, sids[owner], forecast)
            if model == batch.model and not yearly:
                is_total = series["is_total"].to_numpy()[chosen][owner]
                yield {
                    "alarm_trials": alarm_trials(trials, forecast, sids[owner], is_total, plain.tails[0], settings.sign)
                }
    finished = ~batch.spread("unfinished", False)[chosen]
    yield {
        "sensitivity": stack_frames(list(_alternatives(whole, panel.baseline, finished, sids, batch.model, options)))
    }
    if yearly and batch.model != AUTO:
        yield {"second_opinion": _second_opinion(batch, chosen, series.iloc[chosen], settings)}


def _backtest_for(panel: Panel) -> Backtest:
    return YEARLY if panel.grid.frequency == "yearly" else SEASONAL


def _compared_models(panel: Panel) -> list[str]:
    return [name for name, model in MODELS.items() if panel.grid.frequency in model.compared_for]


def _second_opinion(batch: Batch, chosen: np.ndarray, series: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """The monitored years under the default model, whose limits hold further ahead than a line's."""
    panel = batch.panel.take(chosen)
    forecast = run(AUTO, panel, ForecastOptions(tails_of(settings.level, settings.side)))
    limits = blank_other_side({name: getattr(forecast, name) for name in ("expected", "lower", "upper")}, settings.side)
    cells = panel.monitored & ~np.isnan(panel.counts + forecast.expected) & ~batch.spread("unfinished", False)[chosen]
    table = {
        "sid": series["sid"].to_numpy()[np.nonzero(cells)[0]],
        "time": batch.spread("time", NOT_A_TIME)[chosen][cells],
        "observed": panel.counts[cells],
        **{name: each[cells] for name, each in limits.items()},
    }
    if settings.suppress:
        table["hidden"] = batch.spread("hidden", 0)[chosen][cells]
    return pd.DataFrame(table).assign(status=statuses(table["observed"], table["lower"], table["upper"]))


def _as_usual(model: str, panel: Panel) -> Panel:
    """The panel with the history and the population that the model takes."""
    history = MODELS[model].history
    per_year = panel.grid.per_year
    length = history[0] * per_year + history[1] if history else panel.counts.shape[1]
    recent = np.arange(panel.counts.shape[1]) > last_true(panel.baseline)[:, None] - round(length)
    population = panel.population if MODELS[model].rates else None
    return replace(panel, baseline=panel.baseline & recent, population=population)


def _trials(panel: Panel) -> tuple[Panel, np.ndarray]:
    """A row for each series and replayed year, which is monitored from the years before it; and each row's series."""
    grid = panel.grid
    part = extent(panel.baseline)
    yearly = grid.frequency == "yearly"
    step = round(grid.per_year)
    back = (last_true(panel.baseline)[:, None] - np.arange(part.start, part.stop)) // step
    used = panel.baseline[:, None, part]
    year = np.arange(_backtest_for(panel).test_years)[:, None]
    # Yearly counts are replayed as far ahead as they are monitored, which is where a straight line fails.
    ahead = np.clip(last_true(panel.monitored) - last_true(panel.baseline), 1, FURTHEST_AHEAD if yearly else 1)
    before = used & (back[:, None] > year)
    during = used & (back[:, None] <= year) & (back[:, None] > year - ahead[:, None, None])
    owner, trial = np.nonzero(
        (before.sum(2) >= 0.95 * _backtest_for(panel).min_training_years * step) & (during.sum(2) > step / 2)
    )
    before = before[owner, trial]
    during = during[owner, trial]
    # Every array of the panel goes into the trials, so that none can be forgotten.
    trials = panel.between(part).take(owner)
    return replace(trials, baseline=before, monitored=during, held_out=~before & ~during, ahead=None), owner


def _score_trials(model: str, trials: Panel, sids: np.ndarray, forecast: Forecast) -> Tables:
    """Each replayed period and total beside its limits, which `pooled` scores."""
    judged = trials.monitored & ~np.isnan(forecast.upper)
    row, column = np.nonzero(judged)
    cells = [each[judged] for each in (trials.counts, forecast.expected, forecast.lower, forecast.upper)]
    rows = [_outcomes(sids[row], 0, *cells)]
    if trials.grid.frequency != "yearly":
        quarter = trials.grid.first_days.astype("datetime64[M]").astype(int) % 12 // 3
        rows.append(rows[0].assign(season=1 + quarter[column]))
        has = np.flatnonzero(judged.any(1))
        sums = [each.sum(1, where=judged)[has] for each in (trials.counts, forecast.expected)]
        limits = [each[has, last_true(judged)[has]] for each in forecast.running_total(judged)]
        rows.append(_outcomes(sids[has], len(SEASONS) - 1, *sums, *limits))
    table = pd.concat(rows).assign(model=model)
    under = (special.ndtr(forecast.z[judged])[:, None] <= CLAIMS).sum(0)
    return {
        "trials": table,
        "calibration": pd.DataFrame({"model": model, "claimed": CLAIMS, "under": under, "periods": len(row)}),
    }


def _outcomes(sid: np.ndarray, season: int, *columns: np.ndarray) -> pd.DataFrame:
    names = ("observed", "expected", "lower", "upper")
    return pd.DataFrame({"sid": sid, "season": season, **dict(zip(names, columns, strict=True))})


def score_backtest(tables: Tables, settings: Mortality) -> Tables:
    """The `backtest` and `calibration` tables of all replayed series, from their trials."""
    tables = dict(tables)
    if len(alarms := tables.pop("alarm_trials", pd.DataFrame())):
        tables["alarm_backtest"] = alarm_backtest(alarms, settings.false_alarm_rate)
    if "trials" not in tables or tables["trials"].empty:
        return {name: table for name, table in tables.items() if name not in ("trials", "calibration")}
    rows = tables["trials"]
    frequency = tables["series"]["frequency"].to_numpy()[rows["sid"]]
    observed = rows["observed"]
    lower = rows["lower"]
    upper = rows["upper"]
    missed = np.maximum(lower - observed, 0) + np.maximum(observed - upper, 0)
    measures = rows[["sid", "model", "season", "observed"]].assign(
        frequency=frequency,
        covered=missed == 0,
        above=observed > upper,
        score=upper - lower + 2 / (1 - settings.level) * missed,
        needed=upper - observed,
    )
    groups = measures.groupby(["frequency", "model", "season"])
    table = groups.agg(
        series=("sid", "nunique"), periods=("sid", "size"), coverage=("covered", "mean"), false_alarms=("above", "mean")
    )
    each = measures.groupby(["frequency", "model", "season", "sid"])
    detectable = ratio(each["needed"].quantile(POWER), each["observed"].mean())
    table = table.assign(
        interval_score=ratio(groups["score"].sum(), groups["observed"].sum()),
        detectable=detectable.groupby(table.index.names).median(),  # type: ignore[attr-defined]
    ).reset_index()
    table["season"] = np.take(SEASONS, table["season"])
    each_own = detectable.rename("detectable").reset_index().query("season == 0")  # type: ignore[attr-defined]
    each_own = each_own.merge(tables["series"][["sid", "model"]]).sort_values("sid", ignore_index=True)
    tables = tables | {"detectable": each_own[["sid", "detectable"]]}
    curve = tables["calibration"].groupby(["model", "claimed"], as_index=False).sum()
    curve = curve.assign(observed=ratio(curve["under"], curve["periods"])).drop(columns="under")
    return {name: each for name, each in tables.items() if name != "trials"} | {"backtest": table, "calibration": curve}


def _alternatives(
    panel: Panel,
    is_ordinary: np.ndarray,
    finished: np.ndarray,
    sids: np.ndarray,
    own: str,
    options: Callable[[str, np.ndarray], ForecastOptions],
) -> Iterator[pd.DataFrame]:
    """The excess over the monitored period under each reasonable model and each length that the baseline allows."""
    spanned = years_spanned(panel)
    lengths = np.array(_backtest_for(panel).other_lengths, dtype=float)
    owner, which = np.nonzero(np.append(0, lengths[:-1]) < spanned[:, None] - 0.5)
    years = np.minimum(lengths[which], spanned[owner])
    rows = panel.take(owner)
    recent = (
        np.arange(rows.counts.shape[1]) > (last_true(rows.baseline) - np.rint(years * panel.grid.per_year))[:, None]
    )
    rows = replace(rows, baseline=rows.baseline & recent)
    judged = rows.monitored & ~np.isnan(rows.counts) & finished[owner]
    # An average has no trend, so it is reasonable over a few years only.
    for model in dict.fromkeys([*([] if MODELS[own].history else [own]), *_compared_models(panel)]):
        used = rows if MODELS[model].is_robust else replace(rows, baseline=rows.baseline & is_ordinary[owner])
        expected = run(model, used, options(model, owner)).expected.sum(1, where=judged)
        excess = rows.counts.sum(1, where=judged) - expected
        table = {"sid": sids[owner], "model": model, "years": years.round(1), "expected": expected, "excess": excess}
        yield pd.DataFrame(table | {"p_score": 100 * ratio(excess, expected)})[
            (expected > 0) & (years <= MODELS[model].longest_compared)
        ]
