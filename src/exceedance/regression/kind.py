"""The steps of a regression analysis."""

from exceedance.config.regression import Regression
from exceedance.ingest.points import read
from exceedance.kind import Kind
from exceedance.regression.baseline import baseline
from exceedance.regression.conclude import conclude
from exceedance.regression.fit import fit
from exceedance.regression.flag import flag
from exceedance.regression.prepare import prepare

KIND: Kind[Regression] = Kind(read, prepare, baseline, fit, flag, conclude)
