"""The EPA Unified Guidance's worked examples, ours beside EnvStats's. Prints the table in docs/validation.md."""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

import exceedance
from exceedance.groundwater.design.power import reference_curve
from exceedance.stats import censoring, groups, normality, outliers, ranks, trend
from exceedance.stats.plans import RetestPlan
from exceedance.stats.retesting import Comparison, failure_chance

DATA = Path(__file__).parents[1] / "tests" / "data"
EXAMPLES = {each["id"]: each for each in json.loads((DATA / "groundwater_reference/epa_examples.json").read_text())}
COLUMNS = {"well": "well", "constituent": "constituent", "time": "event", "value": "result"}
FIGURES = {
    "10-2": "Shapiro-Wilk W",
    "10-5": "Shapiro-Wilk p, of logs",
    "12-3": "Dixon's ratio",
    "12-4": "Rosner's second statistic",
    "13-2": "F between wells",
    "13-3": "Intrawell lognormal limit, with its own and a pooled sd",
    "15-1": "Kaplan-Meier sd of logs",
    "15-2": "Robust ROS sd of logs",
    "16-2": "Welch's t",
    "17-2": "Kruskal-Wallis H",
    "17-3": "Lognormal tolerance limit",
    "17-4": "Nonparametric tolerance limit, coverage",
    "17-6": "Mann-Kendall z, Theil-Sen slope, its limits",
    "17-7": "Mann-Kendall z, Theil-Sen slope, its limits",
    "18-1": "Limit for four values: Bonferroni, exact, two-sided",
    "18-2": "Limit for a geometric mean",
    "18-3": "Nonparametric limit, confidence",
    "18-4": "Limit for a median, confidence",
    "19-1": "Multiplier and limit under 1-of-2, then 1-of-3",
    "19-2": "Modified California multiplier, with its own and a pooled sd",
    "19-3": "Power at 3 sd of seven plans, at EnvStats's multipliers",
    "19-5": "Limit and false positive rate of six nonparametric plans",
    "20-1": "Last CUSUM",
    "21-1": "Lower limit of a mean",
    "21-3": "Land's upper limit",
    "21-4": "Limits of a 95th percentile",
    "21-5": "Lower limit of a median, confidence",
    "21-6": "Nonparametric lower limit of a 95th percentile, confidence",
    "21-7": "Upper band of a trend",
    "ERPC": "EPA reference power at 3 sd, for 1, 2 and 4 events a year",
}


def data(example):
    rows = pd.read_csv(DATA / EXAMPLES[example]["data"], dtype={"result": str})
    return rows.assign(value=rows["result"].str.lstrip("<").astype(float), nondetect=rows["result"].str[0] == "<")


def analysed(example, **keys):
    """Wells that are all background are pooled; otherwise each well is its own background."""
    rows = data(example)
    background = (rows["role"] == "background").groupby(rows["well"]).all()
    if "baseline" not in keys and "standards" not in keys:
        pooled = 0 < background.sum() < len(background)
        end = int(rows.loc[rows["role"] == "background", "event"].max())
        keys["baseline"] = {"wells": background.index[background].tolist()} if pooled else {"end": end, "minimum": 4}
    return exceedance.analyse(rows[[*COLUMNS.values()]], kind="groundwater", columns=COLUMNS, **keys)


def limit(example, **keys):
    return analysed(example, **keys).series.iloc[-1]


def assessed(example, model="normal", **assessment):
    standards = {data(example)["constituent"][0]: 7}
    return analysed(example, model=model, standards=standards, assessment=assessment).tables["assessment"]


def limits():
    for example, keys in (("18-1_Bonferroni", {}), ("18-1_exact", {"multiplicity": "exact"})):
        yield example, None, limit(example, model="normal", level=0.95, future=4, **keys)["upper"]
    yield (
        "18-1_two_sided",
        "UPL",
        limit("18-1_two_sided", model="normal", level=0.95, future=4, side="two-sided")["upper"],
    )
    yield "18-2", "UPL", limit("18-2", model="lognormal", level=0.99, mean_of=4)["upper"]
    for example, keys in (("18-3", {"future": 4}), ("18-4", {"mean_of": 3})):
        row = limit(example, model="nonparametric", level=0.95, **keys)
        yield from ((example, "UPL", row["upper"]), (example, "conf", row["confidence"]))
    for example, pooled in (("13-3a", False), ("13-3b", True)):
        yield example, "Well.6", limit(example, model="lognormal", level=0.99, pooled_sd=pooled)["upper"]
    for example, plan in (("19-1_1of2_shared", "1-of-2"), ("19-1_1of3_shared", "1-of-3")):
        rows = data(example)
        rows = pd.concat([rows, rows.tail(1).assign(well="Z")])
        design = {"wells": 50, "constituents": 10, "retest": plan}
        keys = {"model": "lognormal", "design": design, "baseline": {"wells": data(example)["well"].unique().tolist()}}
        row = exceedance.analyse(rows[[*COLUMNS.values()]], kind="groundwater", columns=COLUMNS, **keys).series.iloc[-1]
        yield from ((example, "K", row["multiplier"]), (example, "UPL", row["upper"]))
    design = {"constituents": 5, "events_per_year": 1, "retest": "modified-california"}
    yield "19-2a", None, limit("19-2a", model="normal", design=design)["multiplier"]
    yield "19-2b", "K", limit("19-2b", model="normal", design=design, pooled_sd=True)["multiplier"]
    for number in range(1, 8):
        given = EXAMPLES[example := f"19-3_{number}"]["arguments"]
        plan = plan_of(given)
        mean_of = given["n.mean"]
        # At EnvStats's own K, which at so high a confidence is up to 0.01 from the exact one.
        k = EXAMPLES[example]["value"]["K"]
        yield example, "power", failure_chance(Comparison(25, 24, RetestPlan.named(plan), 2, mean_of), k, 3)
    for number in range(1, 7):
        given = EXAMPLES[example := f"19-5_{number}"]["arguments"]
        design = {"wells": 10, "constituents": 5, "events_per_year": 1, "retest": plan_of(given)}
        row = limit(
            example,
            design=design,
            model="nonparametric",
            mean_of=given["n.median"],
            rank=given["n.plus.one.minus.upl.rank"],
        )
        yield from ((example, "UPL", row["upper"]), (example, "alpha", 1 - row["confidence"]))
    yield (
        "20-1",
        ("S", -1),
        analysed("20-1", model="normal", test="control-chart").tables["control_charts"]["cusum"].iloc[-1],
    )
    for events in (1, 2, 4):
        yield f"ERPC_{events}", 3, reference_curve(events)[6]


def assessments():
    yield (
        "17-3",
        None,
        analysed("17-3", model="lognormal", programme="assessment").tables["assessment"]["tolerance_limit"][0],
    )
    row = analysed("17-4", model="nonparametric", programme="assessment").tables["assessment"].iloc[0]
    yield from (("17-4", "UTL", row["tolerance_limit"]), ("17-4", "coverage", row["tolerance_coverage"]))
    yield "21-1", "Well.1", assessed("21-1")["lower"][0]
    yield "21-3", None, assessed("21-3", "lognormal")["upper"][0]
    for side in ("lower", "upper"):
        yield f"21-4_{side}", "Well.1", assessed(f"21-4_{side}", percentile=0.95, confidence=0.99)[side][0]
    for example, percentile in (("21-5", 0.5), ("21-6", 0.95)):
        values = np.sort(data(example)["value"])
        rank, confidence = ranks.percentile_rank(len(values), percentile, 0.98)
        yield from ((example, "LCL", values[rank - 1]), (example, "conf", confidence))
    yield "21-7_band", 0, assessed("21-7_band")["upper"][0]


def diagnostics():
    def row(example, scale=np.asarray):
        return scale(data(example)["value"].to_numpy())[None]

    def grouped(example, test, labels, scale=np.asarray):
        rows = data(example)
        return test(np.zeros(len(rows), dtype=int), labels(rows), row(example, scale)[0], 1)[0][0]

    def by_well(rows):
        return pd.factorize(rows["well"])[0]

    def compliance(rows):
        return (rows["role"] == "compliance").to_numpy()

    yield "10-2", "W", normality.shapiro_wilk(row("10-2"))[0][0]
    yield "10-5", "p", normality.shapiro_wilk(row("10-5", np.log))[1][0]
    yield "12-3", None, outliers.dixon(row("12-3", np.log)).statistic[0]
    yield "12-4", ("R", 1), outliers.rosner(row("12-4"), 2).statistic[0]
    yield "13-2", "F", grouped("13-2", groups.anova, by_well, np.log)
    sample = censoring.sort_censored(row("15-1a", np.log), data("15-1a")["nondetect"].to_numpy()[None])
    yield "15-1a", "sd", censoring.kaplan_meier(*sample)[1][0]
    yield "15-2", "sdlog", censoring.impute_nondetects(*sample).std(ddof=1)
    yield "16-2", "statistic", grouped("16-2", groups.welch, compliance)
    yield "17-2", "statistic", grouped("17-2", groups.kruskal_wallis, lambda rows: by_well(rows) * compliance(rows))
    for example in ("17-6", "17-7"):
        times = data(example)["event"].to_numpy(float)[None]
        yield example, "z", trend.mann_kendall(times, row(example))[0][0]
        yield from zip([example] * 3, ("slope", "LCL", "UCL"), trend.theil_sen(times, row(example))[:, 0], strict=True)


def plan_of(given):
    """A retesting plan from EnvStats's arguments."""
    named = {"CA": f"california-{given['m']}", "Modified.CA": "modified-california"}
    return named.get(given["rule"], f"{given['k']}-of-{given['m']}")


def comparisons():
    """The example, our figure and the reference."""
    for example, path, ours in sorted([*limits(), *assessments(), *diagnostics()], key=lambda each: each[0]):
        reference = EXAMPLES[example]["value"]
        for step in () if path is None else path if isinstance(path, tuple) else (path,):
            reference = reference[step]
        yield example, ours, reference


def main():
    print("| Example | Figures | Ours | EnvStats |\n|---|---|---|---|")
    for number, group in groupby(comparisons(), lambda each: each[0].split("_")[0].rstrip("ab")):
        _, ours, reference = zip(*group, strict=True)
        cells = (", ".join(f"{value:.5g}" for value in values) for values in (ours, reference))
        print(f"| {number} | {FIGURES[number]} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
