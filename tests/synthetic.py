"""Synthetic counts of deaths, for the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy import signal

COLUMNS = {"time": "date", "value": "deaths", "by": ["series"]}
METHODS = ["frequentist", "bootstrap", "bayesian"]
#: For each frequency: pandas' name for it, the years of history, and the correlation of neighbouring periods.
FREQUENCIES = {"daily": ("D", 4, 0.95), "weekly": ("W-MON", 8, 0.7), "monthly": ("MS", 8, 0.3), "yearly": ("YS", 20, 0)}


def weekly(series, years=6, mean=100, dispersion=1, seed=1, last=2019, amplitude=0.15):
    """Counts with a winter peak and a slight trend, up to the end of the week-year `last`."""
    days = pd.date_range(
        *(pd.Timestamp.fromisocalendar(year, 1, 1) for year in (last - years + 1, last + 1)), freq="7D"
    )[:-1]
    time = (days - days[0]).days.to_numpy() / 365.25
    random = np.random.default_rng(seed)
    means = (
        np.reshape(mean, (-1, 1)) * np.exp(amplitude * np.cos(2 * np.pi * time) - 0.005 * time) * np.ones((series, 1))
    )
    if dispersion > 1:
        means = random.gamma(means / (dispersion - 1), dispersion - 1)
    names = pd.array([f"S{number}" for number in range(series)], dtype="str").repeat(len(days))
    return pd.DataFrame({"series": names, "date": np.tile(days, series), "deaths": random.poisson(means).ravel()})


def ordinary(series, frequency="weekly", seed=1):
    """Series of 1 to 1,000 deaths a week, with a season, a trend and lasting departures of 3%, to the end of 2019."""
    step, years, correlation = FREQUENCIES[frequency]
    days = pd.date_range(f"{2019 - years}-01-01", "2019-12-29", freq=step)
    elapsed = (days - days[0]).days.to_numpy() / 365.25
    random = np.random.default_rng(seed)
    departure = random.normal(0, 0.03, (series, len(days)))
    for period in range(1, len(days)):
        departure[:, period] *= np.sqrt(1 - correlation**2)
        departure[:, period] += correlation * departure[:, period - 1]
    size = 10 ** random.uniform(0, 3, (series, 1)) * 52 * elapsed[1]
    if frequency == "monthly":
        size = size * days.days_in_month.to_numpy() / 31
    trend = random.normal(0, 0.01, (series, 1)) * elapsed
    deaths = random.poisson(size * np.exp(trend + 0.12 * np.cos(2 * np.pi * elapsed) + departure))
    names = np.repeat(np.arange(series), len(days))
    return pd.DataFrame({"series": names, "date": np.tile(days, series), "deaths": deaths.ravel()})


def with_weather(series=1, years=8, mean=100, seed=1, strength=1, added=None):
    """Daily deaths to the end of 2019, with a temperature, an indicator of influenza, and the true deaths due to each.

    Heat acts above 18 degrees within days, and cold below that over three weeks. `mean` and `strength` may be lists,
    and `added` has further degrees for some dates.
    """
    days = pd.date_range(f"{2020 - years}-01-01", "2019-12-29")
    day = np.arange(len(days))
    random = np.random.default_rng(seed)

    def wandering(sd, correlation):
        shocks = random.normal(0, sd * np.sqrt(1 - correlation**2), (series, len(day)))
        return signal.lfilter([1], [1, -correlation], shocks)

    def spread(effect, weights):
        return signal.lfilter(weights / weights.sum(), 1, effect) * np.reshape(strength, (-1, 1))

    temperature = (11 - 9 * np.cos(2 * np.pi * (day - 20) / 365.25) + wandering(3, 0.8)).round(1)
    for date, degrees in (added or {}).items():
        temperature[:, days.get_loc(date)] += degrees
    peaks = 365.25 * np.arange(years + 1) + random.normal(35, 20, (series, 1, years + 1))
    heights = random.uniform(5, 60, peaks.shape)
    influenza = (heights * np.exp(-0.5 * ((day[:, None] - peaks) / 18) ** 2)).sum(2).round(1)
    lag = np.arange(22)
    below = np.maximum(18 - temperature, 0)
    log_risks = {
        "heat": spread(0.004 * np.maximum(temperature - 18, 0) ** 2, np.exp(-lag / 1.5)),
        "cold": spread(0.012 * below * (1 - np.exp(-below / 4)), lag * np.exp(-lag / 3.5)),
        "influenza": spread(0.003 * influenza, lag * np.exp(-lag / 4)),
    }
    deaths = random.poisson(np.reshape(mean, (-1, 1)) * np.exp(sum(log_risks.values()) + wandering(0.025, 0.96)))
    columns = {"deaths": deaths, "temperature": temperature, "influenza": influenza}
    columns |= {f"true_{cause}": -deaths * np.expm1(-each) for cause, each in log_risks.items()}
    names = np.repeat([f"S{number}" for number in range(series)], len(day))
    return pd.DataFrame({"series": names, "date": np.tile(days, series)} | {k: v.ravel() for k, v in columns.items()})
