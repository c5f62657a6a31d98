"""From a level and a side to the limits wanted."""

import numpy as np


def tails_of(level: float, side: str) -> tuple[float, float]:
    """The cumulative probabilities of the lower and the upper limit."""
    tail = (1 - level) / (2 if side == "two-sided" else 1)
    return tail, 1 - tail


def blank_other_side(limits: dict[str, np.ndarray], side: str) -> dict[str, np.ndarray]:
    """Blank the columns of a side that was not asked for, such as `lower` and `mean_lower` under `upper`."""
    open_side = {"upper": "lower", "lower": "upper"}.get(side)
    return {
        name: np.full(values.shape, np.nan) if open_side in name.split("_") else values
        for name, values in limits.items()
    }
