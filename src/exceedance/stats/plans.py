"""Retesting plans: how many samples clear an exceedance, and how many verify it."""

import re
from math import comb
from typing import Any, NamedTuple

from exceedance.core.errors import InputError

MOST_SAMPLES = 50


class RetestPlan(NamedTuple):
    """A test passes at `passes` results within the limit and fails at `failures` outside it, whichever comes first.

    With `first_clears`, a first result within the limit passes at once.
    """

    name: str
    passes: int
    failures: int
    first_clears: bool

    @property
    def needs_one_result(self) -> bool:
        """Whether one result outside the limit fails a test."""
        return self.failures == 1

    @classmethod
    def named(cls, text: str) -> "RetestPlan":
        name = re.sub(r"[\s_-]+", "-", str(text).strip().lower())
        if name == "none":
            return cls(name, 1, 1, True)
        if name == "modified-california":
            return cls(name, 2, 3, True)
        if (california := re.fullmatch(r"california-(\d+)", name)) and 2 <= int(california[1]) <= MOST_SAMPLES:
            return cls(name, int(california[1]) - 1, 2, True)
        if (california := re.fullmatch(r"(\d+)-of-(\d+)", name)) and 1 <= int(california[1]) <= int(
            california[2]
        ) <= MOST_SAMPLES:
            k = int(california[1])
            m = int(california[2])
            return cls(name, k, m - k + 1, k == 1)
        raise InputError(
            f'"{text}" is not a retesting plan. Write none, k-of-m (such as 1-of-2), california-M (M samples in all, '
            f"such as california-3) or modified-california, with at most {MOST_SAMPLES} samples"
        )

    @property
    def samples(self) -> int:
        """The most results that one test can take."""
        return self.passes + self.failures - 1

    def fails(self, q: Any) -> Any:
        """The chance that a test fails, when each result is outside the limit with chance q."""
        if self.first_clears:
            return q * at_least(self.failures - 1, self.samples - 1, q)
        return at_least(self.failures, self.samples, q)


def at_least(count: int, trials: int, q: Any) -> Any:
    """The binomial upper tail. With so few trials, the sum is faster than the incomplete beta function."""
    return sum(comb(trials, hits) * q**hits * (1 - q) ** (trials - hits) for hits in range(count, trials + 1))
