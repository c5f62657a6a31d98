"""Print a page to PDF with a Chromium found on PATH."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from exceedance.core.errors import InputError, RunError
from exceedance.core.places import short_scratch

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
OFFLINE = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
#: Chromium writes to these, and the home folder may be read-only.
OWN_FOLDERS = ("TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")
STAMP = re.compile(rb"/(?:CreationDate|ModDate) \(D:[^)]*\)")


def browser() -> str:
    apps = [
        f"{folder}/{app}.app/Contents/MacOS/{app}"
        for folder in ("/Applications", Path.home() / "Applications")
        for app in MAC_APPS
    ]
    for name in (*BROWSERS, *apps):
        if program := shutil.which(name):
            return program
    raise InputError(
        "report.pdf needs Chromium or Chrome, and neither is on PATH or in Applications.\n"
        "Install one, or set pdf: false and print report.html from any browser."
    )


def flags() -> list[str]:
    # Chromium refuses to start as root unless its sandbox is off.
    return [*OFFLINE, *(["--no-sandbox"] if os.geteuid() == 0 else [])]


def _scratch_place() -> Path:
    """A snap sees its own folder in the user's home, but neither hidden folders nor the system's /tmp."""
    snap = Path.home() / "snap/chromium/common"
    if Path("/snap/bin/chromium").exists() and Path(browser()).name.startswith("chromium"):
        snap.mkdir(parents=True, exist_ok=True)
        return snap
    return short_scratch()


def write(page: Path, path: Path) -> None:
    """It takes as long as it takes: any fixed limit would fail a large report on a busy machine."""
    with tempfile.TemporaryDirectory(dir=_scratch_place(), ignore_cleanup_errors=True) as scratch:
        printed = Path(scratch) / "printed.pdf"
        page = Path(shutil.copy(page, scratch))
        options = [f"--user-data-dir={scratch}", "--no-pdf-header-footer", "--generate-pdf-document-outline"]
        done = subprocess.run(
            [browser(), *flags(), *options, f"--print-to-pdf={printed}", page.absolute().as_uri()],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"LANGUAGE": "en", "LC_ALL": "C.UTF-8"} | dict.fromkeys(OWN_FOLDERS, scratch),
        )
        if not printed.is_file():
            last_words = " ".join(done.stderr.strip().splitlines()[-1:])
            raise RunError(
                f"Chromium wrote no PDF, and ended with status {done.returncode}. {last_words}\n"
                "Check the free memory, or set pdf: false and print report.html from any browser."
            )
        # Blanks of the same length take the place of the time of printing, so that the file's offsets still hold.
        path.write_bytes(STAMP.sub(lambda stamp: b" " * len(stamp[0]), printed.read_bytes()))
