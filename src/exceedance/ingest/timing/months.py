"""Month names in other languages, from the Unicode CLDR by way of Babel."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

from exceedance.core.text import fold
from exceedance.ingest.timing.dates import MONTH_NAMES

LANGUAGES = [
    "bg",
    "ca",
    "cs",
    "da",
    "de",
    "el",
    "es",
    "et",
    "fi",
    "fr",
    "hr",
    "hu",
    "id",
    "is",
    "it",
    "lt",
    "lv",
    "nb",
    "nl",
    "pl",
    "pt",
    "ro",
    "ru",
    "sk",
    "sl",
    "sv",
    "tr",
    "uk",
]
WORD = re.compile(r"[^\W\d_]{3,}")
#: As in "12 de febrero de 2019".
OF = re.compile(r" (?:de|del) ")


def in_english(texts: Sequence[str]) -> list[str]:
    """Folded texts, with their months named in English.

    One language serves the whole column, since "listopad" is October in Croatian and November in Polish. A word on
    which the likeliest languages disagree is left as it is.
    """
    words = {word for text in texts for word in WORD.findall(text)}
    if all(any(month.startswith(word) for month in MONTH_NAMES) for word in words - {"week"}):
        return list(texts)
    known = [{word: _months(language)[word] for word in words & _months(language).keys()} for language in LANGUAGES]
    likeliest = [months for months in known if len(months) == max(map(len, known))]
    agreed = dict(set.intersection(*(set(months.items()) for months in likeliest)))
    return [WORD.sub(lambda word: agreed.get(word[0], word[0]), OF.sub(" ", text)) for text in texts]


@cache
def _months(language: str) -> dict[str, str]:
    """The English name for each way of writing a month, its first three letters included."""
    from babel.dates import get_month_names

    spellings: dict[str, set[int]] = {}
    for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
        for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
            for word in WORD.findall(fold(name)):
                spellings.setdefault(word, set()).add(number)
                spellings.setdefault(word[:3], set()).add(number)
    return {word: MONTH_NAMES[min(numbers) - 1] for word, numbers in spellings.items() if len(numbers) == 1}
