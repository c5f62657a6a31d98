"""Content keys: hashes of everything that a result depends on."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path

from exceedance import __version__
from exceedance.core.places import PACKAGE, PROJECT

#: The libraries that can change an output.
LIBRARIES = (
    "babel",
    "beautifulsoup4",
    "holidays",
    "jinja2",
    "matplotlib",
    "numpy",
    "openpyxl",
    "pandas",
    "pyarrow",
    "pydantic",
    "python-calamine",
    "scipy",
    "statsmodels",
    "xlsxwriter",
)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def versions() -> dict[str, str]:
    """The product's own code is hashed, since an edited checkout keeps its version number."""
    files = _files(PACKAGE, PROJECT / "scripts")
    report_code = _files(PACKAGE / "report", *sorted(PACKAGE.glob("*/report")))
    analysis_code = [each for each in files if each not in report_code]
    return {
        "exceedance": __version__,
        "analysis_code": key_of([(each.name, file_hash(each)) for each in analysis_code]),
        "report_code": key_of([(each.name, file_hash(each)) for each in report_code]),
        "python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
    }


def processor() -> str:
    """What decides the last digit of a sum or a logarithm, besides the libraries.

    The linear algebra library picks its own instructions, so the name ends in a hash of some of its results.
    """
    import numpy as np

    numbers = np.random.default_rng(0).random((61, 301))
    products = numbers @ numbers.T
    results = [products, numbers @ numbers[0], np.linalg.inv(products), np.log(numbers), np.exp(numbers)]
    arithmetic = key_of([each.tolist() for each in results])[:8]
    extensions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return " ".join([platform.system(), platform.machine(), *platform.libc_ver(), *extensions, arithmetic])


def _files(*folders: Path) -> list[Path]:
    return [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "__pycache__", "_project")) for part in path.relative_to(folder).parts)
    ]
