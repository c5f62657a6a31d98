"""However a healthy feed breaks, a signal that the break hides never ends in an all-clear. The data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from exceedance.config.load import parse_analysis
from exceedance.core.errors import BAD_INPUT, SIGNAL, InputError
from exceedance.pipeline import steps
from tests.runs.feeds import Archive, status_of

DEATHS = {
    "kind": "mortality",
    "columns": {"time": "date", "value": "value", "by": ["place"]},
    "baseline": {"end": 2018},
    "backtest": False,
}
WELLS = {
    "kind": "groundwater",
    "columns": {"well": "place", "constituent": "constituent", "time": "date", "value": "value"},
    "baseline": {"wells": ["UP-1", "UP-2"], "end": 2017},
    "design": {"false_positive_rate": 0.01},
}


class Feed:
    """A table that is issued date by date. In the last issue, one series has a signal."""

    def __init__(self, folder, keys, table, struck, factor):
        self.folder = folder
        self.keys = keys
        self.dates = np.sort(table["date"].unique())
        self.quiet = table.sort_values("date", kind="stable", ignore_index=True)
        self.is_struck = self.quiet.eval(struck)
        self.is_new = self.quiet["date"] == self.dates[-1]
        self.table = self.quiet.assign(value=self.quiet["value"] * np.where(self.is_struck & self.is_new, factor, 1))
        self.archive = Archive(folder)
        for date in self.dates[-4:-1]:
            assert self.status(self.table[self.table["date"] <= date], self.archive) == 0

    def findings(self, data, archive=None):
        path = self.folder / "feed.csv"
        path.write_text(data if isinstance(data, str) else data.to_csv(index=False))
        return (archive or self.archive.branch()).add(steps.analyse(parse_analysis(self.keys | {"input": path})))

    def status(self, data, archive=None):
        try:
            return status_of(self.findings(data, archive))
        except InputError:
            return BAD_INPUT

    def codes(self, data):
        return [caution.code for caution in self.findings(data).verdict.cautions]


@pytest.fixture(scope="module")
def deaths(tmp_path_factory):
    dates = pd.date_range("2015-01-05", "2019-03-04", freq="7D")
    means = {"East": 150, "North": 400, "South": 90, "West": 200}
    season = 1 + 0.1 * np.cos(2 * np.pi * dates.day_of_year / 365.25)
    random = np.random.default_rng(5)
    parts = [
        pd.DataFrame({"place": place, "date": dates, "value": random.poisson(mean * season)})
        for place, mean in means.items()
    ]
    return Feed(tmp_path_factory.mktemp("deaths"), DEATHS, pd.concat(parts), "place == 'West'", 2)


@pytest.fixture(scope="module")
def wells(tmp_path_factory):
    dates = pd.date_range("2015-01-15", periods=18, freq="91D")
    parts = [["UP-1", "UP-2", "MW-1", "MW-2"], ["Boron", "Chloride", "Sulfate"], dates]
    table = pd.MultiIndex.from_product(parts, names=["place", "constituent", "date"]).to_frame(index=False)
    table["value"] = np.random.default_rng(5).uniform(36, 44, len(table)).round(2)
    return Feed(tmp_path_factory.mktemp("wells"), WELLS, table, "place == 'MW-2' and constituent == 'Boron'", 2)


@pytest.fixture(params=["deaths", "wells"])
def feed(request):
    return request.getfixturevalue(request.param)


def cut(feed, rows, random):
    return feed.table[~rows]


def blanked(feed, rows, random):
    cell = random.choice(["", "NA", "-", "<5" if feed.keys is DEATHS else "NS"])
    return feed.table.assign(value=feed.table["value"].astype(object).mask(rows, cell))


def separated(feed, rows, random):
    separator = random.choice([";", "\t", "|", " "])
    return feed.table[~rows].to_csv(index=False) + feed.table[rows].to_csv(index=False, header=False, sep=separator)


def redated(feed, rows, random):
    dates = feed.table["date"]
    moved = (dates + pd.Timedelta(days=random.choice([-3650, -365, -364, -7, 365]))).astype(str)
    return feed.table.assign(date=dates.astype(str).mask(rows, random.choice([moved, ["unknown"] * len(dates)])))


def renamed(feed, rows, random):
    return feed.table.assign(place=feed.table["place"].mask(rows, feed.table["place"] + " (new)"))


def copied(feed, rows, random):
    series = feed.table.columns.drop(["date", "value"]).tolist()
    earlier = feed.table["value"].mask(rows).groupby([feed.table[name] for name in series]).ffill()
    return feed.table.assign(value=earlier)


def scaled(feed, rows, random):
    factor = random.choice([0, 0.001, 0.1, 0.3, 0.55, 0.62])
    digits = 0 if feed.keys is DEATHS else 5
    return feed.table.assign(value=feed.table["value"].mask(rows, (feed.table["value"] * factor).round(digits)))


def rescaled_past(feed, rows, random):
    return feed.table.assign(value=feed.table["value"] * np.where(feed.is_new, 1, random.choice([2, 3, 1000])))


def truncated(feed, rows, random):
    whole = feed.table.to_csv(index=False)
    first_lost = len(feed.table[: (feed.is_new & feed.is_struck).argmax()].to_csv(index=False))
    # A file that is last week's to the letter is stale, which max_age_days is for.
    last_week = len(feed.table[~feed.is_new].to_csv(index=False))
    end = random.choice(np.setdiff1d(range(first_lost - 200, first_lost), [last_week - 1, last_week]))
    return whole[:end] + random.choice(["", "\nERROR: query timed out\n"])


#: One value that is replaced by an ordinary one cannot be told from an ordinary value. These strike every series.
OF_EVERY_SERIES = (copied, scaled, rescaled_past)
BREAKS = (cut, blanked, separated, redated, renamed, truncated, *OF_EVERY_SERIES)


def test_the_whole_feed_has_its_signal_and_no_caution(feed):
    assert (feed.status(feed.table), feed.codes(feed.table)) == (SIGNAL, [])
    assert feed.status(feed.quiet) == 0


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
@pytest.mark.parametrize("breaking", BREAKS)
def test_no_break_hides_a_signal_behind_an_all_clear(feed, breaking, seed):
    random = np.random.default_rng([seed, BREAKS.index(breaking)])
    table = feed.table
    some = feed.is_struck | (random.uniform(size=len(table)) < 0.4)
    series = True if breaking in OF_EVERY_SERIES else [feed.is_struck, some, True][random.integers(3)]
    rows = (table["date"] >= feed.dates[-random.choice([1, 1, 2, 8])]) & series
    broken = breaking(feed, rows, random)
    if isinstance(broken, str) or not broken.equals(table[~feed.is_new]):
        assert feed.status(broken) != 0


def with_new(feed, values):
    return feed.quiet.assign(value=feed.quiet["value"].astype(object).mask(feed.is_new, values))


@pytest.mark.parametrize("ending", ["ERROR: query timed out\n", "\0" * 64])
def test_a_file_that_ends_in_an_error(feed, ending):
    assert feed.status(feed.quiet[~feed.is_new].to_csv(index=False) + ending) != 0
    assert feed.status(feed.quiet.to_csv(index=False) + ending) != 0


def test_a_note_that_was_there_before_and_a_repeated_header_are_no_caution(feed):
    archive = feed.archive.branch()
    old = feed.quiet[~feed.is_new].to_csv(index=False)
    assert [each.code for each in feed.findings(old + "Checked on 3 May\n", archive).verdict.cautions][:1] == [
        "new_notes"
    ]
    assert feed.status(old + feed.quiet[feed.is_new].to_csv(index=False) + "Checked on 10 June\n", archive) == 0


def test_new_rows_with_another_separator_are_refused(feed):
    mixed = feed.quiet[~feed.is_new].to_csv(index=False)
    line = mixed.count("\n") + 1
    mixed += feed.quiet[feed.is_new].to_csv(index=False, header=False, sep=";")
    with pytest.raises(InputError, match=f"line {line}: the row has another separator"):
        feed.findings(mixed)


@pytest.mark.parametrize("cell", ["", "<5"])
def test_a_new_week_with_no_count(deaths, cell):
    assert deaths.codes(with_new(deaths, cell)) == ["nothing_new"]


def test_a_new_week_of_unknown_date(deaths):
    undated = deaths.quiet.assign(date=deaths.quiet["date"].astype(str).mask(deaths.is_new, "unknown"))
    assert deaths.codes(undated) == ["nothing_new"]


def test_counts_that_stick_for_eight_weeks(deaths):
    rows = deaths.quiet["date"] > deaths.dates[-9]
    assert "repeated" in deaths.codes(copied(deaths, rows, None))
    assert "repeated" in deaths.codes(copied(deaths, rows & deaths.is_struck, None))


@pytest.mark.parametrize("share", [0.55, 0.65])
def test_a_new_week_that_is_short_in_every_series(deaths, share):
    assert deaths.codes(with_new(deaths, (deaths.quiet["value"] * share).round())) == ["low"]


def test_a_history_that_is_halved(feed):
    assert "rewritten" in feed.codes(feed.quiet.assign(value=feed.quiet["value"] // 2))


def test_ordinary_revisions_are_no_caution(deaths):
    is_recent = deaths.quiet["date"].between(deaths.dates[-20], deaths.dates[-2])
    assert deaths.codes(deaths.quiet.assign(value=(deaths.quiet["value"] * np.where(is_recent, 1.15, 1.01)) // 1)) == []


@pytest.mark.parametrize("breaking", [renamed, blanked, cut])
def test_one_series_that_the_new_issue_lacks(feed, breaking):
    assert "late" in feed.codes(breaking(feed, feed.is_new & feed.is_struck, np.random.default_rng(0)))


@pytest.mark.parametrize("lacking", ["place.str.startswith('MW')", "constituent == 'Sulfate'"])
def test_an_event_that_lacks_its_compliance_wells_or_a_constituent(wells, lacking):
    assert wells.codes(wells.quiet[~(wells.is_new & wells.quiet.eval(lacking))]) == ["late"]


def test_an_event_of_other_values(wells):
    assert wells.codes(with_new(wells, "<1")) == ["low"]
    assert wells.codes(with_new(wells, wells.quiet["value"] / 10)) == ["low"]
    assert wells.codes(copied(wells, wells.is_new, None)) == ["repeated"]


def test_an_event_dated_a_year_early(wells):
    dates = wells.quiet["date"]
    assert "nothing_new" in wells.codes(wells.quiet.assign(date=dates.mask(wells.is_new, dates - pd.Timedelta("365D"))))


def test_a_visit_for_a_resample_is_no_event(wells):
    resample = wells.quiet[wells.is_new & wells.is_struck].assign(date=wells.dates[-1] + pd.Timedelta("70D"))
    assert wells.status(pd.concat([wells.table, resample])) == 0


def test_a_series_that_is_as_late_as_usual_is_not_late(deaths):
    table = deaths.quiet
    archive = Archive(deaths.folder)
    weeks_behind = table["place"].map({"East": 0, "North": 0, "South": 2, "West": 0})

    def issue(weeks_ago, behind):
        return table[table["date"] + pd.to_timedelta(7 * (behind + weeks_ago), "D") <= deaths.dates[-1]]

    assert [deaths.status(issue(ago, weeks_behind), archive) for ago in (3, 2, 1)] == [4, 0, 0]
    for stalled in ("South", "East"):
        assert deaths.status(issue(0, weeks_behind + (table["place"] == stalled)), archive.branch()) == 4
    assert deaths.status(issue(0, 0), archive) == 0


def test_a_series_that_comes_early_makes_no_other_late(deaths):
    table = deaths.quiet
    archive = Archive(deaths.folder)
    assert deaths.status(table[table["date"] <= deaths.dates[-3]], archive) == 0
    assert deaths.status(table[~deaths.is_new | deaths.is_struck], archive) == 0


def test_a_past_that_slips_falls_or_loses_its_start(deaths):
    table = deaths.quiet
    slipped = table["value"].mask(deaths.is_struck, table["value"].shift(4))
    fallen = table["value"].mask(deaths.is_struck & (table["date"] > deaths.dates[-20]), table["value"] * 0.85 // 1)
    for broken in (table.assign(value=slipped), table.assign(value=fallen), table[table["date"] > "2017"]):
        assert "rewritten" in deaths.codes(broken)
    assert deaths.codes(table[table["date"] > "2016"]) == []


def test_an_exceedance_is_not_cleared_by_a_bare_nondetect_or_by_an_edit(wells):
    archive = wells.archive.branch()
    assert wells.status(wells.table, archive) == SIGNAL
    resample = wells.quiet[wells.is_new & wells.is_struck].assign(date=wells.dates[-1] + pd.Timedelta("40D"))
    assert wells.status(pd.concat([wells.table, resample.assign(value="ND")]), archive.branch()) == 4
    assert wells.status(pd.concat([wells.quiet, resample]), archive.branch()) == 4
    assert wells.status(pd.concat([wells.table, resample]), archive.branch()) == 0


def test_one_chance_low_count_is_no_caution(deaths):
    assert deaths.codes(with_new(deaths, deaths.quiet["value"].mask(deaths.quiet["place"] == "South", 60))) == []
