"""From the counts as read to the series that are analysed: one count for each period, with totals beside strata."""

import numpy as np

from exceedance.config.mortality import Mortality
from exceedance.core.tables import Tables
from exceedance.mortality.baseline.schedule import check_windows
from exceedance.mortality.observations import delay
from exceedance.mortality.observations.calendars import in_one_calendar
from exceedance.mortality.observations.rollup import account_for_part_periods, to_whole_periods, up_to_date
from exceedance.mortality.observations.strata import refuse_totals_beside_hidden_counts, widest_totals, with_totals
from exceedance.mortality.observations.stretches import Runs
from exceedance.mortality.observations.suppression import disguise_small_counts

#: Unless the config asks for all, the largest series are replayed, up to about this many rows.
REPLAYED_ROWS = 60_000


def prepare(tables: Tables, settings: Mortality) -> Tables:
    """The step that turns the counts as read into one count for each series and whole period."""
    tables = up_to_date(in_one_calendar(tables, settings.calendar), settings)
    as_read = tables
    tables = tables | {"observations": tables["observations"].drop(columns=["file", "line"])}
    counted = to_whole_periods(delay.latest_counts(tables), settings)
    counted = account_for_part_periods(counted, as_read, settings)
    if settings.suppress:
        refuse_totals_beside_hidden_counts(counted, settings)
        counted = disguise_small_counts(counted, settings)
    tables = delay.correct_for_delay(counted, tables["observations"], settings)
    if settings.population:
        from exceedance.mortality.observations.population import with_population

        tables = with_population(tables, settings)
    if settings.causes:
        from exceedance.mortality.exposures.matching import refuse_weeks_in_doubt, with_exposures

        refuse_weeks_in_doubt(as_read, settings)
        tables = with_exposures(tables, settings)
    if settings.total_over or settings.standardise:
        tables = with_totals(tables, settings)
    check_windows(tables, settings)
    return tables | {
        "series": tables["series"].assign(
            replayed=_series_to_replay(tables, settings), is_total=widest_totals(tables["keys"], settings)
        )
    }


def _series_to_replay(tables: Tables, settings: Mortality) -> np.ndarray | bool:
    if settings.backtest is not None:
        return settings.backtest
    runs = Runs.of(tables["series"], tables["observations"])
    order = np.argsort(-runs.reduce(np.fmax, tables["observations"]["value"].to_numpy(), 0.0), kind="stable")
    return (np.cumsum(runs.sizes[order]) - runs.sizes[order] < REPLAYED_ROWS)[np.argsort(order)]
