"""The shape of the year, learnt from the counts: no hemisphere is assumed. Arrays are series x slot."""

import numpy as np

from exceedance.mortality.models.calibrated.layout import Layout

HARMONICS = 4
#: Seasons of up to about this amplitude are ordinary. Stronger ones are learnt all the same.
AMPLITUDE = 0.15
#: Real winters are sharper than a sine: each faster harmonic is drawn towards this share of the one before.
SHARPNESS = 1 / 3
#: The prior sd of a faster harmonic, times its order, as a multiple of the second harmonic's prior mean.
SHARPNESS_SPREAD = 0.75
#: A series with hardly any wave may still have faster harmonics, as if its amplitude were this.
LEAST_AMPLITUDE = AMPLITUDE / 4
#: By Poisson chance alone, a wave's squared amplitude is this over the number of deaths.
CHANCE_AMPLITUDE = 4


def yearly_wave(layout: Layout, log_ratios: np.ndarray, deaths: np.ndarray) -> np.ndarray:
    """A complex number: the amplitude, less what chance gives, and the phase of the peak (equation 11)."""
    scale = 2 / layout.slots if layout.slots > 2 else 0
    wave = log_ratios @ np.exp(1j * layout.phase) * scale
    squared_amplitude = np.abs(wave) ** 2
    return wave * squared_amplitude / (squared_amplitude + CHANCE_AMPLITUDE / (deaths + 1))


def fit_season(
    layout: Layout, log_ratios: np.ndarray, precision: np.ndarray, wave: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log season and its variance: a Bayesian regression of each slot's log ratio on a few harmonics."""
    orders = np.arange(1, min(HARMONICS, layout.slots // 2) + 1)
    angles = np.outer(orders, layout.phase)
    design = np.vstack([np.ones(layout.slots), np.cos(angles), np.sin(angles)])
    prior_mean, prior_precision = _prior(orders, wave)

    terms = len(design)
    products = (design[:, None] * design).reshape(terms * terms, -1)
    information = precision @ products.T
    information[:, :: terms + 1] += prior_precision
    covariance = np.linalg.inv(information.reshape(-1, terms, terms))
    score = (precision * log_ratios) @ design.T + prior_precision * prior_mean
    coefficients = np.einsum("sij,sj->si", covariance, score)

    # The constant and its uncertainty belong to the trend, which is the mean over the year however sharp the season.
    covariance[:, 0] = 0
    covariance[:, :, 0] = 0
    waves = coefficients[:, 1:] @ design[1:]
    log_season = waves - np.log(np.exp(waves).mean(1, keepdims=True))
    return log_season, covariance.reshape(len(log_ratios), -1) @ products


def _prior(orders: np.ndarray, wave: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the precision of the constant, the cosines and the sines (equation 14)."""
    amplitude = np.abs(wave)[:, None]
    is_faster = orders > 1
    peaked = is_faster * SHARPNESS ** (orders - 1) * amplitude * np.exp(1j * np.outer(np.angle(wave), orders))
    faster_sd = SHARPNESS * (amplitude + LEAST_AMPLITUDE) * SHARPNESS_SPREAD / orders
    sd = np.where(is_faster, faster_sd, AMPLITUDE + amplitude)
    mean = np.hstack([np.zeros_like(amplitude), peaked.real, peaked.imag])
    return mean, np.hstack([np.ones_like(amplitude), sd, sd]) ** -2
