"""Simulated weekly counts: the share above each count model's 97.5% limit."""

from itertools import product

import exceedance
from tests.synthetic import COLUMNS, METHODS, weekly


def share_above(model, mean, dispersion, series=400, methods=METHODS):
    frame = weekly(series, mean=mean, dispersion=dispersion)
    keys = {"model": model, "method": methods, "baseline": {"start": 2014, "end": 2018}, "draws": 1000}
    rows = exceedance.analyse(frame, kind="mortality", columns=COLUMNS, **keys).limits.query("role == 'monitored'")
    assert (rows["lower"] >= 0).all()
    return (rows["status"] == "above").groupby(rows["method"]).mean()[methods]


def main():
    models = {"quasi-poisson": METHODS, "negative-binomial": METHODS, "calibrated": METHODS[:1]}
    print("| Mean | Variance / mean | " + " | ".join(f"`{model}`" for model in models) + " |\n|---|---|---|---|---|")
    for mean, dispersion in product((0.5, 5, 500), (1, 3)):
        shares = [share_above(model, mean, dispersion, methods=methods) for model, methods in models.items()]
        print(
            f"| {mean} | {dispersion} | "
            + " | ".join(", ".join(f"{each:.1%}" for each in row) for row in shares)
            + " |"
        )


if __name__ == "__main__":
    main()
