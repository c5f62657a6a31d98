"""The steps of a groundwater analysis."""

from exceedance.config.groundwater import Groundwater
from exceedance.groundwater.baseline import baseline
from exceedance.groundwater.conclude import conclude
from exceedance.groundwater.fit import fit
from exceedance.groundwater.flag import flag
from exceedance.groundwater.prepare import prepare
from exceedance.ingest.wells import read
from exceedance.kind import Kind

KIND: Kind[Groundwater] = Kind(read, prepare, baseline, fit, flag, conclude)
