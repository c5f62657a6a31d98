"""An analysis's results, as the report and the API read them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import pandas as pd

from exceedance import steps
from exceedance.cautions import Caution, caution_table
from exceedance.config.project import AnyAnalysis
from exceedance.tables import Tables, joined


@dataclass(frozen=True)
class Findings:
    """`tables` holds everything but `limits`, which may not fit in memory and is read a block at a time."""

    settings: AnyAnalysis
    tables: Tables
    limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]

    @classmethod
    def gather(
        cls, settings: AnyAnalysis, blocks: Iterable[Tables], limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]
    ) -> "Findings":
        small = joined({name: table for name, table in block.items() if name != "limits"} for block in blocks)
        return cls(settings, steps.conclude(small, settings), limits_in_blocks)

    @classmethod
    def compute(cls, settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> "Findings":
        """Run every step in memory."""
        blocks = steps.fitted_and_flagged(steps.ingest(settings, frame), settings)
        return cls.gather(settings, blocks, lambda: (block["limits"] for block in blocks))

    def cautioned(self, more: Iterable[Caution], has_new_data: bool) -> "Findings":
        """With the cautions that only an earlier run can show, one of each kind.

        A run on other data also tells a series that has just stopped from one that is always late, which the data alone
        cannot.
        """
        known = self.tables["cautions"]
        if has_new_data:
            known = known.query("kind != 'stopped'")
        new = caution_table(caution for caution in more if caution.kind not in set(known["kind"]))
        return replace(self, tables=self.tables | {"cautions": pd.concat([new, known], ignore_index=True)})
