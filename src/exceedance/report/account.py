"""What the report asks of each kind of analysis. Each kind has one, as `ACCOUNT` in its module `report.account`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from exceedance.core.findings import Findings
from exceedance.report.parts import Headline, Part, Section

if TYPE_CHECKING:
    from exceedance.report.view import View

W = TypeVar("W", bound="View")


@dataclass(frozen=True, kw_only=True)
class Account(Generic[W]):
    #: From the findings, and whether they are to be printed, to the view that the rest read.
    view: Callable[[Any, bool], W]
    headline: Callable[[W], Headline]
    findings: Callable[[W], list[Section]]
    #: For each of some consecutive series, the texts and tables of its card.
    facts: Callable[[W, np.ndarray], list[list[Part]]]
    #: What a card that is drawn in advance has besides.
    extras: Callable[[W, int], list[Part]]
    appendices: Callable[[W], list[Section]]
    #: What to change in the config. It is for the terminal, since the report is to be signed.
    advice: Callable[[W], list[str]] = lambda view: []


def account_of(findings: Findings) -> Account[Any]:
    """A kind's report is imported only when it is used."""
    return import_module(f"exceedance.{findings.settings.kind}.report.account").ACCOUNT


def view_of(findings: Findings, is_printed: bool = False) -> "View":
    """The view of the findings that suits their kind."""
    return account_of(findings).view(findings, is_printed)
