"""A filter that loses what it was meant to keep gives no all-clear."""

import pandas as pd
import pytest

from exceedance.config.load import parse_analysis
from exceedance.core.cautions import cautions_in
from exceedance.init.summary import summarise
from exceedance.pipeline import steps
from exceedance.report.publication import cautions_in_words

WEEKS = pd.date_range("2015-01-05", periods=300, freq="7D")


def deaths(weeks=WEEKS, **keys):
    index = pd.MultiIndex.from_product([weeks, *keys.values()], names=["date", *keys])
    return index.to_frame(index=False).assign(deaths=[20 + row % 7 for row in range(len(index))])


def cautions(ingest, *frames, **keys):
    tables = ingest(*(frame.to_csv(index=False) for frame in frames), **keys)
    return cautions_in_words(cautions_in(tables))["sentence"].tolist()


def test_a_misspelt_value_is_named_until_it_is_corrected_or_retired(ingest):
    frame = deaths(region=["North", "South", "East"])
    keys = {"columns": {"by": "region"}, "where": {"region": ["north", "Suoth"]}}
    assert cautions(ingest, frame, **keys) == ['The analysis is to cover region "Suoth", but no such row is left.']
    assert cautions(ingest, frame, **keys, retired="Suoth") == []


def test_a_value_may_be_in_any_one_of_the_files(ingest):
    keys = {"columns": {"by": "region"}, "where": {"region": ["North", "South"]}}
    assert cautions(ingest, deaths(region=["North", "East"]), deaths(region=["South"]), **keys) == []


@pytest.mark.parametrize("in_one_file", [True, False])
def test_a_renamed_category_is_named_until_it_is_ruled_on(ingest, in_one_file):
    frames = [deaths(WEEKS[:-8], cause=["all", "cancer"]), deaths(WEEKS[-8:], cause=["all causes", "cancer"])]
    frames = [pd.concat(frames)] if in_one_file else frames
    assert cautions(ingest, *frames, where={"cause": "all"}) == [
        'The newest rows are left out, since they have a new cause: "all causes".'
    ]
    assert cautions(ingest, *frames, where={"cause": ["all", "all causes"]}) == []
    assert cautions(ingest, *frames, where={"cause": "all"}, skip={"cause": "all causes"}) == []


def test_a_country_that_lags_and_a_choice_of_years_are_no_caution(ingest):
    frame = pd.concat([deaths(WEEKS[:-30], country=["Slow"]), deaths(country=["Quick"])])
    assert cautions(ingest, frame, where={"country": "Slow"}) == []
    frame = deaths().assign(year=WEEKS.year)
    assert cautions(ingest, frame, where={"year": [2015, 2016]}) == []


def test_check_counts_the_rows_that_a_filter_leaves_out():
    keys = {"kind": "mortality", "columns": {"time": "date", "value": "deaths"}, "where": {"region": "a"}}
    settings = parse_analysis(keys)
    said = summarise(steps.ingest(settings, deaths(region=list("abcdef"))), settings)
    assert "Left out, 1,500: filtered out by where: region." in said
