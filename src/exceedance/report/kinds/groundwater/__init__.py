"""What a groundwater report says."""

from exceedance.report.kinds.groundwater.body import extras, facts, findings
from exceedance.report.kinds.groundwater.method import appendices
from exceedance.report.kinds.groundwater.opening import advice, headline

__all__ = ["advice", "appendices", "extras", "facts", "findings", "headline"]
