"""What a kind of analysis must supply. Each kind's package has one, as `KIND` in its module `steps`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from exceedance.core.tables import Tables
from exceedance.core.verdict import Verdict

S = TypeVar("S")


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[S]):
    """Its steps in order, each from tables and its own settings to the tables to hand on."""

    read: Callable[[S, pd.DataFrame | None], Tables]
    prepare: Callable[[Tables, S], Tables]
    baseline: Callable[[Tables, S], Tables]
    fit: Callable[[Tables, S], Tables]
    #: From the tables `shared` of every block's fit, stacked, to the tables that each block's flag step needs.
    pool: Callable[[pd.DataFrame, S], Tables] = lambda shared, settings: {}
    flag: Callable[[Tables, S], Tables]
    conclude: Callable[[Tables, S], tuple[Tables, Verdict]]
