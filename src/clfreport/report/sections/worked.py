"""How the numbers are worked out: a class's four counts, its metrics, and the averages."""

from collections.abc import Mapping, Sequence

from clfreport.metrics import catalog, worked
from clfreport.metrics.catalog import Metric
from clfreport.metrics.expression import OUTCOMES, Count, Expr
from clfreport.report import heatmaps
from clfreport.report.blocks import Block, Cell, Formula, Group, Heading, Row, Table, Text, Tile, words
from clfreport.report.sections import worked_kinds, worked_statistics
from clfreport.report.view import DASH, View, amount
from clfreport.results import ClassResult, ModelResult
from clfreport.text import loose

_MATRIX_UP_TO = 12
_TUTORIAL_CLASSES = 100
_OF_A_CLASS = ("precision", "recall", "specificity", "f1", "accuracy", "misclassification_rate")
_AVERAGED = ("precision", "recall", "f1")
Counts = Mapping[str, Sequence[float]]


def build(view: View) -> list[Block]:
    name = view.options.worked.model or view.leader
    model = view.results.models[name]
    asked = [find_class(view.results.classes, label) for label in view.options.worked.classes]
    labels = [label for label in asked if label] or [view.positive or view.weakest(model)[0]]
    if view.options.audience == "tutorial" and not asked:
        labels = view.classes if len(view.classes) <= _TUTORIAL_CLASSES else view.weakest(model)[:_TUTORIAL_CLASSES]
    intro = (
        f"Every figure here belongs to {view.who(name)}. The sign ≈ marks a step that is rounded; the results are "
        "computed without rounding."
    )
    blocks: list[Block] = [Text(intro + " Each count is a sum of row weights." * view.weighted)]
    for label in labels:
        blocks += _class(view, name, label)
    blocks += [*_overall(view, model), *_averages(view, model), *_which_average(view, model)]
    return [*blocks, *worked_kinds.build(view, name, labels[0]), *worked_statistics.build(view, name)]


def find_class(classes: Sequence[str], label: str) -> str | None:
    return label if label in classes else next((other for other in classes if loose(other) == loose(label)), None)


def _class(view: View, name: str, label: str) -> list[Block]:
    model, called = view.results.models[name], view.called(label)
    found = model.per_class[label]
    counts = {outcome: getattr(found, outcome.lower()) for outcome in OUTCOMES}
    story = (
        f"Of the rows that truly are {called}, the model found {amount(found.tp)} (TP) and missed "
        f"{amount(found.fn)} (FN). "
        f"Of the other rows, it wrongly put {amount(found.fp)} in this class (FP) and kept {amount(found.tn)} out (TN)."
    )
    blocks: list[Block] = [Heading(f"The four counts of {called}"), Text(story)]
    if view.multilabel or len(view.classes) > _MATRIX_UP_TO:
        blocks.append(heatmaps.outcomes(view, name, label, f"worked-{label}"))
    cells = view.cells(model)

    def role(truth: str, answer: str | None) -> str:
        return ("TP" if answer == label else "FN") if truth == label else "FP" if answer == label else "TN"

    if not view.multilabel and len(view.classes) <= _MATRIX_UP_TO:

        def tile(truth: str, answer: str | None) -> Tile:
            return Tile((amount(cells[truth, answer]) if (truth, answer) in cells else "",), role(truth, answer))

        blocks.append(
            heatmaps.grid(
                view, f"worked-{label}", f"The cells of {label}", view.classes, any(p is None for _, p in cells), tile
            )
        )
    sums = []
    places = {
        "TP": "where its row and column cross",
        "FN": "the rest of its row",
        "FP": "the rest of its column",
        "TN": "all other cells",
    }
    for outcome, place in places.items() if cells else ():
        parts = [worked.number(n, 2, outcome) for (t, p), n in cells.items() if role(t, p) == outcome]
        total: Expr = worked.added(parts) if len(parts) <= 9 else worked.number(counts[outcome], 2, outcome)
        if outcome == "TN" and len(parts) > 9:
            total, place = worked.number(sum(counts.values()), 2), "all rows, less the other three"
            for other in ("TP", "FN", "FP"):
                total -= worked.number(counts[other], 2, other)
        sums.append(Formula("", f"{outcome}: {place}", worked.line([Count(outcome), total], 0, counts[outcome])))
    formulas = []
    for metric in (catalog.PER_CLASS[name] for name in _OF_A_CLASS):
        assert metric.formula
        remark = f"{metric.question} Also called {metric.aliases}."
        remark += f" Here it is undefined, since {metric.undefined}." * (found.metrics[metric.name].value is None)
        formulas.append(Formula(metric.title, remark, worked.of_class(metric.formula, counts, view.options.digits)))
    pairs = [Group(sums[i : i + 2], "columns") for i in range(0, len(sums), 2)]
    return [Group([*blocks, *pairs]), Heading(f"The metrics of {called}"), *formulas]


def _vectors(results: Sequence[ClassResult]) -> dict[str, list[float]]:
    return {outcome: [getattr(found, outcome.lower()) for found in results] for outcome in OUTCOMES}


def _formula(view: View, metric: Metric, counts: Counts, value: float | None, remark: str) -> Formula:
    assert metric.formula
    remark += f" Here it is undefined, since {metric.undefined}." * (value is None)
    return Formula(metric.title, remark.strip(), worked.over_classes(metric.formula, counts, view.options.digits))


def _overall(view: View, model: ModelResult) -> list[Block]:
    if view.multilabel:
        return []
    results = [model.per_class[label] for label in view.classes]
    total = sum(found.support for found in results)
    strays = sum(n for n, _, answer in view.mistakes(model) if answer is None)
    everything = _vectors([*results, *[ClassResult(0, 0, strays, 0, total - strays, {})] * bool(strays)])
    remarks = {
        "kappa": " Chance agreement is the accuracy of answers dealt out at random, in the same shares.",
        "mcc": " Σ adds over the classes.",
    }
    blocks: list[Block] = [Heading("The whole matrix")]
    for metric in catalog.OVERALL.values():
        counts = _vectors([found for found in results if found.support]) if metric.over == "present" else everything
        blocks.append(
            _formula(
                view, metric, counts, model.metrics[metric.name].value, metric.question + remarks.get(metric.name, "")
            )
        )
    return blocks


def _covered(view: View, model: ModelResult) -> list[str]:
    over, found = view.results.rules.average_over, model.per_class
    return [
        c
        for c in view.classes
        if (c in over if isinstance(over, list) else found[c].support or (over == "seen" and found[c].fp))
    ]


def _averages(view: View, model: ModelResult) -> list[Block]:
    labels, (extra, extra_fp) = _covered(view, model), model.averaged_strays
    results = [model.per_class[label] for label in labels]
    counts = _vectors([*results, *(ClassResult(0, 0, extra_fp * (i == 0), 0, 0, {}) for i in range(extra))])
    text = "Σ adds over the classes, and an undefined figure counts as 0."
    text += f" The averages also cover {extra:,} answers that are no class, each with a score of 0." * bool(extra)
    blocks: list[Block] = [Heading("From classes to averages"), Text(text)]
    if len(labels) <= _MATRIX_UP_TO:
        digits = view.options.digits + 1
        rows = [
            Row(
                [
                    words(view.name(label)),
                    *(Cell(amount(n)) for n in (found.support, found.tp, found.fp, found.fn)),
                    *(
                        Cell(DASH if (v := found.metrics[name].value) is None else f"{v:.{digits}f}")
                        for name in _AVERAGED
                    ),
                ]
            )
            for label, found in zip(labels, results, strict=True)
        ]
        sums = [sum(found.support for found in results), *(sum(counts[outcome]) for outcome in OUTCOMES[:3])]
        foot = [Row([words("Σ"), *(Cell(amount(n)) for n in sums), *[Cell()] * 3])]
        head = [words("Class"), *map(Cell, (view.rows.capitalize(), "TP", "FP", "FN", "Precision", "Recall", "F1"))]
        blocks = [Group([*blocks, Table(head, rows, "The parts of the averages", foot, "dense")])]
    steps = {
        "micro": "pool the counts, then divide",
        "macro": "every class counts the same",
        "weighted": "each class counts by its rows",
    }
    for average, step in steps.items():
        blocks.append(Heading(f"{average.capitalize()} averages: {step}"))
        for base in _AVERAGED:
            name = f"{average}_{base}"
            blocks.append(_formula(view, catalog.metric(name), counts, model.metrics[name].value, ""))
    return blocks


def _which_average(view: View, model: ModelResult) -> list[Block]:
    values = {name: estimate.value or 0 for name, estimate in model.metrics.items()}
    found, labels = model.per_class, _covered(view, model)
    missed, alarms = (sum(found[c].fn for c in labels), sum(found[c].fp for c in labels) + model.averaged_strays[1])
    if not view.multilabel and all(abs(values[f"micro_{base}"] - values["accuracy"]) < 1e-11 for base in _AVERAGED):
        micro = (
            "Micro precision, recall and F1 all equal accuracy here. Each wrong row is one miss for its true "
            "class and one false alarm "
            f"for the class that was named, so Σ FN and Σ FP are both {amount(missed)}, and all three come down "
            "to right answers over all rows."
        )
    else:
        reason = (
            "a row can have several labels, each right or wrong by itself"
            if view.multilabel
            else "some wrong rows have their truth or their answer outside the averaged classes"
        )
        micro = (
            f"Micro precision, recall and F1 need not equal accuracy here, since {reason}. Σ FN is {amount(missed)} "
            f"and Σ FP is {amount(alarms)}."
        )
    macro, weighted = (view.number(values[f"{average}_f1"]) for average in ("macro", "weighted"))
    sizes = [found[c].support for c in labels]
    spread = (
        f"the classes run from {amount(min(sizes))} to {amount(max(sizes))} {'in weight' if view.weighted else 'rows'}"
    )
    gap = values["weighted_f1"] - values["macro_f1"]
    if min(sizes) == max(sizes) and not model.averaged_strays[0]:
        both = f"Macro and weighted F1 are both {macro}, because every class is equally common."
    elif abs(gap) < 0.005 or macro == weighted:
        why = (
            "are nearly equal in size"
            if max(sizes) <= 1.25 * min(sizes)
            else "score much alike, whether large or small"
        )
        both = (
            f"Macro F1 ({macro}) and weighted F1 ({weighted}) nearly agree, because the classes {why}: "
            f"{spread.replace('the classes', 'they')}."
        )
    else:
        both = (
            f"Weighted F1 ({weighted}) is {'above' if gap > 0 else 'below'} macro F1 ({macro}), because {spread} "
            "and the larger ones "
            f"tend to score {'higher' if gap > 0 else 'lower'}."
        )
    advice = (
        "Use macro when a rare class matters as much as a common one. Use micro or weighted when every row "
        "matters the same, "
        "and the mix of classes in this test set is the one that the model will meet."
    )
    return [Group([Heading("Which average to use"), Text(micro), Text(both), Text(advice)])]
