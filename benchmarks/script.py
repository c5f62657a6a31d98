"""What a user would write with pandas and statsmodels: python script.py IN.csv OUT.csv"""

import sys

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats


def limits(rows, monitored_from="2018-12-31"):
    """One series' quasi-Poisson limits, with the columns of limits.csv that a bulletin needs."""
    time = (rows["date"] - pd.Timestamp("2015-01-01")).dt.days.to_numpy() / 365.25
    waves = [wave(2 * np.pi * k * time) for k in (1, 2) for wave in (np.sin, np.cos)]
    design = np.column_stack([np.ones(len(time)), time, *waves])
    baseline = (rows["date"] < monitored_from).to_numpy()
    observed = rows["deaths"].to_numpy()
    fit = sm.GLM(observed[baseline], design[baseline], family=sm.families.Poisson()).fit(scale="X2")
    predicted = fit.get_prediction(design)
    mean = predicted.predicted_mean
    interval = predicted.conf_int()
    variance = max(fit.scale, 1) * mean + predicted.se_mean**2
    lower, upper = stats.nbinom.ppf([[0.025], [0.975]], mean**2 / (variance - mean), mean / variance)
    return pd.DataFrame(
        {
            "series": rows["series"],
            "time": rows["date"],
            "role": np.where(baseline, "baseline", "monitored"),
            "method": "frequentist",
            "observed": observed,
            "expected": mean,
            "lower": lower,
            "upper": upper,
            "mean_lower": interval[:, 0],
            "mean_upper": interval[:, 1],
            "status": np.select([observed > upper, observed < lower], ["above", "below"], "within"),
            "z": (observed - mean) / np.sqrt(variance),
            "excess": observed - mean,
            "p_score": 100 * (observed - mean) / mean,
        }
    )


def table(frame):
    return pd.concat([limits(rows) for _, rows in frame.groupby("series", sort=False)])


if __name__ == "__main__":
    table(pd.read_csv(sys.argv[1], parse_dates=["date"])).to_csv(sys.argv[2], index=False)
