"""No published file, of one run or of two, gives a hidden count away. The counts are synthetic."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from exceedance import InputError
from exceedance.mortality.observations.suppression import blank_stand_ins
from tests.runs.projects import Project
from tests.synthetic import weekly

MEANS = {"0-14": 1.2, "15-44": 4, "45+": 60}
KEYS = ["age", "sex"]
SETTINGS = {
    "kind": "mortality",
    "input": "deaths.csv",
    "columns": {"time": "date", "value": "deaths", "population": "people", "by": KEYS},
    "baseline": {"end": 2018},
    "total_over": KEYS,
    "totals": [{"start": "2019-W01", "end": "2019-W04"}, {"start": "2019-W03", "end": "2019-W09"}, {"start": 2019}],
    "suppress": 5,
}


def deaths():
    frame = weekly(6, 4, np.repeat(list(MEANS.values()), 2))
    number = frame.pop("series").str[1:].astype(int)
    frame = frame.assign(age=np.take(list(MEANS), number // 2), sex=np.take(["F", "M"], number % 2), people=10_000)
    return frame[frame["date"] < "2019-07"].reset_index(drop=True)


class Reader:
    """Turns all that is published into linear constraints on the cells, and asks how far each hidden one can move."""

    def __init__(self, cells):
        self.cells = cells
        self.rows, self.least, self.most = [], [], []

    def knows(self, about, start, end, least, most):
        chosen = self.cells["date"].between(start, end) & (self.cells["run"] == about["run"])
        for key in KEYS:
            chosen &= (self.cells[key] == about[key]) | (about[key] == "All")
        self.rows.append(np.bincount(self.cells["variable"][chosen], minlength=self.cells["variable"].max() + 1))
        self.least.append(least)
        self.most.append(most)

    def reads(self, project, run):
        limits = project.table().assign(run=run).query("time >= '2018-12-31'")
        for row in limits.to_dict("records"):
            count = row["observed"] if pd.notna(row["observed"]) else row["expected"] + row["excess"]
            if pd.notna(count):
                ends = (row["observed_lower"], row["observed_upper"]) if row.get("hidden") else (count, count)
                self.knows(row, row["time"], row["time"], *ends)
            elif "All" not in (row["age"], row["sex"]) and row.get("hidden"):
                self.knows(row, row["time"], row["time"], 1, 4)
            else:
                self.knows(row, row["time"], row["time"], 1, 1e6)
            if row["status"] != "not_assessed":
                within = np.ceil(row["lower"]), np.floor(row["upper"])
                ends = {"within": within, "above": (within[1] + 1, 1e6), "below": (0, within[0] - 1)}[row["status"]]
                if pd.isna(count):
                    self.knows(row, row["time"], row["time"], *ends)
        for name in ("totals", "episodes"):
            for row in project.table(name).assign(run=run).dropna(subset="observed").to_dict("records"):
                if not row.get("hidden"):
                    self.knows(row, row["start"], row["end"], row["observed"], row["observed"])
                elif "observed_lower" in row:
                    self.knows(row, row["start"], row["end"], row["observed_lower"], row["observed_upper"])

    def knows_the_bands(self, run):
        """The most that the approximate sums can tell: the band that each week's hidden counts add up to."""
        for day, week in self.cells.query("run == @run").groupby("date"):
            small = week["deaths"].between(1, 4)
            sums = np.arange(small.sum(), 4 * small.sum() + 1)
            band = np.minimum((sums - sums[0]) // 4, max(len(sums) // 4 - 1, 0))
            possible = sums[band == band[sums == week["deaths"][small].sum()]] + week["deaths"][~small].sum()
            self.knows({"age": "All", "sex": "All", "run": run}, day, day, possible[0], possible[-1])

    def pinned(self):
        matrix = np.array(self.rows)
        sides = np.vstack([matrix, -matrix]), np.append(self.most, np.negative(self.least))
        truth = self.cells.drop_duplicates("variable").sort_values("variable")["deaths"].to_numpy()
        assert (sides[0] @ truth <= sides[1] + 1e-6).all()
        found = []
        for variable in np.flatnonzero((truth > 0) & (truth < 5)):
            aim = np.arange(len(truth)) == variable
            low, high = (sign * linprog(sign * aim, *sides).fun for sign in (1, -1))
            found += [variable] if np.ceil(low - 1e-6) == np.floor(high + 1e-6) else []
        return found


@pytest.mark.slow
def test_no_hidden_count_can_be_pinned_from_two_runs(tmp_path):
    first = deaths().query("date < '2019-06-20'")
    second = deaths()
    revised = second.query("date > '2019-03' and 1 <= deaths <= 4").index[::6]
    second.loc[revised, "deaths"] += 4
    cells = pd.concat([first.assign(run=0), second.assign(run=1)]).query("date >= '2018-12-31'").reset_index(drop=True)
    # The reader is even told which counts stayed the same.
    reader = Reader(cells.assign(variable=cells.groupby([*KEYS, "date", "deaths"]).ngroup()))
    project = Project(tmp_path)
    for run, frame in enumerate([first, second]):
        project.write(frame, {"deaths": SETTINGS}).run()
        reader.reads(project, run)
        reader.knows_the_bands(run)
    assert reader.pinned() == []
    before = project.table("changes").query("change == 'revised value' and not series.str.contains('All')")["before"]
    assert set(before) == {"hidden"}


@pytest.mark.parametrize("model", ["calibrated", "mean", "naive"])
def test_other_hidden_counts_give_the_same_tables(analyse, model):
    one = deaths()
    other = one.copy()
    small = one[one["deaths"].between(1, 4)]
    other.loc[small.index, "deaths"] = small.groupby("date")["deaths"].transform(lambda counts: np.roll(counts, 1))
    assert (one["deaths"] != other["deaths"]).sum() > 200
    keys = {name: value for name, value in SETTINGS.items() if name != "input"}
    keys |= {"model": model, "backtest": True, "standardise": {"age": "age"}}
    ours, theirs = (analyse(frame, **keys).tables for frame in (one, other))
    for name, table in ours.items():
        pd.testing.assert_frame_equal(table, theirs[name], check_exact=True)


@pytest.mark.slow
def test_a_run_that_hid_less_is_not_quoted(tmp_path):
    frame, project = deaths(), Project(tmp_path)
    project.write(frame, {"deaths": SETTINGS | {"suppress": None}}).run()
    frame.loc[frame.query("deaths == 3").index[-1], "deaths"] = 7
    project.write(frame, {"deaths": SETTINGS}).run()
    assert project.table("changes")["change"].tolist() == ["changed setting"]


def test_national_figures_stay_readable_and_near_the_truth(analyse):
    keys = {name: value for name, value in SETTINGS.items() if name != "input"} | {"standardise": {"age": "age"}}
    hidden, plain = (analyse(deaths(), **keys | {"suppress": each}).limits for each in (5, None))
    small = plain["observed"].between(1, 4) & (plain["age"] != "Age-standardised")
    assert hidden[small].filter(regex="observed$|observed_rate|excess|p_score|^z$").isna().all(axis=None)
    national = plain["age"].isin(["All", "Age-standardised"]) & (plain["sex"] == "All")
    assert hidden["observed_rate"][national].notna().all()
    assert (hidden["observed"] - plain["observed"])[national].abs().mean() < 1.5
    watched = plain["role"] == "monitored"
    np.testing.assert_allclose(hidden["expected"][watched], plain["expected"][watched], rtol=0.05, atol=0.5)


def test_a_new_column_is_blank_on_a_hidden_row_until_it_is_declared_safe():
    limits = pd.DataFrame({"sid": 0, "observed": [2.5, 30], "hidden": [1, 0], "suppressed": [True, False], "new": 7.0})
    limits = limits.assign(role="monitored", method=pd.Categorical(["frequentist"] * 2))
    series = pd.DataFrame(
        {
            "sid": [0],
            "latest_observed": 30.0,
            "latest_z": 1.0,
            "excess": 1.0,
            "p_score": 1.0,
            "z": 1.0,
            "alarm_excess": 1.0,
        }
    )
    assert blank_stand_ins({"limits": limits, "series": series}, 5)["limits"]["new"].isna().tolist() == [True, False]


def test_a_rise_that_is_hidden_is_not_called_within(analyse):
    frame = weekly(1, 8, 2)
    frame.loc[frame.index[-20:], "deaths"] = 8
    result = analyse(frame, baseline={"end": 2018}, suppress=10)
    total = result.totals.iloc[0]
    assert (result.series["verdict"][0], total["status"]) == ("not_assessed", "not_assessed")
    assert np.isnan(total["excess"])
    assert total["observed_lower"] <= frame["deaths"][-52:].sum() <= total["observed_upper"]


def test_a_total_in_the_file_is_refused(analyse):
    frame = weekly(2, 4, 3)
    frame = pd.concat([frame, frame.groupby("date", as_index=False)["deaths"].sum().assign(series="T")])
    with pytest.raises(InputError, match="could be worked out"):
        analyse(frame, suppress=5)
