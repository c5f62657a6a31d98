"""Give each series of deaths its exposures, from whichever files hold them."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core import periods
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables, by_series, series_names, stack_frames
from exceedance.core.text import fold, quoted
from exceedance.ingest import exposures
from exceedance.mortality.observations.calendars import SUNDAY
from exceedance.mortality.observations.shared_keys import shared_keys


def with_exposures(tables: Tables, settings: Mortality) -> Tables:
    """The tables with all of them in `exposures`, and with the last day of each series' temperatures."""
    if others := set(tables["series"]["frequency"]) - {"", *exposures.DAYS}:
        raise InputError(
            f"Temperature and influenza can explain daily or weekly counts, but not {min(others)} ones.\n"
            "Set frequency: weekly, or leave the exposures out."
        )
    parts = [tables["exposures"]] if "exposures" in tables else []
    for reading in settings.exposures:
        source = exposures.read(reading, settings.degrees)
        pairs = _pairs(tables["keys"], source["keys"], reading.input[0].name)
        parts.append(pairs.merge(source["exposures"].rename(columns={"sid": "source"})).drop(columns="source"))
        tables = tables | {name: stack_frames([tables[name], source[name]]) for name in ("inputs", "dropped")}
    rows = pd.concat(parts, ignore_index=True)
    if settings.as_of:
        rows = rows[rows["time"] <= periods.span(settings.as_of, "daily", settings.calendar)[1]]

    temperatures = rows[rows["exposure"] == exposures.TEMPERATURE]
    last_days = temperatures["time"] + pd.to_timedelta(temperatures["days"] - 1, "D")
    series = tables["series"].assign(
        exposed_until=last_days.groupby(temperatures["sid"])
        .max()
        .reindex(tables["series"]["sid"])
        .to_numpy("datetime64[s]"),
        degrees=np.select(
            [rows["is_fahrenheit"].any(), settings.has_temperature], ["fahrenheit", "celsius"], ""
        ).item(),
    )
    rows = rows.drop(columns="is_fahrenheit").astype({"exposure": "category"})
    return tables | {"series": series, "exposures": by_series(rows)}


def refuse_weeks_in_doubt(as_read: Tables, settings: Mortality) -> None:
    """A Sunday may start its week or end it, and temperatures that are six days out hide a heatwave."""
    is_weekly = set(as_read["series"]["frequency"]) == {"weekly"}
    is_assumed = settings.exposures and "calendar" not in settings.model_fields_set
    if is_assumed and is_weekly and (as_read["observations"]["time"].dt.day_of_week == SUNDAY).all():
        raise InputError(
            "Every week of the deaths is dated on a Sunday, so it is not clear which days' exposures belong to it.\n"
            "Set calendar: mmwr if the weeks start on those Sundays, or calendar: iso if they end on them."
        )


def _pairs(keys: pd.DataFrame, theirs: pd.DataFrame, file: str) -> pd.DataFrame:
    """Each `sid` of the deaths beside its `source` in a file of exposures. A series that has none has a gap."""
    remedy = "List under exposures.columns.by the columns that have the same names in columns.by."
    matching = [own for own, _ in shared_keys(keys, theirs, file, remedy)]
    sources = pd.Index(map(fold, series_names(theirs))).get_indexer(
        [*map(fold, series_names(keys[["sid", *matching]]))]
    )
    if (sources < 0).all():
        raise InputError(
            f"{file} has {quoted(series_names(theirs).tolist())}, and the deaths have none of those.\n"
            "Spell the places alike in both files."
        )
    return pd.DataFrame({"sid": keys["sid"], "source": sources})
