"""What an analysis's data holds, in a few lines."""

import numpy as np
import pandas as pd

from exceedance.config.project import AnyAnalysis
from exceedance.tables import Tables, joined

MOST_REASONS = 8


def summarise(blocks: list[Tables], settings: AnyAnalysis) -> str:
    tables = joined({name: table for name, table in block.items() if name != "observations"} for block in blocks)
    series, rows = tables["series"], [block["observations"] for block in blocks]
    facts = [f"{len(series):,} series"]
    if settings.kind == "groundwater":
        wells, constituents = (tables["keys"][name].nunique() for name in ("well", "constituent"))
        facts[0] += f" (wells: {wells:,}; constituents: {constituents:,})"
    elif settings.kind == "mortality":
        facts[0] += f" ({_counted(series['frequency'].replace('', 'irregular'))})"
    missing = sum(int((each["value"].isna() & ~each.get("nondetect", np.False_)).sum()) for each in rows)
    facts.append(f"{sum(map(len, rows)) - missing:,} values")
    if settings.kind != "regression":
        times = pd.concat([each["time"].agg(["min", "max"]) for each in rows])
        facts[-1] += " from {} to {}".format(*(_time(each) for each in (times.min(), times.max())))
    marked = {
        mark: sum(int(each[mark].sum()) for each in rows) for mark in ("nondetect", "provisional") if mark in rows[0]
    }
    facts += [f"{count:,} {mark}" for mark, count in (marked | {"missing": missing}).items() if count]
    lines = [", ".join(facts) + "."]
    lines += [f"  {file}: {total:,} rows, {used:,} used." for file, total, used, _ in tables["inputs"].to_numpy()]
    for heading, reasons in (("Left out", tables["dropped"]["reason"]), ("Not assessable", series["reason"])):
        counts = reasons[reasons != ""].astype("str").value_counts()
        lines += [f"  {heading}, {count:,}: {reason}." for reason, count in counts.head(MOST_REASONS).items()]
    return "\n".join(lines)


def _counted(labels: pd.Series) -> str:
    counts = labels.value_counts()
    return counts.index[0] if len(counts) == 1 else ", ".join(f"{count:,} {label}" for label, count in counts.items())


def _time(time: pd.Timestamp | float) -> str:
    return time.date().isoformat() if isinstance(time, pd.Timestamp) else f"event {time:g}"
