"""Each model's slices, and which are worse than the other rows by more than chance."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import asdict

from clfreport.analysis.boards import Figures
from clfreport.results import SIGNIFICANCE, SliceResult
from clfreport.statistics.distributions import fisher_below, holm
from clfreport.statistics.spread import ratio

FEWEST_ROWS = 30
TESTED = ("accuracy", "recall")
"""Shares of rows, which have an exact test. Recall is the positive class's, where there is one."""


def slice_results(m: int, slicings: Mapping[str, tuple[Sequence[str], Figures]]) -> dict[str, dict[str, SliceResult]]:
    results: dict[str, dict[str, SliceResult]] = {}
    tests: list[tuple[SliceResult, str, float]] = []
    for slicing, (names, figures) in slicings.items():
        parts = slice(m * len(names), (m + 1) * len(names))
        own = [SliceResult(**asdict(board), too_small=board.n < FEWEST_ROWS) for board in figures.boards[parts]]
        results[slicing] = dict(zip(names, own, strict=True))
        for metric in (metric for metric in TESTED if metric in figures.sizes):
            p_values = _against_rest(figures, parts, metric)
            tests += [(result, metric, p) for result, p in zip(own, p_values, strict=True) if not result.too_small]
    for (result, metric, _), adjusted in zip(tests, holm([p for *_, p in tests]), strict=True):
        if adjusted < SIGNIFICANCE:
            result.worse_on.append(metric)
    return results


def _against_rest(figures: Figures, parts: slice, metric: str) -> list[float]:
    """Fisher's test of each slice against the others, on effective numbers of rows."""
    cells = figures.cells.select(parts.start, parts.stop)
    weights = cells.support[:, figures.plan.positive or 0] if metric == "recall" else cells.by_part(cells.weight)
    values = np.where(weights > 0, figures.measured[metric].value[parts], 0)
    sizes = np.where(weights > 0, figures.sizes[metric][parts], 0)
    rest = ratio(weights @ values - weights * values, weights.sum() - weights).clip(0, 1)
    rows, others = np.rint(sizes), np.rint(sizes.sum() - sizes)
    tables = np.rint([values * rows, rows, rest * others, others]).astype(np.int64)
    return [fisher_below(*table) for table in tables.T.tolist()]
