"""A binary task's table of thresholds."""

import math
from typing import Literal

import numpy as np

from clfreport.analysis.boards import amounts
from clfreport.analysis.plan import Plan
from clfreport.counting.ranks import Ranking
from clfreport.counting.scores import Scored
from clfreport.results import Threshold

_USUAL = (0.1, 0.3, 0.5, 0.7, 0.9)


def table(ranking: Ranking, scored: Scored, plan: Plan, required_recall: float) -> list[Threshold]:
    """Some usual thresholds, and the best for F1, for cost and for the required recall."""
    positive, real = plan.positive, ranking.engine.real
    if positive is None or np.isnan(ranking.auc[0, positive]):
        return []
    true, false, other = ranking.true[0, positive], ranking.false[0, positive], 1 - positive
    cells = [(positive, positive), (other, positive), (positive, other), (other, other)]
    costs = [plan.costs.get(cell, float(cell[0] != cell[1])) for cell in cells]

    def reaching(recall: float) -> tuple[float, float, float]:
        return ranking.best_cut(positive, "tp", f"tp >= {real(recall * true * (1 - 1e-12))}")

    found: list[tuple[Literal["", "f1", "cost", "recall"], tuple[float, float, float]]] = [
        ("f1", ranking.best_cut(positive, f"0 - tp / (tp + fp + {real(true)})")),
        ("cost", ranking.best_cut(positive, f"tp * {real(costs[0] - costs[2])} + fp * {real(costs[1] - costs[3])}")),
        ("recall", reaching(required_recall)),
    ]
    if scored.probabilities:
        cuts = [math.log(cut / (1 - cut)) if scored.logits else cut for cut in _USUAL]
        found += [("", (cut, tp, fp)) for cut, (tp, fp) in zip(cuts, ranking.at_cuts(positive, cuts), strict=True)]
    else:
        found += [("", cut) for cut in {reaching(recall) for recall in (0.25, 0.5, 0.75, 0.99)}]
    rows = []
    for purpose, (cut, tp, fp) in sorted(found, key=lambda row: row[1][0]):
        counts = np.array([tp, fp, true - tp, false - fp]).clip(min=0)
        shown = float(f"{0.5 + 0.5 * math.tanh(cut / 2):.15g}") if scored.logits else cut
        tp, fp, fn, tn = amounts(counts, plan.weighted)
        rows.append(Threshold(purpose, shown, tp, fp, fn, tn, round(float(counts @ costs / (true + false)), 12)))
    return rows
