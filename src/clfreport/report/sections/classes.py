"""Each model's figures by class, with their averages; and the same for groups of classes."""

from collections.abc import Mapping, Sequence

from clfreport.metrics import catalog
from clfreport.metrics.catalog import COARSE
from clfreport.report.blocks import Block, Cell, Group, Heading, Row, Table, Text, note, words
from clfreport.report.sections.comparison import shown_metrics, side_by_side
from clfreport.report.view import DASH, View, amount
from clfreport.results import ClassResult, Metrics
from clfreport.text import series

_WHOLE_ON_PAPER = 100
_WEAKEST = 25
_ROWS_ON_SCREEN = 20_000


def build(view: View) -> list[Block]:
    blocks: list[Block] = []
    if len(view.order) == 1:
        blocks += [Heading("Overall"), *side_by_side(view, shown_metrics(view), view.order)]
    blocks.append(
        Text(
            "Precision is how often a model is right when it names a class, and recall is how much of the class "
            "it finds. "
            "F1 is high only when both are. The shaded row is the weakest."
        )
    )
    everyone = not view.paper and len(view.order) * len(view.classes) <= _ROWS_ON_SCREEN
    for model in view.order if everyone else view.detailed:
        found, title = view.results.models[model], f"{view.who(model)}: results by class"
        weakest, labels, remarks = view.weakest(found), view.classes, []
        if view.paper and len(labels) > _WHOLE_ON_PAPER:
            labels = weakest[:_WEAKEST]
            remarks = [
                note(
                    f"The {len(labels)} weakest of {len(view.classes):,} classes. The HTML report and the exports "
                    "have them all."
                )
            ]
        table = _table(view, found.per_class, labels, found.metrics, "", weakest[0], rich=model in view.detailed)
        if model not in view.detailed:
            blocks.append(Group(table, "folded", title))
            continue
        blocks.append(Group([Heading(title), *remarks, *table], "keep" if len(labels) <= _WEAKEST else "flow"))
        title = f"{view.who(model)}: every average"
        if model == view.leader:
            blocks.append(Group([Heading(title), _averages(view, found.metrics)]))
        elif not view.paper:
            blocks.append(Group([_averages(view, found.metrics)], "folded", title))
    return blocks


def build_coarse(view: View) -> list[Block]:
    groups = view.results.rules.class_groups
    if not groups:
        return []
    members = [
        f"{name} ({series(map(view.name, labels), most=6)})" for name, labels in groups.items() if labels != [name]
    ]
    metrics = [
        COARSE + name
        for name in ("accuracy", "balanced_accuracy", "macro_f1", "weighted_f1")
        if COARSE + name in view.best.metrics
    ]
    blocks = [
        Text(f"Here an answer is right if it falls in the right group: {series(members, most=10)}."),
        *side_by_side(view, metrics, view.order),
    ]
    for model in view.detailed[:3] if view.paper else view.detailed:
        found = view.results.models[model]
        blocks += [
            Heading(f"{view.who(model)}: results by group"),
            *_table(view, found.per_coarse_class, list(groups), found.metrics, COARSE, "", True),
        ]
    return blocks


def _table(
    view: View,
    found: Mapping[str, ClassResult],
    labels: Sequence[str],
    overall: Metrics,
    prefix: str,
    weakest: str,
    rich: bool,
) -> list[Block]:
    asked = [catalog.metric(name).base or name for name in view.options.metrics]
    names = [name for name in dict.fromkeys(asked) if name in found[labels[0]].metrics][:5] or [
        "precision",
        "recall",
        "specificity",
        "f1",
    ]
    focus = "recall" if "recall" in names else names[0]
    counted = len(amount(sum(c.support for c in found.values()))) <= 10
    counts = ["support", *(["tp", "fp", "fn", "tn"] if counted else [])]
    scale, bars = view.bars([found[label].metrics[focus] for label in labels])
    spans = {focus} if view.paper or len(labels) > _WHOLE_ON_PAPER else set(names)

    def cells(metrics: Metrics, start: str, bar: Cell) -> list[Cell]:
        row = []
        for name in names:
            row.append(
                view.cell(metrics.get(start + name), name, rich and name in spans, "" if view.paper else "stacked")
            )
            row += [bar] if name == focus and rich else []
        return row

    rows = [
        Row(
            [
                words(view.name(label)),
                *(Cell(amount(getattr(found[label], count))) for count in counts),
                *cells(found[label].metrics, "", bar),
            ],
            "weakest" if label == weakest and len(labels) > 1 and found[label].metrics["f1"].value != 1 else "",
        )
        for label, bar in zip(labels, bars, strict=True)
    ]
    foot = [
        Row(
            [
                words(f"{average.capitalize()} average"),
                *[Cell()] * len(counts),
                *cells(overall, f"{prefix}{average}_", Cell()),
            ]
        )
        for average in catalog.AVERAGES
        if f"{prefix}{average}_f1" in overall
    ]
    head = [
        words("Label" if view.multilabel else "Class"),
        Cell(view.rows.capitalize()),
        *(Cell(count.upper()) for count in counts[1:]),
    ]
    for name in names:
        head += [
            Cell(
                catalog.metric(name, of_class=True).title,
                f"{view.level} interval" * (rich and view.paper and name in spans),
            ),
            *[scale] * (name == focus and rich),
        ]
    undefined = [
        catalog.metric(name, of_class=True)
        for name in names
        if any(found[c].metrics[name].value is None for c in labels)
    ]
    reasons = [note(f"{DASH} {metric.title} is undefined where {metric.undefined}.") for metric in undefined]
    return [Table(head, rows, "Results by class", foot, "dense"), *reasons]


def _averages(view: View, metrics: Metrics) -> Table:
    averages = [average for average in catalog.AVERAGES if f"{average}_f1" in metrics]
    bases = [name.removeprefix("macro_") for name in metrics if name.startswith("macro_")]
    rows = [
        Row(
            [
                words(catalog.metric(base, of_class=True).title),
                *(view.cell(metrics.get(f"{average}_{base}")) for average in averages),
            ]
        )
        for base in bases
    ]
    return Table(
        [words(f"With {view.level} intervals"), *(Cell(average.capitalize()) for average in averages)],
        rows,
        "Every average",
        style="dense",
    )
