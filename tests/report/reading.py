"""A result's page as text, without its figures, which are slow to draw."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import BeautifulSoup

from exceedance.report.inline import CATALOGUE
from exceedance.report.page import page


def text_of(result, section=None, changes=None):
    shown = result._presenter
    with TemporaryDirectory() as figures:
        Path(figures, CATALOGUE).write_text("[]")
        html = page(shown.digest, shown.project, "Title", shown.headline, changes, Path(figures), None)
    soup = BeautifulSoup(html, "html.parser")
    return " ".join((soup.find(id=section) if section else soup.main).get_text(" ").split())
