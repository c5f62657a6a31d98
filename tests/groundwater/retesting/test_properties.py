"""What must hold on any site. The sites are synthetic and untidy: nondetects, outliers, gaps and late wells.

An event takes several days, some wells are sampled again too soon, and one constituent has a limit on both sides.
"""

import numpy as np
import pandas as pd
import pytest

from tests.groundwater.wells import COLUMNS, analyse

GRAVITY = {"no_exceedance": 0, "not_assessed": 0, "disconfirmed": 1, "awaiting_resample": 2, "verified": 3}
KEY = ["well", "constituent"]
BASELINES = {
    "open": {"wells": ["UP-0", "UP-1"]},
    "frozen": {"wells": ["UP-0", "UP-1"], "end": 2014},
    "intrawell": {"end": 2014},
}
each_site = pytest.mark.parametrize(
    ("seed", "baseline"),
    [pytest.param(seed, name, marks=[pytest.mark.slow] if seed else []) for seed in range(3) for name in BASELINES],
)


def site(seed):
    random = np.random.default_rng(seed)
    events = pd.Timestamp("2010-01-15") + pd.to_timedelta(np.cumsum(random.choice([91, 182, 182], 24)), "D")
    rows = []
    for constituent in range(8):
        spread, limit = random.choice([0.1, 0.5, 1.5]), random.choice([0, 0.5, 1.2, 5])
        for number, name in enumerate(["UP-0", "UP-1", *(f"MW-{each}" for each in range(5))]):
            release = random.choice([1, 1, 3, 20]) if "MW" in name else 1
            values = random.lognormal(0, spread, 24) * np.where(np.arange(24) > random.integers(12, 24), release, 1)
            values *= np.where(random.random(24) < 0.04, 12, 1)
            limits = limit * np.where(np.arange(24) < 16, 1, 0.4)
            sampled = (random.random(24) < 0.93) & (np.arange(24) >= (17 if number == 6 else 0))
            part = {
                "date": events + pd.Timedelta(days=number % 3),
                "value": np.maximum(values, limits).round(3) + 0.001,
            }
            rows.append(
                pd.DataFrame(part).assign(
                    well=name, constituent=f"C{constituent}", mark=np.where(values < limits, "U", "")
                )[sampled]
            )
    frame = pd.concat(rows, ignore_index=True)
    soon = frame[frame["well"].str.startswith("MW")].sample(frac=0.1, random_state=seed)
    again = (soon["value"] * random.lognormal(0, 0.3, len(soon))).round(3).clip(lower=0.001)
    soon = soon.assign(date=soon["date"] + pd.Timedelta(days=4), value=again.where(soon["mark"] == "", soon["value"]))
    ph = frame.query("constituent == 'C0'").assign(constituent="pH", mark="")
    drift = np.where(ph["date"] > "2016", ph["well"].map({"MW-0": -1, "MW-1": 1, "MW-2": -0.5}).fillna(0), 0)
    ph["value"] = (random.normal(7, 0.2, len(ph)) + drift).round(2)
    ph_soon = ph.query("well == 'MW-2'")[::2]
    ph_soon = ph_soon.assign(date=ph_soon["date"] + pd.Timedelta(days=4), value=ph_soon["value"] - 0.01)
    return pd.concat([frame, soon, ph, ph_soon], ignore_index=True)


def run(frame, baseline, scale=1, **keys):
    standards = dict.fromkeys(set(frame["constituent"]) - {"pH"}, 2.0005 * scale)
    columns = COLUMNS | {"value": "value", "qualifier": "mark"}
    frame = frame.assign(value=frame["value"] * scale)
    return analyse(frame, columns=columns, baseline=BASELINES[baseline], standards=standards, **keys)


def decided(result):
    table = result.tables["increases"].query("outcome != 'awaiting_resample'")
    return set(table[[*KEY, "time", "outcome", "decided"]].itertuples(index=False))


def judged(result):
    return result.limits.query("status != 'not_assessed'").set_index([*KEY, "time"])[["upper", "status"]]


@each_site
def test_raising_a_compliance_result_never_improves_a_verdict(seed, baseline):
    frame = site(seed)
    random = np.random.default_rng(seed)
    chosen = frame["well"].str.startswith("MW") & (frame["date"] > "2015") & (frame["mark"] == "")
    chosen &= frame["constituent"] != "pH"
    factor = np.where(chosen & (random.random(len(frame)) < 0.3), random.choice([1.1, 2, 50], len(frame)), 1)
    before, after = (
        run(each, baseline).series["verdict"].map(GRAVITY)
        for each in (frame, frame.assign(value=frame["value"] * factor))
    )
    assert (after >= before).all()
    assert (after > before).any()


@each_site
def test_a_new_event_never_changes_what_was_decided(seed, baseline):
    frame = site(seed)
    whole = run(frame, baseline)
    for cut in frame["date"].quantile([0.6, 0.75, 0.9], interpolation="lower"):
        earlier = run(frame[frame["date"] <= cut + pd.Timedelta(days=14)], baseline)
        assert decided(earlier) <= decided(whole)
        pd.testing.assert_frame_equal(judged(earlier), judged(whole).loc[judged(earlier).index])
    assert decided(earlier)


@each_site
def test_a_reporting_period_only_chooses_what_is_shown(seed, baseline):
    frame = site(seed)
    whole = run(frame, baseline)
    for monitor in ({"start": 2017}, {"end": 2017}, {"start": "2016-05", "end": "2018-02"}):
        part = run(frame, baseline, monitor=monitor)
        assert decided(part)
        assert decided(part) <= decided(whole)
        pd.testing.assert_frame_equal(judged(part), judged(whole).loc[judged(part).index])
        if "end" not in monitor:
            assert part.series["signal"].equals(whole.series["signal"])
            assert part.tables["assessment"].equals(whole.tables["assessment"])


@each_site
def test_an_event_has_one_limit_and_a_frozen_limit_stands(seed, baseline):
    rows = run(site(seed), baseline).limits.query("role == 'monitored' and upper > 0").sort_values("time")
    rows["event"] = (rows["time"].diff().dt.days > 14).cumsum()
    sharing = {"open": ["constituent", "event"], "frozen": "constituent", "intrawell": KEY}[baseline]
    assert rows.groupby(sharing)[["lower", "upper"]].nunique().max(axis=None) == 1


@each_site
def test_a_series_signals_whenever_a_resample_is_due_on_either_side(seed, baseline):
    frame = site(seed)
    falls = 0
    for cut in frame["date"][(frame["well"] == "MW-2") & (frame["constituent"] == "pH")].nlargest(4):
        result = run(frame[(frame["date"] <= cut) & frame["constituent"].isin(["pH", "C1"])], baseline)
        due = result.tables["increases"].query("outcome == 'awaiting_resample'").merge(result.series, on=KEY)
        assert (due["signal"] | due["stopped"]).all()
        falls += (result.tables["increases"]["direction"] == "below").sum()
    assert falls


def test_showing_the_time_before_a_frozen_background_changes_nothing_after_it():
    plain, longer = run(site(0), "frozen"), run(site(0), "frozen", monitor={"start": 2010})
    assert decided(plain) < decided(longer)


@each_site
def test_the_unit_changes_no_verdict(seed, baseline):
    plain = run(site(seed), baseline)
    for scale in (1000, 1e-6):
        other = run(site(seed), baseline, scale)
        for table, columns in (("series", ["model", "verdict"]), ("limits", ["status"]), ("assessment", ["outcome"])):
            assert other.tables[table][columns].equals(plain.tables[table][columns])


@each_site
def test_no_limit_towers_over_its_background_and_no_estimate_is_negative(seed, baseline):
    result = run(site(seed), baseline)
    group = KEY if baseline == "intrawell" else "constituent"
    largest = result.limits.query("role == 'baseline'").groupby(group)["observed"].max().rename("largest")
    rows = result.limits.join(largest, on=group)
    assert not (rows["upper"] > 3 * rows["largest"]).any()
    for table, columns in (("limits", ["expected"]), ("series", ["raw_mean"]), ("assessment", ["estimate", "lower"])):
        assert not (result.tables[table][columns] < 0).any(axis=None)
