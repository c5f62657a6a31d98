"""When each alarm sounded in some well-known events, replayed one bulletin at a time.

python -m benchmarks.events PANEL.csv ...     (columns: series, date, deaths; weekly)
"""

import sys

import numpy as np
import pandas as pd

import exceedance

#: Each event's series, its name, and the span in which it is looked for.
NAMED = (
    ("Spain", "Heat of 2015", "2015-06-01", "2015-08-31"),
    ("Netherlands", "Influenza of 2014/15", "2014-11-15", "2015-04-15"),
    ("Germany", "Influenza of 2017/18", "2017-12-01", "2018-04-15"),
    ("Scotland", "Influenza of 2017/18", "2017-11-15", "2018-03-15"),
    ("Finland", "Heat of 2010", "2010-06-15", "2010-08-31"),
    ("Poland", "Influenza of 2016/17", "2016-11-15", "2017-03-31"),
    ("Taiwan", "Cold of 2016", "2016-01-01", "2016-04-15"),
    ("Germany", "Heat of 2018", "2018-06-15", "2018-08-31"),
    ("Belgium", "Heat of 2019", "2019-06-01", "2019-08-31"),
)
MODELS = {"ours": {}, "euromomo": {"model": "euromomo"}, "farrington": {"model": "farrington"}}


def issue(rows, date, keys):
    """The bulletin of one week, from the counts known then."""
    known = rows.loc[rows["date"] <= date, ["date", "deaths"]]
    columns = {"time": "date", "value": "deaths"}
    return exceedance.analyse(known, kind="mortality", columns=columns, backtest=False, **keys)


def first_weeks(rows, start, end):
    """For each model, the first bulletin with a signal, and the first with a count above its range."""
    found = {}
    for name, keys in MODELS.items():
        for date in rows["date"][rows["date"].between(start, end)]:
            series = issue(rows, date, keys).series.iloc[0]
            for column, holds in ((name, series["signal"]), (f"{name}, above", series["outside"])):
                if holds:
                    found.setdefault(column, date)
            if series["signal"]:
                break
    return found


def week(date):
    return "Never" if date is None else f"{date.isocalendar().week}"


def main():
    panel = pd.concat(pd.read_csv(path, parse_dates=["date"]) for path in sys.argv[1:])
    for series, name, start, end in NAMED:
        rows = panel[panel["series"] == series]
        events = issue(rows, end, {}).tables["events"]
        event = events[events["peak"] >= start].nlargest(1, "toll").iloc[0]
        found = first_weeks(rows, start, end)
        weeks = [
            week(found.get(each)) for each in ("ours", "euromomo", "euromomo, above", "farrington", "farrington, above")
        ]
        toll = np.round(event["toll"], -1)
        print(f"| {series}: {name} | {toll:,.0f} | {week(event['start'])} | {' | '.join(weeks)} |")


if __name__ == "__main__":
    main()
