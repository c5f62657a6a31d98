"""Parts that the kinds share."""

from collections.abc import Sequence

import numpy as np

from exceedance.report.digest import Digest
from exceedance.report.listing import Listing
from exceedance.report.numbers import percent
from exceedance.report.parts import Charts, Part, Text, Tile, present, under
from exceedance.report.words import METHODS, agree, capital, listed, outcome, sentences
from exceedance.text import count

METHOD_WORDS = {
    "frequentist": "The limits follow from the model’s own formula for the error of a prediction.",
    "bootstrap": (
        "The model’s errors are resampled many times, and the limits are read from the predictions that result. This "
        "leans less on the assumed shape of the errors, but needs more data."
    ),
    "bayesian": (
        "The limits are those of the posterior predictive distribution, and the intervals for the mean and the "
        "parameters are credible intervals."
    ),
}
TILES = {"above": "Above the range, with no alarm", "below": "Below the range", "within": "Within the range"}
PARAMETER_NOTE = "Sigma is the typical distance of a value from the fitted line, on the scale that was fitted."


def gaps(digest: Digest) -> str:
    """A clause on the series that the verdict cannot speak for."""
    unassessed, unsampled, stopped = map(digest.number_in, ("not_assessed", "not_sampled", "stopped"))
    clauses = {
        f"{unassessed:,} could not be assessed": unassessed,
        f"{unsampled:,} {agree(unsampled, 'was', 'were')} not sampled": unsampled,
        f"{stopped:,} {agree(stopped, 'is late or has', 'are late or have')} stopped reporting": stopped,
    }
    said = [clause for clause, number in clauses.items() if number]
    return f"; {listed(said)}" if said else ""


def tiles(digest: Digest, always: Sequence[str], if_any: Sequence[str] = ()) -> list[Tile]:
    """A count of the series in each of these states."""
    numbers = {state: digest.number_in(state) for state in (*always, *if_any)}
    return [
        Tile(f"{number:,}", TILES.get(state, outcome(state)[0]), outcome(state)[1] if number else "plain", state)
        for state, number in numbers.items()
        if number or state in always
    ]


def nothing_assessed(digest: Digest) -> str:
    """The verdict where no series could be judged."""
    reasons = list(dict.fromkeys(digest.text("reason")[digest.not_assessed]))
    total = int(digest.not_assessed.sum())
    opening = "The series could not be assessed" if total == 1 else f"None of the {total:,} series could be assessed"
    return f"{opening}: {reasons[0].rstrip('.')}." if len(reasons) == 1 and reasons[0] else f"{opening}."


def named(digest: Digest, sids: np.ndarray) -> str:
    return listed(digest.labels[sids[:3]].tolist(), total=len(sids))


def methods_compared(digest: Digest, sid: int, where: str, rows: Listing) -> list[Part]:
    """Each method's answer at one point, its predictive draws, and its parameters."""
    level = percent(digest.settings.level) if digest.settings.level else ""
    several = len(digest.settings.method) > 1
    parameters = Listing(digest, digest.rows("parameters", sid, every_method=True), most=60)
    parameters.each("Parameter", "parameter", capital, "name")
    if several:
        parameters.method()
    rows.method().observed().number("Expected", "expected").limits(f"{level} prediction limits".strip().capitalize())
    rows.range("Interval for the mean", "mean_lower", "mean_upper")
    if rows.rows["observed"].notna().any():
        rows.outcome("Result", "status")
    return present(
        several
        and rows.table(
            f"The methods side by side, {where}",
            f"The {METHODS[digest.method].lower().replace('bayes', 'Bayes')} limits decide the flags.",
        ),
        Charts(f"predictive-{sid}"),
        (several or digest.method == "bayesian" or not digest.settings.is_timed)
        and parameters.number("Estimate", "estimate")
        .range(f"{level} interval".strip().capitalize(), "lower", "upper")
        .table("The fitted model", PARAMETER_NOTE, "parameters.csv"),
    )


def methods_explained(digest: Digest) -> list[Part]:
    settings = digest.settings
    prior = "The prior is the one given in the settings." if settings.prior else "The prior is non-informative."
    extra = {"bootstrap": f"It used {count(settings.draws, 'draw')}.", "bayesian": prior}
    decides = len(settings.method) > 1 and "This method decides the flags."
    return under(
        "How the uncertainty was obtained",
        *(
            Text(sentences(METHOD_WORDS[name], extra.get(name), name == digest.method and decides), f"{METHODS[name]}.")
            for name in settings.method
        ),
        Text(
            "Prediction limits say where a single new value should fall, and they alone decide a flag. The interval "
            "for the mean (a confidence or credible interval) says how well the average is known. It is narrower, and "
            "ordinary values often lie outside it.",
            "Two intervals.",
        ),
    )
