"""A site's tables as arrays, with the settings and the background of each series."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from exceedance.config.base import Window
from exceedance.config.groundwater import Groundwater
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables, ranges
from exceedance.core.windows import ends, inside
from exceedance.groundwater.site import amounts
from exceedance.groundwater.site.options import Names, resolve
from exceedance.groundwater.site.samples import Samples

DAYS_PER_YEAR = 365.25
#: The least that 40 CFR 257.94(b) and 258.54(b) allow, taken where neither the config nor any dates give the rate.
SEMIANNUAL = 2
#: Series share a pooled background, and so a limit, only where they agree on all but these.
OWN_CHOICES = ("start", "end", "wells", "standard", "limit", "limit_from")


class Site:
    """Arrays have an entry per observation, per series or per background. A site is one block, so `sid` is an index."""

    def __init__(self, block: Tables, settings: Groundwater) -> None:
        self.settings = settings
        self.keys = block["keys"]
        self.observations = block["observations"]
        self.series = block["series"]
        self.count = len(block["series"])
        self.wells = Names(self.keys, "well")
        self.constituents = Names(self.keys, "constituent")
        self.profiles, self.profile = resolve(settings, self.wells, self.constituents)

        self.sid = self.observations["sid"].to_numpy().astype(np.int64)
        self.times = self.observations["time"].to_numpy()
        self.dated = self.times.dtype.kind == "M"
        self.time = self.as_time(self.times)
        self.nondetect = self.column("nondetect")
        value = self.column("value")
        self.value = np.where(self.nondetect & (value <= 0), np.nan, value)
        # A series with no limit may still have a trend or a standard, but one that could not be read has nothing.
        self.readable = self.series.get("readable", self.series["reason"] == "").to_numpy()

    def as_time(self, times: np.ndarray) -> np.ndarray:
        """Dates as years since 1970. Event numbers stay as they are."""
        return times.astype("datetime64[D]").astype(float) / DAYS_PER_YEAR if self.dated else times.astype(float)

    def moment(self, given: str) -> np.ndarray:
        """The first and last time that a moment in the config covers."""
        return self.as_time(np.array(ends(given, self.times)))

    @cached_property
    def joined(self) -> np.ndarray:
        """For each observation, the time after which an update has it in a background, or NaN."""
        return self.column("joined") if "joined" in self.observations else np.full(len(self.sid), np.nan)

    def column(self, name: str) -> np.ndarray:
        return self.observations[name].to_numpy()

    def has_role(self, role: str) -> np.ndarray:
        return (self.observations["role"] == role).to_numpy()

    def time_of(self, rows: np.ndarray) -> pd.api.extensions.ExtensionArray | np.ndarray:
        """The times of observations as the file gave them, and a blank for row -1."""
        return pd.api.extensions.take(self.times, rows, allow_fill=True)

    def time_text(self, rows: np.ndarray) -> list[str]:
        times = self.times[rows]
        return np.datetime_as_string(times, "D").tolist() if self.dated else [f"{each:.10g}" for each in times]

    def samples(self, kept: np.ndarray) -> Samples:
        """A sample for each series, of the observations kept."""
        rows = np.flatnonzero(kept & self.readable[self.sid])
        return self._samples(self.count, self.sid[rows], rows)

    @cached_property
    def record(self) -> Samples:
        """Every observation of each series."""
        return self._samples(self.count, self.sid, np.arange(len(self.sid)))

    @cached_property
    def so_far(self) -> np.ndarray:
        """Which observations were known by the end of the reporting period."""
        return inside(Window(end=self.settings.monitor.end), self.times)

    @cached_property
    def now(self) -> float:
        """The time that the report speaks of: that of the last observation so far, unless its date is a stray."""
        return float(self.time.max(initial=-np.inf, where=self.so_far & ~self.column("stray")))

    @cached_property
    def usual_gap(self) -> np.ndarray:
        """The median time between each series' routine samples, or NaN."""
        routine = self.record.where(~self.column("resample"))
        median_gap = np.full(self.count, np.nan)
        for batch, index in routine.alike(routine.sizes > 1):
            median_gap[batch] = np.median(np.diff(routine.time[index]), axis=1)
        return median_gap

    @cached_property
    def options(self) -> pd.DataFrame:
        """The choices of each series, with its constituent and unit."""
        table = pd.DataFrame(self.profiles).drop(columns=list(OWN_CHOICES))
        table = table.astype(dict.fromkeys(table.select_dtypes("str"), "category")).take(self.profile)
        unit = pd.factorize(self.series["unit"])[0]
        table = table.reset_index(drop=True).assign(constituent=self.constituents.codes, unit=unit)
        lower, upper = amounts.amounts_in_config(self, "limit", {})
        floor, ceiling = amounts.floor_and_ceiling(lower, upper, table)
        by_permit = ~(np.isnan(floor) & np.isnan(ceiling))
        if (one_ended := by_permit & np.isnan(floor + ceiling) & (table["side"] == "two-sided").to_numpy()).any():
            name = self.keys["constituent"].iloc[one_ended.argmax()]
            raise InputError(
                f"The limit for {name} has one end, but both are watched.\nGive a range such as 6.5-8.5, or set side."
            )
        starts = [self.moment(chosen["limit_from"])[0] if chosen["limit_from"] else -np.inf for chosen in self.profiles]
        permit_from = np.where(by_permit, np.take(starts, self.profile), np.inf)
        return table.assign(permit_lower=floor, permit_upper=ceiling, permit_from=permit_from)

    @cached_property
    def by_the_guidance(self) -> pd.DataFrame:
        """The choices for tolerance and confidence limits, which have no calibrated model."""
        return self.options.assign(model=self.options["model"].astype(object).replace("calibrated", "auto"))

    @cached_property
    def in_pool(self) -> np.ndarray:
        """Which series are background for other wells, and so are not judged."""
        is_pooled = np.zeros(self.count, dtype=bool)
        constituent = self.constituents.codes
        for number, chosen in enumerate(self.profiles):
            if chosen["wells"]:
                served = np.isin(constituent, constituent[self.profile == number])
                is_pooled |= served & np.isin(self.wells.codes, chosen["wells"])
        return is_pooled

    @cached_property
    def source(self) -> np.ndarray:
        """The number of each series' background."""
        own = np.where((self.options["background"] == "") | ~self.readable, np.arange(self.count), -1)
        if (own >= 0).all():
            return own
        table = self.options.assign(own=own)
        return table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()

    @cached_property
    def heads(self) -> np.ndarray:
        """The first series of each background."""
        return np.unique(self.source, return_index=True)[1]

    @cached_property
    def is_open(self) -> np.ndarray:
        """Which backgrounds are pooled and have no end, and so grow with each event."""
        endless = np.array([bool(chosen["wells"]) and not chosen["end"] for chosen in self.profiles])
        return np.bincount(self.source, endless[self.profile]) > 0

    @cached_property
    def background(self) -> Samples:
        """With the results that any update has taken in."""
        return self.pooled(self.in_background)

    @cached_property
    def in_background(self) -> np.ndarray:
        return self.has_role("baseline") | ~np.isnan(self.joined)

    @cached_property
    def background_as_known(self) -> Samples:
        """The same, with each updated result at the first time that it is in force."""
        background = self.background
        return replace(background, time=np.fmax(background.time, np.nextafter(self.joined[background.rows], np.inf)))

    def pooled(self, kept: np.ndarray) -> Samples:
        """A sample for each background, of the observations kept in the wells that it draws on."""
        heads = self.heads
        own = self.samples(kept)
        shared = (self.options["background"] != "").to_numpy()[heads] & self.readable[heads]
        users = [np.flatnonzero(~shared)]
        givers = [heads[~shared]]
        kind = self.options[["constituent", "unit"]].to_numpy()
        candidates = np.flatnonzero(self.in_pool)
        for number, head in zip(np.flatnonzero(shared), heads[shared], strict=True):
            alike = candidates[(kind[candidates] == kind[head]).all(axis=1)]
            givers.append(alike[np.isin(self.wells.codes[alike], self.profiles[self.profile[head]]["wells"])])
            users.append(np.full(len(givers[-1]), number))
        giver = np.concatenate(givers)
        sizes = own.sizes[giver]
        rows = own.rows[ranges(own.starts[giver], sizes)]
        owner = np.repeat(np.concatenate(users), sizes)
        order = np.lexsort((self.time[rows], owner)) if shared.any() else slice(None)
        return self._samples(len(heads), owner[order], rows[order])

    @cached_property
    def season(self) -> np.ndarray:
        """Each observation's quarter of the year, or its event's place in the year, from 0."""
        if self.dated:
            return self.times.astype("datetime64[M]").astype(np.int64) % 12 // 3
        return np.floor(self.time).astype(np.int64) % (self.settings.design.events_per_year or SEMIANNUAL)

    def _samples(self, count: int, owner: np.ndarray, rows: np.ndarray) -> Samples:
        return Samples(count, owner, rows, self.time[rows], self.value[rows], self.nondetect[rows])
