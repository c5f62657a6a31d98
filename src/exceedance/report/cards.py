"""What every series' card holds, whether the page has it in advance or its script opens it from the list."""

import numpy as np

from exceedance.report.digest import Digest
from exceedance.report.kinds import account_of
from exceedance.report.listing import badge
from exceedance.report.parts import Card, Cell, Text, present
from exceedance.report.words import sentence


def cards(digest: Digest, sids: np.ndarray) -> list[Card]:
    """For consecutive series. The charts go between a card's `opening` and its `parts`."""
    facts = account_of(digest.settings).facts(digest, sids)
    reasons, cautions = (digest.text(name)[sids] for name in ("reason", "caution"))
    made = []
    for sid, badges, parts, reason, caution in zip(
        sids.tolist(), _badges(digest, sids), facts, reasons, cautions, strict=True
    ):
        leading = [part for part in parts if isinstance(part, Text) and part.lead]
        opening = present(digest.not_assessed[sid] and Text(sentence(reason), "Not assessed.", "caution"), *leading)
        rest = present(*(part for part in parts if part not in leading), Text(sentence(caution), "Caution.", "caution"))
        made.append(Card(sid, digest.labels[sid], badges, opening, rest))
    return made


def _badges(digest: Digest, sids: np.ndarray) -> list[list[Cell]]:
    """Each says which time it is about."""
    states = digest.states[sids]
    if not digest.settings.is_timed:
        return [[badge(state)] for state in states]
    moments = digest.when(digest.series["state_time"].to_numpy()[sids], sids)
    is_day = np.isin(digest.frequencies[sids], ["", "daily"])
    badges = []
    for state, standard, moment, daily in zip(
        states, digest.text("standard_state")[sids], moments, is_day, strict=True
    ):
        at = "at" if moment.startswith("event") else "on" if daily else "in"
        timing = f"{', last value' if state in ('stopped', 'not_sampled') else ''} {at} {moment}" if moment else ""
        if moment and state in ("verified", "awaiting_resample", "explained", "disconfirmed"):
            timing = f", as of {moment}"
        own = badge(state)
        other = badge(standard)
        of_standard = (
            [other._replace(text=f"{other.text}, as of {moment}")] if standard not in ("", "not_assessed") else []
        )
        badges.append([own._replace(text=own.text + ("" if state == "background" else timing)), *of_standard])
    return badges
