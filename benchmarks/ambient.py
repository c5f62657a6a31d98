"""Intrawell limits on real wells: their false increases and their power.

Usage: python -m benchmarks.ambient CONFIG.yaml [--halves]

Each groundwater analysis in the config supplies its results. A case is 8 or 12 results in a row as a background, at
most half of them nondetects, and three later ones: a year of two events, and a resample. `--halves` sets the calibrated
model's scale on half of the wells, and scores it on the other half.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import exceedance
from exceedance.config.load import load
from exceedance.core.tables import with_keys
from exceedance.groundwater.design.power import RATED, reference_curve
from exceedance.pipeline import steps

KEY = ["well", "constituent"]
DESIGN = {"wells": 10, "constituents": 10, "events_per_year": 2}
DESIGN_RATE = 1 - 0.9 ** (1 / 100)


def cases(results, model, skipped=0):
    """A row for each case: its limit, its background's median and sd, and its three later results."""
    position = results.groupby(KEY, observed=True).cumcount()
    for n in (8, 12):
        for start in range(0, 20, 2):
            rows = results.assign(event=position - start + 1).query(f"1 <= event <= {n + skipped + 3}")
            wide = rows.pivot(index=KEY, columns="event", values=["value", "nondetect"]).dropna().astype(float)
            if n + skipped + 3 not in wide["value"]:
                continue
            wide = wide[wide["nondetect"].iloc[:, :n].mean(axis=1) <= 0.5]
            background = rows.query(f"event <= {n}").merge(wide.index.to_frame(index=False))
            frame = background.assign(
                result=np.where(background["nondetect"], "<", "") + background["value"].astype(str)
            )
            columns = {"well": "well", "constituent": "constituent", "time": "event", "value": "result"}
            keys = {"columns": columns, "baseline": {"end": n}, "design": DESIGN, "model": model, "side": "upper"}
            limits = exceedance.analyse(frame, kind="groundwater", **keys).series.set_index(KEY).reindex(wide.index)
            halved = wide["value"] / (1 + wide["nondetect"])
            facts = {"median": wide["value"].iloc[:, :n].median(axis=1), "plain_sd": halved.iloc[:, :n].std(axis=1)}
            # Two in a row exceed when the lesser of the middle result and the greater of its neighbours does.
            last = halved.iloc[:, -3:].to_numpy()
            later = np.minimum(last[:, 1], last[:, [0, 2]].max(axis=1))
            detected = np.where(wide["nondetect"].iloc[:, -3:] > 0, -np.inf, last)
            clean = np.minimum(detected[:, 1], detected[:, [0, 2]].max(axis=1))
            yield limits[["upper", "mean"]].assign(**facts, later=later, clean=clean).reset_index()


def scored(table):
    rises = {"x1.5": 0.5 * table["median"], "x2": table["median"], "x5": 4 * table["median"]}
    rises |= {f"{sds} sd": sds * table["plain_sd"] for sds in (3, 4)}
    found = {name: (table["later"] + rise > table["upper"]).mean() for name, rise in rises.items()}
    return {"cases": len(table), "false": (table["clean"] > table["upper"]).mean(), **found}


def other_halves(table):
    """The reach of the limits is set to give the design's rate on one half of the wells, and applied to the other."""
    half = pd.factorize(table["well"], sort=True)[0] % 2
    needed = (table["clean"] - table["mean"]) / (table["upper"] - table["mean"])
    factor = np.choose(half, [needed[half == other].quantile(1 - DESIGN_RATE) for other in (1, 0)])
    return table.assign(upper=table["mean"] + factor * (table["upper"] - table["mean"]))


def main():
    scores = {}
    for name, settings in load(Path(sys.argv[1])).analyses.items():
        tables = steps.read(settings, None)
        results = (
            with_keys(tables["observations"], tables["keys"]).dropna(subset="value").astype(dict.fromkeys(KEY, "str"))
        )
        for model in ("auto", "calibrated"):
            table = pd.concat(cases(results, model), ignore_index=True)
            scores[name, model] = scored(table)
        if "--halves" in sys.argv:
            scores[name, "wells left out"] = scored(other_halves(table))
        scores[name, "4 results later"] = scored(pd.concat(cases(results, "calibrated", skipped=4)))
    print(pd.DataFrame(scores).T.round(4).to_string())
    print("The EPA reference power at 3 and 4 sd:", reference_curve(2)[RATED].round(3))


if __name__ == "__main__":
    main()
