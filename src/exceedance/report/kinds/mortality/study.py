"""The first screen of a study of a past window, which asks for its excess rather than for the latest count."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality.sentences import at, excess_sentence
from exceedance.report.listing import Listing, interval
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Table, Tile
from exceedance.report.words import agree, sentences
from exceedance.text import count

MOST_WINDOWS = 3
MOST_GROUPS = 40


def totals(digest: Digest) -> pd.DataFrame:
    """The totals that were asked for, or else each series' over its monitored period."""
    rows = digest.deciding(digest.table("totals"))
    if digest.settings.totals:
        rows = rows[rows["window"] == "given"]
    else:
        # A monitored period within one year has only that year's total.
        rows = rows[rows["window"].isin(["year", "whole"])].drop_duplicates("sid", keep="last")
    return rows[rows["excess"].notna() & (rows["periods"] > 0)]


def unanswered(digest: Digest) -> str:
    asked = len(digest.settings.totals or ())
    lacking = asked - len(totals(digest).drop_duplicates(["start", "end"])) if asked else 0
    return f"No count can be judged in {count(lacking, 'window')} that a total was asked for." if lacking > 0 else ""


def verdict(digest: Digest) -> str:
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead].head(MOST_WINDOWS)
    raised = _clearly_raised(rows).sort_values("excess", ascending=False, kind="stable")
    if len(own):
        opening = "" if len(digest.series) == 1 else "In all, "
        stated = [
            sentences(excess_sentence(digest, row, opening), _first_alarm(digest, row)) for _, row in own.iterrows()
        ]
        others = pd.unique(raised["sid"][raised["sid"] != digest.lead])
        return sentences(*stated, len(others) and f"The excess is clear in {common.named(digest, others)}.")
    if rows.empty:
        return ""
    largest = (raised if len(raised) else rows.sort_values("excess", ascending=False, kind="stable")).iloc[0]
    series = raised["sid"].nunique()
    return sentences(
        f"{series or 'None'} of {count(rows['sid'].nunique(), 'series')} had a clear excess.",
        excess_sentence(digest, largest, f"The largest was in {digest.labels[largest['sid']]}, where "),
    )


def needs_a_look(digest: Digest) -> bool:
    """Whether the window has a clear excess, an alarm or a gap."""
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead]
    has_alarm = any(_first_alarm(digest, row) for _, row in own.iterrows())
    return bool(len(_clearly_raised(rows)) or has_alarm or own["missing"].any())


def tiles(digest: Digest) -> list[Tile]:
    rows = totals(digest)
    own = rows[rows["sid"] == digest.lead].head(1)
    raised = _clearly_raised(rows)["sid"].nunique()
    of_groups = [Tile(f"{raised:,}", f"{agree(raised, 'series has', 'series have')} a clear excess")]
    of_lead = [
        tile
        for row in own.to_dict("records")
        for tile in (
            Tile(
                number(row["excess"], 0, True),
                f"excess deaths{', in the periods counted' if row['missing'] else ''}",
                "watch" if row["excess_lower"] > 0 else "plain",
            ),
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
    listing.each("Periods not counted", "missing", lambda missing: f"{missing:,}" if missing else "")
    title = "The excess in each group" if is_short else "The largest excesses"
    return listing.table(title, "Limits that include 0 mean no clear excess.", "totals.csv")


def _clearly_raised(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["excess_lower"] > 0]


def _first_alarm(digest: Digest, total: pd.Series) -> str:
    rows = digest.rows("limits", total["sid"])
    raised = rows[rows["alarm"] & rows["time"].between(total["start"], total["end"])].head(1)
    return (
        f"Within that time, the alarm first sounded {at(digest, [total['sid']], raised['time'])}."
        if len(raised)
        else ""
    )
