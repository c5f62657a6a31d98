"""Against R's surveillance, MASS, MOMO and excessmort, the published figures, statsmodels and SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import exceedance
from benchmarks import counts as simulated
from benchmarks.delay import replay
from exceedance.stats import counts
from tests.synthetic import METHODS

COLUMNS = {"time": "date", "value": "deaths", "by": ["age"]}


@pytest.fixture(scope="module")
def denmark(root):
    rows = pd.read_csv(root / "resources/denmark_weekly.csv", dtype={"age": str})
    return pd.concat([rows, rows.groupby("date", as_index=False)[["deaths", "population"]].sum().assign(age="all")])


@pytest.fixture(scope="module")
def beside(root):
    def merged(result, name, **labels):
        reference = pd.read_csv(root / f"tests/data/mortality_reference/{name}.csv", dtype={"age": str}).assign(
            **labels
        )
        return reference.assign(time=pd.to_datetime(reference["date"])).merge(
            result.limits, on=["age", "time"], suffixes=("_r", "")
        )

    return merged


@pytest.mark.parametrize(
    ("name", "age"), [("total", "all"), ("85plus", "85+"), ("infant_lowcount", "0"), ("1to4_lowcount", "1-4")]
)
def test_farrington(denmark, beside, name, age):
    result = exceedance.analyse(
        denmark, kind="mortality", columns=COLUMNS, model="farrington", monitor={"start": 2006}, where={"age": age}
    )
    rows = beside(result, f"farrington_{name}", age=age)
    limited = rows.dropna(subset="upperbound")
    assert len(rows) == 156
    np.testing.assert_allclose(limited["expected"], limited["expected_r"], rtol=0, atol=1e-6)
    assert limited["upper"].tolist() == limited["upperbound"].tolist()
    assert (rows["status"] == "above").tolist() == (rows["alarm_r"] == 1).tolist()


@pytest.mark.parametrize(("model", "family"), [("quasi-poisson", "quasipoisson"), ("negative-binomial", "negbin")])
def test_the_count_regressions(denmark, beside, model, family):
    keys = {"columns": COLUMNS | {"population": "population"}, "model": model, "baseline": {"start": 1994, "end": 2006}}
    rows = beside(exceedance.analyse(denmark, kind="mortality", **keys), "glm_momo_predictions").query(
        "family == @family"
    )
    assert len(rows) == 9 * 104
    np.testing.assert_allclose(rows["expected"], rows["expected_r"], rtol=1e-4)
    large = rows.query("age == 'all'")
    np.testing.assert_allclose(np.log(large["mean_upper"] / large["expected"]), 1.9635 * large["se_link"], rtol=1e-3)


def test_euromomo(denmark, beside):
    rows = beside(exceedance.analyse(denmark, kind="mortality", columns=COLUMNS, model="euromomo"), "euromomo_on_momo")
    assert len(rows) == 4 * 290
    np.testing.assert_allclose(
        rows[["expected", "upper", "upper_z4"]], rows[["expected_r", "upper_z2", "upper_z4_r"]], rtol=1e-4
    )
    np.testing.assert_allclose(rows["z"], rows["zscore"], atol=1e-4)


def test_karlinsky_and_kobaks_published_excess(shared):
    rows = pd.read_csv(shared / "data/mortality/world_mortality.csv")
    published = pd.read_csv(shared / "reference/mortality/karlinsky_kobak_2020.csv").query("exact").set_index("country")
    columns = {"year": "year", "period": "time", "frequency": "time_unit", "value": "deaths", "by": "country_name"}
    keys = {"model": "karlinsky-kobak", "baseline": {"end": 2019}, "totals": [{"start": "2020-03-01", "end": 2020}]}
    totals = (
        exceedance.analyse(rows, kind="mortality", columns=columns, **keys)
        .totals.set_index("country_name")
        .loc[published.index]
    )
    assert len(totals) == 14
    np.testing.assert_allclose(
        (totals["excess"] - published["subtracted_heatwave_or_war"]).round(),
        published["published_excess_2020"],
        rtol=0,
        atol=1,
    )
    np.testing.assert_allclose(totals["sd"], published["published_se"], rtol=0, atol=1)


@pytest.mark.parametrize("model", ["quasi-poisson", "calibrated"])
def test_hurricane_maria(shared, model):
    rows = pd.read_csv(shared / "data/mortality/puerto_rico_daily_age_sex.csv")
    spans = json.loads((shared / "reference/mortality/excessmort_maria.json").read_text())["exclude"]
    exclude = [{"start": each["from"], "end": each["to"], "reason": "as in the reference"} for each in spans]
    totals = exceedance.analyse(
        rows,
        kind="mortality",
        columns={"time": "date", "value": "deaths", "population": "population", "by": ["age", "sex"]},
        total_over=["age", "sex"],
        model=model,
        baseline={"start": 2007, "end": "2017-09-19", "exclude": exclude},
        monitor={"start": "2017-09-20", "end": "2018-03-20"},
    ).totals
    total = totals.query("age == 'All' and sex == 'All' and window == 'whole'").iloc[0]
    assert total["observed"] == 17_010
    assert abs(total["excess"] - 2300) < 530
    assert total["sd"] >= 200


def test_correcting_the_us_releases(shared):
    found = replay(pd.read_csv(shared / "data/mortality/us_state_reporting_vintages_2020.csv"))
    assert found["corrected"] < found["reported"] / 2
    assert found["coverage"] >= 0.9


def test_a_gappy_monthly_fit_agrees_with_statsmodels():
    import statsmodels.api as sm

    random, months = np.random.default_rng(1), pd.date_range("2010-01-01", periods=96, freq="MS")
    rows = pd.DataFrame({"date": months, "deaths": random.poisson(300, 96), "people": np.linspace(1e5, 2e5, 96)})
    rows = rows.drop(random.choice(np.arange(1, 84), 12, replace=False))
    keys = {"model": "quasi-poisson", "baseline": {"start": 2010, "end": 2016}}
    limits = exceedance.analyse(
        rows, kind="mortality", columns={"time": "date", "value": "deaths", "population": "people"}, **keys
    ).limits
    days = rows["date"].dt.days_in_month
    time = ((rows["date"] - months[0]).dt.days + days / 2) / 365.25
    design = sm.add_constant(
        np.column_stack([time, *(wave(2 * np.pi * k * time) for k in (1, 2) for wave in (np.sin, np.cos))])
    )
    exposure = (rows["people"] * days).to_numpy()
    fit = sm.GLM(rows["deaths"][:-12], design[:-12], sm.families.Poisson(), exposure=exposure[:-12]).fit()
    np.testing.assert_allclose(limits["expected"][-12:], fit.predict(design[-12:], exposure=exposure[-12:]), rtol=1e-6)


@pytest.mark.parametrize("tail", [0.0005, 0.025, 0.5, 0.975, 0.9999])
def test_count_quantiles_are_exact(tail):
    random = np.random.default_rng(1)
    mean, dispersion = 10 ** random.uniform(-2, 5, 20_000), 1 + 10 ** random.uniform(-3, 2, 20_000)
    exact = stats.nbinom.ppf(tail, mean / (dispersion - 1), 1 / dispersion)
    np.testing.assert_array_equal(counts.quantile(tail, mean, mean * dispersion), exact)


@pytest.mark.parametrize("model", ["quasi-poisson", "negative-binomial", "calibrated"])
@pytest.mark.parametrize("mean", [0.5, 5, 500])
@pytest.mark.parametrize("dispersion", [1, 3])
def test_the_upper_limit_holds_on_simulated_counts(model, mean, dispersion):
    regression = model != "calibrated"
    shares = simulated.share_above(model, mean, dispersion, 200, METHODS[: 3 if regression else 1])
    assert shares.max() <= 0.032
    assert shares.min() >= (0.018 if mean == 500 and regression else 0.004)


@pytest.mark.parametrize(
    ("model", "expected", "k"), [("mean", 112, np.sqrt(1.2)), ("naive", 120, np.sqrt(2)), ("drift", 130, np.sqrt(3))]
)
def test_the_yearly_benchmarks_follow_their_formulas(model, expected, k):
    past = np.array([100, 115, 108, 117, 120])
    rows = pd.DataFrame({"year": range(2015, 2022), "deaths": [*past, 0, 0]})
    keys = {"model": model, "baseline": {"start": 2015, "end": 2019}}
    row = exceedance.analyse(rows, kind="mortality", columns={"year": "year", "value": "deaths"}, **keys).limits.iloc[
        -1
    ]
    s, df = {
        "mean": (past.std(ddof=1), 4),
        "naive": (np.sqrt(np.mean(np.diff(past) ** 2)), 4),
        "drift": (np.diff(past).std(ddof=1), 3),
    }[model]
    assert [row["expected"], row["upper"]] == pytest.approx([expected, expected + stats.t.ppf(0.975, df) * s * k])
