"""Every pair of models, tested; and the ranking that follows."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from clfreport.analysis.boards import Figures
from clfreport.counting import pairs
from clfreport.counting.rows import Rows
from clfreport.metrics import catalog
from clfreport.metrics.expression import Array
from clfreport.results import SIGNIFICANCE, Board, Comparison, Rank, figure
from clfreport.statistics.distributions import critical, holm, mcnemar, normal_quantile, two_sided
from clfreport.statistics.intervals import Measured

_POWER = 0.8
_OF_RIGHT_ROWS = ("accuracy", "misclassification_rate")


def compare(
    rows: Rows | None, names: Sequence[str], figures: Figures, metric: str, of_scores: Sequence[str]
) -> list[Comparison]:
    """Tests on `metric` and on accuracy. For a metric of scores, `of_scores` has each model's influences."""
    measured = {name: figures.measured[name] for name in dict.fromkeys([metric, "accuracy"])}
    covariances: dict[str, Array] = {}
    both_right, exact = None, False
    if rows and rows.coded.paired > 1:
        by_cell = {name: one for name, one in measured.items() if one.influence is not None}
        influences = [np.asarray(one.influence) for one in by_cell.values()]
        found, both_right = pairs.of_cells(rows, influences, [one.variance for one in by_cell.values()])
        covariances = dict(zip(by_cell, found, strict=True))
        if metric not in by_cell:
            covariances[metric] = pairs.of_units(rows.engine, of_scores, measured[metric].variance)
        exact = not (rows.config.weight or rows.config.group)
    comparisons = []
    for name, one in measured.items():
        tests = [
            _test(names, a, b, name, one, figures, covariances.get(name), both_right, exact)
            for a, b in combinations(range(len(names)), 2)
        ]
        _correct(tests, dict(zip(names, figures.rows.tolist(), strict=True)))
        comparisons += tests
    return comparisons


def rank(boards: Mapping[str, Board], comparisons: Sequence[Comparison], metric: str) -> list[Rank]:
    sign = catalog.metric(metric).sign
    values = {name: board.metrics[metric].value for name, board in boards.items()}
    order = sorted(values, key=lambda name: (values[name] is None, -sign * (values[name] or 0)))
    tied = {order[0]}
    for test in comparisons:
        if test.metric == metric and order[0] in (test.a, test.b) and (test.p_adjusted or 0) >= SIGNIFICANCE:
            tied |= {test.a, test.b}
    return [Rank(name, name in tied) for name in order]


def _test(
    names: Sequence[str],
    a: int,
    b: int,
    metric: str,
    measured: Measured,
    figures: Figures,
    covariance: Array | None,
    both_right: Array | None,
    exact: bool,
) -> Comparison:
    test = Comparison(a=names[a], b=names[b], metric=metric, test="unpaired")
    groups = None if figures.groups is None else figures.groups[a]
    variance = measured.variance[a] + measured.variance[b]
    if covariance is not None and both_right is not None and b < len(covariance):
        test.test = "paired"
        variance = max(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b], 0)
        variance *= groups / (groups - 1) if groups and groups > 1 else 1
        if metric in _OF_RIGHT_ROWS:
            test.only_a, test.only_b = (int(both_right[m, m] - both_right[a, b]) for m in (a, b))
    difference = round(float(measured.value[a] - measured.value[b]), 12)
    if math.isnan(difference):
        return test
    # One unseen mistake for each model keeps the test honest when they differ on few rows.
    error = math.sqrt(variance + measured.step[a] ** 2 + measured.step[b] ** 2)
    p = two_sided(difference / error, groups) if error else float(not difference)
    if exact and test.only_a is not None and test.only_b is not None:
        test.test, p = "mcnemar", mcnemar(test.only_a, test.only_b)
    reach, span = (float(critical(figures.plan.confidence, groups)) * error, float(measured.most - measured.least))
    test.difference, test.standard_error, test.p = figure(difference), figure(error), figure(p)
    test.low, test.high = figure(max(difference - reach, -span)), figure(min(difference + reach, span))
    return test


def _correct(tests: Sequence[Comparison], rows: Mapping[str, float]) -> None:
    """Holm's correction within the metric, and how many rows would settle each open race."""
    made = [test for test in tests if test.p is not None]
    needed = normal_quantile(1 - SIGNIFICANCE / 2 / max(len(made), 1)) + normal_quantile(_POWER)
    for test, adjusted in zip(made, holm([test.p or 0 for test in made]), strict=True):
        test.p_adjusted = figure(adjusted)
        if adjusted >= SIGNIFICANCE and test.difference and test.standard_error:
            more = min(rows[test.a], rows[test.b]) * (needed * test.standard_error / test.difference) ** 2
            test.rows_to_settle = int(float(f"{min(more, 1e18):.2g}"))
