"""The tables as users get them: with the cautions in words, and no working column."""

import pandas as pd

from exceedance import schema
from exceedance.core.cautions import KIND_OF, Caution
from exceedance.core.findings import Findings
from exceedance.core.tables import Tables
from exceedance.report.phrases import Phrases

WORDS = Phrases(__file__, "cautions.txt")


def published_tables(findings: Findings) -> Tables:
    """Every table but `limits` and `keys`. Those about series still have `sid` for their key."""
    tables = findings.tables | {"cautions": cautions_in_words(findings.verdict.cautions)}
    if findings.changes is not None:
        tables["changes"] = findings.changes
    del tables["keys"]
    return {name: schema.without_working_columns(table, findings.settings.kind, name) for name, table in tables.items()}


def cautions_in_words(cautions: list[Caution]) -> pd.DataFrame:
    """The table `cautions`."""
    rows = [(KIND_OF[code], code, getattr(WORDS, code)(**facts)) for code, facts in cautions]
    return pd.DataFrame(rows, columns=["kind", "code", "sentence"], dtype="str")


def advice_on(cautions: list[Caution]) -> list[str]:
    """What to change in the config."""
    advice = [WORDS.advice(code, facts) for code, facts in cautions]
    return list(dict.fromkeys(filter(None, advice)))
