"""From the counts as read to the series that are analysed: one count for each period, with totals beside strata."""

import numpy as np

from exceedance.config.mortality import Mortality
from exceedance.mortality.baselines.schedule import check_windows
from exceedance.mortality.preparing import delay
from exceedance.mortality.preparing.calendars import in_one_calendar
from exceedance.mortality.preparing.rollup import regular, up_to_date
from exceedance.mortality.preparing.strata import refuse_totals_beside_hidden_counts, widest_totals, with_totals
from exceedance.mortality.preparing.suppression import disguised
from exceedance.mortality.stretches import Runs
from exceedance.tables import Tables

#: Unless the config asks for all, the largest series are replayed, up to about this many rows.
REPLAYED_ROWS = 60_000


def prepare(tables: Tables, settings: Mortality) -> Tables:
    tables = up_to_date(in_one_calendar(tables, settings.calendar), settings)
    counted = regular(delay.latest_counts(tables), settings)
    if settings.suppress:
        refuse_totals_beside_hidden_counts(counted, settings)
        counted = disguised(counted, settings)
    tables = delay.corrected(counted, tables["observations"], settings)
    if settings.population:
        from exceedance.mortality.preparing.population import with_population

        tables = with_population(tables, settings)
    if settings.total_over or settings.standardise:
        tables = with_totals(tables, settings)
    check_windows(tables, settings)
    return tables | {
        "series": tables["series"].assign(
            replayed=_replayed(tables, settings), is_total=widest_totals(tables["keys"], settings)
        )
    }


def _replayed(tables: Tables, settings: Mortality) -> np.ndarray | bool:
    if settings.backtest is not None:
        return settings.backtest
    runs = Runs.of(tables["series"], tables["observations"])
    order = np.argsort(-runs.reduce(np.fmax, tables["observations"]["value"].to_numpy(), 0.0), kind="stable")
    return (np.cumsum(runs.sizes[order]) - runs.sizes[order] < REPLAYED_ROWS)[np.argsort(order)]
