"""The default model. docs/calibrated.md has its equations."""

from exceedance.mortality.models.calibrated import seasonal, yearly
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.observations.panel import Panel


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    """Yearly counts have no season, and a model of their own."""
    model = yearly if panel.grid.frequency == "yearly" else seasonal
    return model.forecast(panel, options)
