"""How death counts are grouped, related to a population and corrected for delay."""

from exceedance.config.base import Settings


class Strata(Settings):
    pass
