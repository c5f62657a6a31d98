"""Settings that recur every year: holidays and seasons."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from exceedance.config.base import Settings

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
#: A year that has every day but 29 February.
COMMON_YEAR = 2001
#: The few holidays that all of the United Kingdom shares are the calendar of no office.
NO_COMMON_HOLIDAYS = ("GB", "UK")


def _checked_holiday(text: str) -> str:
    if text[:1].isdigit():
        return date.fromisoformat(text[:10]).isoformat()
    import holidays

    country, _, region = text.upper().partition("-")
    regions = holidays.list_supported_countries().get(country)
    if regions is None:
        raise ValueError(f'"{text}" is no known place. Write an ISO code such as DK or GB-ENG, or dates')
    if not region and country not in NO_COMMON_HOLIDAYS:
        return country
    places = {f"{country}-{each}".upper(): f"{country}-{each}" for each in regions}
    if text.upper() not in places:
        fault = "is no known place" if region else "has other holidays in each of its nations"
        raise ValueError(f'"{text}" {fault}. Write one of these: {", ".join(places.values()) or country}')
    return places[text.upper()]


def _checked_part(text: str) -> str:
    """As W40, Oct or 10-01."""
    text = text.strip().casefold()
    if (week := re.fullmatch(r"w(?:eek)? ?(\d\d?)", text)) and 1 <= int(week[1]) <= 52:
        return f"W{int(week[1]):02}"
    if text[:3] in MONTHS and text.isalpha():
        return text[:3].title()
    if day := re.fullmatch(r"(\d\d?)-(\d\d?)", text):
        return f"{date(COMMON_YEAR, int(day[1]), int(day[2])):%m-%d}"
    raise ValueError(f'"{text}" is not a time of year. Write a week up to W52, a month such as Oct, or a day as 10-01')


Holiday = Annotated[str, BeforeValidator(str), AfterValidator(_checked_holiday)]
TimeOfYear = Annotated[str, AfterValidator(_checked_part)]


class Season(Settings):
    """With both ends included. One that ends before it starts runs over New Year."""

    start: TimeOfYear
    end: TimeOfYear


def in_year(time_of_year: str, year: int) -> str:
    """As a time that a window can have."""
    is_month = time_of_year.casefold() in MONTHS
    return f"{year}-{MONTHS.index(time_of_year.casefold()) + 1:02}" if is_month else f"{year}-{time_of_year}"
