"""Each model's slices, and which are worse than the other rows by more than chance."""

from collections.abc import Mapping, Sequence

from clfreport.analysis.boards import Figures
from clfreport.results import SIGNIFICANCE, SliceResult
from clfreport.statistics.distributions import fisher_below, holm

FEWEST_ROWS = 30
TESTED = ("accuracy", "recall")
"""Shares of rows, which have an exact test. Recall is the positive class's, where there is one."""


def slice_results(m: int, slicings: Mapping[str, tuple[Sequence[str], Figures]]) -> dict[str, dict[str, SliceResult]]:
    results: dict[str, dict[str, SliceResult]] = {}
    tests: list[tuple[SliceResult, str, float]] = []
    for slicing, (names, figures) in slicings.items():
        own = results[slicing] = {}
        for part, name in enumerate(names, m * len(names)):
            board = figures.boards[part]
            own[name] = SliceResult(
                n=board.n,
                metrics=board.metrics,
                per_class=board.per_class,
                per_coarse_class=board.per_coarse_class,
                too_small=board.n < FEWEST_ROWS,
            )
        for metric in TESTED:
            if metric in figures.sizes:
                p_values = _against_rest(figures, range(m * len(names), (m + 1) * len(names)), metric)
                tests += [
                    (result, metric, p)
                    for result, p in zip(own.values(), p_values, strict=True)
                    if not result.too_small
                ]
    for (result, metric, _), adjusted in zip(tests, holm([p for *_, p in tests]), strict=True):
        if adjusted < SIGNIFICANCE:
            result.worse_on.append(metric)
    return results


def _against_rest(figures: Figures, parts: range, metric: str) -> list[float]:
    """Fisher's test of each slice against the others, on effective numbers of rows."""
    cells = figures.cells.select(parts.start, parts.stop)
    weights = cells.by_part(cells.weight)
    if metric == "recall":
        weights = cells.support[:, figures.plan.positive or 0]
    values, sizes = (
        figures.measured[metric].value[parts.start : parts.stop],
        figures.sizes[metric][parts.start : parts.stop],
    )
    known = [
        (w, v, n) if w > 0 else (0, 0, 0)
        for w, v, n in zip(weights.tolist(), values.tolist(), sizes.tolist(), strict=True)
    ]
    weight, right, size = (sum(w for w, _, _ in known), sum(w * v for w, v, _ in known), sum(n for *_, n in known))
    p_values = []
    for w, value, n in known:
        rows, others = round(n), round(size - n)
        rest = min(max((right - w * value) / (weight - w), 0), 1) if weight > w else 0
        p_values.append(
            fisher_below(round(value * rows), rows, round(rest * others), others) if rows and others else 1.0
        )
    return p_values
