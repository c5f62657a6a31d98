"""The table of mortality models. Each has a row here and a file of its name in `mortality/models`."""

import math
from typing import NamedTuple

EVERY_METHOD = ("frequentist", "bootstrap", "bayesian")
SEASONAL = ("daily", "weekly", "monthly", "quarterly")
EVERY_FREQUENCY = (*SEASONAL, "yearly")


class Model(NamedTuple):
    title: str
    #: The model in plain words, for the report.
    summary: str
    methods: tuple[str, ...] = ("frequentist",)
    #: Its methods for yearly counts, where they differ.
    yearly_methods: tuple[str, ...] | None = None
    frequencies: tuple[str, ...] = EVERY_FREQUENCY
    #: The fewest yearly counts that it can be fitted to.
    fewest_yearly: int = 3
    #: The usual length of its baseline, as years plus periods. None lets the data choose.
    history: tuple[int, int] | None = None
    #: The periods that it monitors when the config names no window. None is the latest year.
    lag: int | None = None
    level: float = 0.95
    #: Whether it uses a population where there is one.
    rates: bool = True
    #: Whether its season is made of harmonics that can be left out.
    harmonics: bool = False
    #: Whether it fits none to children, where the config does not say.
    no_season_for_children: bool = False
    #: Whether it allows for shocks, jumps and old counts by itself, so that it needs no baseline chosen for it.
    is_robust: bool = False
    #: Whether it expects a year with no epidemic or heatwave.
    is_calm: bool = False
    #: Whether it learns from monitored counts as it goes.
    refits: bool = False
    #: Whether its totals take the periods to be independent.
    independent_totals: bool = False
    takes_prior: bool = False
    #: The frequencies at which every report sets it beside the model in use, on baselines of at most so many years.
    compared_for: tuple[str, ...] = ()
    longest_compared: float = math.inf
    #: Columns of its own in the limits table.
    columns: tuple[str, ...] = ()
    #: In place of `summary`, for yearly counts.
    yearly_summary: str | None = None

    def methods_for(self, frequency: str) -> tuple[str, ...]:
        return self.yearly_methods if frequency == "yearly" and self.yearly_methods else self.methods

    def summary_for(self, frequency: str) -> str:
        return self.yearly_summary if frequency == "yearly" and self.yearly_summary else self.summary


MODELS = {
    "calibrated": Model(
        "Calibrated",
        "It asks whether there are more than in an ordinary year, with its ordinary epidemics and weather. Expected "
        "counts follow a seasonal pattern learnt from the baseline, and a trend that may bend as fast as this series' "
        "own has, in proportion to the population where there is one. A departure that came back is set aside as a "
        "shock, and one that stayed becomes the new level. The range adds three things: chance; the further variation "
        "that this series has shown at this time of year, which reaches further up than down; and the doubt about the "
        "trend, which grows with each year ahead.",
        yearly_methods=EVERY_METHOD,
        is_robust=True,
        compared_for=EVERY_FREQUENCY,
        yearly_summary="Expected counts follow a trend whose level and slope may wander, in proportion to the "
        "population where there is one, so recent years count for most. The range adds three things: chance; good "
        "and bad years about the trend; and the doubt about the trend, which grows quickly with each year ahead, as "
        "real rates leave any straight line.",
    ),
    "linear": Model(
        "Linear trend",
        "A straight line is fitted to the baseline's counts, or to its rate where there is a population, and "
        "carried forward. Periods shorter than a year also get a smooth seasonal pattern. The limits allow for the "
        "scatter about the line and for the uncertainty of the line itself.",
        takes_prior=True,
        compared_for=("yearly",),
        methods=EVERY_METHOD,
        harmonics=True,
    ),
    "quasi-poisson": Model(
        "Quasi-Poisson regression",
        "Expected counts follow a steady percentage trend and a smooth seasonal pattern fitted to the baseline, in "
        "proportion to the population where there is one. Counts vary by chance and by a further factor measured in "
        "the baseline. The limits allow for both, and for the uncertainty of the fit.",
        compared_for=EVERY_FREQUENCY,
        methods=EVERY_METHOD,
        fewest_yearly=4,
        harmonics=True,
    ),
    "negative-binomial": Model(
        "Negative binomial regression",
        "Expected counts follow a steady percentage trend and a smooth seasonal pattern fitted to the baseline, in "
        "proportion to the population where there is one. Counts vary by chance and by a further percentage measured "
        "in the baseline. The limits allow for both, and for the uncertainty of the fit.",
        methods=EVERY_METHOD,
        fewest_yearly=4,
        harmonics=True,
    ),
    "mean": Model(
        "Baseline average",
        "Expected counts are the average for the same time of year in the baseline, as a rate where there is a "
        "population. It allows for no trend, so it shows false excess where mortality is rising and hides excess where "
        "it is falling.",
        fewest_yearly=2,
        compared_for=SEASONAL,
        longest_compared=5,
        history=(5, 0),
    ),
    "naive": Model(
        "Last baseline year",
        "Expected counts are those at the same time of year in the last baseline year, as a rate where there is a "
        "population. The limits come from the changes between one year and the next, and widen with each year ahead. "
        "It is a benchmark that a better model should beat.",
    ),
    "drift": Model(
        "Last baseline year with drift",
        "Expected counts are those of the last baseline year, moved by the baseline's average yearly change, as a rate "
        "where there is a population. It is a benchmark that a better model should beat.",
        frequencies=("yearly",),
        compared_for=("yearly",),
        fewest_yearly=4,
    ),
    "farrington": Model(
        "Farrington (Noufaily 2013)",
        "Each week is compared with a fit to the five years before it, less the latest 26 weeks, in which past "
        "outbreaks count for little. The fit moves on each week, so a lasting rise slowly becomes the new normal. No "
        "alarm is raised with a count under 5 in four weeks.",
        frequencies=("weekly",),
        history=(5, 4),
        refits=True,
        rates=False,
    ),
    "euromomo": Model(
        "EuroMOMO",
        "A trend and a yearly wave are fitted to the spring and autumn weeks of the baseline. Expected counts are "
        "those of a year without influenza or heat, so ordinary winters exceed them by design.",
        frequencies=("weekly",),
        history=(0, 287),
        lag=3,
        is_calm=True,
        no_season_for_children=True,
        level=0.9544997361036416,  # Limits at a z-score of 2.
        rates=False,
        harmonics=True,
        columns=("upper_z4",),
    ),
    "karlinsky-kobak": Model(
        "Karlinsky and Kobak",
        "Each week or month of the year has its own level, and all share one straight trend across years. As in the "
        "publication, the limits for totals treat periods as independent. Real periods are not, so those limits are "
        "too narrow.",
        frequencies=("weekly", "monthly", "quarterly"),
        independent_totals=True,
        history=(5, 0),
        rates=False,
    ),
}

#: What `auto` means; and what it means with a prior, which only a straight line can take.
AUTO = "calibrated"
WITH_PRIOR = "linear"
