"""Series made of others: totals over chosen keys, and age-standardised ones.

The table `parts` says what each is made of. A standardised series counts the deaths that the whole population would
have had with the standard's ages, so that its rate is the standardised rate.
"""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.errors import InputError
from exceedance.core.labels import ALL, STANDARDISED, TOTAL_LABELS
from exceedance.core.tables import Tables, key_names, ranges, stack_frames
from exceedance.core.text import fold, quoted
from exceedance.mortality.observations import combining
from exceedance.mortality.observations.ages import Standard, age_span, standard_of, standard_share
from exceedance.mortality.observations.stretches import Runs

#: The strata of one total are fitted together, in memory.
MAX_FAMILY_ROWS = 8_000_000


def with_totals(tables: Tables, settings: Mortality) -> Tables:
    """The tables with a further series for each total over strata."""
    spelled = {fold(name): name for name in key_names(tables["keys"])}
    over = list(dict.fromkeys(spelled[fold(name)] for name in settings.total_over))
    age = [spelled[fold(settings.standardise.age)]] if settings.standardise else []
    if len(set(tables["series"]["frequency"]) - {""}) > 1:
        raise InputError("Totals need series of one frequency.\nSet frequency, or keep one kind with where.")
    for name in dict.fromkeys([*over, *age]):
        if label := _total_among(tables, name, settings):
            raise InputError(
                f"{quoted([label])} in column {quoted([name])} holds deaths that its other groups hold too, so a total "
                f"would count them twice.\nLeave it out with skip: {{{name}: {quoted([label])}}}."
            )
    strata = tables["keys"]
    tables = tables | {"parts": pd.DataFrame({"sid": [], "part": [], "share": []})}
    for size in range(1, len(over) + 1):
        for names in combinations(over, size):
            tables = _add_sums(tables, strata.assign(**dict.fromkeys(names, ALL)), np.full(len(strata), np.nan))
    if over and settings.suppress:
        tables = _with_bands(tables, over)
    if settings.standardise:
        groups = tables["keys"][tables["keys"][age[0]] != ALL]
        shares = _shares(groups[age[0]].unique().tolist(), standard_of(settings.standardise.to))
        tables = _add_sums(tables, groups.assign(**{age[0]: STANDARDISED}), groups[age[0]].map(shares).to_numpy())
    return _in_families(tables, [name for name in spelled.values() if name not in (*over, *age)])


def refuse_totals_beside_hidden_counts(tables: Tables, settings: Mortality) -> None:
    """A total in the file, less its visible parts, would give a hidden one away."""
    for name in key_names(tables["keys"]):
        if tables["keys"][name].nunique() > 1 and (label := _total_among(tables, name, settings)):
            raise InputError(
                f"{quoted([label])} in column {quoted([name])} is a total of other groups, from which their hidden "
                f"counts could be worked out.\nLeave it out with skip: {{{name}: {quoted([label])}}}, and add a safe "
                f"one with total_over: [{name}]."
            )


def _with_bands(tables: Tables, over: list[str]) -> Tables:
    """The widest totals are known to within their band, which is closer than their parts are known."""
    rows = tables["observations"]
    widest = (tables["keys"][over] == ALL).all(axis=1).to_numpy()[rows["sid"]]
    ends = {end: rows[end].mask(widest, rows[f"band_{end}"].round(6)) for end in ("least", "most")}
    return tables | {"observations": rows.assign(**ends).drop(columns=["band_least", "band_most"])}


def weights(share: np.ndarray, population: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """What a part's deaths count for: 1 in a plain total, which has no shares."""
    return np.where(np.isnan(share), 1, share * whole / np.where(population > 0, population, np.nan))


def _total_among(tables: Tables, name: str, settings: Mortality) -> str | None:
    """A total is known by its label, by ages that overlap, or by being half of all the deaths at nearly every time."""
    labels = tables["keys"][name]
    rows = tables["observations"]
    totals = [label for label in labels.unique() if fold(label) in TOTAL_LABELS]
    holds_ages = fold(name) == fold(settings.age_key or "")
    spans = sorted((span, label) for label in labels.unique() if (span := age_span(label)) and span[0] < span[1])
    totals += [one[1] for one, other in pairwise(spans) if other[0][0] < one[0][1] and holds_ages]
    if not totals and labels.nunique() > 2:
        codes, distinct = pd.factorize(labels)
        sums = rows.groupby([rows["time"], codes[rows["sid"]]])["value"].sum().unstack()
        sums = sums[sums.sum(axis=1) > 0]
        halves = np.isclose(2 * sums, sums.sum(axis=1).to_numpy()[:, None], rtol=0.002).sum(0) > 0.9 * len(sums)
        totals = distinct[sums.columns[halves]].tolist()
    return totals[0] if totals else None


def _shares(labels: list[str], standard: Standard) -> dict[str, float]:
    spans = {label: age_span(label) for label in labels}
    if unread := [label for label, span in spans.items() if span is None]:
        raise InputError(f"standardise cannot tell the ages of {quoted(unread)}.\nWrite 0-4 or 85+, or skip the group.")
    first = standard.first_ages[0]
    last = standard.last_age
    if beyond := [label for label, span in spans.items() if span and (span[0] < first or span[1] > last)]:
        raise InputError(
            f"The standard population lacks some ages of {quoted(beyond)}.\n"
            "Add them to its file, below a row of headers, or skip the group."
        )
    shares = {label: standard_share(span, standard) for label, span in spans.items() if span}
    return {label: share / sum(shares.values()) for label, share in shares.items()}


def _add_sums(tables: Tables, relabelled: pd.DataFrame, share: np.ndarray) -> Tables:
    """Add a series for each distinct key in `relabelled`, made of the series that have it."""
    series = tables["series"]
    rows = tables["observations"]
    names = key_names(relabelled)
    part = relabelled["sid"].to_numpy()
    runs = Runs.of(series, rows)
    group = relabelled.groupby(names, sort=False).ngroup().to_numpy()
    sid = (len(series) + group).astype(np.int32)
    cells = rows.take(ranges(runs.starts[part], runs.sizes[part])).assign(sid=sid.repeat(runs.sizes[part]))
    is_standardised = not np.isnan(share).all()
    weight = None
    if is_standardised:
        whole = cells.groupby(["sid", "time"])["population"].transform("sum").to_numpy()
        weight = weights(share.repeat(runs.sizes[part]), cells["population"].to_numpy(), whole)
    sums = combining.over_strata(cells, weight, pd.Series(sid).value_counts())

    first = np.unique(group, return_index=True)[1]
    added = series.take(part[first]).assign(sid=sid[first], reason="", frequency=series["frequency"].max())
    added["calendar"] = series["calendar"].min()
    if "unplaced" in series:
        added["unplaced"] = np.bincount(group, series["unplaced"].to_numpy()[part])
    if "hidden" in sums and not is_standardised:
        sums["value"] = sums["value"].mask(sums["hidden"] > 0, sums["value"].round())
    new = {
        "keys": relabelled.take(first).assign(sid=sid[first]),
        "series": added,
        "observations": sums,
        "parts": pd.DataFrame({"sid": sid, "part": part, "share": share}),
    }
    return tables | {name: stack_frames([tables[name], table]) for name, table in new.items()}


def _in_families(tables: Tables, others: list[str]) -> Tables:
    """Number the series afresh, so that those which share the `others` keys are adjacent, the widest total first."""
    keys = tables["keys"]
    family = keys.groupby(others, sort=False).ngroup().to_numpy() if others else np.zeros(len(keys), dtype=int)
    if np.bincount(family, Runs.of(keys, tables["observations"]).sizes).max() > MAX_FAMILY_ROWS:
        raise InputError(
            f"A total and its strata have over {MAX_FAMILY_ROWS:,} rows.\nTotal over fewer keys, or give fewer years."
        )
    order = np.lexsort([-keys.isin([ALL, STANDARDISED]).sum(axis=1), family])
    renumbered = np.argsort(order).astype(np.int32)
    tables = tables | {
        "series": tables["series"].assign(family=family),
        "parts": tables["parts"].assign(part=renumbered[tables["parts"]["part"]]),
    }
    return {
        name: table.assign(sid=renumbered[table["sid"]]).sort_values("sid", kind="stable", ignore_index=True)
        if "sid" in table
        else table
        for name, table in tables.items()
    }


def widest_totals(keys: pd.DataFrame, settings: Mortality) -> np.ndarray:
    """The series that add up all the groups: over every key of `total_over`, or as the file labels them."""
    over = set(map(fold, settings.total_over))
    is_total = {name: keys[name].map(fold).isin([*TOTAL_LABELS, fold(ALL)]) for name in key_names(keys)}
    summed = [each for name, each in is_total.items() if (fold(name) in over if over else each.any())]
    return np.all(summed, axis=0) if summed else np.zeros(len(keys), dtype=bool)
