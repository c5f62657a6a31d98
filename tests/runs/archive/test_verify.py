import json
import platform
import random
import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from exceedance.core.errors import RunError
from exceedance.runs.archive import layout
from exceedance.runs.archive.keys import file_hash
from exceedance.runs.archive.tolerance import are_close
from exceedance.runs.archive.verify import check_hashes, verify
from tests.runs.projects import OLDER_PROCESSOR, Project, contents, yearly_deaths


def reseal(run, **versions):
    """Bring a run's hashes into line with its files, as a forger would."""
    manifest = layout.manifest_of(run)
    manifest["files"] = {name: file_hash(run / name) for name in manifest["files"]}
    manifest["versions"] |= versions
    (run / "manifest.json").write_text(json.dumps(manifest))
    hashes = manifest["files"] | {"manifest.json": file_hash(run / "manifest.json")}
    (run / "SHA256SUMS").write_bytes(layout.sums_text(hashes))


def scale_last_limit(project, factor):
    limits = project.table()
    rows = (project.latest / "deaths/limits.csv").read_text().splitlines()
    cells = rows[-1].split(",")
    cells[list(limits).index("upper")] = repr(float(limits["upper"].iloc[-1]) * factor)
    (project.latest / "deaths/limits.csv").write_text("\n".join([*rows[:-1], ",".join(cells), ""]))


@pytest.mark.slow
def test_the_checksums_suit_sha256sum(project):
    if not shutil.which("sha256sum"):
        pytest.skip("sha256sum is not installed")
    checked = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=project.latest, capture_output=True, check=True)
    assert checked.stdout.count(b": OK") == len(contents(project.latest)) + 1


@pytest.mark.slow
def test_one_changed_byte_in_any_archived_file_is_named(project):
    rng = random.Random(1)
    for path in [*project.runs()[0].rglob("*"), *project.results.glob("inputs/*")]:
        if path.is_file():
            original = path.read_bytes()
            for place in (0, len(original) - 1, *rng.choices(range(len(original)), k=10)):
                path.write_bytes(original[:place] + bytes([original[place] ^ 1]) + original[place + 1 :])
                with pytest.raises(RunError, match=path.name):
                    check_hashes(project.latest)
            path.write_bytes(original)
    assert check_hashes(project.latest) == project.manifest()


@pytest.mark.slow
def test_removed_and_added_files_are_named(project):
    (project.latest / "deaths/totals.csv").rename(project.latest / "extra.csv")
    printed = project.command("verify", "results/latest", status=1)
    assert "deaths/totals.csv: removed" in printed
    assert "extra.csv: added" in printed


@pytest.mark.slow
def test_a_forgery_with_fresh_hashes_is_caught_by_recomputing(project):
    scale_last_limit(project, 1 + 1e-12)
    reseal(project.latest)
    assert "They were altered, and the hashes with them.\n  deaths/limits.csv" in project.command(
        "verify", project.latest, status=1
    )


@pytest.mark.parametrize(
    ("factor", "status", "words"), [(1 + 1e-9, 0, "agree within"), (1.001, 1, "numerical difference")]
)
@pytest.mark.slow
def test_a_difference_under_other_versions_is_not_called_tampering(project, factor, status, words):
    scale_last_limit(project, factor)
    reseal(project.latest, numpy="1.0")
    printed = project.command("verify", project.latest, status=status)
    assert words in printed
    assert "numpy was 1.0" in printed


@pytest.mark.slow
def test_an_export_verifies_with_the_project_gone(project):
    project.write(yearly_deaths(last=999)).run()
    project.command("export", "results/latest", "run.zip")
    assert "already exists" in project.command("export", "results/latest", "run.zip", status=2)
    shutil.rmtree(project.results)
    (project.folder / "deaths.csv").unlink()
    assert "the same bytes" in project.command("verify", "run.zip")

    bundle = bytearray((project.folder / "run.zip").read_bytes())
    bundle[bundle.index(b"limits.csv") + 60] ^= 1
    (project.folder / "run.zip").write_bytes(bundle)
    assert "limits.csv" in project.command("verify", "run.zip", status=1)


@pytest.mark.slow
def test_an_input_is_stored_once_and_is_no_part_of_latest(project):
    project.write(title="Another title").run()
    assert len(project.runs()) == 2
    assert [path.read_text() for path in project.results.glob("inputs/*")] == [yearly_deaths()]
    for path in project.latest.resolve().rglob("*.*"):
        assert path.read_text(errors="ignore") != yearly_deaths()
        assert str(project.folder.parent) not in path.read_text(errors="ignore")


@pytest.mark.parametrize("name", ["run_format_1.zip", "run_release_0.2.0.zip"])
def test_a_run_of_an_earlier_release_is_intact(tmp_path, root, name):
    said = Project(tmp_path).command("verify", root / "tests/data" / name)
    assert re.match(r"Verified|\S+ is intact", said)


def test_a_run_archived_in_format_1_is_compared_with(tmp_path, root):
    project = Project(tmp_path)
    shutil.unpack_archive(root / "tests/data/run_format_1.zip", project.results)
    project.write(yearly_deaths(last=999)).run()
    assert len(project.runs()) == 2
    assert {"new signal", "revised value"} <= set(project.table("changes")["change"])


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the older instructions are those of x86")
def test_an_older_processor_verifies_the_examples_and_catches_an_altered_one(examples, tmp_path):
    auditor = examples.copy(tmp_path)
    auditor.environment = OLDER_PROCESSOR
    assert auditor.command("verify", "results/latest").startswith("Verified")
    for name, column, change in (("denmark", "upper", 1.001), ("site", "upper", 1.001), ("cars", "status", "above")):
        path = auditor.latest / name / "limits.csv"
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        cell = table[column].iloc[-1]
        table.loc[table.index[-1], column] = change if column == "status" else repr(float(cell) * change)
        table.to_csv(path, index=False)
    reseal(auditor.latest)
    printed = auditor.command("verify", "results/latest", status=1)
    assert all(f"{name}/limits.csv" in printed for name in ("denmark", "site", "cars"))


@pytest.mark.parametrize(
    ("column", "was", "near", "far"),
    [
        ("upper", 3e-11, 3.000001e-11, 3.003e-11),
        ("z", 0.05464999, 0.05465014, 0.0547),
        ("alarm_p", 1e-9, 1.00001e-9, 1.01e-9),
    ],
)
def test_each_quantity_has_its_own_tolerance(column, was, near, far):
    assert are_close(column, was, [near, far], terms=was).tolist() == [True, False]


def flip_the_summary(run):
    for name in ("summary.json", "deaths/summary.json"):
        (run / name).write_text((run / name).read_text().replace('"signal": false', '"signal": true'))


def delete_the_totals(run):
    (run / "deaths/totals.csv").unlink()
    manifest = layout.manifest_of(run)
    del manifest["files"]["deaths/totals.csv"]
    (run / "manifest.json").write_text(json.dumps(manifest))


def drop_the_status(run):
    pd.read_csv(run / "deaths/limits.csv").drop(columns="status").to_csv(run / "deaths/limits.csv", index=False)


@pytest.mark.slow
@pytest.mark.parametrize(("true", "false"), [("were within", "were above"), ("850 against", "805 against")])
def test_another_processor_does_not_excuse_an_altered_page(project, true, false):
    page = project.latest / "deaths/report.html"
    page.write_text(page.read_text().replace(true, false))
    reseal(project.latest, numpy="1.0")
    with pytest.raises(RunError, match="html: its text differs"):
        verify(project.latest)


def name_a_path(run):
    config = yaml.safe_load((run / "config.yaml").read_text())
    config["analyses"]["deaths"]["input"] = [str(run.parents[1] / "deaths.csv")]
    (run / "config.yaml").write_text(yaml.safe_dump(config))


@pytest.mark.parametrize("versions", [{"numpy": "1.0"}, {"exceedance": "0.1.0"}])
@pytest.mark.parametrize("alter", [flip_the_summary, delete_the_totals, drop_the_status, name_a_path])
@pytest.mark.slow
def test_other_versions_do_not_excuse_an_altered_run(project, alter, versions):
    alter(project.latest)
    reseal(project.latest, **versions)
    with pytest.raises(RunError, match="They were altered"):
        verify(project.latest)


@pytest.mark.slow
def test_an_earlier_release_that_computed_otherwise_is_intact_and_named(project):
    scale_last_limit(project, 1.01)
    reseal(project.latest, exceedance="0.1.0")
    said = verify(project.latest)
    assert "is intact" in said
    assert "verify with exceedance 0.1.0" in said
    assert "Verified" not in said


@pytest.mark.slow
def test_a_committed_archive_survives_line_ending_conversion(project, tmp_path):
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "results"], ["commit", "-m", "Add a run"], ["clone", ".", tmp_path / "clone"]):
        subprocess.run([*git, *words], cwd=project.folder, check=True, capture_output=True)
    assert check_hashes(tmp_path / "clone/results/latest") == project.manifest()
    assert not (tmp_path / "clone/results/.exceedance").exists()
