"""Medians of arrays with gaps."""

import numpy as np

#: The median of a squared standard normal value.
MEDIAN_SQUARE = 0.455


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the values that are not NaN. numpy's own is slow."""
    rising = np.sort(values, axis)
    known = (~np.isnan(values)).sum(axis, keepdims=True)
    middle = [np.take_along_axis(rising, np.maximum(place, 0), axis) for place in ((known - 1) // 2, known // 2)]
    return ((middle[0] + middle[1]) / 2).squeeze(axis)
