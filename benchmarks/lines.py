"""Simulated lines: the coverage of each method's 95% limits, one and four steps ahead."""

import numpy as np
import pandas as pd
from scipy import stats

import exceedance
from tests.synthetic import METHODS


def limits(errors, n, series=4000):
    """The limits at steps 1 and 4, where the true line is 0."""
    frame = pd.DataFrame({"series": np.arange(series).repeat(n), "x": np.tile(np.arange(n), series)})
    frame["y"] = errors.rvs(size=len(frame), random_state=1)
    keys = {"columns": {"x": "x", "value": "y", "by": "series"}, "method": METHODS, "predict": [n, n + 3]}
    return exceedance.analyse(frame, kind="regression", **keys).limits.query("role == 'predicted'")


def main():
    for n in (8, 12, 20):
        rows = limits(stats.norm, n)
        covered = rows.assign(share=stats.norm.cdf(rows["upper"]) - stats.norm.cdf(rows["lower"]))
        shares = covered.groupby(["method", "x"])["share"].mean()
        print(f"| {n} | " + " | ".join(", ".join(f"{each:.1%}" for each in shares[name]) for name in METHODS) + " |")
    rows = limits(stats.expon, 50).query("x == 50")
    print(rows.assign(above=stats.expon.sf(rows["upper"])).groupby("method")["above"].mean().round(4).to_dict())


if __name__ == "__main__":
    main()
