"""What each result is judged by: the background and the site design as they were known at its event.

Such a pair is a *basis*. A frozen background keeps the design of its first use, so it has one basis, and one more with
each update. An open background has a new one at each event, so that no later event can rewrite a determination.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.groundwater.design.budget import allotments
from exceedance.groundwater.site.events import sampling_events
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
    #: Each background's part in the design as the site now is, which a frozen limit does not follow.
    design_now: pd.DataFrame


def history(site: Site) -> History:
    background = site.background
    count = background.count
    ready = _ready(site)
    growing = site.is_open & np.isfinite(ready)
    # The entries are the observations, followed by each background as it is now.
    source = np.append(site.source[site.sid], np.arange(count))
    time = np.append(np.where(site.in_pool[site.sid], site.now, site.time), np.full(count, site.now))
    is_due = np.append(site.column("due"), np.zeros(count, dtype=bool))
    is_now = np.arange(len(source)) >= len(site.sid)
    # Results from before a background was long enough are judged by the first one that was.
    time = np.where(growing[source], np.maximum(time, ready[source]), time)
    events = sampling_events(site)
    event = np.searchsorted(events["start"], time, side="right").clip(min=1) - 1

    designed = np.unique(pd.unique(event[is_due | is_now]))
    stage_at, designs = _stages(site, events.take(designed), ready)
    place = np.searchsorted(designed, event).clip(max=len(designed) - 1)
    design_now = designs.take(stage_at[place[is_now]] * count + np.arange(count)).reset_index(drop=True)
    version = designs["version_number"].to_numpy()[stage_at[place] * count + source]
    stage = stage_at[np.where(growing[source], place, _first_use(version, place, is_due))]

    frozen_sizes = designs["frozen_size"].to_numpy()
    size = frozen_sizes[stage * count + source]
    is_growing = growing[source]
    size[is_growing] = _known(background, source[is_growing], events["end"].to_numpy()[event[is_growing]])

    # A frozen background takes part in every stage in use, since a shared scale, sd or plan needs it there.
    frozen = np.add.outer(pd.unique(stage[~is_growing]) * count, np.flatnonzero(~growing)).ravel()
    width = background.sizes.max(initial=0) + 1
    codes = np.append((stage * count + source) * width + size, frozen * width + frozen_sizes[frozen])
    basis, distinct = pd.factorize(codes, sort=True)
    design_row, sizes = np.divmod(distinct, width)

    design = designs.take(design_row).reset_index(drop=True)
    options = site.options.take(site.heads[design["source"]]).reset_index(drop=True)
    alone = np.where(growing[design["source"]], np.arange(len(design)), -1)
    options = pd.concat([options, design], axis=1).assign(alone=alone)
    samples = background.take(design["source"].to_numpy(), sizes)
    return History(options, samples, basis[: len(site.sid)], basis[len(site.sid) : len(source)], design_now)


def _first_use(version: np.ndarray, place: np.ndarray, is_due: np.ndarray) -> np.ndarray:
    """For each entry, the first event that its version of its background judged, or its own if there is none yet."""
    never = place.max(initial=0) + 1
    first = np.full(version.max(initial=0) + 1, never)
    np.minimum.at(first, version[is_due], place[is_due])
    return np.where(first[version] == never, place, first[version])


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


def _stages(site: Site, events: pd.DataFrame, ready: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """The stage of the site design at each event, and a row for each stage and background.

    A series joins the design once it has been sampled, and its background is long enough and has a detect.
    """
    background = site.background_as_known
    first_detect = background.smallest(np.where(background.nondetect, np.nan, background.time))
    rated_from = np.maximum(ready, np.nan_to_num(first_detect, nan=np.inf))
    judged = ~site.in_pool & site.readable
    source = site.source[judged]
    joined = np.maximum(site.record.smallest(site.record.time)[judged], rated_from[source])
    times, ends, per_year = (events[name].to_numpy() for name in ("start", "end", "per_year"))
    members = np.searchsorted(np.sort(joined), ends, side="right")
    joined_after = site.joined[background.rows]
    closed = _closing_times(site)
    options = site.options.take(site.heads).reset_index(drop=True)
    permit_from = options["permit_from"].to_numpy()
    changes = np.searchsorted(
        np.unique(np.concatenate([joined_after, closed, np.nextafter(permit_from, -np.inf)])), times
    )
    states = np.column_stack([changes, members, per_year])
    _, firsts, stage_at = np.unique(states, axis=0, return_index=True, return_inverse=True)

    designs = []
    for stage, first in enumerate(firsts):
        by_permit = permit_from <= times[first]
        wells = np.bincount(source[joined <= ends[first]], minlength=background.count) * ~by_permit
        design = allotments(options, wells, per_year[first], site.settings.design)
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
    table = pd.concat(designs, ignore_index=True)
    return stage_at, table.assign(version_number=table.groupby(["source", "version", "by_permit"]).ngroup())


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
