"""A binary task's table of thresholds."""

import math
from decimal import ROUND_FLOOR, Context
from typing import Literal

import numpy as np

from clfreport.analysis.boards import amounts
from clfreport.analysis.plan import Plan
from clfreport.counting.ranks import Ranking
from clfreport.counting.scores import Scored
from clfreport.results import Threshold

_USUAL = (0.1, 0.3, 0.5, 0.7, 0.9)
Cut = tuple[float, float, float]
"""A threshold, with its TP and FP."""


def table(ranking: Ranking, scored: Scored, plan: Plan, required_recall: float) -> list[Threshold]:
    """Some usual thresholds, and the best for F1, for cost and for the required recall."""
    positive, real = plan.positive, ranking.engine.real
    if positive is None or np.isnan(ranking.auc[0, positive]):
        return []
    true, false, other = ranking.true[0, positive], ranking.false[0, positive], 1 - positive
    cells = [(positive, positive), (other, positive), (positive, other), (other, other)]
    costs = [plan.costs.get(cell, float(cell[0] != cell[1])) for cell in cells]

    def shown(cut: float) -> float:
        return 1 / (1 + math.exp(min(-cut, 700))) if scored.logits else cut

    def best(loss: str, only: str = "1 = 1") -> Cut:
        cut, tp, fp = ranking.best_cut(positive, loss, only)
        below = ranking.next_below(positive, cut)
        return _shortest(-math.inf if below is None else shown(below), shown(cut)), tp, fp

    def reaching(recall: float) -> Cut:
        return best("tp", f"tp >= {real(recall * true * (1 - 1e-12))}")

    per_hit, per_alarm = costs[0] - costs[2], costs[1] - costs[3]
    cheapest = best(f"tp * {real(per_hit)} + fp * {real(per_alarm)}")
    if cheapest[1] * per_hit + cheapest[2] * per_alarm > 0:  # flagging nothing is cheaper still
        top = shown(ranking.next_below(positive, 1e308) or 0)
        cheapest = math.floor(top) + 1, 0, 0
    found: list[tuple[Literal["", "f1", "cost", "recall"], Cut]] = [
        ("f1", best(f"0 - tp / (tp + fp + {real(true)})")),
        ("cost", cheapest),
        ("recall", reaching(required_recall)),
    ]
    if scored.probabilities:
        counted = ranking.at_cuts(positive, [math.log(cut / (1 - cut)) if scored.logits else cut for cut in _USUAL])
        found += [("", (cut, tp, fp)) for cut, (tp, fp) in zip(_USUAL, counted, strict=True)]
    else:
        found += [("", cut) for cut in {reaching(recall) for recall in (0.25, 0.5, 0.75, 0.99)}]
    rows = []
    for purpose, (cut, tp, fp) in sorted(found, key=lambda row: row[1][0]):
        counts = np.array([tp, fp, true - tp, false - fp]).clip(min=0)
        tp, fp, fn, tn = amounts(counts, plan.weighted)
        rows.append(Threshold(purpose, cut, tp, fp, fn, tn, round(float(counts @ costs / (true + false)), 12)))
    return rows


def _shortest(below: float, cut: float) -> float:
    """`cut` rounded down to as few digits as still leave out the next lower score. It works as printed."""
    rounded = (float(Context(digits, ROUND_FLOOR).create_decimal(repr(cut))) for digits in range(3, 17))
    return next((short for short in rounded if short > below), cut)
