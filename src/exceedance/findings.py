"""An analysis's results, as the report and the API read them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import pandas as pd

from exceedance import steps
from exceedance.cautions import Caution, cautions_in
from exceedance.config.project import AnyAnalysis
from exceedance.report.phrases import cautions_in_words
from exceedance.tables import Tables, joined


@dataclass(frozen=True)
class Findings:
    """`tables` holds everything but `limits`, which may not fit in memory and is read a block at a time."""

    settings: AnyAnalysis
    tables: Tables
    cautions: list[Caution]
    limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]

    @classmethod
    def gather(
        cls, settings: AnyAnalysis, blocks: Iterable[Tables], limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]
    ) -> "Findings":
        small = joined({name: table for name, table in block.items() if name != "limits"} for block in blocks)
        tables = steps.conclude(small, settings)
        return cls(settings, tables, [], limits_in_blocks).with_cautions(cautions_in(tables))

    @classmethod
    def compute(cls, settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> "Findings":
        """Run every step in memory."""
        blocks = steps.fitted_and_flagged(steps.ingest(settings, frame), settings)
        return cls.gather(settings, blocks, lambda: (block["limits"] for block in blocks))

    def with_cautions(self, cautions: list[Caution]) -> "Findings":
        return replace(self, tables=self.tables | {"cautions": cautions_in_words(cautions)}, cautions=cautions)
