"""Small made-up sites, sampled every half year from 2015."""

import pandas as pd

import exceedance

BACKGROUND = [10, 12, 9, 11, 10.5, 9.5, 11.5, 8.5, 10.2, 9.8]
COLUMNS = {"well": "well", "constituent": "constituent", "time": "date", "value": "result"}


def day(event, months=6):
    """The date of an event, counted from 0."""
    return str((pd.Timestamp("2015-01-01") + pd.DateOffset(months=months * event)).date())


def well(results, name="MW-1", constituent="Boron", first=0, months=6):
    dates = pd.to_datetime([day(first + event, months) for event in range(len(results))])
    return pd.DataFrame({"well": name, "constituent": constituent, "date": dates, "result": list(map(str, results))})


def analyse(frame, **keys):
    return exceedance.analyse(frame, **{"kind": "groundwater", "columns": COLUMNS, "baseline": {"end": 2019}} | keys)


def intrawell(background, results, constituent="Boron", **keys):
    return analyse(
        well([*background, *results], "MW-1", constituent), baseline={"end": day(len(background) - 1)}, **keys
    )


def interwell(background, results, constituent="Boron", first=0, baseline=None, **keys):
    """MW-1 is the first series, and UP is its background."""
    frame = pd.concat([well(results, "MW-1", constituent, first), well(background, "UP", constituent)])
    return analyse(frame, baseline={"wells": ["UP"]} | (baseline or {}), **keys)
