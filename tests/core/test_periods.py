import numpy as np
import pandas as pd
import pytest

from exceedance import InputError
from exceedance.core import periods

DAYS = pd.date_range("1949-12-01", "2041-02-01")


def test_iso_weeks_match_the_standard_library():
    years, weeks = periods.year_and_place(periods.period_of(DAYS, "weekly", "iso"), "weekly", "iso")
    assert list(zip(years, weeks, strict=True)) == [day.isocalendar()[:2] for day in DAYS.date]


@pytest.mark.parametrize("calendar", ["iso", "mmwr"])
@pytest.mark.parametrize("frequency", periods.PER_YEAR)
def test_every_day_lies_within_its_period(frequency, calendar):
    numbers = periods.period_of(DAYS, frequency, calendar)
    assert (periods.first_day(numbers, frequency, calendar) <= DAYS).all()
    assert (periods.first_day(numbers + 1, frequency, calendar) > DAYS).all()


@pytest.mark.parametrize(
    ("moment", "frequency", "calendar", "days"),
    [
        ("2020", "weekly", "iso", ["2019-12-30", "2021-01-03"]),
        ("2014", "weekly", "mmwr", ["2013-12-29", "2015-01-03"]),
        ("2020", "monthly", "iso", ["2020-01-01", "2020-12-31"]),
        ("2020-02", "daily", "iso", ["2020-02-01", "2020-02-29"]),
        ("2020-W11", "weekly", "iso", ["2020-03-09", "2020-03-15"]),
    ],
)
def test_a_moment_spans_its_days(moment, frequency, calendar, days):
    assert list(periods.span(moment, frequency, calendar)) == list(np.array(days, dtype="datetime64[D]"))


def test_a_week_that_the_year_lacks_is_refused():
    with pytest.raises(InputError, match="2021 has 52"):
        periods.span("2021-W53", "weekly", "iso")
