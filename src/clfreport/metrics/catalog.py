"""Every metric: its name, wording, direction, range and definition.

A line added to PER_CLASS gives a value for each class, its averages, intervals, gates, a formula
and a row in the reference page.
"""

import math
import re
from functools import cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from clfreport.metrics.expression import FN, FP, ONE, TN, TP, Expr, Number, Root, Step, Sum


class Metric(Struct, frozen=True):
    name: str
    title: str
    question: str
    formula: Expr | None = None
    """Over TP, FP, FN and TN. Metrics of rows and of scores have `recipe` in its place."""
    recipe: str = ""
    aliases: str = ""
    undefined: str = "there are no rows to measure it on"
    higher_is_better: bool = True
    low: float = 0
    high: float = 1
    over: Literal["class", "averaged", "present", "all"] = "class"
    """Which classes its sums cover: none, those of `average_over`, those in the truth, or all."""
    base: str = ""
    """For an average, the per-class metric."""
    average: str = ""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


def f_beta(beta: str) -> Metric:
    square = float(beta) ** 2
    hits = Number(1 + square, f"{1 + square:.12g}") * TP
    misses = FN if square == 1 else Number(square, f"{square:.12g}") * FN
    if square == 1:
        question = "Are precision and recall both high?"
    else:
        question = f"Are precision and recall high, with recall counting {beta} times as much?"
    return Metric(
        f"f{beta}",
        f"F{beta}",
        question,
        hits / (hits + FP + misses),
        aliases="F-score, Dice coefficient, harmonic mean of precision and recall" if square == 1 else "",
        undefined="the class neither occurs nor is predicted",
    )


_NO_ROWS = "the class has no true rows"
_NO_OTHERS = "every row belongs to the class"

# fmt: off
PER_CLASS = _by_name(
    Metric("precision", "Precision", "When it names this class, how often is it right?",
           TP / (TP + FP), aliases="positive predictive value", undefined="the class was never predicted"),
    Metric("recall", "Recall", "Of the rows that truly are this class, how many does it find?",
           TP / (TP + FN), aliases="sensitivity, true positive rate, hit rate", undefined=_NO_ROWS),
    Metric("specificity", "Specificity", "Of the other rows, how many does it keep out of this class?",
           TN / (TN + FP), aliases="true negative rate, selectivity", undefined=_NO_OTHERS),
    f_beta("1"),
    Metric("npv", "Negative predictive value", "When it rules this class out, how often is it right?",
           TN / (TN + FN), aliases="NPV", undefined="the class was predicted for every row"),
    Metric("fpr", "False positive rate", "Of the other rows, how many does it wrongly put in this class?",
           FP / (FP + TN), aliases="fall-out, type I error rate", undefined=_NO_OTHERS,
           higher_is_better=False),
    Metric("fnr", "False negative rate", "Of the rows that truly are this class, how many does it miss?",
           FN / (FN + TP), aliases="miss rate, type II error rate", undefined=_NO_ROWS,
           higher_is_better=False),
    Metric("jaccard", "Jaccard index", "How far do the true and the predicted rows of this class overlap?",
           TP / (TP + FP + FN), aliases="intersection over union, threat score",
           undefined="the class neither occurs nor is predicted"),
    f_beta("2"),
    f_beta("0.5"),
    Metric("accuracy", "One-vs-rest accuracy", "How often is it right about whether a row is this class?",
           (TP + TN) / (TP + TN + FP + FN), aliases="fraction correct"),
    Metric("misclassification_rate", "One-vs-rest misclassification rate",
           "How often is it wrong about whether a row is this class?",
           (FP + FN) / (TP + TN + FP + FN), aliases="error rate", higher_is_better=False),
)

SUPPORT = Step("rows", TP + FN)
CLASSES = Step("number of classes", Sum(ONE))
_ROWS = Step("all rows", Sum(TP + FN))
_RIGHT = Step("right answers", Sum(TP))
_AGREEMENT = Step("accuracy", _RIGHT / _ROWS)
_CHANCE = Step("chance agreement", Sum((TP + FP) * (TP + FN)) / (_ROWS * _ROWS))

OVERALL = _by_name(
    Metric("accuracy", "Accuracy", "How many of all rows does it get right?",
           _RIGHT / _ROWS, aliases="fraction correct; exact match in a multilabel task", over="all"),
    Metric("misclassification_rate", "Misclassification rate", "How many of all rows does it get wrong?",
           Step("wrong answers", Sum(FN)) / _ROWS, aliases="error rate", higher_is_better=False, over="all"),
    Metric("balanced_accuracy", "Balanced accuracy",
           "How many rows would it get right if all classes were equally common?",
           Sum(Step("recall", TP / (TP + FN))) / CLASSES, aliases="mean recall", over="present",
           average="macro"),
    Metric("kappa", "Cohen's kappa", "How much of the way from chance to perfect has it come?",
           (_AGREEMENT - _CHANCE) / (ONE - _CHANCE), low=-1, over="all",
           undefined="truth and predictions hold one and the same class"),
    Metric("mcc", "Matthews correlation", "How closely do its answers follow the truth?",
           Sum(TP * TN - FP * FN) / Root(Sum((TP + FP) * (TN + FN)) * Sum((TP + FN) * (TN + FP))),
           aliases="MCC, phi coefficient", low=-1, over="all",
           undefined="the truth or the predictions hold one class only"),
)

_ONE_GRADE = "truth and predictions hold one and the same grade"
OF_ROWS = _by_name(
    Metric("linear_kappa", "Linear kappa", "How much nearer to the true grade is it than chance?",
           recipe="1 − mean distance ÷ mean distance by chance", low=-1, undefined=_ONE_GRADE),
    Metric("quadratic_kappa", "Quadratic kappa", "How much nearer is it than chance, when far misses count most?",
           recipe="1 − mean squared distance ÷ the same by chance", low=-1, undefined=_ONE_GRADE),
    Metric("mean_absolute_error", "Mean absolute error", "How many steps on the scale is it off, on average?",
           recipe="total steps off ÷ rows", higher_is_better=False, high=math.inf),
    Metric("within_one", "Share within one step", "How often is it at most one step off?",
           recipe="rows at most one step off ÷ rows"),
    Metric("expected_cost", "Expected cost", "What do its mistakes cost, per row?",
           recipe="total cost ÷ rows", higher_is_better=False, high=math.inf),
    Metric("hamming_loss", "Hamming loss", "How many of all yes-or-no decisions are wrong?",
           recipe="wrong decisions ÷ (rows × labels)", higher_is_better=False),
)

RANKED = _by_name(
    Metric("roc_auc", "ROC AUC", "How often does a row of this class score higher than another row?",
           recipe="pairs in the right order, ties as half ÷ all pairs", aliases="c-statistic",
           undefined="the class has no true rows, or no others"),
    Metric("average_precision", "Average precision", "How high does precision stay as recall rises?",
           recipe="mean of the precision at the score of each true row",
           aliases="area under the precision-recall curve", undefined=_NO_ROWS),
)

OF_SCORES = _by_name(
    Metric("log_loss", "Log loss", "How surprised is it by the true class?",
           recipe="mean of −ln(probability of the true class)", aliases="cross-entropy",
           higher_is_better=False, high=math.inf),
    Metric("brier", "Brier score", "How far are its probabilities from what happened?",
           recipe="mean squared distance between probabilities and truth", higher_is_better=False, high=2),
    Metric("ece", "Calibration error", "When it is 80% sure, is it right 80% of the time?",
           recipe="mean gap between confidence and outcome, in 10 equal bands", aliases="ECE",
           higher_is_better=False),
    *(Metric(f"top_{k}_accuracy", f"Top-{k} accuracy", f"How often is the true class among its top {k}?",
             recipe=f"rows with the true class among the {k} highest scores ÷ rows") for k in (2, 5)),
)
# fmt: on

AVERAGES = {
    "micro": "with the counts of all classes pooled",
    "macro": "with every class counting the same",
    "weighted": "with each class counting by its rows",
    "samples": "row by row, and then averaged",
}
COARSE = "coarse_"
HEADLINES = ("accuracy", "balanced_accuracy", "macro_f1")
_POOLED: dict[Expr, Expr] = {count: Sum(count) for count in (TP, FP, FN, TN)}
_F_BETA = re.compile(r"f((?:[1-9]\d{0,2}|0(?=\.))(?:\.\d{0,3}[1-9])?)")


def in_sentence(title: str) -> str:
    """A title as it reads inside a sentence: macro F1, ROC AUC, Cohen's kappa."""
    keep = re.match(r"F\d|[A-Z]{2}|Cohen|Matthews|Brier|Jaccard|Hamming", title)
    return title if keep else title[0].lower() + title[1:]


@cache
def per_class(name: str) -> Metric | None:
    """The per-class metric of this name, any F-beta included."""
    beta = _F_BETA.fullmatch(name)
    return PER_CLASS.get(name) or RANKED.get(name) or (f_beta(beta[1]) if beta else None)


@cache
def find(name: str) -> Metric | None:
    """The metric that this name means for a whole model. A per-class name means the positive class's."""
    if name.startswith(COARSE):
        fine = find(name.removeprefix(COARSE))
        return fine and replace(fine, name=name, title=f"{fine.title} of class groups")
    average, _, rest = name.partition("_")
    base = per_class(rest) if average in AVERAGES else None
    if base:
        return _averaged(base, average)
    return OVERALL.get(name) or OF_ROWS.get(name) or OF_SCORES.get(name) or per_class(name)


def metric(name: str, of_class: bool = False) -> Metric:
    """Like `find`, for a name that is known to exist."""
    found = per_class(name) if of_class else find(name)
    if found is None:
        raise KeyError(name)
    return found


def _averaged(base: Metric, average: str) -> Metric:
    formula, name = None, in_sentence(base.title)
    if base.formula and average == "micro":
        formula = base.formula.replace(_POOLED.__getitem__)
    elif base.formula and average != "samples":
        each = Step(name, base.formula)
        formula = Sum(each) / CLASSES if average == "macro" else Sum(SUPPORT * each) / Sum(SUPPORT)
    return replace(
        base,
        name=f"{average}_{base.name}",
        title=f"{average.capitalize()} {name}",
        formula=formula,
        question=base.question,
        aliases="",
        over="averaged",
        base=base.name,
        average=average,
        undefined="it is 0/0 for the classes that it covers",
    )
