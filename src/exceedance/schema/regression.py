"""The tables of a regression. Its limits have a column for each predictor, in place of `time`."""

from exceedance.schema import common
from exceedance.schema.columns import Table, number, score, whole

TABLES = {
    "limits": Table("Each value or asked point, and method", common.LIMITS),
    "series": Table(
        "Each line",
        {
            **common.SERIES,
            "sigma": number("The residual sd"),
            "r_squared": score("The share of the variance explained"),
            "outside": whole("How many values lie outside the limits"),
        },
    ),
}
