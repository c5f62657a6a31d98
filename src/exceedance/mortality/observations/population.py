"""A population from a file of its own: summed to the death file's groups, and interpolated in time."""

from itertools import pairwise, product

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core import periods
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables, stack_frames
from exceedance.core.text import fold, quoted
from exceedance.ingest import deaths
from exceedance.mortality.observations.ages import age_span
from exceedance.mortality.observations.shared_keys import shared_keys
from exceedance.mortality.observations.stretches import Runs, by_frequency

#: Beyond its first and last value a population follows its trend over this many days, for as long again, then holds.
TREND_DAYS = 730


def with_population(tables: Tables, settings: Mortality) -> Tables:
    """The tables with each count's population, from the file of populations."""
    assert settings.population
    people = deaths.read(settings.population, None)
    source = settings.population.input[0].name
    series = tables["series"]
    rows = tables["observations"]
    known = people["observations"].dropna(subset="value")
    counts = known.pivot(index="sid", columns="time", values="value").reindex(people["keys"]["sid"])
    known_days = counts.columns.to_numpy().astype("datetime64[D]").astype(float)
    values = counts.to_numpy()

    middle = np.zeros(len(rows))
    for frequency, at in by_frequency(series, rows):
        number = periods.period_of(rows["time"].to_numpy()[at], frequency, settings.calendar)
        first, after = (
            periods.first_day(each, frequency, settings.calendar).astype(float) for each in (number, number + 1)
        )
        # Where both files have the same periods, each takes its own period's figure as it is.
        same = frequency in set(people["series"]["frequency"])
        middle[at] = (
            rows["time"].to_numpy()[at].astype("datetime64[D]").astype(float) if same else (first + after - 1) / 2
        )

    runs = Runs.of(series, rows)
    population = np.full(len(rows), np.nan)
    for start, stop, members in zip(
        runs.starts, runs.stops, _members(tables["keys"], people["keys"], source), strict=True
    ):
        total = values[members].sum(0)
        if (given := ~np.isnan(total)).any():
            population[start:stop] = _interpolate(middle[start:stop], known_days[given], total[given])
    accounts = {name: stack_frames([tables[name], people[name]]) for name in ("inputs", "dropped")}
    return tables | accounts | {"observations": rows.assign(population=population)}


def _interpolate(days: np.ndarray, known_days: np.ndarray, known: np.ndarray) -> np.ndarray:
    reach = min(TREND_DAYS, np.ptp(known_days))
    inner = np.interp(known_days[[0, -1]] + [reach, -reach], known_days, known)
    outer = known[[0, -1]] ** 2 / np.where(inner > 0, inner, np.inf)
    return np.interp(days, [known_days[0] - reach, *known_days, known_days[-1] + reach], [outer[0], *known, outer[1]])


def _members(keys: pd.DataFrame, theirs: pd.DataFrame, source: str) -> list[list[int]]:
    """For each series of deaths, the population's series that add up to it."""
    remedy = "List under population.columns.by the columns that match columns.by, in the same order."
    pairs = shared_keys(keys, theirs, source, remedy)
    matches = [
        _match_labels(keys[own].unique().tolist(), theirs[other].unique().tolist(), source) for own, other in pairs
    ]
    sids = {tuple(row): sid for sid, row in enumerate(theirs[[other for _, other in pairs]].to_numpy().tolist())}
    members = []
    for key in keys[[own for own, _ in pairs]].to_numpy().tolist():
        wanted = list(product(*(match[label] for match, label in zip(matches, key, strict=True))))
        if not (present := [sids[each] for each in wanted if each in sids]):
            raise InputError(
                f"{source} has no population for {quoted(key)}.\nAdd it, or leave the series out with skip."
            )
        members.append(present)
    return members


def _match_labels(labels: list[str], theirs: list[str], source: str) -> dict[str, list[str]]:
    """The population's labels for each of the deaths': the same one, or else the ages that fill the age group."""
    spelled = {fold(label): label for label in theirs}
    spans = {label: age_span(label) for label in theirs}
    matched = {}
    for label in labels:
        span = age_span(label)
        if fold(label) in spelled or span is None:
            matched[label] = [spelled.get(fold(label), "")]
            continue
        inside = sorted(
            (each, name) for name, each in spans.items() if each and span[0] <= each[0] and each[1] <= span[1]
        )
        oldest = max((each[1] for each in spans.values() if each), default=0)
        edges = [(0, span[0] - 1), *(each for each, _ in inside), (min(span[1], oldest) + 1, 0)]
        if not inside or any(one[1] + 1 != other[0] for one, other in pairwise(edges)):
            raise InputError(
                f'{source} has no ages that add up to the group "{label}": it has {quoted(theirs)}.\n'
                "Give it single years of age or groups that fit inside those of the deaths, and skip any totals."
            )
        matched[label] = [name for _, name in inside]
    return matched
