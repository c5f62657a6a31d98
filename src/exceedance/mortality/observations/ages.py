"""Age groups as people label them, and the standard populations."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exceedance.config.base import File
from exceedance.config.reading import Columns, Reading
from exceedance.core.errors import InputError
from exceedance.core.text import fold
from exceedance.ingest.column import Column, match_texts
from exceedance.ingest.formats.files import open_sheets
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.numbers import plain_numbers
from exceedance.ingest.reshape import skip_empty_rows, skip_margins

OLDEST = 130
#: The first age of each band, and the people in each: the 2013 European Standard Population (Eurostat),
#: and the WHO World Standard Population (Ahmad and others, 2001), whose band 0-4 is shared out.
BANDS = (0, 1, *range(5, 105, 5))
STANDARDS = {
    "european": (10, 40, 55, 55, 55, 60, 60, 65, 70, 70, 70, 70, 65, 60, 55, 50, 40, 25, 15, 8, 2),
    "who": (
        *(1.772, 7.088, 8.69, 8.60, 8.47, 8.22, 7.93, 7.61, 7.15, 6.59, 6.04),
        *(5.37, 4.55, 3.72, 2.96, 2.21, 1.52, 0.91, 0.44, 0.15, 0.04, 0.005),
    ),
}
#: Within the oldest band, which has no end, the people fall to this share every five years, as in the WHO standard.
SURVIVAL = 1 / 3


class Standard(NamedTuple):
    first_ages: tuple[int, ...]
    people: tuple[float, ...]
    last_age: int = OLDEST


def age_span(label: str) -> tuple[int, int] | None:
    """The first and last age of "7", "65-74", "85+", "under 1", "[15,45)" or "Y_GE90"."""
    text = fold(label)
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


def standard_share(span: tuple[int, int], standard: Standard) -> float:
    """The standard population's share in an age group. Within a band, every age counts alike."""
    weights = np.array(standard.people, dtype=float)
    ages = np.array([span[0], span[1] + 1])
    oldest_band = standard.first_ages[-1]
    younger = np.interp(ages, standard.first_ages, np.append(0, weights[:-1].cumsum()))
    years_in = np.maximum(ages - oldest_band, 0)
    if standard.last_age == OLDEST:
        younger += weights[-1] * np.where(ages > OLDEST, 1, 1 - SURVIVAL ** (years_in / 5))
    else:
        younger += weights[-1] * years_in / (standard.last_age + 1 - oldest_band)
    return float(younger[1] - younger[0]) / weights.sum()


def standard_of(given: str | File) -> Standard:
    """A standard by name, or from a file of two columns: the age groups, and their people."""
    if isinstance(given, str):
        return Standard(BANDS[: len(STANDARDS[given])], STANDARDS[given])
    sheet = open_sheets(given, Sought())[0]
    skip_empty_rows(sheet)
    skip_margins(sheet)
    sheet = sheet.rest()
    remedy = "Give a header and two columns: age groups such as 0-4 and 85+, and the people or shares in each."
    columns = [column for column in sheet.columns if _share_matching(column, r".*\d.*") > 0.5]
    if len(columns) != 2:
        raise InputError(f"{given.name} has {len(columns)} columns of figures.\n{remedy}")
    # Of two columns of plain numbers, the first holds single years of age.
    ages, people = sorted(columns, key=lambda column: _share_matching(column, r"[\d., ]+") > 0.5)
    sheet.refuse(ages.each(lambda text: age_span(text) is None, bool), ages, "is no age group", remedy)
    numbers = plain_numbers(sheet, people.name, Reading(columns=Columns()))
    sheet.refuse(~(numbers > 0), people, "is not a positive number", remedy)
    spans = [age_span(ages.text(row)) or (0, 0) for row in range(len(numbers))]
    order = sorted(range(len(spans)), key=spans.__getitem__)
    for younger, older in pairwise(order):
        if spans[younger][1] + 1 != spans[older][0]:
            sheet.stop(older, ages, "does not start where the age group before it ends.", remedy)
    return Standard(tuple(spans[row][0] for row in order), tuple(numbers[order]), spans[order[-1]][1])


def _share_matching(column: Column, pattern: str) -> float:
    return float(column.spread(match_texts(column.texts, pattern)).mean())
