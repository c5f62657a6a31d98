"""Where the files that ship with the package are."""

import os
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_CHECKOUT = PACKAGE.parent.parent
#: The Snakefile, rules, scripts and examples. An editable install also has a copy in `_project`, but a frozen one.
PROJECT = _CHECKOUT if PACKAGE.parent.name == "src" and (_CHECKOUT / "Snakefile").is_file() else PACKAGE / "_project"
#: A socket's whole path may have only about 100 bytes.
LONGEST_SCRATCH = 40


def short_scratch() -> Path:
    """A place for temporary folders that will hold a socket."""
    usual = tempfile.gettempdir()
    return Path(usual if len(os.fsencode(usual)) <= LONGEST_SCRATCH else "/tmp")
