"""A regression needs nothing regrouped."""

from exceedance.config.regression import Regression
from exceedance.core.tables import Tables


def prepare(tables: Tables, settings: Regression) -> Tables:
    return tables
