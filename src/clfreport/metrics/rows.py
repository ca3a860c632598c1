"""Metrics that score each row: steps on a scale, costs, and the row's own set of labels."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from clfreport.metrics.catalog import Metric
from clfreport.metrics.cells import Cells
from clfreport.metrics.expression import OUTCOMES, Array, plain

Label = TypeVar("Label", int, str)


class RowScore(NamedTuple):
    """A metric that is a mean over rows: each cell's score (NaN leaves it out), from 0 to `most`."""

    score: Array
    most: float = 1
    slip: float | None = None
    """How far one mistake moves a row's score, if not by `most`."""


def grades(cells: Cells) -> Array:
    """The predicted grade of each cell. An answer that is no class counts as the farthest."""
    last = cells.classes - 1
    return np.where(cells.predicted > last, np.where(2 * cells.truth < last, last, 0), cells.predicted)


def on_scale(cells: Cells) -> dict[str, RowScore]:
    steps = np.abs(grades(cells) - cells.truth).astype(float)
    near = (steps <= 1) & (cells.predicted < cells.classes)
    return {
        "mean_absolute_error": RowScore(steps, max(cells.classes - 1, 1)),
        "within_one": RowScore(near.astype(float)),
    }


def cost(cells: Cells, costs: Mapping[tuple[int, int], float]) -> RowScore:
    """Listed costs; 1 for other mistakes; the true class's worst for an answer that is no class."""
    worst = np.ones(cells.classes)
    for true, amount in worst_costs(costs, cells.classes).items():
        worst[true] = amount
    score = np.where(cells.predicted >= cells.classes, worst[cells.truth], cells.truth != cells.predicted)
    for (true, given), amount in costs.items():
        score[(cells.truth == true) & (cells.predicted == given)] = amount
    return RowScore(score, float(worst.max()) or 1)


def worst_costs(costs: Mapping[tuple[Label, Label], float], classes: int) -> dict[Label, float]:
    """The most that a row can cost, for each true class that has a listed cost. For the others it is 1."""
    listed: dict[Label, dict[Label, float]] = {}
    for (true, given), amount in costs.items():
        listed.setdefault(true, {})[given] = amount
    worst = {}
    for true, row in listed.items():
        some_unlisted = len(row.keys() - {true}) < classes - 1
        worst[true] = max(*row.values(), float(some_unlisted))
    return worst


def of_sets(cells: Cells, bases: Iterable[Metric]) -> dict[str, RowScore]:
    """Exact match, Hamming loss, and the `samples_` average of each per-class metric."""
    size = len(cells.part)
    slots = cells.marks.outcome * size + cells.marks.cell
    tp, fp, fn = np.bincount(slots, minlength=3 * size).reshape(3, size)
    scope = plain(dict(zip(OUTCOMES, (tp, fp, fn, np.maximum(cells.classes - tp - fp - fn, 0)), strict=True)))
    scores = {
        "accuracy": RowScore((fp + fn == 0).astype(float)),
        "misclassification_rate": RowScore((fp + fn > 0).astype(float)),
        "hamming_loss": RowScore(np.minimum((fp + fn) / cells.classes, 1), slip=1 / cells.classes),
    }
    for base in bases:
        assert base.formula
        score = np.nan_to_num(base.formula.value(scope))
        scores[f"samples_{base.name}"] = RowScore(np.where(tp + fp + fn > 0, score, np.nan))
    return scores
