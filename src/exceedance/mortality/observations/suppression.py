"""Hide small counts at their source.

`disguised` replaces each small count with a stand-in before anything is worked out. The stand-ins depend on the visible
counts, on which cells are hidden, and on the band that each period's hidden sum lies in, and on nothing else. No later
figure, status, chart or column can then disclose more than that, whatever it is and whoever adds it.
"""

import numpy as np
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.core.tables import Tables, key_names
from exceedance.core.text import fold
from exceedance.mortality.observations.stretches import Runs
from exceedance.schema.mortality import TABLES

#: A stand-in is estimated from the series' last so many periods, so that later ones never change it.
RECENT_PERIODS = 52
#: With narrower bands, the bands of two releases could pin a count between them.
NARROWEST_BAND = 4
#: The numbers that stay on a row about a hidden count. Any other is blanked, lest a stand-in be taken for a count.
SAFE = ("sid", *(name for table in TABLES.values() for name, column in table.columns.items() if not column.discloses))


def largest_hidden(suppress: int) -> int:
    """At least 2, since to mark a count that can only be 1 would publish it."""
    return max(suppress - 1, 2)


def is_small(counts: np.ndarray, suppress: int) -> np.ndarray:
    """Whether a count is small enough to be hidden. A count of 0 is shown."""
    return (counts > 0) & (counts < largest_hidden(suppress) + 1)


def without_small_counts(counts: np.ndarray, suppress: int) -> np.ndarray:
    """Each small count as the middle of the hidden range."""
    return np.where(is_small(counts, suppress), (1 + largest_hidden(suppress)) / 2, counts)


def is_hidden(value: np.ndarray, hidden: np.ndarray, suppress: int) -> np.ndarray:
    """Which counts and sums are not shown: those so small that their `hidden` stand-ins may be most of them."""
    return (hidden > 0) & (value <= 2 * largest_hidden(suppress))


def is_blurred(
    least: np.ndarray, most: np.ndarray, lower: np.ndarray, upper: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Which sums their hidden counts leave more open than the limits themselves do. One side may be NaN."""
    return most - least > 2 * np.fmax(upper - expected, expected - lower)


def disguise_small_counts(tables: Tables, settings: Mortality) -> Tables:
    """The tables with no small count. An observation gains `hidden`, and the `least` and `most` that it can be."""
    assert settings.suppress
    series = tables["series"]
    rows = tables["observations"]
    largest = largest_hidden(settings.suppress)
    counts = rows["value"].to_numpy()
    small = is_small(counts, settings.suppress)
    value = without_small_counts(counts, settings.suppress)
    value[small] = _expected_if_small(_recent_means(Runs.of(series, rows), value)[small], largest)
    bounds = {"least": np.where(small, 1, counts), "most": np.where(small, largest, counts)}
    if settings.total_over:
        # Summed over the widest total, these give the ends of its band.
        bounds |= {"band_least": counts.copy(), "band_most": counts.copy()}
        total = _grand_totals(tables, small, settings)
        value[small], bounds["band_least"][small], bounds["band_most"][small] = _near_their_sum(
            value[small], counts[small], total, largest
        )
    changed = {
        "observations": rows.assign(value=value, hidden=small.astype(np.int32), **bounds),
        "series": series,
    }
    if "unplaced" in series:
        unplaced = series["unplaced"].to_numpy()
        changed["series"] = series.assign(unplaced=np.where(is_small(unplaced, settings.suppress), np.nan, unplaced))
    if settings.individuals:
        # Each row is a death, so a count of rows is a count of deaths.
        changed["inputs"] = tables["inputs"].assign(rows=np.nan, used=np.nan, dropped=np.nan)
        changed["dropped"] = tables["dropped"].drop_duplicates(["file", "reason"]).assign(line=np.nan, rows=np.nan)
    return tables | changed


def blank_stand_ins(tables: Tables, suppress: int) -> Tables:
    """Without the stand-ins, and the figures that would pass them off as counts."""
    published = dict(tables)
    for name, table in tables.items():
        if "hidden" in table:
            hidden = is_hidden(table["observed"].to_numpy(), table["hidden"].to_numpy(), suppress)
            numbers = table.select_dtypes("number").columns.difference(SAFE)
            published[name] = table.assign(**{each: table[each].mask(hidden) for each in numbers})

    series = tables["series"]
    limits = tables["limits"]
    counted = (limits["observed"].notna() & (limits["role"] == "monitored")).to_numpy()
    runs = Runs.of(series, limits)
    suppressed = limits["suppressed"].to_numpy()
    all_hidden = is_hidden(
        runs.reduce(np.add, np.where(counted, limits["observed"], 0), 0.0), runs.count(counted & suppressed), suppress
    )
    series = series.assign(**{name: series[name].mask(all_hidden) for name in ("excess", "p_score", "z")})
    series["alarm_excess"] = series["alarm_excess"].mask(runs.count(counted & (limits["suppressed"]).to_numpy()) > 0)
    latest_hidden = runs.last(counted, suppressed, False)
    published["series"] = series.assign(
        hidden=runs.count(suppressed) // limits["method"].cat.categories.size,
        **{name: series[name].mask(latest_hidden) for name in ("latest_observed", "latest_z")},
    )
    return published


def _recent_means(runs: Runs, values: np.ndarray) -> np.ndarray:
    """The mean of each value and those just before it in its series."""
    row = np.arange(len(values))
    first = np.maximum(row - RECENT_PERIODS + 1, runs.each(runs.starts))
    sums = np.append(0, np.cumsum(np.nan_to_num(values)))
    sizes = np.append(0, np.cumsum(~np.isnan(values)))
    return (sums[row + 1] - sums[first]) / np.maximum(sizes[row + 1] - sizes[first], 1)


def _expected_if_small(disguised_mean: np.ndarray, largest: int) -> np.ndarray:
    """The mean of a Poisson count that is known to be small, at the rate that gives this mean once disguised."""
    rate = np.geomspace(1e-3, 4 * largest + 10, 400)
    chance = special.pdtr(largest, rate) - np.exp(-rate)
    part_of_mean = rate * special.pdtr(largest - 1, rate)
    once_disguised = rate - part_of_mean + chance * (1 + largest) / 2
    return np.interp(disguised_mean, once_disguised, part_of_mean / np.maximum(chance, 1e-300)).clip(1, largest)


def _grand_totals(tables: Tables, small: np.ndarray, settings: Mortality) -> np.ndarray:
    """For each small count, the number of the widest total that it is in. No count is in two."""
    keys = tables["keys"]
    rows = tables["observations"][small]
    others = [name for name in key_names(keys) if fold(name) not in map(fold, settings.total_over)]
    return (
        keys[others]
        .take(rows["sid"])
        .assign(_time=rows["time"].to_numpy())
        .groupby([*others, "_time"])
        .ngroup()
        .to_numpy()
    )


def _near_their_sum(
    stand_ins: np.ndarray, counts: np.ndarray, total: np.ndarray, largest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move the stand-ins of each total until their sum is in the true one's band, and share out the band's ends.

    The possible sums are cut into bands as wide as a hidden count's own range, and what is left over joins the last.
    Every band then leaves each count more than one value.
    """
    width = max(largest, NARROWEST_BAND)
    size = np.bincount(total)
    bands = np.maximum((size * (largest - 1) + 1) // width, 1)
    band = np.clip((np.bincount(total, counts) - size) // width, 0, bands - 1)
    band_start = size + band * width
    band_end = np.where(band == bands - 1, size * largest, band_start + width - 1)
    estimated = np.bincount(total, stand_ins)
    shortfall = np.clip(estimated, band_start, band_end) - estimated
    room = np.where(shortfall[total] > 0, largest - stand_ins, stand_ins - 1)
    moved = stand_ins + room * (shortfall / np.maximum(np.bincount(total, room), 1e-12))[total]
    return moved, (band_start / size)[total], (band_end / size)[total]
