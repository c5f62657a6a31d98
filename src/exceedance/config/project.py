"""A whole config: its analyses and what they share."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from exceedance.config.base import Settings, typed_path
from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.presentation import Presentation
from exceedance.config.regression import Regression

AnyAnalysis = Mortality | Groundwater | Regression
KINDS: dict[str, type[AnyAnalysis]] = {"mortality": Mortality, "groundwater": Groundwater, "regression": Regression}


class Project(Settings):
    title: str = "Surveillance report"
    output: Annotated[str, AfterValidator(lambda given: str(typed_path(given)))] = "results"
    seed: int = Field(default=1, ge=0)
    shards: int | None = Field(default=None, ge=1, le=1000)
    report: Presentation = Presentation()
    analyses: dict[str, Annotated[AnyAnalysis, Field(discriminator="kind")]] = Field(min_length=1)

    @property
    def hides_counts(self) -> bool:
        """If any analysis does, no file's hash is published, since another analysis may read the same file."""
        return any(isinstance(each, Mortality) and each.suppress for each in self.analyses.values())

    @model_validator(mode="before")
    @classmethod
    def _hand_down_seed(cls, given: Any) -> Any:
        if not (
            isinstance(given, dict) and str(given.get("seed")).isdigit() and isinstance(given.get("analyses"), dict)
        ):
            return given
        seeded = {
            name: {"seed": given["seed"], **analysis} if isinstance(analysis, dict) else analysis
            for name, analysis in given["analyses"].items()
        }
        return {**given, "analyses": seeded}
