"""The terms of a curved and lagged effect (Gasparrini and others, 2010), and their Bayesian regression.

Terms are series x term x time. The equations are in docs/exposures.md.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

#: Keeps two nodes apart where a series has hardly any spread.
LEAST_WIDTH = 1e-6


def curve_terms(values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """A quadratic spline whose coefficients are its slopes at the nodes. Beyond them it goes on straight.

    `values` are series x time, and `nodes` series x node.
    """
    values = values[:, None]
    nodes = nodes[..., None]
    widths = np.maximum(np.diff(nodes, axis=1), LEAST_WIDTH)
    within = np.clip(values - nodes[:, :-1], 0, widths)
    # The integrals of ramps that rise from 0 to 1 between neighbouring nodes.
    ramps = within**2 / (2 * widths) + np.maximum(values - nodes[:, 1:], 0)
    return -np.diff(np.concatenate([values, ramps, 0 * values], axis=1), axis=1)


def lag_weights(nodes: tuple[int, ...], step: int) -> np.ndarray:
    """Node x lag, in steps of so many days. Each node spreads an effect of 1 over the days up to its neighbours."""
    days = np.arange(nodes[-1] + 1)
    hats = np.array([np.interp(days, nodes, at_nodes) for at_nodes in np.eye(len(nodes))])
    # Of the days in one step, this share reaches a step that many days on.
    reaches = np.maximum(1 - np.abs(days[:, None] / step - np.arange(-(-nodes[-1] // step) + 1)), 0)
    return hats / hats.sum(1, keepdims=True) @ reaches


def lagged(terms: np.ndarray, weights: np.ndarray, lead: int, per_period: int) -> np.ndarray:
    """Each term under each row of lag weights, averaged over each period. The first begins after `lead` steps."""
    kernels = np.array([np.convolve(each[::-1], np.ones(per_period) / per_period) for each in weights])
    windows = sliding_window_view(terms[..., lead + 1 - weights.shape[1] :], kernels.shape[1], axis=2)[
        :, :, ::per_period
    ]
    return (kernels @ windows.swapaxes(2, 3)).reshape(len(terms), -1, windows.shape[2])


def whitened(values: np.ndarray, lasting_share: np.ndarray, decay: np.ndarray) -> np.ndarray:
    """Each value less its prediction from the earlier ones, by a steady Kalman filter.

    Errors of unit variance, a share of which lasts with this decay, come out independent.
    """
    white = np.maximum(1 - lasting_share, LEAST_WIDTH)
    half_gap = (white - lasting_share) * (1 - decay**2) / 2
    doubt = np.sqrt(half_gap**2 + white * lasting_share * (1 - decay**2)) - half_gap
    kept = decay * white / (white + doubt)
    return np.array([signal.lfilter([1, -d], [1, -k], each) for each, d, k in zip(values, decay, kept, strict=True)])


class Normal(NamedTuple):
    """A distribution of coefficients, for each series."""

    mean: np.ndarray
    covariance: np.ndarray

    def updated(self, information: np.ndarray, score: np.ndarray) -> "Normal":
        """The posterior, given a regression's X'X and X'y with errors of variance 1."""
        precision = np.linalg.inv(self.covariance)
        covariance = np.linalg.inv(precision + information)
        return Normal((covariance @ (precision @ self.mean[..., None] + score))[..., 0], covariance)

    def part(self, terms: slice) -> "Normal":
        return Normal(self.mean[:, terms], self.covariance[:, terms, terms])

    def effect_of(self, terms: np.ndarray) -> np.ndarray:
        """At each time."""
        return (self.mean[:, None] @ terms)[:, 0]

    def variance_of(self, terms: np.ndarray) -> np.ndarray:
        """That of their effect."""
        return ((self.covariance @ terms) * terms).sum(1)

    def log_density_at_zero(self) -> np.ndarray:
        """But for a constant."""
        distance = (self.mean * np.linalg.solve(self.covariance, self.mean[..., None])[..., 0]).sum(1)
        return -(distance + np.linalg.slogdet(self.covariance)[1]) / 2
