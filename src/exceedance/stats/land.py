"""Land's exact confidence limits for the mean of a lognormal distribution."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

NODES, WEIGHTS = np.polynomial.legendre.leggauss(32)


def land_limit(mean: Floats, sd: Floats, n: Floats, probability: float) -> Floats:
    """The log of the limit that lies above the lognormal mean with the probability. `mean` and `sd` are of the logs."""
    low = np.full(len(n), -20.0)
    high = np.full(len(n), 20.0)
    for _ in range(40):
        middle = (low + high) / 2
        too_low = _chance_of_less(np.sinh(middle), sd, n) > 1 - probability
        low = np.where(too_low, middle, low)
        high = np.where(too_low, high, middle)
    return mean + np.sinh(low) * sd * np.sqrt((n - 1) / n)


def _chance_of_less(distance: Floats, sd: Floats, n: Floats) -> Floats:
    """The chance of so small a sample mean, were the log of the true mean `distance` root mean squares above it.

    Given R, the root sum of squares about that log mean, u = sqrt(n) (mean - log mean) / R has density proportional to
    (1 - u^2)^((n - 3) / 2) exp(-k u), with k = sqrt(n) R / 2. It is integrated over x = artanh(u), about its mode.
    """
    k = sd * np.sqrt(n * (n - 1) * (1 + distance**2)) / 2
    mode = -np.arcsinh(2 * k / (n - 1)) / 2
    reach = 8 / np.sqrt(n - 1) + 16 / (n - 1)
    cut = np.clip(-np.arcsinh(distance), mode - reach, mode + reach)
    # Each side of the cut is split again at the mode, which keeps the peak off the middle of a long panel.
    edges = np.stack([mode - reach, np.minimum(cut, mode), np.maximum(cut, mode), mode + reach])
    half = np.diff(edges, axis=0) / 2
    x = (edges[:-1] + half)[..., None] + half[..., None] * NODES
    log_density = -(n - 1)[:, None] * np.log(np.cosh(x)) - 2 * k[:, None] * special.expit(2 * x)
    areas = half * (np.exp(log_density - log_density.max(axis=(0, 2), keepdims=True)) * WEIGHTS).sum(axis=2)
    return (areas[0] + areas[1] * (cut > mode)) / areas.sum(axis=0)
