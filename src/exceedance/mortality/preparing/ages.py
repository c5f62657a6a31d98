"""Age groups as people label them, and the standard populations."""

import re

import numpy as np

from exceedance.text import folded

OLDEST = 130
#: The first age of each band of the standards.
BANDS = (0, 1, *range(5, 105, 5))
#: The 2013 European Standard Population (Eurostat), and the WHO World Standard Population (Ahmad and others, 2001).
#: A band that a standard does not divide is shared out: 95+ in the first, and 0-4 in the second.
STANDARDS = {
    "european": (10, 40, 55, 55, 55, 60, 60, 65, 70, 70, 70, 70, 65, 60, 55, 50, 40, 25, 15, 8, 2, 0),
    "who": (
        *(1.772, 7.088, 8.69, 8.60, 8.47, 8.22, 7.93, 7.61, 7.15, 6.59, 6.04),
        *(5.37, 4.55, 3.72, 2.96, 2.21, 1.52, 0.91, 0.44, 0.15, 0.04, 0.005),
    ),
}


def age_span(label: str) -> tuple[int, int] | None:
    """The first and last age of "7", "65-74", "85+", "under 1", "[15,45)" or "Y_GE90"."""
    text = folded(label)
    numbers = [int(each) for each in re.findall(r"\d+", text.removesuffix(".0"))]
    if len(numbers) == 2:
        stops_short = re.search(
            rf"(?:(?:<|under|below|less than) ?0*{numbers[1]}\b|[\[(].*, ?0*{numbers[1]}[)\[])", text
        )
        return (numbers[0], numbers[1] - bool(stops_short)) if numbers[0] <= numbers[1] else None
    if len(numbers) != 1 or re.search("month|week|day", text):
        return None
    if re.search(r"(?:and|or|&) (?:under|younger|less|below)|<=|≤|up to|y_le", text):
        return 0, numbers[0]
    if re.search(r"under|younger|less|below|(?<![a-z])lt|<", text):
        return 0, numbers[0] - 1
    if re.search(r"\+|\dp$|plus|over|older|above|more|and up|(?<![a-z])(?:ge|inf)|>|≥|-$", text):
        return numbers[0], OLDEST
    return numbers[0], numbers[0]


def standard_share(span: tuple[int, int], standard: str) -> float:
    """The standard population's share in an age group. Within a band, every age counts alike."""
    weights = np.array(STANDARDS[standard], dtype=float)
    younger = np.interp([span[0], span[1] + 1], [*BANDS, BANDS[-1] + 5], np.append(0, weights.cumsum()))
    return float(younger[1] - younger[0]) / weights.sum()
