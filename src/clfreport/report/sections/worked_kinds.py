"""Worked formulas for what only some tasks have: sets of labels, a scale, costs, class groups and scores."""

from collections.abc import Iterator

from clfreport.metrics import catalog
from clfreport.metrics.expression import ONE, Expr
from clfreport.metrics.worked import line, number, symbol
from clfreport.report.blocks import Block, Formula, Heading
from clfreport.report.view import View
from clfreport.results import ModelResult

_SUMS = {
    "accuracy": ("rows with every label right", "all rows"),
    "samples_f1": ("Σ F1 of each row's labels", "rows with a label on either side"),
    "hamming_loss": ("Σ share of each row's labels that is wrong", "all rows"),
    "mean_absolute_error": ("Σ steps off", "all rows"),
    "within_one": ("rows at most one step off", "all rows"),
    "expected_cost": ("Σ cost of each row", "all rows"),
    "log_loss": ("Σ −ln(probability of the true class)", "all rows"),
    "brier": ("Σ (probability − outcome)²", "all rows"),
    "ece": ("Σ rows of each band × its gap", "all rows"),
    "top_2_accuracy": ("rows with the truth in the top 2", "all rows"),
    "coarse_accuracy": ("rows in the right group", "all rows"),
}


def build(view: View, name: str, label: str) -> list[Block]:
    model = view.results.models[name]
    formulas = [*_means(view, model), *_kappas(view, model), *_areas(view, model, label)]
    return [Heading("The metrics of this kind of task"), *formulas] if formulas else []


def _means(view: View, model: ModelResult) -> Iterator[Formula]:
    digits, rows = view.options.digits, model.total
    for name, (top, bottom) in _SUMS.items():
        value = model.metrics[name].value if name in model.metrics else None
        if value is not None and (name != "accuracy" or view.multilabel):
            total, count = model.row_totals.get(name) or (float(f"{value * rows:.10g}"), rows)
            steps = [symbol(top) / symbol(bottom), number(total, digits) / number(count, digits)]
            yield Formula(view.title(name), catalog.metric(name).question, line(steps, digits, value))


def _kappas(view: View, model: ModelResult) -> Iterator[Formula]:
    digits = view.options.digits
    if not view.results.rules.scale or (steps := model.metrics["mean_absolute_error"].value) is None:
        return
    kappa = model.metrics["linear_kappa"].value
    if kappa is not None and steps:
        formula: Expr = ONE - symbol("mean steps off") / symbol("the same by chance")
        filled = ONE - number(steps, digits + 1) / number(steps / (1 - kappa), digits + 1)
        remark = "Chance deals the model's answers out at random. Quadratic kappa does the same with squared steps."
        yield Formula("Linear kappa", remark, line([formula, filled], digits, kappa))


def _areas(view: View, model: ModelResult, label: str) -> Iterator[Formula]:
    found, digits = model.per_class[label], view.options.digits
    true, false = found.support, found.fp + found.tn
    auc, precision = (found.metrics[name].value if name in found.metrics else None for name in catalog.RANKED)
    if auc is not None:
        ordered = number(float(f"{auc * true * false:.10g}"), digits)
        if true * false > 1e9:  # more digits than the stored area has
            ordered.exact = False
        steps = [
            symbol("pairs in the right order") / (symbol("rows of the class") * symbol("other rows")),
            ordered / (number(true, digits) * number(false, digits)),
        ]
        remark = (
            "Pair each row of the class with each other row. A pair is in order if the first scores higher, and a "
            "tie counts half."
        )
        yield Formula(f"ROC AUC of {view.called(label)}", remark, line(steps, digits, auc))
    if precision is not None:
        steps = [
            symbol("Σ precision at each row of the class") / symbol("rows of the class"),
            number(float(f"{precision * true:.10g}"), digits) / number(true, digits),
        ]
        remark = "Lower the threshold to each row of the class in turn, and note the precision there."
        yield Formula(f"Average precision of {view.called(label)}", remark, line(steps, digits, precision))
