"""The days on which the offices that register deaths are closed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

#: The holidays package's categories of whole days off for offices. Sweden's Christmas Eve is one only de facto.
CATEGORIES = ("public", "government", "de_facto")


class Closed(NamedTuple):
    weekends: np.ndarray
    #: Those that fall on a working day.
    holidays: np.ndarray


@lru_cache
def closed_days(entries: tuple[str, ...], first_year: int, last_year: int) -> Closed:
    """Each entry is a date, or a place such as GB-ENG. The weekend is the first place's, or Saturday and Sunday."""
    import holidays

    dates = {entry for entry in entries if entry[:1].isdigit()}
    calendars = []
    for place in (entry for entry in entries if entry not in dates):
        country, _, region = place.partition("-")
        categories = set(CATEGORIES).intersection(holidays.country_holidays(country).supported_categories)
        years = range(first_year, last_year + 1)
        calendars.append(holidays.country_holidays(country, region or None, years, categories=tuple(categories)))

    days = np.arange(f"{first_year:04}", f"{last_year + 1:04}", dtype="datetime64[D]")
    # Some countries have moved their weekend, so each day is asked about.
    is_weekend = [calendars[0].is_weekend(day) for day in days.tolist()] if calendars else ~np.is_busday(days)
    days_off = np.array([*dates, *(str(day) for calendar in calendars for day in calendar)], dtype="datetime64[D]")
    return Closed(days[is_weekend], np.setdiff1d(days_off, days[is_weekend]))
