"""The mortality models: a file for each row of `config.mortality_models.MODELS`, and the parts that they share."""

from importlib import import_module

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.no_deaths import allowing_for_no_deaths
from exceedance.mortality.observations.panel import Panel


def run(model: str, panel: Panel, options: ForecastOptions) -> Forecast:
    """The named model's forecast, from the file that has its name."""
    forecast = import_module(f"{__name__}.{model.replace('-', '_')}").forecast(panel, options)
    return allowing_for_no_deaths(forecast, panel, options)
