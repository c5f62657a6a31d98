"""What each result is judged by: the background and the site design as they were known on its day.

Such a pair is a *basis*. A frozen background at a site that does not change has one, and one more with each
update. An open background has a new one whenever it grows, so that no later value can rewrite a determination.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.groundwater.design.budget import allotments
from exceedance.groundwater.site.events import events_per_year
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site

#: Past this size, one more value barely moves a limit, and an open background is renewed as it grows by GROWTH.
#: The work then rises in step with a logger's record, and not with its square.
LONG_BACKGROUND = 500
GROWTH = 1.02


@dataclass(frozen=True)
class History:
    #: For each basis: its choices, the number of its background in `source`, and its part in the design.
    options: pd.DataFrame
    samples: Samples
    #: The basis of each observation, and the one that each background has now.
    of_row: np.ndarray
    current: np.ndarray
    #: For each basis, its twin without the unruled outliers. One that has none is its own twin.
    twin: np.ndarray


def history(site: Site, outliers: np.ndarray) -> History:
    """`outliers` marks the observations that are unruled outliers."""
    background = site.background
    count = background.count
    ready = _ready(site)
    growing = site.is_open & np.isfinite(ready)
    # The entries are the observations, followed by each background as it is now.
    source = np.append(site.source[site.sid], np.arange(count))
    time = np.append(np.where(site.in_pool[site.sid], site.now, site.time), np.full(count, site.now))
    # Results from before a background was long enough are judged by the first one that was.
    time = np.where(growing[source], np.maximum(time, ready[source]), time)

    design_times = np.unique(pd.unique(time[np.append(site.column("due"), np.ones(count, dtype=bool))]))
    stage_at, designs = _stages(site, design_times, ready)
    stage = stage_at[np.searchsorted(design_times, time).clip(max=len(design_times) - 1)]
    frozen_sizes = designs["frozen_size"].to_numpy()
    size = frozen_sizes[stage * count + source]
    size[growing[source]] = _known(background, source[growing[source]], time[growing[source]])

    # A frozen background takes part in every stage, since a pooled sd or a shared plan needs it there.
    frozen = np.flatnonzero(np.tile(~growing, stage_at.max() + 1))
    width = background.sizes.max(initial=0) + 1
    codes = np.append((stage * count + source) * width + size, frozen * width + frozen_sizes[frozen])
    basis, distinct = pd.factorize(codes, sort=True)
    design_row, sizes = np.divmod(distinct, width)

    outliers_so_far = np.append(0, np.cumsum(outliers[background.rows]))
    starts = background.starts[design_row % count]
    twinned = np.flatnonzero(outliers_so_far[starts + sizes] > outliers_so_far[starts])
    twin = np.arange(len(distinct))
    twin[twinned] = len(distinct) + np.arange(len(twinned))
    every = np.append(np.arange(len(distinct)), twinned)

    design = designs.take(design_row[every]).reset_index(drop=True)
    options = site.options.take(site.heads[design["source"]]).reset_index(drop=True)
    samples = background.take(design["source"].to_numpy(), sizes[every])
    if len(twinned):
        samples = samples.where(~(outliers[samples.rows] & (samples.owner >= len(distinct))))
    # Frozen backgrounds of one constituent share a plan and a pooled sd. Twins, and open ones, stand alone.
    is_twin = np.arange(len(every)) >= len(distinct)
    alone = np.where(growing[design["source"]] | is_twin, np.arange(len(every)), -1)
    options = pd.concat([options, design], axis=1).assign(alone=alone, without_outliers=is_twin)
    # A twin that lacks an outlier is still long enough.
    shortened = is_twin & (sizes[every] >= options["minimum"])
    options["minimum"] = options["minimum"].mask(shortened, np.minimum(options["minimum"], samples.sizes))
    return History(options, samples, basis[: len(site.sid)], basis[len(site.sid) : len(source)], twin)


def known_now(site: Site) -> Samples:
    """Each background as it stood at the end of the reporting period, or when it first was long enough."""
    background = site.background
    until = np.where(site.is_open, np.maximum(site.now, _ready(site)), np.inf)
    is_in_force = ~(site.joined[background.rows] >= site.now)
    return background.where((background.time <= until[background.owner]) & is_in_force)


def _ready(site: Site) -> np.ndarray:
    """When each background reached its minimum size, or infinity."""
    background = site.background_as_known
    minimum = site.options["minimum"].to_numpy()[site.heads]
    completing = background.where(background.place == minimum[background.owner] - 1)
    return np.nan_to_num(completing.largest(completing.time), nan=np.inf)


def _stages(site: Site, times: np.ndarray, ready: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """The stage of the site design at each time, and a row for each stage and background.

    A series joins the design once it has been sampled, and its background is long enough and has a detect.
    """
    background = site.background_as_known
    first_detect = background.smallest(np.where(background.nondetect, np.nan, background.time))
    rated_from = np.maximum(ready, np.nan_to_num(first_detect, nan=np.inf))
    judged = ~site.in_pool & site.readable
    source = site.source[judged]
    joined = np.maximum(site.record.smallest(site.record.time)[judged], rated_from[source])
    members = np.searchsorted(np.sort(joined), times, side="right")
    events = events_per_year(site, times)
    joined_after = site.joined[background.rows]
    closed = _closing_times(site)
    options = site.options.take(site.heads).reset_index(drop=True)
    permit_from = options["permit_from"].to_numpy()
    changes = np.searchsorted(
        np.unique(np.concatenate([joined_after, closed, np.nextafter(permit_from, -np.inf)])), times
    )
    states = np.column_stack([changes, members, events])
    _, firsts, stage_at = np.unique(states, axis=0, return_index=True, return_inverse=True)

    designs = []
    for stage, first in enumerate(firsts):
        by_permit = permit_from <= times[first]
        wells = np.bincount(source[joined <= times[first]], minlength=background.count) * ~by_permit
        design = allotments(options, wells, events[first], site.settings.design)
        in_force = joined_after < times[first]
        updates = pd.Series(joined_after[in_force]).groupby(background.owner[in_force]).nunique()
        design = design.assign(
            source=np.arange(background.count),
            stage=stage,
            by_permit=by_permit,
            frozen_size=background.where(in_force | np.isnan(joined_after)).sizes,
            version=1 + updates.reindex(range(background.count), fill_value=0),
            complete=(closed < times[first]) | (closed == closed.min()),
        )
        designs.append(design)
    return stage_at, pd.concat(designs, ignore_index=True)


def _closing_times(site: Site) -> np.ndarray:
    """When each well's own background ends by the config. Infinity for any other."""
    closing = [
        site.moment(chosen["end"])[1] if chosen["end"] and not chosen["wells"] else np.inf for chosen in site.profiles
    ]
    return np.array(closing)[site.profile[site.heads]]


def _known(background: Samples, source: np.ndarray, time: np.ndarray) -> np.ndarray:
    """How many values each of these backgrounds had at each of these times."""
    times, ranks = np.unique(np.append(background.time, time), return_inverse=True)
    keys = np.append(background.owner, source) * len(times) + ranks
    values = len(background.time)
    size = np.searchsorted(keys[:values], keys[values:], side="right") - background.starts[source]
    renewals = np.floor(np.log(size / LONG_BACKGROUND) / np.log(GROWTH))
    return np.where(size > LONG_BACKGROUND, LONG_BACKGROUND * GROWTH**renewals, size).astype(int)
