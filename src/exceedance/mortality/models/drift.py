"""The last baseline value, moved by the baseline's average yearly change."""

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.naive import random_walk
from exceedance.mortality.observations.panel import Panel


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    return random_walk(panel, options, drift=True)
