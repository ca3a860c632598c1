"""The value and the sampling spread of each metric of counts.

Every formula is evaluated once on the counts and on nudged copies of them. That gives its slope
for each class and outcome, and a row's influence is the sum of the slopes that it touches.
"""

from functools import cached_property

import numpy as np

from clfreport.metrics.catalog import Metric
from clfreport.metrics.cells import IS_FN, IS_FP, IS_TN, IS_TP, Cells
from clfreport.metrics.expression import OUTCOMES, Array, Operation, Scope, Sum, divide
from clfreport.metrics.rows import RowScore, grades
from clfreport.statistics.intervals import Measured

_EACH_OUTCOME = np.eye(4)[:, :, None, None]


def ratio(top: Array | float, bottom: Array) -> Array:
    """top / bottom, and 0 where there is nothing to divide by."""
    return top / np.where(bottom == 0, np.inf, bottom)


class Spread:
    """Measures metrics on `cells`. Averages cover the classes in `listed`, if it is given."""

    def __init__(self, cells: Cells, listed: Array | None = None) -> None:
        self.cells = cells
        counts, squares = cells.counts, cells.squares
        self.rows, self.total = cells.by_part(cells.rows), cells.by_part(cells.weight)
        self.support, self.groups = cells.support, cells.groups
        # Typical row weights: of all rows, of each class's own rows and of the others.
        self.typical = ratio(cells.by_part(cells.square), self.total)[:, None]
        own = ratio(squares[IS_TP] + squares[IS_FN], self.support)
        others = ratio(squares[IS_TN] + squares[IS_FP], counts[IS_TN] + counts[IS_FP])
        self.own, self.others = (np.where(weight > 0, weight, self.typical) for weight in (own, others))
        # Nine copies: the counts; each outcome nudged by an imaginary step, which gives the exact
        # derivative; and each outcome less one typical row, which gives the jackknife.
        self.nudge = 1e-20 * self.total[:, None] + 1e-300
        one_row = ratio(squares, counts)
        self.removed = np.where(one_row > (1 - 1e-9) * counts, counts, one_row)  # a last row leaves no dust
        nudged = counts + 1j * self.nudge * _EACH_OUTCOME
        copies = np.concatenate([counts[None], nudged, counts - self.removed * _EACH_OUTCOME])
        by_name = dict(zip(OUTCOMES, np.ascontiguousarray(copies.swapaxes(0, 1)), strict=True))
        # A class leaves an average with its last row.
        tp, fp, fn = (by_name[name].real > 0 for name in OUTCOMES[:3])
        averaged = tp | fn | fp if cells.apart else tp | fn
        if listed is not None:
            averaged = np.broadcast_to(np.isin(np.arange(cells.width), listed), tp.shape)
        self.averaged = averaged[0]
        covers = {"averaged": averaged, "present": tp | fn, "all": np.asarray(True)}
        self.scopes = {over: _scope(by_name, cover) for over, cover in covers.items()}
        self.scopes["class"] = _scope({name: copy[:5] for name, copy in by_name.items()}, covers["all"])

    def of_classes(self, metric: Metric) -> Measured:
        """A per-class metric: parts by classes."""
        values, slopes = self._evaluate(metric)
        if self.groups is None:
            variance = (slopes**2 * self.cells.squares).sum(0)
        else:
            variance = np.einsum("apk,abpk,bpk->pk", slopes, self._moments, slopes).clip(min=0)
        miss, alarm = _mistakes(slopes)
        return Measured(values[0], variance, ratio(self.own * miss**2 + self.others * alarm**2, miss + alarm))

    def of_class(self, metric: Metric, label: int) -> Measured:
        """A per-class metric of one class, with the influence that a paired test needs."""
        value, variance, step, *_ = self.of_classes(metric)
        slopes = self._evaluate(metric)[1] * (np.arange(self.cells.width) == label)
        return Measured(
            value[:, label],
            variance[:, label],
            step[:, label],
            influence=self._influence(slopes),
            by_class=(value * self._per_row)[:, [label]],
        )

    def overall(self, metric: Metric) -> Measured:
        """An average or a metric of the whole matrix: one value for each part."""
        cells = self.cells
        values, slopes = self._evaluate(metric)
        step = self._step(*_mistakes(slopes))
        by_class = None
        if metric.average in ("macro", "weighted"):
            by_class = (self._class_parts(metric) * self._per_row)[:, : cells.classes]
            # Rare classes bend these averages, so leave out whole rows in place of a derivative.
            shrink = ratio(self.rows - 1, self.rows)[:, None]
            slopes = _defined(ratio(values[0] - values[5:], self.removed)) * shrink
        influence = self._influence(slopes)
        bias = -cells.by_part(cells.weight * influence)
        influence += ratio(bias, self.total)[cells.part]
        value = values[0, :, 0]
        return Measured(value, self._variance(influence), step, bias, metric.low, metric.high, influence, by_class)

    def mean(self, metric: Metric, scored: RowScore) -> Measured:
        """A mean over rows."""
        cells = self.cells
        counted = ~np.isnan(scored.score)
        score = np.where(counted, scored.score, 0)
        total = cells.by_part(cells.weight * counted)
        value = divide(cells.by_part(cells.weight * score), total)
        influence = _defined(ratio(counted * (score - value[cells.part]), total[cells.part]))
        # The size of a mistake: those seen, and one more of the worst kind.
        loss = counted * (scored.most - score if metric.higher_is_better else score)
        unseen = (scored.slip or scored.most) * self.typical[:, 0]
        step = ratio(
            cells.by_part(cells.square * loss**2) + unseen**2, total * (cells.by_part(cells.weight * loss) + unseen)
        )
        return Measured(value, self._variance(influence), step, most=scored.most, influence=influence)

    def weighted_kappa(self, power: int) -> Measured:
        cells, size, given = self.cells, self.cells.classes, grades(self.cells)
        distance = np.abs(np.subtract.outer(np.arange(size), np.arange(size))).astype(float) ** power
        share = ratio(cells.weight, self.total[cells.part])
        true_mix, given_mix = (
            np.bincount(cells.part * size + grade, share, cells.parts * size).reshape(-1, size)
            for grade in (cells.truth, given)
        )
        from_given, from_true = given_mix @ distance, true_mix @ distance
        off = distance[cells.truth, given]
        seen, chance = cells.by_part(share * off), (true_mix * from_given).sum(1)
        lost = divide(seen, chance)
        pull = from_given[cells.part, cells.truth] + from_true[cells.part, given] - chance[cells.part]
        influence = _defined(ratio(lost[cells.part] * pull - off, (self.total * chance)[cells.part]))
        # The size of a mistake: those seen, and one more such as chance would make.
        typical = self.typical[:, 0]
        chance_square = (true_mix * (true_mix @ distance**2)).sum(1)
        slip = ratio(
            cells.by_part(cells.square * off**2) + typical**2 * chance_square,
            cells.by_part(cells.weight * off) + typical * chance,
        )
        step = ratio(slip, self.total * chance)
        return Measured(1 - lost, self._variance(influence), step, least=-1, influence=influence)

    def _evaluate(self, metric: Metric) -> tuple[Array, Array]:
        """The metric on each copy of the counts, and its derivative by each outcome of each class."""
        assert metric.formula
        values = metric.formula.value(self.scopes[metric.over])
        return values.real, _defined(values[1:5].imag / self.nudge)

    def _class_parts(self, metric: Metric) -> Array:
        """What each class adds to an average."""
        formula, scope = metric.formula, self.scopes[metric.over]
        assert isinstance(formula, Operation) and isinstance(formula.left, Sum)
        covered = self.averaged if metric.over == "averaged" else self.support > 0
        terms = _defined(formula.left.term.value(scope)[0].real) * covered
        return ratio(terms, formula.right.value(scope)[0].real)

    @cached_property
    def _per_row(self) -> Array:
        """One over the square root of each class's effective rows."""
        return np.sqrt(ratio(self.own, self.support))

    def _influence(self, slopes: Array) -> Array:
        """For each cell, the sum of the slopes of its outcome for every class."""
        cells = self.cells
        marked = (slopes - slopes[IS_TN]).ravel()[cells.slots]
        return slopes[IS_TN].sum(-1)[cells.part] + np.bincount(cells.marks.cell, marked, len(cells.part))

    def _step(self, miss: Array, alarm: Array) -> Array:
        """The size of one more mistake, weighted by that size, if it struck a row at random."""
        share = ratio(self.support, self.support.sum(-1, keepdims=True))
        square = (share * (self.own * miss**2 + self.typical * alarm**2)).sum(-1)
        if self.cells.sets is None:  # a miss is also a false alarm, at worst of a class just as rare
            square += 2 * (share * self.own * miss * alarm).sum(-1)
        return ratio(square, (share * (miss + alarm)).sum(-1))

    def _variance(self, influence: Array) -> Array:
        cells = self.cells
        if self.groups is None:
            return cells.by_part(cells.square * influence**2)
        unit, part = cells.units
        pulls = np.bincount(unit, cells.weight * influence, len(part))
        return np.bincount(part, pulls**2, cells.parts) * ratio(self.groups, self.groups - 1)

    @cached_property
    def _moments(self) -> Array:
        """Sums over groups of the products of their outcome counts: 4 by 4 by parts by classes."""
        cells = self.cells
        assert self.groups is not None
        (unit, part), (cell, label, outcome) = cells.units, cells.marks
        totals = np.bincount(unit, cells.weight, len(part))
        keys, pair = np.unique(unit[cell] * cells.width + label, return_inverse=True)
        owner = keys // cells.width
        counts = np.bincount(outcome * len(keys) + pair, cells.weight[cell], 4 * len(keys)).reshape(4, -1)
        counts[IS_TN] = totals[owner] - counts.sum(0)
        slot, shape = part[owner] * cells.width + keys % cells.width, (cells.parts, cells.width)

        def summed(values: Array) -> Array:
            return np.bincount(slot, values, shape[0] * shape[1]).reshape(shape)

        moments = np.array([[summed(a * b) for b in counts] for a in counts], float)
        # Groups that never meet a class are all TN for it.
        moments[IS_TN, IS_TN] += np.bincount(part, totals**2, cells.parts)[:, None] - summed(totals[owner] ** 2)
        return moments * ratio(self.groups, self.groups - 1)[:, None]


def _scope(copies: dict[str, Array], cover: Array) -> Scope:
    """Sums in which entry k of a nudged copy is the total with class k alone nudged."""

    def total(term: Array) -> Array:
        term = np.broadcast_to(term * cover, copies["TP"].shape)
        return term[0].sum(-1, keepdims=True) + (term - term[0])

    return Scope(copies, total, {})


def _mistakes(slopes: Array) -> tuple[Array, Array]:
    """What one more miss, and one more false alarm, of each class would cost."""
    return np.abs(slopes[IS_TP] - slopes[IS_FN]), np.abs(slopes[IS_TN] - slopes[IS_FP])


def _defined(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)
