"""A groundwater report as a regulator reads it."""

import re

import numpy as np
import pandas as pd
import pypdfium2
import pytest
import yaml

from exceedance.config.load import load
from exceedance.report.listing import value_and_limits
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, day, interwell, intrawell, well
from tests.report.reading import text_of
from tests.runs.projects import reported
from tests.test_real_files import RECIPES

NUMBER = r"−?[\d.]+(?:e[-+]\d+)?"
CENSORED = ["<9", 12, "<9", 11, 10.5, 9.5, 11.5, "<9", 10.2, 9.8]


def evaluated(arithmetic):
    python = arithmetic.replace("−", "-").replace("×", "*").replace("^", "**")
    return eval(python, {"exp": np.exp})


def value(text):
    return float(text.replace("−", "-"))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "programme"), [("manager", "detection"), ("colbert", "assessment")])
def test_the_pdf_has_every_result_and_every_limit_can_be_recomputed(shared, chromium, tmp_path, name, programme):
    analysis = yaml.safe_load(RECIPES[name])[name] | {"programme": programme}
    analysis["input"] = str(shared / "data/groundwater" / analysis["input"])
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"report": {"pdf": True}, "analyses": {name: analysis}}))
    folder = reported(load(tmp_path / "config.yaml"), name, tmp_path)
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / "report.pdf"))
    text = " ".join(
        re.sub(r"Surveillance report\s+Page \d+ of \d+", "", " ".join(pages)).replace("\ufffe", "-").split()
    )
    assert not re.search(r"JavaScript|all are in \w+\.csv|baseline\.\w|under retired", text)

    packed = text.replace(" ", "")
    limits = pd.read_csv(folder / "limits.csv", parse_dates=["time"]).groupby(["well", "constituent"]).tail(1)
    for row, result in zip(limits.itertuples(), value_and_limits(limits)[0], strict=True):
        parts = (row.constituent + row.well, f"{row.time.day} {row.time:%b %Y}{result}")
        assert re.search(".{4,40}?".join(re.escape(part.replace(" ", "")) for part in parts), packed), parts

    bases = pd.read_csv(folder / "backgrounds.csv")
    sheets = re.findall(
        r" L(\d+)\. .*?Values: (.*?) ((?:Lower|Upper) limit: .*?)(?= L\d+\. | Confidence intervals| Values set| Plots)",
        text,
    )
    assert set(limits.query("role == 'monitored' and upper > 0")["basis"]) <= {int(sheet[0]) - 1 for sheet in sheets}
    for number, listed, lines in sheets:
        basis = bases.iloc[int(number) - 1]
        used = [each.split("→")[-1].strip() for each in listed.split(";") if "[" not in each]
        assert len(listed.split(";")) == basis["n"]
        for side, arithmetic, limit in re.findall(rf"(Lower|Upper) limit: (.*?) = ({NUMBER})", lines):
            assert value(limit) == pytest.approx(basis[side.lower()], rel=6e-4)
            if "×" in arithmetic:
                assert evaluated(arithmetic) == pytest.approx(value(limit), rel=1e-3, abs=1e-12)
                values = np.array([value(each) for each in used])
                values = np.log(values) if basis["exponent"] == 0 else values ** basis["exponent"]
                mean, _, sd = map(value, re.findall(NUMBER, arithmetic.replace(" − ", " "))[:3])
                assert (values.mean(), values.std(ddof=1)) == pytest.approx((mean, sd), rel=2e-4)
            elif "largest detect" in arithmetic:
                assert max(value(each) for each in used if "<" not in each) == pytest.approx(value(limit))
    for arithmetic, limit in re.findall(
        rf"((?:exp)?\({NUMBER} \+ {NUMBER} × {NUMBER}\)(?:\^\d)?) = ({NUMBER}), from", text
    ):
        assert evaluated(arithmetic) == pytest.approx(value(limit), rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "said", "unsaid"),
    [
        ({"nondetects": "kaplan-meier"}, "Kaplan-Meier mean", "order statistics"),
        ({"model": "nonparametric", "rank": 2}, "value ranked 2 from the largest", "background’s largest detect"),
        ({"design": {"retest": "none"}}, "one exceedance is an increase", "1-of-2"),
        ({"design": {"retest": "modified-california"}}, "two of its three resamples", "1-of-"),
        ({"mean_of": 2}, "the mean of each 2 results", "single result"),
        ({"model": "calibrated"}, "not one of the Unified Guidance’s", "Shapiro"),
        ({"overrides": [{"well": "MW-1", "limit": 20}]}, "MW-1: limit 20", "Shapiro"),
    ],
)
def test_the_method_statement_describes_what_was_used(keys, said, unsaid):
    method = text_of(intrawell(CENSORED, [10, 11], **keys), "method").partition("False positives and power")[0]
    assert said in method
    assert unsaid not in method


def test_whatever_changed_an_outcome_is_on_the_page():
    too_soon = well([30]).assign(date=pd.Timestamp(day(11)) + pd.Timedelta(days=2))
    frame = pd.concat([well([*BACKGROUND, 10, 30]), too_soon, well([*BACKGROUND, *[13] * 5], "MW-2")])
    baseline = {"end": 2019, "exclude": [{"well": "MW-1", "start": day(1), "end": day(1), "reason": "turbid sample"}]}
    page = text_of(analyse(frame, baseline=baseline, overrides=[{"well": "MW-2", "test": "control-chart"}]))
    for words in (
        "Turbid sample",
        "too soon to be a resample",
        "cumulative sum is over its limit",
        "MW-2: test control-chart",
    ):
        assert words in page


def test_a_series_that_missed_the_latest_event_is_not_cleared_by_it():
    frame = pd.concat(
        [well([*BACKGROUND, 10, 10]), well([*BACKGROUND, 10], "MW-2"), well([*BACKGROUND, 10, 10], constituent="Zinc")]
    )
    result = analyse(frame)
    assert result.series.set_index(["well", "constituent"])["state"]["MW-2", "Boron"] == "not_sampled"
    assert "1 was not sampled" in result.verdict
    assert "Zinc MW-2 Not sampled Never sampled" in text_of(result, "results")


def test_a_standing_increase_shows_its_latest_result():
    assert "Verified increase (SSI) 59 up to" in text_of(intrawell(BACKGROUND, [19, 20, 59]), "summary")


@pytest.mark.parametrize(
    ("programme", "opening"),
    [
        ("detection", "The latest results show 1 verified increase (SSI)"),
        ("assessment", "1 of 1 series is at a statistically significant level (SSL) above the protection standard"),
    ],
)
def test_the_report_leads_with_its_programmes_result(programme, opening):
    assert interwell(
        BACKGROUND, [30, 31, 32, 33], first=6, standards={"Boron": 20}, programme=programme
    ).verdict.startswith(opening)


@pytest.mark.parametrize(("clean", "years"), [(9, 0), (10, 1)])
def test_corrective_action_counts_three_years_under_the_standard(clean, years):
    keys = {"standards": {"Boron": 20}, "programme": "corrective-action", "assessment": {"last": 4}}
    result = interwell(BACKGROUND, [30, 31, *BACKGROUND[:clean]], first=2, **keys)
    assert f"met in 1, and for three years in {years}" in result.verdict


def test_groups_head_the_results():
    frame = pd.concat([well([*BACKGROUND, 10], constituent=name) for name in ("Arsenic", "Boron", "Iron")])
    text = text_of(
        analyse(frame, columns=COLUMNS, groups={"Appendix III": ["boron"], "Appendix IV": "Arsenic"}), "results"
    )
    assert re.search("Appendix III.*Boron.*Appendix IV.*Arsenic.*Other constituents.*Iron", text)
