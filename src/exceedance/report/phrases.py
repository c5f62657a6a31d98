"""Sentences from a template of plain text, in which each is a macro that an editor can read whole."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from exceedance.cautions import KIND_OF, Caution
from exceedance.text import count, quoted


def phrase(template: str, macro: str, /, **facts: Any) -> str:
    """The macro's text on one line."""
    words = getattr(_environment().get_template(template).module, macro)(**facts)
    return " ".join(words.split())


def cautions_in_words(cautions: Sequence[Caution]) -> pd.DataFrame:
    """The table `cautions`, as published."""
    rows = [(KIND_OF[code], code, phrase("cautions.txt", code, **facts)) for code, facts in cautions]
    return pd.DataFrame(rows, columns=["kind", "code", "sentence"], dtype="str")


@cache
def _environment() -> Environment:
    # The text is escaped when a page prints it.
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"count": count, "quoted": quoted, "whole": "{:,.0f}".format}
    return environment
