"""The docs quote the benchmarks, so they must keep working, and their peers must do the same job."""

import pkgutil
import re
from importlib import import_module

import numpy as np

import benchmarks
from benchmarks import races, script


def test_each_benchmark_that_the_docs_name_can_be_imported(root):
    docs = "".join(path.read_text() for path in (root / "docs").glob("*.md"))
    modules = [each.name for each in pkgutil.iter_modules(benchmarks.__path__)]
    for name in modules:
        import_module(f"benchmarks.{name}")
    assert set(re.findall(r"-m benchmarks\.(\w+)", docs)) <= set(modules)


def test_both_loops_give_the_expected_values_of_the_quasi_poisson_model():
    frame = races.mixed(5, 6)
    ours = races.deaths(frame, model="quasi-poisson", baseline=races.FIXED)
    for loop in (script.plain, script.lean):
        np.testing.assert_allclose(loop(frame)["expected"], ours["expected"], rtol=1e-6)
