"""In words: why a background has its model, or why it has none."""

import numpy as np
import pandas as pd

from exceedance.core.text import count
from exceedance.groundwater.limits.distributions import CEILING, DOUBLE_QUANTIFICATION, PERMIT, TOO_SHORT
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS, TREATMENTS
from exceedance.groundwater.limits.scales import SCALES
from exceedance.groundwater.site.labels import for_distinct

AT_CEILING = f"held at {CEILING} times the background's largest value"


def reasons(table: pd.DataFrame) -> np.ndarray:
    """Why each basis sets no limit, or ""."""
    return for_distinct(_reason, table[["reason", "n", "minimum", "background"]], object)


def why(table: pd.DataFrame) -> np.ndarray:
    """Why each basis has its model, and how that was applied."""
    choice = ["model", "named", "nondetect_share", "varied", "too_high", "adjust", "is_ph", "scale"]
    details = ["model", "nondetect_share", "nondetect_method", "pooled_sd", "adjust", "rank"]
    return for_distinct(_choice, table[choice], object) + for_distinct(_details, table[details], object)


def _reason(reason: str, n: int, minimum: int, background: str) -> str:
    if reason != TOO_SHORT:
        return reason
    where = f" in this unit from {background}" if background and not n else ""
    return f"{TOO_SHORT}: {count(n, 'background value')}{where}, and at least {minimum} are needed"


def _choice(
    model: str, named: str, share: float, varied: bool, too_high: str, adjust: str, is_ph: bool, scale: str
) -> str:
    if not model:
        return ""
    if model == PERMIT:
        return "the permit fixes the limit"
    if model == DOUBLE_QUANTIFICATION:
        return "the background is all nondetects, so two quantified results in a row verify an increase"
    if model == named:
        return "pH is a logarithm already" if is_ph and model == "normal" else "chosen in advance"
    passed_over = f"a {too_high} limit would be over {CEILING} times the background's largest value"
    if model in SCALES:
        if adjust != "none":
            return "the default with adjust"
        accepted = f"Shapiro-Wilk accepts {SCALES[model].words} as normal"
        if model == scale:
            return f"this is the constituent's scale, and {accepted}"
        if too_high:
            return f"{passed_over}; {accepted}"
        return f"the constituent's {scale} scale does not fit here; {accepted}" if scale else accepted
    if share > MANY_NONDETECTS:
        return f"{share:.0%} of the background is nondetects, more than half"
    if not varied:
        return "too few distinct detects to fit" if share else "the background is constant"
    return passed_over if too_high else "Shapiro-Wilk rejects every distribution tried"


def _details(model: str, share: float, treatment: str, pooled: bool, adjust: str, rank: int) -> str:
    parts = {
        f"{share:.0%} nondetects, by {TREATMENTS.get(treatment)}": treatment,
        "sd pooled over the wells": pooled,
        f"allows for a {adjust}": adjust != "none",
        f"the limit is the value ranked {rank} from the end": model == "nonparametric" and rank > 1,
    }
    return "".join(f"; {text}" for text, holds in parts.items() if holds)
