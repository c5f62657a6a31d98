"""The steps of a groundwater analysis, in order."""

from exceedance.config.groundwater import Groundwater
from exceedance.core.kind import Kind
from exceedance.groundwater.background.roles import baseline
from exceedance.groundwater.limits.fit import fit
from exceedance.groundwater.retesting.flag import flag
from exceedance.groundwater.site.prepare import prepare
from exceedance.groundwater.verdict.conclude import conclude
from exceedance.ingest.wells import read

KIND: Kind[Groundwater] = Kind(
    read=read,  # The laboratory's table, as one result for each sampling day.
    prepare=prepare,  # The site as one block.
    baseline=baseline,  # Which results are background.
    fit=fit,  # Each background's model and limit, under the site's design.
    flag=flag,  # Each result against its limit, its resamples and its standard, and so each series' state.
    conclude=conclude,  # The ranks, and the verdict.
)
