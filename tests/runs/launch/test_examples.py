"""The shipped config against R: lm, rstanarm and EnvStats."""

import re
import shutil

import numpy as np
import pytest

from tests.runs.projects import Project

LIMITS = ["expected", "lower", "upper", "mean_lower", "mean_upper"]
NORWAY = [
    [90.10472, 85.68773, 80.83777, 90.53770, 83.64447, 87.73100],
    [88.55739, 82.50765, 77.59214, 87.42316, 80.31334, 84.70196],
    [94.79866, 79.32757, 74.34154, 84.31360, 76.97954, 81.67560],
    [93.62169, 76.14749, 71.08617, 81.20880, 73.64355, 78.65142],
]


@pytest.fixture(scope="module")
def variations(root, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("variations"))
    shutil.copytree(root / "resources", project.folder / "resources")
    project.command("run", shutil.copy(root / "variations.yaml", project.folder))
    project.latest = project.folder / "variations/latest"
    return project


def rows(examples, analysis, role, method="frequentist"):
    return examples.table(analysis=analysis).query("role == @role and method == @method")


@pytest.mark.parametrize("method", ["frequentist", "bayesian"])
def test_norway(examples, method):
    monitored = rows(examples, "norway", "monitored", method)
    np.testing.assert_allclose(monitored[[f"{name}_rate" for name in ["observed", *LIMITS]]], NORWAY, atol=1e-5)
    assert monitored["status"].tolist() == ["within", "above", "above", "above"]


def test_norway_credible_intervals_are_near_rstanarms(examples):
    parameters = examples.table("parameters", "norway").query("method == 'bayesian'")
    np.testing.assert_allclose(
        parameters[["lower", "upper"]], [[6159, 6852], [-3.351, -3.006], [1.60, 3.23]], rtol=0.05
    )


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("arsenic", [-25.54131, 80.57465]),
        ("arsenic_eight", [-32.47117, 87.50450]),
        ("arsenic_exact", [-24.6568, 79.6902]),
        ("arsenic_lognormal", [1.679715, 278.144795]),
        ("arsenic_upper", [np.nan, 73.67237]),
        ("arsenic_upper_exact", [np.nan, 72.90375]),
    ],
)
def test_arsenic(variations, name, limits):
    monitored = rows(variations, name, "monitored")
    np.testing.assert_allclose(monitored[["lower", "upper"]], [limits] * 8, atol=1e-4)
    assert set(monitored["status"]) == {"within"}
    moments = [3.0733829, 0.8234277] if "lognormal" in name else [27.51667, 17.10119]
    np.testing.assert_allclose(variations.table("series", name)[["mean", "sd"]], [moments], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "limits"),
    [("mtcars", [21.251711, 14.929874, 27.573549]), ("mtcars_two", [20.827836, 15.431695, 26.223977])],
)
def test_mtcars(variations, name, limits):
    np.testing.assert_allclose(rows(variations, name, "predicted")[LIMITS[:3]], [limits], atol=1e-6)


def test_cars(examples):
    answers = [
        [10, 21.744993, -9.809601, 53.299586, 15.461917, 28.028068],
        [21, 65.001489, 33.422574, 96.580404, 58.597384, 71.405594],
    ]
    np.testing.assert_allclose(rows(examples, "cars", "predicted")[["speed", *LIMITS]], answers, atol=1e-6)


@pytest.mark.slow
def test_the_examples_check_and_verify_and_init_overwrites_nothing(examples):
    assert "norway" in examples.command("check")
    assert "the same bytes" in examples.command("verify", "results/latest")
    assert "already exists" in examples.command("init", status=2)


@pytest.mark.parametrize("audience", ["mortality", "groundwater"])
@pytest.mark.slow
def test_a_tutorial(tmp_path, root, audience):
    text, project = (root / f"docs/tutorial-{audience}.md").read_text(), Project(tmp_path)
    data = re.search(r"`resources/(.*?)`", text)[1]
    shutil.copy(root / "resources" / data, tmp_path)
    assert "Confirm baseline" in project.command("init", data)
    project.command("run")
    (tmp_path / "config.yaml").write_text(re.search(r"```yaml\n(.*?)```", text, re.S)[1])
    printed = project.command("run")
    if audience == "mortality":
        assert "farrington" in project.command("backtest")
    else:
        assert "2 verified increases (SSIs) and 3 exceedances" in printed
        assert "Caution" not in printed
        assert "site_updates.csv" in project.command("update")
        (tmp_path / "config.yaml").write_text("".join(re.findall(r"```yaml\n(.*?)```", text, re.S)))
        assert re.search(r"None of the \d+ series .* \(SSL\).* demonstration explains", project.command("run"))
        project.command("verify", project.latest)
