"""What a mortality report says."""

from exceedance.report.kinds.mortality.body import card, findings
from exceedance.report.kinds.mortality.method import appendices
from exceedance.report.kinds.mortality.opening import headline

__all__ = ["appendices", "card", "findings", "headline"]
