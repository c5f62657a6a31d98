"""Prediction limits and reports for mortality and groundwater surveillance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exceedance.core.errors import InputError

if TYPE_CHECKING:
    from exceedance.api import Result, analyse
    from exceedance.stats.multipliers import prediction_multiplier, retest_multiplier

__version__ = "0.3.0"
__all__ = ["InputError", "Result", "analyse", "prediction_multiplier", "retest_multiplier"]

# Loaded on first use: every workflow job imports this package, and most need little of it.
_HOMES = {
    "Result": "api",
    "analyse": "api",
    "prediction_multiplier": "stats.multipliers",
    "retest_multiplier": "stats.multipliers",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exceedance' has no attribute {name!r}")
    return getattr(import_module(f"exceedance.{_HOMES[name]}"), name)
