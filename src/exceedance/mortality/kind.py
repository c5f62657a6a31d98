"""The steps of a mortality analysis."""

from exceedance.config.mortality import Mortality
from exceedance.ingest.deaths import read
from exceedance.kind import Kind
from exceedance.mortality.baseline import baseline
from exceedance.mortality.conclude import conclude
from exceedance.mortality.fit import fit
from exceedance.mortality.flag import flag, pool
from exceedance.mortality.prepare import prepare

KIND: Kind[Mortality] = Kind(read, prepare, baseline, fit, flag, conclude, pool)
