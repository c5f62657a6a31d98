"""A log-linear model whose variance is a multiple of its mean."""

from exceedance.mortality.forecast import Forecast, Question
from exceedance.mortality.models.log_linear import log_linear
from exceedance.mortality.panel import Panel


def forecast(panel: Panel, question: Question) -> Forecast:
    return log_linear(panel, question, quadratic=False)
