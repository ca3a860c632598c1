"""Every metric of counts, with its interval, for each part of a set of cells."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from clfreport.analysis.plan import Plan
from clfreport.metrics import catalog
from clfreport.metrics import rows as row_metrics
from clfreport.metrics.catalog import COARSE
from clfreport.metrics.cells import IS_FN, IS_FP, IS_TP, Cells
from clfreport.metrics.expression import OUTCOMES, Array, plain
from clfreport.metrics.rows import RowScore
from clfreport.results import Amount, Board, ClassResult, Estimate, Matrix, Metrics, figure
from clfreport.statistics.distributions import critical
from clfreport.statistics.intervals import Interval, Measured, interval
from clfreport.statistics.spread import Spread, ratio

_AT_ONCE = 30_000
"""Parts times classes in one batch, which bounds the memory used."""


class Figures:
    """A board for each part. For the metrics in `tested`, also what a test between parts needs."""

    def __init__(self, cells: Cells, plan: Plan, tested: Collection[str], in_slices: bool = False) -> None:
        self.cells, self.plan, self.in_slices = cells, plan, in_slices
        self.boards: list[Board] = []
        self.measured: dict[str, Measured] = {}
        self.sizes: dict[str, Array] = {}
        self.rows = cells.by_part(cells.rows)
        self.groups = cells.groups
        self.covered = np.zeros((cells.parts, cells.classes), bool)
        """Which classes the averages of each part cover."""
        self._z = np.broadcast_to(critical(plan.confidence, self.groups), cells.parts)
        self._group_size = np.ones(cells.parts) if self.groups is None else ratio(self.rows, self.groups)

        step = max(1, _AT_ONCE // cells.classes)
        batches = [self._add_boards(slice(i, min(i + step, cells.parts)), tested) for i in range(0, cells.parts, step)]
        for name in batches[0]:
            self.measured[name] = _joined([batch[name][0] for batch in batches])
            self.sizes[name] = np.concatenate([batch[name][1] for batch in batches])
        if plan.coarse:
            self._add_coarse(*plan.coarse, tested)

    @property
    def kept_classes(self) -> Sequence[int]:
        return self.plan.in_slices if self.in_slices else range(len(self.plan.classes))

    def intervals(self, measured: Sequence[Measured], span: slice) -> Interval:
        """The intervals of several metrics at once: metrics by parts (by classes)."""
        shape = measured[0].value.shape
        fields = np.empty((6, len(measured), *shape))
        for i, one in enumerate(measured):
            for field, values in zip(fields, one[:6], strict=True):
                field[i] = values
        by_part = (a[span].reshape(-1, *[1] * (len(shape) - 1)) for a in (self.rows, self._z, self._group_size))
        return interval(Measured(*fields), *by_part)

    def of_classes(self, measured: Mapping[str, Measured], span: slice) -> Iterator[Metrics]:
        """The metrics of each kept class, part by part."""
        found, kept = self.intervals(list(measured.values()), span), list(self.kept_classes)
        return iter(estimates(measured, Interval(*(field[:, :, kept].reshape(len(field), -1) for field in found))))

    def _add_boards(self, span: slice, tested: Collection[str]) -> dict[str, tuple[Measured, Array]]:
        """Adds those of some parts. Returns each tested metric, with its effective numbers of rows."""
        spread, recipes = _recipes(self.cells.select(span.start, span.stop), self.plan)
        measured = {name: recipe() for name, recipe in recipes.items()}
        found = self.intervals(list(measured.values()), span)
        overall, per_class = estimates(measured, found), self._per_class(spread, span)
        for n, metrics, classes in zip(self.rows[span].tolist(), overall, per_class, strict=True):
            self.boards.append(Board(n=int(n), metrics=metrics, per_class=classes))
        self.covered[span] = spread.averaged[:, : self.cells.classes]
        return {name: (measured[name], size) for name, size in zip(measured, found.size, strict=True) if name in tested}

    def _per_class(self, spread: Spread, span: slice) -> list[dict[str, ClassResult]]:
        plan, kept = self.plan, list(self.kept_classes)
        metrics = self.of_classes({base.name: spread.of_classes(base) for base in plan.bases}, span)
        counts = np.stack([spread.cells.support, *spread.cells.counts], -1)[:, kept]
        return [
            {
                plan.classes[k]: ClassResult(support, tp, fp, fn, tn, next(metrics))
                for k, (support, tp, fp, fn, tn) in zip(kept, part, strict=True)
            }
            for part in amounts(counts, plan.weighted)
        ]

    def _add_coarse(self, codes: Array, plan: Plan, tested: Collection[str]) -> None:
        fine = {name.removeprefix(COARSE) for name in tested if name.startswith(COARSE)}
        coarse = Figures(self.cells.coarsened(codes, len(plan.classes)), plan, fine, self.in_slices)
        self.measured |= {COARSE + name: measured for name, measured in coarse.measured.items()}
        for board, second in zip(self.boards, coarse.boards, strict=True):
            board.metrics |= {COARSE + name: estimate for name, estimate in second.metrics.items()}
            board.per_coarse_class = second.per_class


def estimates(names: Collection[str], found: Interval) -> list[Metrics]:
    """Intervals that are metrics by parts, as the metrics of each part."""
    ends = np.round(np.stack(found[:3], -1), 12) + 0.0
    held = ends.astype(object)
    held[np.isnan(ends[..., 0])] = None
    rows = held.swapaxes(0, 1).tolist()
    return [{name: Estimate(*row) for name, row in zip(names, part, strict=True)} for part in rows]


def amounts(counts: Array, weighted: bool) -> Any:
    """Counts as they are stored: whole numbers, or sums of weights to 12 digits."""
    if not weighted:
        return counts.astype(np.int64).tolist()
    scale = 10.0 ** (11 - np.floor(np.log10(max(counts.max(initial=0), 1e-100))))
    return (np.round(counts * scale) / scale if scale >= 1 else np.round(counts)).tolist()


def matrix(cells: Cells, weighted: bool) -> Matrix:
    """One model's matrix."""
    if cells.sets is not None:
        return Matrix()
    width = cells.classes + 1
    keys, places = np.unique(cells.truth * width + cells.predicted.clip(max=cells.classes), return_inverse=True)
    counts = amounts(np.bincount(places, cells.weight), weighted)
    return Matrix((keys // width).tolist(), (keys % width).tolist(), counts)


def majority(cells: Cells, plan: Plan, names: Collection[str]) -> Metrics:
    """What always giving one model's commonest truth would score."""
    truth, places = np.unique(cells.truth, return_inverse=True)
    rows, weight, square = (np.bincount(places, amount) for amount in (cells.rows, cells.weight, cells.square))
    commonest = np.full_like(truth, truth[weight.argmax()])
    guesses = Cells(cells.classes, 1, np.zeros_like(truth), truth, commonest, rows, weight, square, sets=cells.sets)
    recipes = _recipes(guesses, plan)[1]
    values = {name: round(float(recipes[name]().value[0]), 12) for name in names if name in recipes}
    return {name: Estimate(value) for name, value in values.items() if value == value}


def sklearn_default(cells: Cells, ours: Metrics) -> dict[str, float]:
    """The usual averages over every label seen on either side, where they differ from ours."""
    counts = replace(cells, apart=True).counts[:, 0]
    scope = plain(dict(zip(OUTCOMES, counts[:, counts[[IS_TP, IS_FP, IS_FN]].any(0)], strict=True)))
    names = [
        f"{average}_{base}" for average in ("macro", "micro", "weighted") for base in ("f1", "precision", "recall")
    ]
    formulas = {name: formula for name in names if (formula := catalog.metric(name).formula)}
    theirs = {name: round(float(np.nan_to_num(formula.value(scope))), 12) for name, formula in formulas.items()}
    return {name: value for name, value in theirs.items() if abs(value - (ours[name].value or 0)) > 1e-9}


def averaged_strays(cells: Cells, plan: Plan) -> tuple[int, Amount]:
    if not plan.seen:
        return 0, 0
    false_alarms = replace(cells, apart=True).counts[IS_FP, 0, cells.classes :]
    return int(np.count_nonzero(false_alarms)), amounts(false_alarms.sum(), plan.weighted)


def row_totals(cells: Cells, plan: Plan) -> dict[str, tuple[float, float]]:
    """For each mean over one model's rows: the sum, and the weight of the rows that count."""
    return {
        name: (figure(np.nansum(cells.weight * row.score)) or 0, figure(cells.weight[row.score >= 0].sum()) or 0)
        for name, row in _row_scores(cells, plan).items()
    }


def _recipes(cells: Cells, plan: Plan) -> tuple[Spread, dict[str, Callable[[], Measured]]]:
    """How to measure each metric that this task has."""
    whole = Spread(cells, plan.listed)
    averaging = Spread(replace(cells, apart=True)) if plan.seen else whole
    recipes: dict[str, Callable[[], Measured]] = {}
    if cells.sets is None:
        recipes |= {name: partial(whole.overall, metric) for name, metric in catalog.OVERALL.items()}
    recipes |= {name: partial(whole.mean, catalog.metric(name), row) for name, row in _row_scores(cells, plan).items()}
    if plan.ordered:
        recipes["linear_kappa"] = partial(whole.weighted_kappa, 1)
        recipes["quadratic_kappa"] = partial(whole.weighted_kappa, 2)
    for base in plan.bases:
        for average in ("micro", "macro", "weighted"):
            recipes[f"{average}_{base.name}"] = partial(averaging.overall, catalog.metric(f"{average}_{base.name}"))
        if plan.positive is not None and base.name not in catalog.OVERALL:
            recipes[base.name] = partial(whole.of_class, base, plan.positive)
    return averaging, recipes


def _row_scores(cells: Cells, plan: Plan) -> Mapping[str, RowScore]:
    if cells.sets is not None:
        return row_metrics.of_sets(cells, plan.bases)
    scores = row_metrics.on_scale(cells) if plan.ordered else {}
    return scores | ({"expected_cost": row_metrics.cost(cells, plan.costs)} if plan.costs else {})


def _joined(batches: Sequence[Measured]) -> Measured:
    arrays = {
        field: np.concatenate([getattr(batch, field) for batch in batches])
        for field in ("value", "variance", "step", "influence", "by_class")
        if getattr(batches[0], field) is not None
    }
    return batches[0]._replace(**arrays)
