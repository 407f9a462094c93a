"""The statistics. The unit is always the case: repeats of one case are not new evidence."""

import math
from collections.abc import Sequence
from statistics import NormalDist

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def interval(rate: float, cases: int) -> tuple[float, float]:
    """Wilson's. It errs on the wide side for cases that are right in only some repeats."""
    centre = rate + _Z**2 / (2 * cases)
    reach = _Z * math.sqrt(rate * (1 - rate) / cases + _Z**2 / (4 * cases**2))
    scale = 1 + _Z**2 / cases
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def paired_p_value(differences: Sequence[int]) -> float:
    """The chance of a total this far from zero, were each case's sign a coin's toss.

    It is exact. With one repeat it is McNemar's exact test.
    """
    import numpy as np

    sizes = [abs(each) for each in differences if each]
    # By the sum of the differences that came up negative.
    chances = np.ones(1)
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller_side = (sum(sizes) - abs(sum(differences))) // 2
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def p95(values: Sequence[float]) -> float | None:
    """By the nearest rank."""
    return sorted(values)[math.ceil(len(values) * 95 / 100) - 1] if values else None
