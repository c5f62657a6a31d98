"""The shape of the year, learnt from the counts: no hemisphere is assumed. Arrays are series x slot."""

import numpy as np

from exceedance.mortality.calibrated.layout import Layout

WAVES = 4
#: Seasons of up to about this amplitude are ordinary; stronger ones are learnt all the same.
AMPLITUDE = 0.15
#: Real winters are sharper than a sine: each faster wave is drawn to this share of the one before, give or take half.
SHARPNESS = 1 / 3


def first_wave(layout: Layout, logs: np.ndarray, deaths: np.ndarray) -> np.ndarray:
    """The yearly wave as a complex number: its amplitude, less what chance gives, and the phase of its peak."""
    wave = logs @ np.exp(1j * layout.phase) * (2 / layout.slots if layout.slots > 2 else 0)
    return wave * np.abs(wave) ** 2 / (np.abs(wave) ** 2 + 4 / (deaths + 1))


def fit_season(
    layout: Layout, logs: np.ndarray, precision: np.ndarray, wave: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Smooth each slot's log ratio to the trend into a few waves. Returns the shape and its variance."""
    orders = np.arange(1, min(WAVES, layout.slots // 2) + 1)
    angles = np.outer(orders, layout.phase)
    design = np.vstack([np.ones(layout.slots), np.cos(angles), np.sin(angles)])
    amplitude = np.abs(wave)[:, None]
    usual = (orders > 1) * SHARPNESS ** (orders - 1) * amplitude * np.exp(1j * np.outer(np.angle(wave), orders))
    spread = np.where(orders > 1, SHARPNESS * (amplitude + AMPLITUDE / 4) * 0.75 / orders, AMPLITUDE + amplitude)
    prior = np.hstack([np.zeros_like(amplitude), usual.real, usual.imag])
    firmness = np.hstack([np.ones_like(amplitude), spread, spread]) ** -2

    size = len(design)
    products = (design[:, None] * design).reshape(size * size, -1)
    information = precision @ products.T
    information[:, :: size + 1] += firmness
    covariance = np.linalg.inv(information.reshape(-1, size, size))
    weights = np.einsum("sij,sj->si", covariance, (precision * logs) @ design.T + firmness * prior)
    # The level and its uncertainty belong to the trend.
    covariance[:, 0] = covariance[:, :, 0] = 0
    return weights[:, 1:] @ design[1:], covariance.reshape(len(logs), -1) @ products
