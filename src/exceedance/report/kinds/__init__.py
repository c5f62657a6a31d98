"""What the report says of each kind of analysis."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.project import AnyAnalysis
from exceedance.config.regression import Regression
from exceedance.report.digest import Digest
from exceedance.report.parts import Headline, Part, Section


class Account(Protocol):
    """What each module here supplies."""

    @property
    def headline(self) -> Callable[[Digest], Headline]: ...
    @property
    def findings(self) -> Callable[[Digest], list[Section]]: ...
    @property
    def facts(self) -> Callable[[Digest, np.ndarray], list[list[Part]]]:
        """For each of some consecutive series, the texts and tables of its card."""

    @property
    def extras(self) -> Callable[[Digest, int], list[Part]]:
        """What a card that is drawn in advance has besides."""

    @property
    def advice(self) -> Callable[[Digest], list[str]]: ...
    @property
    def appendices(self) -> Callable[[Digest], list[Section]]: ...


def account_of(settings: AnyAnalysis) -> Account:
    from exceedance.report.kinds import groundwater, mortality, regression

    match settings:
        case Mortality():
            return mortality
        case Groundwater():
            return groundwater
        case Regression():
            return regression
