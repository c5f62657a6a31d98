"""A log-linear model whose variance is mean + alpha mean^2."""

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.log_linear import log_linear
from exceedance.mortality.observations.panel import Panel


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    return log_linear(panel, options, quadratic=True)
