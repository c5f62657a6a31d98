"""What a mortality report says."""

from exceedance.report.kinds.mortality.body import extras, facts, findings
from exceedance.report.kinds.mortality.method import appendices
from exceedance.report.kinds.mortality.opening import advice, headline

__all__ = ["advice", "appendices", "extras", "facts", "findings", "headline"]
