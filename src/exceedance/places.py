"""Where the files that ship with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_CHECKOUT = PACKAGE.parent.parent
#: The Snakefile, rules, scripts and examples. An editable install also has a copy in `_project`, but a frozen one.
PROJECT = _CHECKOUT if PACKAGE.parent.name == "src" and (_CHECKOUT / "Snakefile").is_file() else PACKAGE / "_project"
