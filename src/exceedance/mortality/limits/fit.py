"""Run each series' model by each method, and lay the answers out as tables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from exceedance.config.base import Method
from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import MODELS
from exceedance.core.estimates import parameter_table, predictive_table
from exceedance.core.tables import LIMITS, Tables, by_series, join_blocks, key_names, random_streams, stack_frames
from exceedance.core.text import fold
from exceedance.mortality.alarm.budget import shared_evidence
from exceedance.mortality.alarm.evidence import with_errors
from exceedance.mortality.alarm.tolls import event_table, season_table
from exceedance.mortality.alarm.watch import watch
from exceedance.mortality.backtest.replay import run_backtest
from exceedance.mortality.baseline.description import describe_baselines, exclusions
from exceedance.mortality.baseline.holidays import allowing_for_holidays
from exceedance.mortality.baseline.shocks import leave_out, shock_codes
from exceedance.mortality.limits.adjustments import allowing_for_delay, reconcile_totals, totals_allowing_for_delay
from exceedance.mortality.limits.totals import CUMULATIVE, Totals
from exceedance.mortality.models import run
from exceedance.mortality.models.forecast import Forecast, ForecastOptions, Prediction
from exceedance.mortality.observations.ages import OLDEST, age_span
from exceedance.mortality.observations.panel import Batch, batches
from exceedance.schema.mortality import explaining
from exceedance.stats.sides import blank_other_side, tails_of

if TYPE_CHECKING:
    from exceedance.mortality.exposures.tables import ExposureTables

YOUNGEST_WITH_WAVE = 15


def fit(block: Tables, settings: Mortality) -> Tables:
    """The fit step."""
    laid_out = list(batches(block, settings))
    found = np.zeros(len(block["observations"]), dtype=np.int8)
    forecasts = [_forecast(block, batch, settings.method[0], settings) for batch in laid_out]
    for batch, forecast in zip(laid_out, forecasts, strict=True):
        if forecast.search:
            found[batch.rows] = batch.gather(shock_codes(batch.panel, forecast))
    rows = leave_out(block["observations"], found)
    block = block | {"observations": rows, "series": describe_baselines(block["series"], rows, settings)}

    parts = list(_tabulate(block, laid_out, forecasts, settings.method[0], settings))
    for method in settings.method[1:]:
        forecasts = [_forecast(block, batch, method, settings) for batch in laid_out]
        parts += _tabulate(block, laid_out, forecasts, method, settings)
    for batch in laid_out:
        season = _has_season(block["keys"].iloc[batch.members], settings)
        parts += run_backtest(batch, block["series"].iloc[batch.members], batch.spread(found, 0) > 0, season, settings)
    ordered = {name: by_series(table) for name, table in join_blocks(parts).items()}
    return {
        name: table for name, table in block.items() if name not in ("observations", "parts", "exposures")
    } | ordered


def _tabulate(
    block: Tables, laid_out: list[Batch], forecasts: list[Forecast], method: Method, settings: Mortality
) -> Iterator[Tables]:
    """One method's forecasts, as parts of tables."""
    series = block["series"]
    rows = block["observations"]
    columns = _Columns(len(rows), settings)
    muted = dict[str, np.ndarray]()
    fitted = []
    for batch, forecast in zip(laid_out, forecasts, strict=True):
        members = series.iloc[batch.members]
        sids = members["sid"].to_numpy()
        totals = Totals(batch, forecast, settings)
        limits = blank_other_side({name: getattr(forecast, name) for name in LIMITS} | forecast.columns, settings.side)
        calm = _calm_level(batch, forecast, settings)
        ordinary = with_errors(batch.panel, forecast, tails_of(settings.level, settings.side)[0])
        watched = watch(batch, ordinary, calm, settings)
        exposures = _explain(block, batch, forecast, calm, settings)
        with_sums = exposures.with_sums if exposures else pd.DataFrame
        if exposures:
            limits |= exposures.of_periods()
        if calm:
            limits |= {"calm_expected": calm.expected, "calm_upper": calm.upper}
            yield {"season_tolls": with_sums(season_table(batch, sids, calm, bool(settings.suppress)))}
        if method == settings.method[0]:
            events = event_table(batch, sids, watched, replace(ordinary, expected=forecast.expected), calm, settings)
            if exposures:
                events = exposures.with_sums_between(events, watched.events.first, watched.events.last + 1)
            evidence = watched.alarm_p, watched.calm_p
            yield {
                "shared": shared_evidence(members, batch.grid, *evidence, forecast.expected, settings.false_alarm_rate),
                "events": events,
                **(exposures.tables() if exposures else {}),
            }
        scores = {"z": forecast.z, "alarm_p": watched.alarm_p, "calm_p": watched.calm_p}
        for name, cells in (limits | scores | totals.cumulative()).items():
            columns.fill(name, batch.rows, batch.gather(cells))
        for note, cells in forecast.muted.items():
            muted.setdefault(note, np.zeros(len(rows), dtype=bool))[batch.rows] = batch.gather(cells)
        details = forecast.details | totals.lately() | (exposures.of_series() if exposures else {})
        fitted.append(pd.DataFrame({"sid": sids, "reason": forecast.reasons, **details}))

        for table in totals.tables(members):
            yield {"totals": with_sums(table).assign(method=_methods(method, len(table), settings))}
        if forecast.parameters:
            yield {"parameters": parameter_table(sids, method, *forecast.parameters)}
        if forecast.predictive and method != "frequentist":
            yield {"predictive": predictive_table(sids, method, *forecast.predictive)}

    why_muted = np.zeros(len(rows), dtype=np.int8)
    for code, mask in enumerate(muted.values(), start=1):
        why_muted[mask] = code
    labels = {
        "method": _methods(method, len(rows), settings),
        "muted": pd.Categorical.from_codes(why_muted, ["", *muted]),
    }
    table = pd.DataFrame({**rows.drop(columns=["held_out", "searched"]), **labels, **columns.all()}, copy=False)
    yield {"limits": table}
    if method == settings.method[0]:
        yield {"series": _describe_series(series, fitted), "exclusions": exclusions(table)}


def _forecast(block: Tables, batch: Batch, method: Method, settings: Mortality) -> Forecast:
    keys = block["keys"].iloc[batch.members]
    options = ForecastOptions(
        tails_of(settings.level, settings.side),
        method,
        settings.draws,
        partial(random_streams, keys, settings.seed),
        settings.prior,
        _has_season(keys, settings),
    )
    forecast = run(batch.model, batch.panel, options)
    if settings.holidays:
        forecast = allowing_for_holidays(forecast, batch.panel, batch.spread("holiday_factor", 1.0), options.tails[0])
    if settings.total_over or settings.standardise:
        forecast = reconcile_totals(forecast, batch, keys["sid"].to_numpy(), block["parts"], options.tails[0])
    if settings.has_delay:
        forecast = totals_allowing_for_delay(allowing_for_delay(forecast, batch, options.tails[0]), batch)
    return forecast


def _calm_level(batch: Batch, forecast: Forecast, settings: Mortality) -> Prediction | None:
    """A search for a fall has no use for it."""
    if not forecast.calm or settings.sign < 0:
        return None
    calm = forecast.calm()
    tail = tails_of(settings.level, settings.side)[0]
    if settings.holidays:
        calm = allowing_for_holidays(calm, batch.panel, batch.spread("holiday_factor", 1.0), tail)
    return allowing_for_delay(calm, batch, tail) if settings.has_delay else calm


def _explain(
    block: Tables, batch: Batch, forecast: Forecast, calm: Prediction | None, settings: Mortality
) -> "ExposureTables | None":
    if not settings.causes:
        return None
    from exceedance.mortality.exposures.explanation import Explanation
    from exceedance.mortality.exposures.tables import ExposureTables

    return ExposureTables(Explanation(block, batch, forecast, settings), block["series"], calm)


def _has_season(keys: pd.DataFrame, settings: Mortality) -> np.ndarray | bool:
    """As the config says. Otherwise yes, but EuroMOMO fits no wave to children."""
    if settings.season is not None:
        return settings.season
    if not (settings.traits.no_season_for_children and settings.age_key):
        return True
    [ages] = [name for name in key_names(keys) if fold(name) == fold(settings.age_key)]
    return np.array([(age_span(label) or (0, OLDEST))[1] >= YOUNGEST_WITH_WAVE for label in keys[ages].tolist()])


class _Columns:
    """The numbers of the limits table, which are the same columns whether or not any series could be fitted."""

    def __init__(self, size: int, settings: Mortality) -> None:
        own = MODELS[settings.model].columns if settings.model in MODELS else ()
        cumulative = (
            f"cumulative_{name}" for name in (*CUMULATIVE, *(["excess_rate"] if settings.has_population else []))
        )
        self._size = size
        self._names = (*LIMITS, *own, "calm_expected", "calm_upper", "z", "alarm_p", "calm_p", *cumulative)
        self._names += tuple(explaining(settings.causes))
        self._found: dict[str, np.ndarray] = {}

    def fill(self, name: str, rows: np.ndarray | slice, values: np.ndarray) -> None:
        if len(values) == self._size:
            self._found[name] = values
        else:
            self._column(name)[rows] = values

    def all(self) -> dict[str, np.ndarray]:
        return {name: self._column(name) for name in self._names}

    def _column(self, name: str) -> np.ndarray:
        if name not in self._found:
            self._found[name] = np.full(self._size, np.nan)
        return self._found[name]


def _methods(method: Method, size: int, settings: Mortality) -> pd.Categorical:
    return pd.Categorical.from_codes(np.full(size, settings.method.index(method), dtype=np.int8), settings.method)


def _describe_series(series: pd.DataFrame, fitted: list[pd.DataFrame]) -> pd.DataFrame:
    if not fitted:
        return series.assign(lately_p_score=np.nan, lately_z=np.nan)
    details = stack_frames(fitted).set_index("sid").reindex(series["sid"]).set_axis(series.index)
    texts = details.select_dtypes(["str", "object"]).fillna("")
    return series.assign(**{**details, **texts, "reason": series["reason"].astype("str") + texts["reason"]})
