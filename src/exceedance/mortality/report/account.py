"""The parts of a mortality report."""

from exceedance.mortality.report import body, method, opening
from exceedance.mortality.report.view import MortalityView
from exceedance.report.account import Account

ACCOUNT = Account(
    view=MortalityView,
    headline=opening.headline,
    findings=body.findings,
    facts=body.facts,
    extras=body.extras,
    appendices=method.appendices,
)
