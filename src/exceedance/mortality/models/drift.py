"""The last baseline value, moved by the baseline's average yearly change."""

from exceedance.mortality.forecast import Forecast, Question
from exceedance.mortality.models.naive import random_walk
from exceedance.mortality.panel import Panel


def forecast(panel: Panel, question: Question) -> Forecast:
    return random_walk(panel, question, drift=True)
