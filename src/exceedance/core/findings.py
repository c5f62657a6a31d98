"""An analysis's results, as the report and the API read them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from exceedance.config.project import AnyAnalysis
from exceedance.core.tables import Tables
from exceedance.core.verdict import Verdict

S = TypeVar("S", bound=AnyAnalysis)
V = TypeVar("V", bound=Verdict)


@dataclass(frozen=True)
class Findings(Generic[S, V]):
    settings: S
    #: Every table but `limits`. They still have the working columns that are not published.
    tables: Tables
    verdict: V
    #: The limits may not fit in memory, and are read a block at a time.
    limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]
    #: The comparison with the previous run, or None where there has been none.
    changes: pd.DataFrame | None = None
