"""The steps of a mortality analysis, in order."""

from exceedance.config.mortality import Mortality
from exceedance.core.kind import Kind
from exceedance.ingest.deaths import read
from exceedance.mortality.alarm.budget import pool
from exceedance.mortality.baseline.roles import baseline
from exceedance.mortality.limits.fit import fit
from exceedance.mortality.limits.flag import flag
from exceedance.mortality.observations.prepare import prepare
from exceedance.mortality.verdict.conclude import conclude

KIND: Kind[Mortality] = Kind(
    read=read,  # The user's table, as counts.
    prepare=prepare,  # One count for each period, with totals beside strata.
    baseline=baseline,  # Each period's role.
    fit=fit,  # Expected deaths and limits, and each series' evidence of a rise.
    pool=pool,  # Which of that evidence raises an alarm, under one budget.
    flag=flag,  # Each count against its limits.
    conclude=conclude,  # Each series' state, and the verdict.
)
