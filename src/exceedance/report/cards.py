"""What every series' card holds, whether the page has it in advance or its script opens it from the list."""

import numpy as np

from exceedance.report.account import account_of
from exceedance.report.common import WORDS
from exceedance.report.listing import badge
from exceedance.report.parts import Card, Cell, Text, present
from exceedance.report.view import View
from exceedance.report.words import sentence


def cards(view: View, sids: np.ndarray) -> list[Card]:
    """For consecutive series. The charts go between a card's `opening` and its `parts`."""
    facts = account_of(view.findings).facts(view, sids)
    made = []
    for sid, badges, parts in zip(sids.tolist(), _badges(view, sids), facts, strict=True):
        leading = [part for part in parts if isinstance(part, Text) and part.lead]
        following = [part for part in parts if part not in leading]
        reason = view.not_assessed[sid] and Text(sentence(view.text("reason")[sid]), "Not assessed.", "caution")
        remark = Text(sentence(view.text("remark")[sid]), "Remark.")
        made.append(Card(sid, view.labels[sid], badges, present(reason, *leading), present(*following, remark)))
    return made


def _badges(view: View, sids: np.ndarray) -> list[list[Cell]]:
    """Each series' state, and its state against a standard. Each says which time it is about."""
    if not view.settings.is_timed:
        return [[badge(state)] for state in view.states[sids]]
    moments = view.when(view.series["state_time"].to_numpy()[sids], sids)
    prepositions = np.where(np.isin(view.frequencies[sids], ["", "daily"]), "on", "in")
    if view.series["state_time"].dtype.kind != "M":
        prepositions[:] = "at"
    badges = []
    for sid, moment, preposition in zip(sids, moments, prepositions.tolist(), strict=True):
        states = [view.states[sid]]
        if (standard := view.text("standard_state")[sid]) not in ("", "not_assessed"):
            states.append(standard)
        badges.append([_dated_badge(state, moment, preposition) for state in states])
    return badges


def _dated_badge(state: str, moment: str, preposition: str) -> Cell:
    plain = badge(state)
    return plain._replace(text=WORDS.dated_state(plain.text, state, moment, preposition))
