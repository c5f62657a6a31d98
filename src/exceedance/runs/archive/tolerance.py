"""How closely a number must agree when another processor or library works it out again.

Rounding moves a result by under a hundredth of these tolerances. A limit altered by 0.1% lies a thousand times beyond.
"""

import numpy as np
from numpy.typing import ArrayLike

from exceedance.schema import MEASURES

#: An amount agrees to this share of itself.
AMOUNT = 1e-6
#: One near zero, such as an excess, is a difference of larger ones. It agrees to this share of the largest.
OF_THE_TERMS = 1e-9
#: The columns that give the size of those terms.
TERMS = ("observed", "expected", "upper", "estimate", "mean", "latest_expected")
#: A z-score or a percentage agrees to this much, or to this share of itself where it is over 1.
SCORE = 1e-6
#: A far tail multiplies the error in its z-score by that z-score.
CHANCE = 1e-4
#: A chance that is the difference of two near 1 has no digits beyond this.
LEAST_CHANCE = 1e-12


def are_close(column: str, archived: ArrayLike, recomputed: ArrayLike, terms: ArrayLike = 0) -> np.ndarray:
    """Whether each value of a column agrees. `terms` is the largest of the TERMS in its row."""
    match MEASURES.get(column, "amount"):
        case "score":
            return np.isclose(archived, recomputed, rtol=SCORE, atol=SCORE)
        case "chance":
            return np.isclose(archived, recomputed, rtol=CHANCE, atol=LEAST_CHANCE)
        case _:
            return np.isclose(archived, recomputed, rtol=AMOUNT, atol=OF_THE_TERMS * np.asarray(terms))
