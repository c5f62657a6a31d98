"""Plain words for counts, lists and verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

#: For each verdict, status or outcome in the tables: its words, and the tone that gives its colour and symbol.
OUTCOMES = {
    "alarm": ("In alarm", "alarm"),
    "above": ("Above", "watch"),
    "below": ("Below", "low"),
    "within": ("Within", "clear"),
    "fitted": ("Fitted", "clear"),
    "above_standard": ("SSL above the GWPS", "grave"),
    "verified": ("Verified increase (SSI)", "alarm"),
    "awaiting_resample": ("Awaiting resample", "watch"),
    "review": ("Held for review", "watch"),
    "explained": ("SSI, other source shown", "explained"),
    "explained_level": ("SSL, other source shown", "explained"),
    "disconfirmed": ("Disconfirmed", "eased"),
    "no_exceedance": ("No exceedance", "clear"),
    "not_counted": ("Beyond the limit, in no test", "watch"),
    "not_assessed": ("Not assessed", "unknown"),
    "not_sampled": ("Not sampled", "absent"),
    "stopped": ("Late or stopped", "ended"),
    "background": ("Background well", "plain"),
    "baseline": ("Background value", "plain"),
    "below_standard": ("Meets the GWPS", "clear"),
    "outside_range": ("SSL outside the GWPS", "grave"),
    "inside_range": ("Meets the GWPS", "clear"),
    "undecided": ("Undecided", "watch"),
    "pass": ("Pass", "clear"),
    "flag": ("Flag", "watch"),
    "not_tested": ("Not tested", "unknown"),
    "proposed": ("Proposed", "eased"),
    "refused": ("Refused", "plain"),
}
METHODS = {"frequentist": "Frequentist", "bootstrap": "Bootstrap", "bayesian": "Bayesian"}


@dataclass(frozen=True)
class ChartWords:
    """What a kind calls the parts of its chart."""

    limits: str
    band: str
    mean_band: str
    value: str = "Observed"
    expected: str = "Expected"
    baseline: str = "Baseline"
    above: str = "Above"
    below: str = "Below"
    #: Whether the limit is a line too, and whether values with no role get a mark of their own.
    outlines_limit: bool = False
    marks_left_out: bool = False


def outcome(key: str) -> tuple[str, str]:
    return OUTCOMES.get(key, (capital(key.replace("_", " ")), "plain"))


def agree(how_many: int, one: str, many: str) -> str:
    return one if how_many == 1 else many


def listed(names: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """`a, b and c`, or `a, b, c and 5 more`."""
    total = total or len(names)
    names = list(names)
    if total > most:
        names = [*names[:most], f"{total - most:,} more"]
    comma = "; " if any(", " in name for name in names) else ", "
    return " and ".join(filter(None, [comma.join(names[:-1]), *names[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """A note from a table as a sentence."""
    return capital(text) + ("" if not text or text.endswith((".", "?")) else ".")
