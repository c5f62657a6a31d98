import pytest

from exceedance import InputError
from exceedance.config.load import load

GOOD = """\
analyses:
  deaths:
    kind: mortality
    input: data.csv
    columns: {year: year, value: deaths}
"""


@pytest.fixture
def loaded(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_text("year,deaths\n")
        (tmp_path / "config.yaml").write_text(text, encoding=encoding)
        return load(tmp_path / "config.yaml")

    return from_text


def test_every_fault_is_reported_at_once_with_its_line_and_likely_spelling(loaded):
    with pytest.raises(InputError) as raised:
        loaded(GOOD.replace("data.csv", "gone.csv") + "    basline: {end: 2019}\n    level: 95\n    model: linaer\n")
    lines = sorted(str(raised.value).splitlines())
    assert [line.split(":")[0] for line in lines] == [f"config.yaml, line {number}" for number in (4, 6, 7, 8)]
    assert "gone.csv" in lines[0]
    assert 'Did you mean "baseline"?' in lines[1]
    assert 'Did you mean "linear"?' in lines[3]


def test_values_that_yaml_would_reinterpret_stay_text(loaded):
    settings = loaded(GOOD + "    where: {country: NO, area: [010, 1.50, 2020-03-01]}\n").analyses["deaths"]
    assert settings.where == {"country": ["NO"], "area": ["010", "1.50", "2020-03-01"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_is_read_however_it_was_saved(loaded, encoding):
    assert loaded("title: Dødsfald på Ærø\n" + GOOD, encoding).title == "Dødsfald på Ærø"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "    kind: groundwater\n", 'line 6: "kind" is already set on line 3'),
        (GOOD + "\tlevel: 0.9\n", "line 6: not valid YAML"),
        ("", "holds no settings"),
        (GOOD.replace("deaths:", "../deaths:"), "the name becomes a folder"),
        (GOOD.replace("mortality", "mortalty"), 'Did you mean "mortality"?'),
        (GOOD + "    baseline: {end: 2019-13}\n", "baseline.end"),
        (GOOD + "    method: bootstrap\n    model: farrington\n", "frequentist"),
        ("a: &a [*a]\n" + GOOD, "too many values"),
    ],
)
def test_a_fault_is_named(loaded, text, message):
    with pytest.raises(InputError) as raised:
        loaded(text)
    assert message in str(raised.value)


def test_the_seed_reaches_every_analysis(loaded):
    assert loaded("seed: 7\n" + GOOD).analyses["deaths"].seed == 7
