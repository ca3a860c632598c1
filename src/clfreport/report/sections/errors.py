"""Where each model's mistakes fall: its matrix, and its commonest and costliest confusions."""

from clfreport.report import heatmaps
from clfreport.report.blocks import Block, Cell, Group, Heading, Row, Table, Text, note, words
from clfreport.report.view import TABLE_CLASSES, View, amount, percent
from clfreport.text import series

_CLOSE_UP = 12
_LISTED = 10
_SHOWN = {"counts": "", "rows": " Each tile is a share of its row.", "columns": " Each tile is a share of its column."}


def build(view: View) -> list[Block]:
    blocks: list[Block] = []
    if not view.multilabel:
        key = (
            "Rows are true classes and columns are predictions. Right answers lie on the diagonal. Mistakes are "
            "orange, on a scale of their own, so that small counts stay visible."
        )
        blocks.append(
            Text(key + _SHOWN[view.options.matrix] * view.paper + " Counts are sums of weights." * view.weighted)
        )
    if len(view.detailed) < len(view.order):
        blocks.append(
            note(
                f"Shown in detail: {series(map(view.who, view.detailed))}. results.json holds the matrix of "
                "every model."
            )
        )
    for model in view.detailed:
        blocks += _labels(view, model) if view.multilabel else _matrix(view, model)
        blocks += _costs(view, model) if view.results.rules.costs else []
    return blocks


def _matrix(view: View, model: str) -> list[Block]:
    heading, mistakes = (Heading(f"{view.who(model)}: confusion matrix"), view.mistakes(view.results.models[model]))
    if len(view.classes) <= TABLE_CLASSES:
        blocks: list[Block] = [heading, heatmaps.confusion(view, model, view.classes)]
        if view.binary and view.positive:
            found = view.results.models[model].per_class[view.positive]
            blocks.append(
                note(
                    f"For {view.called(view.positive)}: {amount(found.tp)} found (TP), {amount(found.fn)} missed (FN), "
                    f"{amount(found.fp)} false alarms (FP), and {amount(found.tn)} other rows not flagged (TN)."
                )
            )
        listed = _confusions(view, model, 5) if model == view.leader and len(view.classes) > 3 else []
        return [Group(blocks), *listed]
    order = "in the order of the scale" if view.results.rules.scale else "ordered so that confused classes sit together"
    blocks = [Group([heading, note(f"All {len(view.classes):,} classes, {order}."), heatmaps.overview(view, model)])]
    if view.paper and model != view.leader:
        return [*blocks, *_confusions(view, model, 5)]
    close = list(dict.fromkeys(label for _, *pair in mistakes[:200] for label in pair if label is not None))[:_CLOSE_UP]
    if close:
        key = "The classes of the commonest mistakes. A row's total also counts its answers among other classes."
        blocks.append(
            Group([Heading(f"{view.who(model)}: close-up"), note(key), heatmaps.confusion(view, model, close)])
        )
    return [*blocks, *_confusions(view, model, _LISTED)]


def _confusions(view: View, model: str, most: int) -> list[Block]:
    found = view.results.models[model]
    mistakes = view.mistakes(found)
    total = sum(count for count, *_ in mistakes)
    rows = [
        Row(
            [
                *_pair(view, truth, answer),
                Cell(amount(n)),
                Cell(percent(n / found.per_class[truth].support)),
                Cell(percent(n / total)),
            ]
        )
        for n, truth, answer in mistakes[:most]
    ]
    head = [
        words("True class"),
        words("Predicted"),
        Cell(view.rows.capitalize()),
        Cell("Of the class"),
        Cell("Of all errors"),
    ]
    return (
        [Group([Heading(f"{view.who(model)}: commonest mistakes"), Table(head, rows, "Commonest mistakes")])]
        if rows
        else []
    )


def _costs(view: View, model: str) -> list[Block]:
    found, listed = view.results.models[model], {(t, p): cost for t, p, cost in view.results.rules.costs}
    total = found.row_totals["expected_cost"][0]

    def each(truth: str, answer: str | None) -> float:
        if answer is not None:
            return listed.get((truth, answer), 1)
        return max(listed.get((truth, other), float(other != truth)) for other in view.classes)

    costly = sorted(((n * each(t, p), n, t, p) for n, t, p in view.mistakes(found)), key=lambda entry: -entry[0])
    rows = [
        Row(
            [
                *_pair(view, t, p),
                Cell(amount(n)),
                Cell(amount(each(t, p))),
                Cell(amount(cost)),
                Cell(percent(cost / total)),
            ]
        )
        for cost, n, t, p in costly[:6]
        if cost
    ]
    head = [
        words("True class"),
        words("Predicted"),
        *map(Cell, (view.rows.capitalize(), "Cost each", "Cost", "Of all cost")),
    ]
    per_row = view.number(found.metrics["expected_cost"].value, "expected_cost")
    blocks = [
        Heading(f"{view.who(model)}: costliest mistakes"),
        Table(head, rows, "Costliest mistakes"),
        note(f"In all {amount(total)}, or {per_row} a row."),
    ]
    return [Group(blocks)] if rows else []


def _pair(view: View, truth: str, answer: str | None) -> list[Cell]:
    return [words(view.name(truth)), words(heatmaps.NO_CLASS if answer is None else view.name(answer))]


def _labels(view: View, model: str) -> list[Block]:
    weakest = set(view.weakest(view.results.models[model])[:_CLOSE_UP])
    labels = view.classes if len(view.classes) <= _CLOSE_UP else [label for label in view.classes if label in weakest]
    key = "TP: found. FN: missed. FP: false alarm. TN: rightly left off."
    key += f" These are its {len(labels)} weakest labels; the table by class has them all." * (
        len(labels) < len(view.classes)
    )
    grids = [heatmaps.outcomes(view, model, label, f"label-{model}-{label}") for label in labels]
    rows = [Group(grids[i : i + 2], "columns") for i in range(0, len(grids), 2)]
    return [Heading(f"{view.who(model)}: a 2×2 for each label"), note(key), *rows]
