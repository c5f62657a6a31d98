"""What a groundwater report says."""

from exceedance.report.kinds.groundwater.body import card, findings
from exceedance.report.kinds.groundwater.method import appendices
from exceedance.report.kinds.groundwater.opening import headline

__all__ = ["appendices", "card", "findings", "headline"]
