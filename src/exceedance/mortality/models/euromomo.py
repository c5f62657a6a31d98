"""EuroMOMO's baseline: quasi-Poisson on spring and autumn, with limits on the scale of the count to the power 2/3."""

import numpy as np
from scipy import special

from exceedance.mortality.models.count_fit import Fitted
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.terms import harmonic_terms, unusable
from exceedance.mortality.observations.panel import Panel

QUIET_WEEKS = (*range(16, 26), *range(37, 45))
WEEKS_A_YEAR = 52.18
SUBSTANTIAL = 4


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    time = panel.grid.numbers / WEEKS_A_YEAR
    columns = {"intercept": np.ones(len(time)), "slope": time - time.mean()} | harmonic_terms(time, 1)
    quiet = panel.baseline & np.isin(panel.grid.places, QUIET_WEEKS)
    reasons = unusable(panel.counts, quiet, 1.5 * len(QUIET_WEEKS))
    reasons = np.where(reasons == "", "", reasons + " (in weeks 16-25 and 37-44)")
    terms = np.ones((len(reasons), len(columns)), dtype=bool)
    terms[:, 2:] = np.reshape(options.season, (-1, 1))
    fitted = Fitted.of(panel, columns, quiet & (reasons == "")[:, None], terms)

    mean = fitted.mean
    dispersion = np.maximum(fitted.spread, 1)[:, None]
    of_log_mean = dispersion * fitted.leverage
    root = np.cbrt(mean) ** 2
    sd = 2 / 3 * np.sqrt(np.cbrt(mean) * (dispersion + mean * of_log_mean))
    z = special.ndtri(options.tails[1])
    lower = np.maximum(root - z * sd, 0) ** 1.5
    upper = np.maximum(root + z * sd, 0) ** 1.5
    substantial = np.maximum(root + SUBSTANTIAL * sd, 0) ** 1.5
    reach = np.exp(z * np.sqrt(of_log_mean))
    return Forecast(
        *(mean, lower, upper, mean / reach, mean * reach),
        z=(np.cbrt(panel.counts) ** 2 - root) / sd,
        running_total=fitted.running_total(options.tails),
        reasons=reasons,
        details=fitted.details(terms),
        columns={"upper_z4": substantial},
    )
