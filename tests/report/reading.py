"""A result's page as text, without its figures, which are slow to draw."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import BeautifulSoup

from exceedance.report.account import view_of
from exceedance.report.inline import CATALOGUE
from exceedance.report.page import page


def text_of(result, section=None, changes=None):
    shown = result._presenter
    view = view_of(replace(shown.findings, changes=changes))
    with TemporaryDirectory() as figures:
        Path(figures, CATALOGUE).write_text("[]")
        html = page(view, shown.project, "Title", shown.headline, Path(figures), None)
    soup = BeautifulSoup(html, "html.parser")
    return " ".join((soup.find(id=section) if section else soup.main).get_text(" ").split())
