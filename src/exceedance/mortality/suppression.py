"""Hide small counts, and whatever would give one away."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.mortality.strata import ALL, STANDARDISED
from exceedance.tables import Tables, key_names
from exceedance.text import folded

#: The columns that follow from a count.
TELLING = r"^(latest_|peak_)?(observed|reported|excess|p_score|z$|delay)"
RUNNING = r"^(cumulative_|excess|p_score|z$)"


def suppressed(tables: Tables, settings: Mortality) -> Tables:
    keys, limits, totals, series = (tables[name] for name in ("keys", "limits", "totals", "series"))
    count = limits["reported" if "reported" in limits else "observed"]
    hidden = _complemented(limits, _small(count, settings), ["time", "method"], keys, settings)
    cells = limits.loc[hidden, ["sid", "time", "method", "role"]].assign(count=count[hidden])
    watched = cells.loc[cells["role"] == "monitored", "sid"]
    cells = cells[cells["method"] == settings.method[0]]

    # A sum gives a hidden count away if it holds little else that is hidden, or if another sum overlaps it.
    within = _hidden_within(totals, cells)
    telling = (
        (within["size"] == 1) | _small(within["sum"], settings) | ((totals["window"] == "given") & (within["size"] > 0))
    ).to_numpy()
    telling = telling | _small(totals["observed"], settings)
    telling |= (totals["window"] == "whole").to_numpy() & totals["sid"].isin(totals.loc[telling, "sid"]).to_numpy()
    telling = _complemented(totals, telling, ["start", "end", "method"], keys, settings)

    latest = series[["sid", "latest"]].merge(cells, "left", left_on=["sid", "latest"], right_on=["sid", "time"])
    touched = series["sid"].isin(watched).to_numpy()
    series = _blanked(_blanked(series, latest["count"].notna().to_numpy(), "^latest_(observed|z)"), touched, RUNNING)
    series["p_value"] = series["p_value"].where(
        ~touched | series["p_value"].isna(), np.where(series["signal"], 1 - settings.level, 1)
    )
    if "unplaced" in series:
        series = _blanked(series, series["sid"].notna().to_numpy(), "^unplaced")
    limits = _blanked(_blanked(limits, hidden, TELLING), limits["sid"].isin(watched).to_numpy(), "^cumulative_")
    found = {"limits": limits.assign(suppressed=hidden), "totals": _blanked(totals, telling, TELLING), "series": series}
    for name in {"episodes", "exclusions"} & tables.keys():
        found[name] = _blanked(tables[name], (_hidden_within(tables[name], cells)["size"] > 0).to_numpy(), TELLING)
    if "sensitivity" in tables:
        found["sensitivity"] = tables["sensitivity"][~tables["sensitivity"]["sid"].isin(watched)]
    return tables | found


def _small(counts: pd.Series, settings: Mortality) -> np.ndarray:
    return ((counts > 0) & (counts < settings.suppress)).to_numpy()


def _blanked(table: pd.DataFrame, rows: np.ndarray, pattern: str) -> pd.DataFrame:
    return table.assign(
        **{name: table[name].mask(rows) for name in table.filter(regex=pattern).select_dtypes("number")}
    )


def _hidden_within(spans: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The number and the sum of the hidden counts in each span of a series. `cells` are in order."""

    def places(sid: pd.Series, time: pd.Series) -> np.ndarray:
        return sid.to_numpy(np.int64) * 2**20 + time.to_numpy().astype("datetime64[D]").astype(np.int64)

    known = places(cells["sid"], cells["time"])
    first = np.searchsorted(known, places(spans["sid"], spans["start"]))
    after = np.maximum(np.searchsorted(known, places(spans["sid"], spans["end"]), "right"), first)
    sums = np.append(0, np.cumsum(cells["count"].fillna(0)))
    return pd.DataFrame({"size": after - first, "sum": sums[after] - sums[first]}, index=spans.index)


def _complemented(
    table: pd.DataFrame, hidden: np.ndarray, when: list[str], keys: pd.DataFrame, settings: Mortality
) -> np.ndarray:
    """Beside a total, one hidden count is the total less the others, so the next smallest is hidden too."""
    summed = {
        folded(name) for name in [*settings.total_over, *([settings.standardise.age] if settings.standardise else [])]
    }
    if not (summed and hidden.any()):
        return hidden
    names, row = key_names(keys), table["sid"].to_numpy() - keys["sid"].iloc[0]
    hidden = hidden.copy()
    moment, lines = table.groupby(when, observed=True).ngroup().to_numpy(), []
    for name in (name for name in names if folded(name) in summed):
        others = keys.assign(**{name: ALL}).groupby(names).ngroup().to_numpy()[row]
        lines.append((name, pd.factorize(others * (moment.max() + 1) + moment)[0]))
    # A zero is the last choice: two hidden counts that are known to be 0 and 1 hide little.
    size = table["observed"].to_numpy()
    order = np.argsort(np.where(size > 0, size, np.where(size == 0, 1e300, np.inf)), kind="stable")
    while True:
        before = hidden.sum()
        for name, line in lines:
            is_weighted = (keys[name] == STANDARDISED).to_numpy()[row]
            count = np.bincount(line, hidden & ~is_weighted)[line]
            hidden |= is_weighted & (count > 0)
            if folded(name) in map(folded, settings.total_over):
                exposed = order[((count == 1) & ~hidden & ~is_weighted)[order]]
                hidden[exposed[np.unique(line[exposed], return_index=True)[1]]] = True
        if hidden.sum() == before:
            return hidden
