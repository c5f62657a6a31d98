"""The labels by which a group is known to be a total of others."""

import numpy as np
import pandas as pd

from exceedance.core.text import fold

#: Our own labels, for a total and for an age-standardised series.
ALL = "All"
STANDARDISED = "Age-standardised"
TOTAL_LABELS = ("all", "total", "both", "both sexes", "all ages", "persons", "tot", "_t", fold(STANDARDISED))


def are_totals(column: pd.Series) -> np.ndarray:
    """Which labels of a key name a plain total."""
    codes, distinct = pd.factorize(column)
    is_total = [fold(text) in TOTAL_LABELS and text != STANDARDISED for text in distinct]
    return np.array(is_total, dtype=bool)[codes]
