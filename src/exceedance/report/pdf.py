"""Print a page to PDF with a Chromium found on PATH."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from exceedance.errors import InputError, RunError

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
OFFLINE = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
SECONDS = 300
STAMP = re.compile(rb"/(?:CreationDate|ModDate) \(D:[^)]*\)")


def browser() -> str:
    for name in BROWSERS:
        if found := shutil.which(name):
            return found
    raise InputError(
        "report.pdf needs Chromium or Chrome, and neither is on PATH.\n"
        "Install one, or set pdf: false and print report.html from any browser."
    )


def flags() -> list[str]:
    # Chromium refuses to start as root unless its sandbox is off.
    return [*OFFLINE, *(["--no-sandbox"] if os.geteuid() == 0 else [])]


def write(page: Path, path: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        printed = Path(scratch) / "printed.pdf"
        options = [f"--user-data-dir={scratch}", "--no-pdf-header-footer", "--generate-pdf-document-outline"]
        done = subprocess.run(
            [browser(), *flags(), *options, f"--print-to-pdf={printed}", page.absolute().as_uri()],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
            env=os.environ | {"LANGUAGE": "en", "LC_ALL": "C.UTF-8"},
        )
        if not printed.is_file():
            raise RunError(f"Chromium wrote no PDF (exit status {done.returncode}): {done.stderr[-500:]}")
        # Blanks of the same length take the place of the time of printing, so that the file's offsets still hold.
        path.write_bytes(STAMP.sub(lambda stamp: b" " * len(stamp[0]), printed.read_bytes()))
