"""Every pair of models, tested; and the ranking that follows."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from clfreport.analysis.boards import Figures
from clfreport.counting import pairs
from clfreport.counting.rows import Rows
from clfreport.metrics import catalog
from clfreport.metrics.cells import IS_FN, IS_TP
from clfreport.metrics.expression import Array
from clfreport.results import SIGNIFICANCE, Board, Comparison, Rank, figure
from clfreport.statistics.distributions import critical, holm, mcnemar, normal_quantile, two_sided
from clfreport.statistics.intervals import Measured

_POWER = 0.8
_OF_RIGHT_ROWS = ("accuracy", "misclassification_rate")


def compare(
    rows: Rows | None, names: Sequence[str], figures: Figures, metrics: Sequence[str], of_scores: Sequence[str]
) -> list[Comparison]:
    """Tests on each metric. If the first is one of scores, `of_scores` has each model's influences."""
    metric, measured = metrics[0], {name: figures.measured[name] for name in metrics}
    covariances: dict[str, Array] = {}
    both_right = np.zeros((0, 0))
    if rows and rows.coded.paired > 1:
        by_cell = {name: one for name, one in measured.items() if one.influence is not None}
        influences = [np.asarray(one.influence) for one in by_cell.values()]
        found, both_right = pairs.of_cells(rows, influences, [one.variance for one in by_cell.values()])
        covariances = dict(zip(by_cell, found, strict=True))
        if metric not in by_cell:
            covariances[metric] = pairs.of_units(rows.engine, of_scores, measured[metric].variance)
    comparisons = []
    for name, one in measured.items():
        tester = _Tester(names, name, one, figures, covariances.get(name, both_right), both_right)
        tests = [tester.test(a, b) for a, b in combinations(range(len(names)), 2)]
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


class _Tester:
    """Tests on one metric. `covariance` and `both_right` cover the models that have rows, which come first."""

    def __init__(
        self,
        names: Sequence[str],
        metric: str,
        measured: Measured,
        figures: Figures,
        covariance: Array,
        both_right: Array,
    ) -> None:
        self.names, self.metric, self.measured = names, metric, measured
        self.covariance, self.both_right = covariance, both_right
        cells = figures.cells
        self.groups = None if figures.groups is None else int(figures.groups[0])
        self.exact = not (figures.plan.weighted or self.groups)
        self.z = float(critical(figures.plan.confidence, None if self.groups is None else np.asarray(self.groups)))
        self.units = np.minimum(cells.by_part(cells.weight) ** 2 / cells.by_part(cells.square), self.groups or np.inf)
        self.rarest = np.inf
        """For an area, the rows of the rarest class that it rests on."""
        if (catalog.metric(metric).base or metric) in catalog.RANKED:
            true = cells.tally(cells.rows)[[IS_TP, IS_FN], 0].sum(0)
            self.rarest = min(true[true > 0].min() if cells.classes == 2 else true.sum(), self.groups or np.inf)

    def test(self, a: int, b: int) -> Comparison:
        paired = b < len(self.covariance)
        test = Comparison(a=self.names[a], b=self.names[b], metric=self.metric, test="paired" if paired else "unpaired")
        if paired and self.metric in _OF_RIGHT_ROWS:
            test.only_a, test.only_b = (int(self.both_right[m, m] - self.both_right[a, b]) for m in (a, b))
        difference = round(float(self.measured.value[a] - self.measured.value[b]), 12)
        if math.isnan(difference):
            return test
        error = math.sqrt(self._variance(a, b, paired, difference))
        p = two_sided(difference / error, self.groups) if error else float(not difference)
        p = max(p, min(2.0 ** (1 - self.rarest), 1))  # so few coin tosses can show no more
        if self.exact and test.only_a is not None and test.only_b is not None:
            test.test, p = "mcnemar", mcnemar(test.only_a, test.only_b)
        span = float(self.measured.most - self.measured.least)
        test.difference, test.standard_error, test.p = figure(difference), figure(error), figure(p)
        test.low, test.high = (figure(min(max(difference + side * self.z * error, -span), span)) for side in (-1, 1))
        return test

    def _variance(self, a: int, b: int, paired: bool, difference: float) -> float:
        measured, covariance = self.measured, self.covariance
        variance = measured.variance[a] + measured.variance[b]
        if paired:
            variance = max(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b], 0)
            variance *= self.groups / (self.groups - 1) if self.groups and self.groups > 1 else 1
        if self.rarest < np.inf and variance > 0:
            return float(variance)  # DeLong's, as it stands
        # Between equally good models the gap is noise too. In a rare class, that is much of the noise.
        gap = difference**2 / min(self.units[a], self.units[b]) if paired else 0
        if paired and measured.by_class is not None:
            gap = max(gap, np.nansum((measured.by_class[a] - measured.by_class[b]) ** 2))
        # One unseen mistake for each model keeps the test honest when they differ on few rows.
        return float(variance + gap + measured.step[a] ** 2 + measured.step[b] ** 2)


def _correct(tests: Sequence[Comparison], rows: Mapping[str, float]) -> None:
    """Holm's correction within the metric, and how many rows would settle each open race."""
    made = [test for test in tests if test.p is not None]
    needed = normal_quantile(1 - SIGNIFICANCE / 2 / max(len(made), 1)) + normal_quantile(_POWER)
    for test, adjusted in zip(made, holm([test.p or 0 for test in made]), strict=True):
        test.p_adjusted = figure(adjusted)
        if adjusted >= SIGNIFICANCE and test.difference and test.standard_error:
            more = min(rows[test.a], rows[test.b]) * (needed * test.standard_error / test.difference) ** 2
            test.rows_to_settle = int(float(f"{min(more, 1e18):.2g}"))
