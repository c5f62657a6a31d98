"""What an analysis's data holds, in a few lines."""

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.project import AnyAnalysis
from exceedance.core.tables import Tables, join_blocks, key_names
from exceedance.core.text import quoted

MOST_REASONS = 8
MOST_NAMES = 6


def summarise(blocks: list[Tables], settings: AnyAnalysis) -> str:
    tables = join_blocks({name: table for name, table in block.items() if name != "observations"} for block in blocks)
    series = tables["series"]
    rows = [block["observations"] for block in blocks]
    facts = [f"{len(series):,} series"]
    if isinstance(settings, Groundwater):
        wells, constituents = (tables["keys"][name].nunique() for name in ("well", "constituent"))
        facts[0] += f" (wells: {wells:,}; constituents: {constituents:,})"
    elif isinstance(settings, Mortality):
        facts[0] += f" ({_counted(series['frequency'].replace('', 'irregular'))})"
    missing = sum(int((each["value"].isna() & ~each.get("nondetect", np.False_)).sum()) for each in rows)
    facts.append(f"{sum(map(len, rows)) - missing:,} values")
    if settings.is_timed:
        times = pd.concat([each["time"].agg(["min", "max"]) for each in rows])
        facts[-1] += " from {} to {}".format(*(_time(each) for each in (times.min(), times.max())))
    marked = {
        mark: sum(int(each[mark].sum()) for each in rows) for mark in ("nondetect", "provisional") if mark in rows[0]
    }
    facts += [f"{count:,} {mark}" for mark, count in (marked | {"missing": missing}).items() if count]
    lines = [", ".join(facts) + "."]
    lines += [f"  {file}: {total:,} rows, {used:,} used." for file, total, used, _ in tables["inputs"].to_numpy()]
    # Under suppress the rows are not counted.
    left_out = tables["dropped"]["rows"].groupby(tables["dropped"]["reason"].astype("str")).sum().astype(int)
    unassessable = series["reason"][series["reason"] != ""].astype("str").value_counts()
    for heading, counts in (("Left out", left_out.sort_values(ascending=False)), ("Not assessable", unassessable)):
        lines += [
            f"  {heading}{f', {count:,}' if count else ''}: {reason}."
            for reason, count in counts.head(MOST_REASONS).items()
        ]
    if settings.is_timed:
        counted = getattr(settings, "counted", "")
        lines += _as_read(tables, rows[0], counted, shows_values=not getattr(settings, "suppress", None))
    return "\n".join(lines)


def _as_read(tables: Tables, rows: pd.DataFrame, counted: str, shows_values: bool) -> list[str]:
    """The names in each key, and a few rows. Names outside ASCII come first, as they show a wrong encoding."""
    keys = tables["keys"]
    lines = [
        f"  {name}: {quoted(sorted(keys[name].unique(), key=str.isascii), MOST_NAMES)}." for name in key_names(keys)
    ]
    nondetect = rows.get("nondetect", pd.Series(False, rows.index))
    rows = rows[rows["value"].notna() | nondetect]
    if rows.empty or not shows_values:
        return lines
    examples = sorted({rows.index[0], rows.index[len(rows) // 2], rows.index[-1], *nondetect[nondetect].index[:1]})
    for row in rows.loc[examples].to_dict("records"):
        name = keys.loc[row["sid"], key_names(keys)].tolist()
        value = f"{'<' if row.get('nondetect') else ''}{row['value']:.10g}".replace("<nan", "not detected")
        unit = tables["series"]["unit"][row["sid"]] if "unit" in tables["series"] else counted
        lines.append(f"  Read as: {' | '.join([*name, _time(row['time']), f'{value} {unit}'.strip()])}")
    return lines


def _counted(labels: pd.Series) -> str:
    counts = labels.value_counts()
    return counts.index[0] if len(counts) == 1 else ", ".join(f"{count:,} {label}" for label, count in counts.items())


def _time(time: pd.Timestamp | float) -> str:
    return time.date().isoformat() if isinstance(time, pd.Timestamp) else f"event {time:g}"
