"""What a user would write with pandas and statsmodels: python script.py plain|lean IN.csv OUT.csv"""

import sys
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

MONITORED_FROM = np.datetime64("2018-12-31")
NUMBERS = ["expected", "lower", "upper", "mean_lower", "mean_upper", "z"]


def design_for(dates):
    time = (dates - np.datetime64("2015-01-01")) / np.timedelta64(1, "D") / 365.25
    waves = [wave(2 * np.pi * k * time) for k in (1, 2) for wave in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(time)), time, *waves])


def table(rows, mean, variance, mean_lower, mean_upper):
    """Quasi-Poisson limits, with the columns of limits.csv that a bulletin needs."""
    observed = rows["deaths"].to_numpy()
    lower, upper = stats.nbinom.ppf([[0.025], [0.975]], mean**2 / (variance - mean), mean / variance)
    return pd.DataFrame(
        {
            "series": rows["series"],
            "time": rows["date"],
            "role": np.where(rows["date"].to_numpy() < MONITORED_FROM, "baseline", "monitored"),
            "method": "frequentist",
            "observed": observed,
            "expected": mean,
            "lower": lower,
            "upper": upper,
            "mean_lower": mean_lower,
            "mean_upper": mean_upper,
            "status": np.select([observed > upper, observed < lower], ["above", "below"], "within"),
            "z": (observed - mean) / np.sqrt(variance),
            "excess": observed - mean,
            "p_score": 100 * (observed - mean) / mean,
        }
    )


def plain(frame):
    """The obvious loop: a design, a fit, a prediction and a table for each series."""
    tables = []
    for _, rows in frame.groupby("series", sort=False):
        design = design_for(rows["date"].to_numpy())
        baseline = rows["date"].to_numpy() < MONITORED_FROM
        model = sm.GLM(rows["deaths"].to_numpy()[baseline], design[baseline], family=sm.families.Poisson())
        fit = model.fit(scale="X2")
        predicted = fit.get_prediction(design)
        mean = predicted.predicted_mean
        variance = max(fit.scale, 1) * mean + predicted.se_mean**2
        tables.append(table(rows, mean, variance, *predicted.conf_int().T))
    return pd.concat(tables)


def lean(frame):
    """A careful user's loop, which holds the fit alone. It needs every series to have the same dates."""
    counts = frame["deaths"].to_numpy(float).reshape(frame["series"].nunique(), -1)
    dates = frame["date"].to_numpy()[: counts.shape[1]]
    design = design_for(dates)
    baseline = dates < MONITORED_FROM
    fitted_rows = design[baseline]
    family = sm.families.Poisson()
    log_mean, error, dispersion = np.empty((3, *counts.shape))
    for series, observed in enumerate(counts):
        fit = sm.GLM(observed[baseline], fitted_rows, family=family, hasconst=True).fit(scale="X2")
        log_mean[series] = design @ fit.params
        error[series] = np.sqrt((design @ fit.cov_params() * design).sum(1))
        dispersion[series] = max(fit.scale, 1)
    mean = np.exp(log_mean).ravel()
    variance = dispersion.ravel() * mean + (mean * error.ravel()) ** 2
    reach = np.exp(stats.norm.ppf(0.975) * error.ravel())
    return table(frame, mean, variance, mean / reach, mean * reach)


def local_linear_trends(frame, last_year):
    """Yearly limits from a local linear trend in the log count, for series that all have the same years."""
    logs = np.log(frame["deaths"].to_numpy()).reshape(frame["series"].nunique(), -1)
    baseline = frame["year"].to_numpy()[: logs.shape[1]] <= last_year
    limits = []
    with warnings.catch_warnings(action="ignore"):
        for values in logs:
            fit = sm.tsa.UnobservedComponents(values[baseline], "lltrend").fit(disp=False, cov_type="none")
            ahead = fit.get_forecast(int((~baseline).sum()))
            limits.append(np.column_stack([ahead.predicted_mean, ahead.conf_int()]))
    return pd.DataFrame(np.exp(np.vstack(limits)), columns=["expected", "lower", "upper"])


if __name__ == "__main__":
    loop = {"plain": plain, "lean": lean}[sys.argv[1]]
    loop(pd.read_csv(sys.argv[2], parse_dates=["date"])).to_csv(sys.argv[3], index=False)
