"""How many digits a number is shown with. Tables, charts and the packed data all take their digits from here."""

from dataclasses import dataclass
from typing import Any

import numpy as np

COMPUTED_DIGITS = 3
TYPED_DIGITS = 6
#: A term of a worked line has enough digits to give its result to the digits shown.
TERM_DIGITS = 6
MOST_DIGITS = 14
MOST_PLACES = 18
_POWERS = 10.0 ** np.arange(-300, 301)


@dataclass(frozen=True)
class Rounded:
    """Each number is `whole` / 10 ** `places`, and `whole` is NaN where it is missing."""

    whole: np.ndarray
    places: np.ndarray

    @property
    def values(self) -> np.ndarray:
        return self.whole / _power(self.places)

    def texts(self, signed: bool = False) -> list[str]:
        return [
            "" if value != value else f"{value:{'+' if signed and value else ''}z,.{max(places, 0)}f}".replace("-", "−")
            for value, places in zip(self.values.tolist(), self.places.tolist(), strict=True)
        ]


def round_for_display(values: Any, places: Any = None, digits: int = COMPUTED_DIGITS) -> Rounded:
    """A number that someone could have typed keeps its digits; any other gets `digits`, or its whole part."""
    values = np.atleast_1d(np.asarray(values, dtype=float))
    values = np.where(np.isfinite(values), values, np.nan)
    places = _places(values, digits) if places is None else np.full(values.shape, places, dtype=np.int16)
    return Rounded(np.rint(values * _power(places)), places)


def round_with_limits(observed: Any, lower: Any, upper: Any) -> tuple[Rounded, Rounded, Rounded]:
    """Round values and their limits, with more digits wherever rounding would move a value across or onto a limit."""
    exact = [np.atleast_1d(np.asarray(each, dtype=float)) for each in (observed, lower, upper)]
    value, low, high = shown = [round_for_display(each) for each in exact]
    for sign, limit, exact_limit in ((-1, low, exact[1]), (1, high, exact[2])):
        beyond = sign * exact[0] > sign * exact_limit
        wrong = np.flatnonzero((sign * value.values > sign * limit.values) != beyond)
        for _ in range(MOST_DIGITS):
            if not len(wrong):
                break
            _add_digit(value, exact[0], wrong)
            _add_digit(limit, exact_limit, wrong)
            now = [sign * each.whole[wrong] / _power(each.places[wrong]) for each in (value, limit)]
            wrong = wrong[(now[0] > now[1]) != beyond[wrong]]
        # What is left differs past the last digit that can be shown, so the limit gives way by one in that digit.
        limit.whole[wrong] -= np.where(beyond[wrong], sign, -sign)
    return shown[0], shown[1], shown[2]


def number(value: float, places: int | None = None, signed: bool = False) -> str:
    return round_for_display(value, places).texts(signed)[0]


def percent(share: float) -> str:
    """A probability, never rounded to 0% or 100% unless it is so."""
    if share != share:
        return ""
    if 0 < share < 1e-4:
        return "<0.01%"
    # Two digits of the distance from the nearer end: 0.53%, 9.7%, 54.1%, 99.47%.
    nearest = min(share, 1 - share)
    places = min(max(1, -1 - int(np.floor(np.log10(nearest)))), 12) if nearest > 0 else 1
    return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%"


def figure(value: float, digits: int = TERM_DIGITS) -> str:
    """With no separator of thousands, so that it can be typed into a calculator."""
    text = f"{value:.{digits}g}"
    if "e" in text and 1e-9 < abs(value) < 1e9:
        text = np.format_float_positional(float(text), trim="-")
    return text.replace("-", "−", 1) if value < 0 else text


def interval(lower: str, upper: str) -> str:
    """From its ends as text. An open end is ""."""
    if lower and upper:
        return f"{lower} to {upper}"
    if upper:
        return f"up to {upper}"
    return lower and f"{lower} or more"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def _power(places: np.ndarray) -> np.ndarray:
    return _POWERS[places + 300]


def _places(values: np.ndarray, digits: int) -> np.ndarray:
    places = np.zeros(values.shape, dtype=np.int16)
    size = np.abs(values)
    rest = np.flatnonzero(((size != np.rint(size)) & (size > 1e-15)) | (size >= 10.0**MOST_DIGITS))
    size = size[rest]
    magnitude = np.floor(np.log10(size)).astype(np.int16)
    decimals = np.minimum(np.maximum(digits - 1 - magnitude, 0), MOST_DIGITS - 1 - magnitude)
    typed = np.clip(TYPED_DIGITS - 1 - magnitude, 0, MOST_PLACES)
    scaled = size * _power(typed)
    short = np.flatnonzero((np.abs(scaled - np.rint(scaled)) < 1e-7) & (typed > 0))
    zeros = sum(np.rint(scaled[short]) % 10**count == 0 for count in range(1, TYPED_DIGITS + 1))
    decimals[short] = np.maximum(typed[short] - zeros, 0)
    places[rest] = decimals
    return places


def _add_digit(shown: Rounded, exact: np.ndarray, rows: np.ndarray) -> None:
    inexact = shown.whole[rows] / _power(shown.places[rows]) != exact[rows]
    rows = rows[inexact & (np.abs(shown.whole[rows]) < 10.0 ** (MOST_DIGITS - 1))]
    shown.places[rows] += 1
    shown.whole[rows] = np.rint(exact[rows] * _power(shown.places[rows]))


def roughly(value: float) -> str:
    """A count to two figures, for an estimate that is no better than that."""
    return f"{round(float(f'{value:.2g}')):,}"
