"""The first screen of a study of a past window, which asks for its excess rather than for the latest count."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality.sentences import at, excess_sentence, whole_period
from exceedance.report.listing import Listing, interval
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Table, Tile
from exceedance.report.words import agree, sentences
from exceedance.text import count

MOST_WINDOWS = 3
MOST_GROUPS = 40


def totals(digest: Digest) -> pd.DataFrame:
    """The totals that were asked for, or else each series' over its monitored period."""
    asked = digest.deciding(digest.table("totals")).query("window == 'given'")
    rows = asked if len(asked) else whole_period(digest)
    return rows[rows["excess"].notna()]


def verdict(digest: Digest) -> str:
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead]
    if len(own):
        opening = "" if len(digest.series) == 1 else "In all, "
        stated = [excess_sentence(digest, row, opening) for _, row in own.head(MOST_WINDOWS).iterrows()]
        return sentences(*stated, _first_alarm(digest, own))
    if rows.empty:
        return ""
    raised = _clearly_raised(rows).sort_values("excess", ascending=False, kind="stable")
    largest = (raised if len(raised) else rows.sort_values("excess", ascending=False, kind="stable")).iloc[0]
    series = raised["sid"].nunique()
    return sentences(
        f"{series or 'None'} of {count(rows['sid'].nunique(), 'series')} had a clear excess.",
        excess_sentence(digest, largest, f"The largest was in {digest.labels[largest['sid']]}, where "),
    )


def has_excess(digest: Digest) -> bool:
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead]
    return bool(len(_clearly_raised(own if len(own) else rows)) or _first_alarm(digest, own))


def tiles(digest: Digest) -> list[Tile]:
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead].head(1)
    raised = _clearly_raised(rows)["sid"].nunique()
    of_groups = [Tile(f"{raised:,}", f"{agree(raised, 'series has', 'series have')} a clear excess")]
    of_lead = [
        tile
        for row in own.to_dict("records")
        for tile in (
            Tile(number(row["excess"], 0, True), "excess deaths", "watch" if row["excess_lower"] > 0 else "plain"),
            Tile(
                interval(*(number(row[f"excess_{end}"], 0, True) for end in ("lower", "upper"))),
                f"its {percent(digest.settings.level)} limits",
            ),
            Tile(number(row["p_score"], 1, True) + "%", "against the deaths expected"),
        )
    ]
    if len(digest.series) == 1:
        return of_lead
    return [*of_lead, *of_groups, *common.tiles(digest, [], ["not_assessed", "stopped"])]


def groups(digest: Digest) -> Table | None:
    if len(digest.series) == 1:
        return None
    rows = totals(digest)
    is_short = len(rows) <= MOST_GROUPS
    rows = digest.in_natural_order(rows) if is_short else rows.sort_values("excess", ascending=False, kind="stable")
    listing = Listing(digest, rows, MOST_GROUPS if is_short else 10).series().number("Excess deaths", "excess", 0, True)
    listing.range(f"{percent(digest.settings.level)} limits", "excess_lower", "excess_upper", 0, True)
    listing.number("Excess", "p_score", 1, True, "%").span("Period")
    title = "The excess in each group" if is_short else "The largest excesses"
    return listing.table(title, "Limits that include 0 mean no clear excess.", "totals.csv")


def _clearly_raised(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["excess_lower"] > 0]


def _first_alarm(digest: Digest, own: pd.DataFrame) -> str:
    if own.empty or digest.lead is None:
        return ""
    rows = digest.rows("limits", digest.lead)
    raised = rows[rows["alarm"] & rows["time"].between(own["start"].min(), own["end"].max())].head(1)
    return (
        f"Within that time, the alarm first sounded {at(digest, [digest.lead], raised['time'])}." if len(raised) else ""
    )
