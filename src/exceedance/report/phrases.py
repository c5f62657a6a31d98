"""Sentences from templates of plain text, where an editor can read each one whole.

A sentence is a Jinja macro. Its line breaks and indents count as one space, or as none before a mark of punctuation.
The text is escaped later, when a page prints it.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension

from exceedance.core.text import count, quoted
from exceedance.report import words
from exceedance.report.numbers import figure, interval, number, p_value, percent, roughly
from exceedance.report.parts import Heading, Part, Text

SHARED = Path(__file__).parent / "templates"
LINE_BREAK = re.compile(r"[ \n]*\n *")
BEFORE_PUNCTUATION = re.compile(r"[ \n]*\n *(?=[.,;:)](?![.\d]))")
FILTERS = {
    "capital": words.capital,
    "sentence": words.sentence,
    "listed": words.listed,
    "count": count,
    "quoted": quoted,
    "whole": "{:,.0f}".format,
    "number": number,
    "figure": figure,
    "roughly": roughly,
    "percent": percent,
    "p_value": p_value,
}


class Phrases:
    """The macros of one template, in the folder `templates` beside a module. Each is called as a method."""

    def __init__(self, module_file: str, name: str) -> None:
        self._folder = Path(module_file).parent / "templates"
        self._name = name

    def __getattr__(self, macro: str) -> Callable[..., str]:
        return getattr(_macros(self._folder, self._name), macro)

    def parts(self, macro: str, /, **facts: Any) -> list[Part]:
        """The parts that a macro lays out on its argument `page`."""
        page = Page()
        getattr(self, macro)(page=page, **facts)
        return page.parts

    def terms_of(self, macro: str, /, **facts: Any) -> list[tuple[str, str]]:
        """The lead and the text of each of a macro's paragraphs."""
        return [(part.lead, part.text) for part in self.parts(macro, **facts) if isinstance(part, Text)]

    def sentences_of(self, macro: str, /, **facts: Any) -> list[str]:
        """The text of each of a macro's paragraphs."""
        return [text for _, text in self.terms_of(macro, **facts)]


class Page:
    """Collects a template's paragraphs. One with no text is left out, as is a heading with nothing under it."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._heading: list[Part] = []

    def heading(self, text: str) -> str:
        self._heading = [Heading(text)]
        return ""

    def paragraph(self, lead: str = "", style: str = "", *, caller: Callable[[], str]) -> str:
        """For `{% call page.paragraph() %}`. The lead opens it in bold."""
        text = on_one_line(caller())
        return self.add(Text(text, lead, style) if text else None)

    def add(self, part: Part | None) -> str:
        if part:
            self.parts += [*self._heading, part]
            self._heading = []
        return ""


def on_one_line(text: str) -> str:
    """The text with its line breaks taken out."""
    if "\n" in text:
        text = LINE_BREAK.sub(" ", BEFORE_PUNCTUATION.sub("", text))
    return text.strip(" ")


class _OneLineMacros(Extension):
    """Passes the text of every macro through `on_one_line`."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        opened = re.sub(r"(\{% macro .*? %\})", r"\1{% filter on_one_line %}", source)
        return opened.replace("{% endmacro %}", "{% endfilter %}{% endmacro %}")


@cache
def _macros(folder: Path, name: str) -> Any:
    environment = Environment(
        loader=FileSystemLoader([folder, SHARED]), undefined=StrictUndefined, extensions=[_OneLineMacros]
    )
    environment.filters |= FILTERS | {"on_one_line": on_one_line}
    environment.tests["known"] = pd.notna
    environment.globals |= {"agree": words.agree, "interval": interval}
    return environment.get_template(name).module
