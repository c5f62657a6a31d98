"""Settings of a regression."""

from typing import ClassVar, Literal

from pydantic import model_validator

from exceedance.config.base import Analysis, Level, Several, Side
from exceedance.config.reading import RegressionReading


class Regression(Analysis, RegressionReading):
    is_timed: ClassVar[bool] = False

    kind: Literal["regression"]
    model: Literal["auto", "linear"] = "auto"
    level: Level = 0.95
    side: Side = "two-sided"
    predict: Several[float | dict[str, float]] = []

    def points(self) -> list[list[float]]:
        """The points to predict at, each in the order of `columns.x`."""
        names = [name.strip().casefold() for name in self.columns.x]
        points = []
        for point in self.predict:
            given = point if isinstance(point, dict) else {names[0]: point}
            values = {name.strip().casefold(): value for name, value in given.items()}
            if set(values) != set(names):
                example = ", ".join(f"{name}: 1" for name in self.columns.x)
                raise ValueError(f"each point under predict needs a value for every x, as in {{{example}}}")
            points.append([values[name] for name in names])
        return points

    @model_validator(mode="after")
    def _fits_the_predictors(self) -> "Regression":
        coefficients = len(self.columns.x) + 1
        if coefficients == 1:
            raise ValueError("columns.x needs at least one column")
        if self.prior and len(self.prior.mean) != coefficients:
            raise ValueError(f"prior needs {coefficients} means: the intercept, then one for each x")
        self.points()
        return self
