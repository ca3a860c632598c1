"""Ranking a model's scores in the engine: exact areas, DeLong's variances, curves and thresholds."""

from collections.abc import Sequence

import numpy as np

from clfreport.counting.scores import Scored
from clfreport.engines.base import Engine, aliased
from clfreport.metrics.expression import Array, divide
from clfreport.statistics.spread import ratio

_CURVE_STEPS = 100


def one_vs_rest(engine: Engine, scored: Scored, part: str, classes: int, sets: Sequence[tuple[int, ...]] | None) -> str:
    """A row for each row and class: u, w, the part v, the class k, its score s, and y = 1 if it is true."""
    by_class = dict(zip(scored.codes, scored.ranks, strict=True))
    scores = [by_class.get(k, f"CAST(NULL AS {engine.DOUBLE})") for k in range(classes)]
    rows = engine.stack(scored.relation, f"u, w, t, {part} AS v", "k", "s", scores)
    is_true, join = "t = k", ""
    if sets is not None:
        owner, member = np.array([(i, k) for i, members in enumerate(sets) for k in members]).T
        join = f" LEFT JOIN {engine.lookup({'owner': owner, 'label': member})} b ON b.owner = x.t AND b.label = x.k"
        is_true = "b.owner IS NOT NULL"
    return f"(SELECT u, w, v, k, s, CASE WHEN {is_true} THEN 1 ELSE 0 END AS y FROM {rows} x{join} WHERE s IS NOT NULL)"


def pooled(engine: Engine, rows: str, covered: Array) -> str:
    """The same rows as one class, for the micro average. `covered` marks the classes of each part."""
    join = ""
    if not covered.all():
        part, label = np.nonzero(covered)
        join = f" JOIN {engine.lookup({'part': part, 'label': label})} c ON c.part = x.v AND c.label = x.k"
    return f"(SELECT u, w, v, 0 AS k, s, y FROM {rows} x{join})"


class Ranking:
    """Each row's place among the scores of its part and class. Arrays are parts by classes.

    In `relation`, tp and fp weigh the true and false rows scored at least as high, and `above` the rows
    of the other kind scored higher, with ties as half.
    """

    def __init__(self, engine: Engine, rows: str, shape: tuple[int, int], weighted: bool, grouped: bool) -> None:
        self.engine, self.shape, self.grouped = engine, shape, grouped
        window = "OVER (PARTITION BY v, k ORDER BY s DESC)"
        ties = f"{window[:-1]} RANGE BETWEEN CURRENT ROW AND CURRENT ROW)"
        sums = f"SUM(w * y) {window}", f"SUM(w * (1 - y)) {window}", f"SUM(w * y) {ties}", f"SUM(w * (1 - y)) {ties}"
        if not weighted:  # the same from counts and ranks, which is far quicker
            true, true_tied, seen = f"COUNT(NULLIF(y, 0)) {window}", f"COUNT(NULLIF(y, 0)) {ties}", f"COUNT(*) {window}"
            sums = true, f"{seen} - {true}", true_tied, f"{seen} - RANK() {window} + 1 - {true_tied}"
        names = ("tp", "fp", "tp_tied", "fp_tied")
        placed = aliased({name: f"CAST({sql} AS {engine.DOUBLE})" for name, sql in zip(names, sums, strict=True)})
        self.relation = engine.keep(
            f"SELECT u, {'w' if weighted else '1 AS w'}, v, k, s, y, tp, fp, "
            "CASE WHEN y = 1 THEN fp - fp_tied / 2 ELSE tp - tp_tied / 2 END AS above "
            f"FROM (SELECT x.*, {placed} FROM {rows} x) x"
        )
        sides = ["w * y", "w * (1 - y)", "w * w * y", "w * w * (1 - y)"]
        terms = [*sides, "w * (1 - y) * above", "w * y * tp / (tp + fp)"]
        self.true, self.false, true_square, false_square, ordered, precise = self._by_class(terms, self.relation)
        self.true_rows, self.false_rows = ratio(self.true**2, true_square), ratio(self.false**2, false_square)
        self.auc = divide(ordered, self.true * self.false)
        self.average_precision = divide(precise, self.true)

    def auc_influence(self, **shares: Array) -> str:
        """A query for each row's influence x on its class's AUC, with `shares` looked up by class."""
        # DeLong divides each side's sum of squares by its rows less one.
        true, false = (np.sqrt(ratio(n, np.maximum(n - 1, 0))) for n in (self.true_rows, self.false_rows))
        auc, pairs = np.nan_to_num(self.auc), self.true * self.false
        lines = {
            "true_base": true * ratio(1 - auc, self.true) * (pairs > 0),
            "true_slope": -true * ratio(1, pairs),
            "false_base": -false * ratio(auc, self.false),
            "false_slope": false * ratio(1, pairs),
        }
        pull = "w * CASE WHEN y = 1 THEN true_base + true_slope * above ELSE false_base + false_slope * above END"
        return self._influence(pull, self.relation, lines, shares)

    def precision_influence(self, **shares: Array) -> str:
        """The same for average precision. It takes a second sort, so only a paired test asks for it."""
        window = "OVER (PARTITION BY v, k ORDER BY s)"
        sums = {"gain": f"SUM(w * y / (tp + fp)) {window}", "loss": f"SUM(w * y * tp / (tp + fp) / (tp + fp)) {window}"}
        known = {"area": np.nan_to_num(self.average_precision), "per_row": ratio(1, self.true)}
        pull = "w * per_row * (y * (tp / (tp + fp) - area + gain) - loss)"
        return self._influence(pull, f"(SELECT x.*, {aliased(sums)} FROM {self.relation} x)", known, shares)

    def class_variances(self, influence: str) -> tuple[Array, Array]:
        """Each class's variance, and what it would be if all rows were independent."""
        if not self.grouped:
            (variance,) = self._by_class(["x * x"], f"({influence})")
            return variance, variance
        units = f"(SELECT v, k, SUM(x) AS x, SUM(x * x) AS alone FROM ({influence}) q GROUP BY v, k, u)"
        variance, alone = self._by_class(["x * x", "alone"], units)
        return variance, alone

    def average_variances(self, influence: str, shares: Sequence[str]) -> Array:
        """For each of `shares`, the variance by part of the average that it weighs."""
        pulls = ", ".join(f"SUM(x * {name}) AS {name}" for name in shares)
        units = f"(SELECT v, 0 AS k, {pulls} FROM ({influence}) q GROUP BY v, u)"
        return self._by_class([f"{name} * {name}" for name in shares], units)[:, :, 0]

    def curve_points(self, classes: Sequence[int]) -> dict[int, Array]:
        """For each class, rising (tp, fp) points: the first and last of each hundredth of the way."""
        steps = {"true_step": ratio(_CURVE_STEPS, self.true), "false_step": ratio(_CURVE_STEPS, self.false)}
        label, *ends = self.engine.columns(
            f"SELECT k, MIN(tp), MIN(fp), MAX(tp), MAX(fp) FROM {self._with(self.relation, steps)} "
            f"WHERE k IN ({', '.join(map(str, classes))}) "
            "GROUP BY k, FLOOR(tp * true_step + 1e-7) + FLOOR(fp * false_step + 1e-7)"
        )
        curves = {}
        for k in classes:
            points = np.array(ends).T[label == k].reshape(-1, 2)
            progress = np.round(points.sum(1) / points.sum(1).max(), 11)
            curves[k] = points[np.unique(progress, return_index=True)[1]]
        return curves

    def best_cut(self, label: int, loss: str, only: str = "1 = 1") -> tuple[float, float, float]:
        """The highest score, with its tp and fp, among those with the least `loss`."""
        query = f"SELECT s, tp, fp FROM {self.relation} x WHERE k = {label} AND {only} ORDER BY {loss}, s DESC LIMIT 1"
        score, tp, fp = self.engine.rows(query)[0]
        return float(score), float(tp), float(fp)

    def next_below(self, label: int, cut: float) -> float | None:
        query = f"SELECT MAX(s) FROM {self.relation} x WHERE k = {label} AND s < {self.engine.real(cut)}"
        return self.engine.rows(query)[0][0]

    def at_cuts(self, label: int, cuts: Sequence[float]) -> Array:
        """tp and fp at each cut."""
        sums = [
            f"MAX(CASE WHEN s >= {self.engine.real(cut)} THEN {n} ELSE 0 END)" for cut in cuts for n in ("tp", "fp")
        ]
        query = f"SELECT {', '.join(sums)} FROM {self.relation} x WHERE k = {label}"
        return np.array(self.engine.rows(query), float).reshape(-1, 2)

    def _influence(self, pull: str, relation: str, known: dict[str, Array], shares: dict[str, Array]) -> str:
        return f"SELECT {', '.join(['u, v, k', f'{pull} AS x', *shares])} FROM {self._with(relation, known | shares)}"

    def _with(self, relation: str, values: dict[str, Array]) -> str:
        """FROM clause: the relation as x, with `values` looked up by part and class."""
        part, label = np.indices(self.shape).reshape(2, -1)
        columns = {name: array.ravel().astype(float) for name, array in values.items()}
        lookup = self.engine.lookup({"part": part, "label": label, **columns})
        return f"{relation} x JOIN {lookup} c ON c.part = x.v AND c.label = x.k"

    def _by_class(self, terms: Sequence[str], relation: str) -> Array:
        sums = ", ".join(f"{self.engine.SUM}({term})" for term in terms)
        table = np.zeros((len(terms), *self.shape))
        if found := self.engine.columns(f"SELECT v, k, {sums} FROM {relation} x GROUP BY v, k"):
            table[:, found[0].astype(int), found[1].astype(int)] = found[2:]
        return table
