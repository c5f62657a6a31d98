"""The mortality models: a file for each row of `config.mortality_models.MODELS`, and the parts that they share."""

from importlib import import_module

from exceedance.mortality.forecast import Forecast, Question
from exceedance.mortality.panel import Panel


def run(model: str, panel: Panel, question: Question) -> Forecast:
    return import_module(f"{__name__}.{model.replace('-', '_')}").forecast(panel, question)
