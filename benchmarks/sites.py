"""Simulated clean sites: how often a year has a verified increase, and whether the stated power holds."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import special

import exceedance

WELLS = CONSTITUENTS = 10
EVENTS = 2
RESAMPLES = 3
UPGRADIENT = 2
COLUMNS = {"well": "well", "constituent": "constituent", "time": "event", "value": "result", "qualifier": "mark"}
SHAPES = {
    "normal": lambda z: 20 + 3 * z,
    "gamma": lambda z: special.gammaincinv(2, special.ndtr(z)),
    "lognormal": lambda z: np.exp(1 + 0.6 * z),
}


def simulate(sites, shape, interwell, model, censored=0.0, shift=0.0, background=12, seed=1, **keys):
    """The series table of many sites' first monitored year, which are analysed as one site with a smaller design."""
    events = np.r_[1 : background + 1, np.repeat(background + 1 + np.arange(EVENTS), 1 + RESAMPLES)]
    wells = [f"MW-{number}" for number in range(WELLS + UPGRADIENT * interwell)]
    frame = pd.MultiIndex.from_product(
        [wells, range(sites * CONSTITUENTS), events], names=["well", "constituent", "event"]
    )
    frame = frame.to_frame(index=False)
    z = np.random.default_rng(seed).normal(size=len(frame)) + shift * (frame["event"] > background)
    limit = np.quantile(np.random.default_rng(0).normal(size=10**6), censored) if censored else -np.inf
    frame["result"] = SHAPES[shape](np.maximum(z, limit))
    resample = frame.duplicated(["well", "constituent", "event"])
    frame["mark"] = pd.Categorical.from_codes((z < limit) + 2 * resample, ["", "U", "resample", "U, resample"])
    series = exceedance.analyse(
        frame,
        kind="groundwater",
        columns=COLUMNS,
        model=model,
        baseline={"end": background, "wells": wells[WELLS:]},
        design={"wells": WELLS, "constituents": CONSTITUENTS, "events_per_year": EVENTS},
        **keys,
    ).series
    return series[series["position"] == "compliance"]


def false_positive_rate(series):
    site = series["constituent"].astype(int) // CONSTITUENTS
    return (series["verdict"] == "verified").groupby(site).any().mean()


def imputation(sites=600):
    """What counting imputed values in the degrees of freedom costs, on lognormal wells with their own background."""
    print("| Background | Nondetects | `auto`: each counts as half | `ros`: in full | `kaplan-meier` |")
    print("|---|---|---|---|---|")
    for seed, (background, share) in enumerate(product((8, 24), (0.2, 0.45))):
        rates = []
        for name in ("auto", "ros", "kaplan-meier"):
            series = simulate(sites, "lognormal", False, "lognormal", share, 0, background, seed, nondetects=name)
            verified = (series.loc[series["model"] == "lognormal", "verdict"] == "verified").mean()
            rates.append(f"{1 - (1 - verified) ** (WELLS * CONSTITUENTS):.0%}")
        print(f"| {background} | {share:.0%} | {' | '.join(rates)} |", flush=True)


def main(sites=1000):
    print("| Data | Comparison | Background | `ladder` | `auto` | `auto`, 30% nondetects |\n|---|---|---|---|---|---|")
    for seed, (shape, interwell, background) in enumerate(product(SHAPES, (False, True), (8, 12))):
        rates = [
            false_positive_rate(simulate(sites, shape, interwell, model, share, 0, background, seed))
            for model, share in (("ladder", 0), ("auto", 0), ("auto", 0.3))
        ]
        shown = " | ".join(f"{rate:.1%}" for rate in rates)
        print(f"| {shape} | {'interwell' if interwell else 'intrawell'} | {background} | {shown} |", flush=True)
    for interwell in (False, True):
        series = simulate(100, "normal", interwell, "normal", shift=3)
        found = (series["verdict"] == "verified").mean()
        print(f"A 3 sd rise, interwell {interwell}: found {found:.1%}, computed {series['power_3sd'].mean():.1%}")


if __name__ == "__main__":
    main()
    imputation()
