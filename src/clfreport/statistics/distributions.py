"""The few distributions that are needed, without the cost of importing SciPy on every run."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from clfreport.metrics.expression import Array


def normal_quantile(share: float) -> float:
    return NormalDist().inv_cdf(share)


def critical(confidence: float, groups: Array | None = None) -> Array:
    """Half the width of an interval, in standard errors: normal, or Student's for so many groups."""
    if groups is None:
        return np.asarray(normal_quantile((1 + confidence) / 2))
    from scipy.special import stdtrit

    return stdtrit(np.maximum(groups - 1, 1), (1 + confidence) / 2)


def two_sided(z: float, groups: float | None = None) -> float:
    if groups is None:
        return math.erfc(abs(z) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(max(groups - 1, 1), -abs(z)))


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value: how often a fair coin splits the disputed rows so unevenly."""
    tosses, fewer = only_a + only_b, min(only_a, only_b)
    if tosses - 2 * fewer <= 1:
        return 1.0
    start = _log_choose(tosses, fewer) - tosses * math.log(2)
    return min(1.0, 2 * _lower_tail(fewer, 0, start, lambda k: k / (tosses - k + 1)))


def fisher_below(right: int, rows: int, other_right: int, other_rows: int) -> float:
    """The exact one-sided p-value for so few right answers in one set of rows, beside another."""
    if right * other_rows >= other_right * rows:
        return 1.0
    everyone, hits = rows + other_rows, right + other_right
    start = _log_choose(rows, right) + _log_choose(other_rows, other_right) - _log_choose(everyone, hits)

    def fall(k: Array) -> Array:
        return k * (other_rows - hits + k) / ((rows - k + 1) * (hits - k + 1))

    return min(1.0, _lower_tail(right, max(0, hits - other_rows), start, fall))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which keeps the chance of any false finding under the test's level."""
    p = np.asarray(p_values, float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted.tolist()


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _lower_tail(top: int, bottom: int, log_mass: float, fall: Callable[[Array], Array]) -> float:
    """The mass from `top` down, where `fall(k)` is P(k − 1) / P(k). Ten deviations hold all of it."""
    k = np.arange(top, max(bottom, top - 10 * math.isqrt(top) - 50), -1, dtype=float)
    return math.exp(log_mass) * (1 + float(np.cumprod(fall(k)).sum()))
