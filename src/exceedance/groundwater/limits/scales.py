"""The parametric models. Each takes the values to be normal on some scale: a power of them, or their logarithms."""

from typing import NamedTuple

import numpy as np


class Scale(NamedTuple):
    #: 0 stands for the logarithm. NaN is a power that is fitted to each sample.
    exponent: float
    words: str


SCALES = {
    "normal": Scale(1, "the values"),
    "square-root": Scale(1 / 2, "the square roots"),
    "square": Scale(2, "the squares"),
    "cube-root": Scale(1 / 3, "the cube roots"),
    "cube": Scale(3, "the cubes"),
    "lognormal": Scale(0, "the logarithms"),
    "fourth-power": Scale(4, "the fourth powers"),
    "fifth-power": Scale(5, "the fifth powers"),
    "sixth-power": Scale(6, "the sixth powers"),
    "gamma": Scale(np.nan, "a fitted power of the values"),
}
#: The ladder of powers, from the mildest transformation to the strongest.
LADDER = tuple(name for name in SCALES if name != "gamma")
#: These keep a logarithm and an exponential finite.
TINIEST = 1e-150
LARGEST_LOG = 700


def ladder_from(first: str) -> list[str]:
    """The ladder by distance from this model's power. Of two that are as near, the lower comes first."""
    start = SCALES[first].exponent
    return sorted(LADDER, key=lambda name: (abs(SCALES[name].exponent - start), SCALES[name].exponent))


def to_model_scale(values: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """Values on a model's scale. On a transformed one, zero or less is far down."""
    if np.all(exponent == 1):
        return values
    positive = np.maximum(values, TINIEST)
    return np.select([exponent == 1, exponent == 0], [values, np.log(positive)], positive**exponent)


def to_data_scale(values: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """Back in the data's unit."""
    powered = np.maximum(values, 0) ** (1 / np.where(exponent == 0, 1, exponent))
    return np.select([exponent == 1, exponent == 0], [values, np.exp(np.minimum(values, LARGEST_LOG))], powered)
