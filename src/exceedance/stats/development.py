"""Complete counts that are still being reported, from how earlier ones grew.

`known` is series x age x look: the count, as known `look` periods ago, of the period that is now `age` periods old.
The chain ladder gives the share F reported at each age. The deaths to come are 1 - F of a blend of the period's own
reported / F and the estimate for the period before, in which the former has weight F (Benktander's method).
"""

import numpy as np
from scipy import special

#: How many of the latest steps in time show how counts grow, and the fewest that will do.
LOOKS = 10
FEWEST_LOOKS = 2
#: What a few looks cannot show: by what share the deaths to come vary, and the share that are added or taken back late.
LUMPINESS = 0.25
LATE = 0.01


def complete_counts(known: np.ndarray, tail: float) -> tuple[np.ndarray, ...]:
    """For each series and age, or NaN where unknown: the share reported, the estimate, how far its limits lie from it,
    and the least that the count can become.
    """
    now = known[..., 0]
    ages = known.shape[1]
    # Axis 2 runs over the earlier periods that have been this age.
    looks = np.arange(1, known.shape[2])
    earlier = np.minimum(np.arange(ages)[:, None] + looks, ages - 1)
    exists = np.arange(ages)[:, None] + looks < ages
    young = np.where(exists, known[:, earlier, looks], np.nan)
    older = np.where(exists, known[:, earlier, looks - 1], np.nan)
    paired = ~np.isnan(young + older)
    before = np.where(paired, young, 0).sum(2)
    after = np.where(paired, older, 0).sum(2)
    step = np.where(after > 0, before / np.maximum(after, 1e-9), 1)
    share = np.minimum(np.cumprod(step[:, ::-1], axis=1)[:, ::-1], 1)

    estimate, previous = np.empty((2, *now.shape))
    level = now[:, -1]
    for age in reversed(range(ages)):
        previous[:, age] = level = np.where(np.isnan(level), now[:, age], level)
        estimate[:, age] = _blend(now[:, age], share[:, age], level)
        level = np.where(np.isnan(estimate[:, age]), level, estimate[:, age])

    # The same estimate, made for the earlier periods at this age, against what is known of them now.
    final = estimate[:, earlier]
    errors = (_blend(young, share[..., None], previous[:, earlier]) - final) / np.maximum(final, 1)
    tried = (~np.isnan(errors)).sum(2)
    seen = np.nansum(errors**2, axis=2) / np.maximum(tried - 1, 1)
    # The latest of those periods are themselves estimates, which hides part of the error.
    seen[:, :-1] += seen[:, 1:] / 2
    awaited = np.maximum(estimate - now, 0)
    variance = seen * estimate**2 + awaited * (2 - share) + (LUMPINESS * awaited) ** 2 + LATE * estimate
    reach = -special.stdtrit(np.maximum(tried - 1, 1), tail) * np.sqrt(variance)
    # Deaths once reported stay, but for the largest share that a revision has yet taken back at this age or later.
    taken_back = np.nan_to_num((young - now[:, earlier]) / np.maximum(young, 1)).max(2)
    taken_back = np.maximum.accumulate(np.maximum(taken_back, LATE)[:, ::-1], axis=1)[:, ::-1]
    least = now * (1 - taken_back)
    unknown = (paired.sum(2) < FEWEST_LOOKS) & (np.arange(ages) < ages - LOOKS)
    return tuple(np.where(unknown, np.nan, each) for each in (share, estimate, reach, least))


def _blend(reported: np.ndarray, share: np.ndarray, previous: np.ndarray) -> np.ndarray:
    return reported + (1 - share) * (reported + (1 - share) * previous)
