"""The steps of a regression, in order."""

from exceedance.config.regression import Regression
from exceedance.core.kind import Kind
from exceedance.ingest.points import read
from exceedance.regression.baseline import baseline
from exceedance.regression.fit import fit
from exceedance.regression.flag import flag
from exceedance.regression.prepare import prepare
from exceedance.regression.verdict import conclude

KIND: Kind[Regression] = Kind(read=read, prepare=prepare, baseline=baseline, fit=fit, flag=flag, conclude=conclude)
