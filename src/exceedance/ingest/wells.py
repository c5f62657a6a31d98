"""A site's results: one unit for each series, and one result for each of its sampling days."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.cautions import Caution, caution_table
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.core.text import fold, quoted
from exceedance.ingest.column import combinations
from exceedance.ingest.filters import Filters
from exceedance.ingest.gather import Gathered
from exceedance.ingest.laboratory import results, units
from exceedance.ingest.repeated import telling_apart
from exceedance.ingest.reshape import sheets
from exceedance.ingest.timing.strays import stray_samples

#: Where more of the rows than this repeat another, the config has more likely left out a key.
USUAL_REPEATS = 0.25
#: A result with no unit may lie this many times beyond the range of those that have one.
UNITLESS_FACTOR = 3
#: The wells of one event are sampled within this many days.
EVENT_DAYS = 14
KEPT = ("time", "value", "nondetect", "above_range", "estimated", "resample", "stray", "standard")


def read(settings: Groundwater, frame: pd.DataFrame | None) -> Tables:
    rows = Gathered()
    kinds = set()
    last_without_result = []
    filters = Filters(settings)
    for sheet in sheets(settings, frame, filters):
        cells = results.cells(sheet, settings)
        kinds.add(cells["time"].dtype)
        if len(kinds) > 1:
            raise InputError(f"{sheet.file} and {rows.files[0]} mix dates and event numbers.\nUse one in every file.")
        rows.add(sheet, cells)
        lines = [lines for reason, lines in sheet.dropped if reason in results.UNUSABLE]
        if lines and (lost := np.isin(sheet.lines, np.concatenate(lines))).any():
            last_without_result.append(cells["time"][lost].max())
    rows.close()
    cautions = _empty_event(last_without_result, rows["time"].max())
    keys = rows.number_series(["well", "constituent"])
    tables = {"keys": keys} | _coordinates(rows, keys, settings)
    tables["series"] = _in_one_unit(rows, keys, settings.compares_wells())
    if len(rows["sid"]):
        rows.sort("time", "resample")
        _one_per_day(rows, settings, frame)
    tables["cautions"] = caution_table(
        [*filters.cautions(), *cautions, *stray_samples(rows, pd.factorize(keys["well"])[0])]
    )
    return tables | {"observations": rows.observations(*KEPT)} | rows.accounts()


def _empty_event(times_without_result: list[Any], last_result: Any) -> list[Caution]:
    """Otherwise the event before it would pass for the latest."""
    same_event = np.timedelta64(EVENT_DAYS, "D") if isinstance(last_result, np.datetime64) else 0
    later = [time for time in times_without_result if time > last_result + same_event]
    if not later:
        return []
    return [Caution("nothing_judged", {"event": str(max(later))[:10].removesuffix(".0")})]


def _coordinates(rows: Gathered, keys: pd.DataFrame, settings: Groundwater) -> Tables:
    if settings.locations:
        known = results.locations(settings)
        spelled = {fold(name): name for name in keys["well"].unique()}
        known["well"] = [spelled.get(fold(name)) for name in known["well"]]
    elif "x" in rows.columns:
        known = pd.DataFrame({"well": keys["well"].array.take(rows["sid"]), "x": rows["x"], "y": rows["y"]})
    else:
        return {}
    return {"wells": known.groupby("well", as_index=False).median()}


def _in_one_unit(rows: Gathered, keys: pd.DataFrame, shared: bool) -> pd.DataFrame:
    """Convert each series to its commonest unit or, where wells are compared, to that of its constituent."""
    unit = rows["unit"]
    constituent = pd.factorize(keys["constituent"])[0]
    pair, examples = combinations([rows["sid"], unit.codes])
    pairs = pd.DataFrame(
        {"sid": rows["sid"][examples], "unit": unit.take(examples).astype(str), "rows": np.bincount(pair)}
    )
    pairs["constituent"] = constituent[pairs["sid"]]
    measures = pd.DataFrame([units.measure(name) for name in unit.categories], columns=["quantity", "size"])
    pairs[["quantity", "size"]] = measures.take(unit.codes[examples]).reset_index(drop=True)

    # A result with no unit takes its constituent's, where that has only one and the result is of its size.
    given = pairs[pairs["unit"] != ""].sort_values("unit").drop_duplicates(["constituent", "quantity", "size"])
    only = given.drop_duplicates("constituent", keep=False).set_index("constituent")[["unit", "quantity", "size"]]
    blank = (pairs["unit"] == "") & pairs["constituent"].isin(only.index)
    _refuse_odd_unitless(rows, constituent, blank.to_numpy()[pair])
    pairs.loc[blank, only.columns] = only.loc[pairs.loc[blank, "constituent"]].set_axis(pairs.index[blank])

    group = ["constituent" if shared else "sid", "quantity"]
    pairs["votes"] = pairs.groupby([*group, "size"])["rows"].transform("sum")
    ranked = pairs.sort_values(["votes", "size", "rows", "unit"], ascending=[False, True, False, True])
    chosen = ranked.groupby(group)[["unit", "size"]].transform("first").sort_index()
    rows.columns["value"] = _scale_values(rows["value"], (pairs["size"] / chosen["size"]).to_numpy()[pair])
    own = pairs.assign(unit=chosen["unit"]).drop_duplicates(["sid", "quantity"])
    series = keys[["sid"]].assign(unit=own.drop_duplicates("sid")["unit"].to_numpy(), reason="")
    series["several_units"] = np.isin(constituent, given["constituent"][given.duplicated(["constituent", "quantity"])])
    if "standard" in rows.columns:
        _convert_standards(rows, series["unit"].to_numpy(dtype=object))

    mixed = own[own.duplicated("sid", keep=False)].groupby("sid")["unit"].agg(sorted)
    for sid, names in mixed.items():
        unit_names = quoted([name or "no unit" for name in names])
        series.loc[sid, "reason"] = f"its units cannot be converted into one another ({unit_names}): keep one with skip"
    series["unit_changed"] = False
    if len(mixed):
        is_mixed = np.isin(rows["sid"], mixed.index)
        quantities = pairs["quantity"].to_numpy()[pair[is_mixed]]
        dated = pd.DataFrame({"sid": rows["sid"][is_mixed], "quantity": quantities, "time": rows["time"][is_mixed]})
        first_used = dated.groupby(["sid", "quantity"])["time"].min().groupby("sid")
        series.loc[mixed.index, "unit_changed"] = first_used.max() > first_used.min()
    rows.leave_out(np.isin(rows["sid"], mixed.index), "its series has units that cannot be converted into one another")
    return series


def _refuse_odd_unitless(rows: Gathered, constituent: np.ndarray, unitless: np.ndarray) -> None:
    if not unitless.any():
        return
    of_row = constituent[rows["sid"]]
    labelled = pd.Series(rows["value"][~unitless]).groupby(of_row[~unitless])
    least, most = (ends.reindex(of_row).to_numpy() for ends in (labelled.min(), labelled.max()))
    is_like = (rows["value"] >= least / UNITLESS_FACTOR) & (rows["value"] <= most * UNITLESS_FACTOR)
    if len(odd := np.flatnonzero(unitless & ~is_like & (rows["value"] > 0))):
        others = f" Other such lines: {', '.join(map(str, rows['line'][odd[1:10]]))}." if len(odd) > 1 else ""
        raise InputError(
            f"{rows.place(odd[0])}: the result has no unit, and is unlike its constituent's results that have one."
            f"{others}\nFill in the unit."
        )


def _scale_values(values: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """To twelve digits, so that 0.029 mg/L is exactly 29 ug/L, and equal to a limit of 29."""
    converted = np.flatnonzero(factors != 1)
    values = values.copy()
    distinct, places = np.unique(values[converted] * factors[converted], return_inverse=True)
    values[converted] = np.array([float(f"{each:.12g}") for each in distinct.tolist()])[places]
    return values


def _convert_standards(rows: Gathered, series_units: np.ndarray) -> None:
    """A standard in a unit of another quantity, as in a series that is set aside, is no standard of these results."""
    unit = rows["standard_unit"]
    pair, examples = combinations([rows["sid"], unit.codes])
    pairs = zip(unit.take(examples), series_units[rows["sid"][examples]], strict=True)
    factors = np.array([units.factor(own or wanted, wanted) for own, wanted in pairs], dtype=float)
    rows.columns["standard"] = _scale_values(rows["standard"], factors[pair])


def _one_per_day(rows: Gathered, settings: Groundwater, frame: pd.DataFrame | None) -> None:
    """A marked duplicate gives way to its sample. Other repeats become their detects' mean, or their lowest limit."""
    day = _days(rows)
    has_sample = np.bincount(day, ~rows["duplicate"]) > 0
    rows.leave_out(rows["duplicate"] & has_sample[day], "a field duplicate: the sample itself is used")
    day = _days(rows)
    repeats = np.diff(day) == 0
    if not repeats.any():
        return
    if not settings.repeats and repeats.sum() > max(USUAL_REPEATS * len(day), 3):
        row = int(repeats.argmax())
        # With no wells named, the repeats are far more likely to be other wells than replicates.
        replicates = " For true replicates, set repeats: mean." if settings.columns.well else ""
        raise InputError(
            f"{rows.place(row + 1)} has the same well, constituent and time as {rows.place(row)}, and "
            f"{repeats.sum():,} rows in all repeat another.{telling_apart(rows, row, settings, frame)}\n"
            f"Name the missing column, or keep one kind of row with where.{replicates}"
        )
    value = rows["value"]
    nondetect = rows["nondetect"]
    best = np.lexsort([rows["estimated"], ~rows["above_range"], np.where(nondetect, value, -value), nondetect, day])
    best = best[np.flatnonzero(np.diff(day, prepend=-1))]
    rule = "the highest is used"
    if settings.repeats != "highest":
        detects = np.bincount(day, ~nondetect)
        rule = "their detects are averaged"
        mean = np.bincount(day, np.where(nondetect, 0, value)) / np.maximum(detects, 1)
        value[best] = np.where(detects > 1, [float(f"{each:.12g}") for each in mean.tolist()], value[best])
    spare = np.ones(len(day), dtype=bool)
    spare[best] = False
    rows.leave_out(spare, f"one of several results for a well, constituent and time: {rule}")


def _days(rows: Gathered) -> np.ndarray:
    """Number the sampling days of sorted rows. A marked resample stands apart from the sample of its day or event."""
    new = (rows["sid"][1:] != rows["sid"][:-1]) | (rows["time"][1:] != rows["time"][:-1])
    return np.cumsum(np.append(False, new | (rows["resample"] & ~rows["duplicate"])[1:]))
