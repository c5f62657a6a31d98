"""What the hand-written fits and diagnostics save over the libraries' own: python -m benchmarks.libraries"""

import timeit

import numpy as np
from scipy import stats
from statsmodels.tsa.statespace.structural import UnobservedComponents

from exceedance.mortality.models.calibrated.constants import CHOSEN
from exceedance.mortality.models.calibrated.trend import single_pace
from exceedance.stats import groups, normality
from exceedance.stats.local_linear_trend import smooth

SAMPLES = np.random.default_rng(1).normal(size=(200, 40))
OWNER = np.arange(len(SAMPLES)).repeat(SAMPLES.shape[1])
GROUP = np.arange(SAMPLES.size) % 4
WORK = {
    "The Kalman smoother": (
        "statsmodels' `UnobservedComponents`",
        lambda: smooth(SAMPLES, np.ones(SAMPLES.shape), 1, single_pace(CHOSEN, 1)),
        lambda: [UnobservedComponents(each, "lltrend").smooth([1, 0.01, 0.01], cov_type="none") for each in SAMPLES],
    ),
    "Shapiro-Wilk": ("SciPy", lambda: normality.shapiro_wilk(SAMPLES), lambda: stats.shapiro(SAMPLES, axis=1)),
    "Rank tests, on samples of unequal size": (
        "SciPy's `kruskal`",
        lambda: groups.kruskal_wallis(OWNER, GROUP, SAMPLES.ravel(), len(SAMPLES)),
        lambda: [stats.kruskal(*each.reshape(-1, 4).T) for each in SAMPLES],
    ),
}

if __name__ == "__main__":
    for name, (library, ours, theirs) in WORK.items():
        own, other = (min(timeit.repeat(each, number=1, repeat=3)) for each in (ours, theirs))
        print(f"| {name} | {library} | {other / own:.0f}× |")
