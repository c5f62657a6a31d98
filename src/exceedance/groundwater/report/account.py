"""The parts of a groundwater report."""

from exceedance.groundwater.report import body, method, opening
from exceedance.groundwater.report.view import SiteView
from exceedance.report.account import Account

ACCOUNT = Account(
    view=SiteView,
    headline=opening.headline,
    findings=body.findings,
    facts=body.facts,
    extras=body.extras,
    appendices=method.appendices,
    advice=opening.advice,
)
