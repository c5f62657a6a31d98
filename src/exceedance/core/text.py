"""Users' text: how it is decoded, compared and put in order."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

DIGITS = re.compile(r"(\d{1,18})")
INVISIBLE = re.compile("[\x00\u200b\ufeff]")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale?n?|totalt|sum|summe|gesamt|i alt|average|mean):?")


def decode(data: bytes) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def for_terminal(text: str) -> str:
    """Text from a user's file may hold escape codes, which a terminal would obey."""
    return CONTROL.sub("?", text)


def fold(text: str) -> str:
    """What is left of a name without its case, its spacing and a closing full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold().split())
    return plain.removesuffix(".") or plain


def words_of(header: str) -> str:
    """A header as lower-case words: "WellName" and "well_name" are both "well name"."""
    return " ".join(re.split(r"[\s_.\-/()]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header).casefold())).strip()


def natural(text: str) -> tuple[list[int | str], str]:
    """A sort key that puts MW-2 before MW-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(DIGITS.split(text))], text


def quoted(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(f'"{" ".join(name.split())[:60]}"' for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def likely(name: str, names: Sequence[str]) -> str:
    """A remedy for a name that is not among `names`."""
    known = {fold(each): each for each in names[:5000]}
    close = get_close_matches(fold(name), known, n=1)
    return f"Did you mean {quoted([known[close[0]]])}?" if close else f"Choose from {quoted(names)}."


def count(how_many: int, noun: str, plural: str | None = None) -> str:
    """`1 week`, `1,200 weeks`, `2 series`."""
    many = plural or (noun if noun.endswith("series") else f"{noun}s")
    return f"{how_many:,} {noun if how_many == 1 else many}"


def is_total(text: str) -> bool:
    return bool(TOTAL.fullmatch(fold(text)))
