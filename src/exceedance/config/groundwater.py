"""Settings of a groundwater analysis."""

from typing import Literal

from exceedance.config.base import Analysis, Window
from exceedance.config.reading import GroundwaterReading


class Groundwater(Analysis, GroundwaterReading):
    kind: Literal["groundwater"]
    monitor: Window = Window()
