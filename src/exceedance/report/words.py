"""Plain words for counts, lists and verdicts."""

from collections.abc import Sequence

#: For each verdict, status or outcome in the tables: its words, and the tone that gives its colour and symbol.
OUTCOMES = {
    "above": ("Above", "alarm"),
    "below": ("Below", "low"),
    "within": ("Within", "clear"),
    "not_assessed": ("Not assessed", "unknown"),
    "stopped": ("Late or stopped", "unknown"),
    "fitted": ("Fitted", "clear"),
    "verified": ("Verified increase", "alarm"),
    "awaiting_resample": ("Awaiting resample", "watch"),
    "disconfirmed": ("Disconfirmed", "eased"),
    "no_exceedance": ("No exceedance", "clear"),
    "background": ("Background well", "plain"),
    "above_standard": ("Above the standard", "alarm"),
    "below_standard": ("Below the standard", "clear"),
    "outside_range": ("Outside the standard", "alarm"),
    "inside_range": ("Within the standard", "clear"),
    "undecided": ("Undecided", "watch"),
    "pass": ("Pass", "clear"),
    "flag": ("Flag", "watch"),
    "not_tested": ("Not tested", "unknown"),
    "proposed": ("Proposed", "eased"),
    "refused": ("Refused", "plain"),
}
METHODS = {"frequentist": "Frequentist", "bootstrap": "Bootstrap", "bayesian": "Bayesian"}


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


def sentences(*parts: object) -> str:
    """Join those parts that are text, so that a condition can stand before each: `late and "It is late."`."""
    return " ".join(part for part in parts if isinstance(part, str) and part)
