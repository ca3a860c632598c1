"""The models side by side, every pair tested, and the leader against its baseline."""

from itertools import groupby

from clfreport.metrics import catalog
from clfreport.report import heatmaps
from clfreport.report.blocks import Block, Cell, Group, Heading, Row, Table, Text, Tile, note, words
from clfreport.report.sections import summary
from clfreport.report.view import DASH, TABLE_CLASSES, View, amount, isolated, p_value
from clfreport.results import SIGNIFICANCE
from clfreport.text import plural, series

_USUAL = [
    "accuracy",
    "balanced_accuracy",
    "macro_f1",
    "weighted_f1",
    "micro_f1",
    "samples_f1",
    "hamming_loss",
    "kappa",
    "mcc",
]
_OF_TASK = [
    "precision",
    "recall",
    "f1",
    "linear_kappa",
    "quadratic_kappa",
    "mean_absolute_error",
    "within_one",
    "expected_cost",
]
_COLUMNS = 8
_GRID_MODELS = 8


def build(view: View) -> list[Block]:
    if len(view.order) == 1:
        return []
    blocks: list[Block] = []
    if len(view.order) > summary.RANKED + 1:
        blocks += [Heading("Full ranking"), summary.ranking(view, view.order)]
    blocks += [
        Heading("Side by side"),
        *side_by_side(view, shown_metrics(view), view.order),
        note("The best value of each column is bold. The glossary explains each metric."),
    ]
    return [*blocks, *_pairs(view), *_against_rival(view), *_by_class(view)]


def shown_metrics(view: View) -> list[str]:
    """The user's metrics, else the usual ones for this task."""
    asked = [
        name if name in view.best.metrics or not catalog.per_class(name) else f"macro_{name}"
        for name in view.options.metrics
    ]
    wanted = asked or [view.results.metric, *_USUAL, *_OF_TASK]
    return [
        name for name in dict.fromkeys(wanted) if any(name in model.metrics for model in view.results.models.values())
    ]


def side_by_side(view: View, metrics: list[str], models: list[str]) -> list[Block]:
    """A row for each model, in as many tables as the metrics need."""
    tables: list[Block] = []
    size = -(-len(metrics) // -(-len(metrics) // _COLUMNS)) if metrics else 1
    for start in range(0, len(metrics), size):
        columns = []
        for name in metrics[start : start + size]:
            found, sign = (
                [view.results.models[model].metrics.get(name) for model in models],
                catalog.metric(name).sign,
            )
            best = (
                max((sign * e.value for e in found if e and e.value is not None), default=None)
                if len(models) > 1
                else None
            )
            styles = [
                "stacked strong" if e and e.value is not None and sign * e.value == best else "stacked" for e in found
            ]
            columns.append(
                [view.cell(e, name, len(models) <= _GRID_MODELS, style) for e, style in zip(found, styles, strict=True)]
            )
        head = [words("Model"), *(Cell(view.title(name)) for name in metrics[start : start + size])]
        rows = [Row([words(isolated(model)), *cells]) for model, *cells in zip(models, *columns, strict=True)]
        tables.append(Table(head, rows, "Metrics by model", style="dense"))
    undefined = [
        name
        for name in metrics
        if any((e := view.results.models[m].metrics.get(name)) and e.value is None for m in models)
    ]
    return [
        *tables,
        *(
            note(f"{DASH} {view.title(name)} is undefined, since {catalog.metric(name).undefined}.")
            for name in undefined
        ),
    ]


def _pairs(view: View) -> list[Block]:
    metric, order = view.results.metric, view.order
    count = len(order) * (len(order) - 1) // 2
    method = (
        f"p is the chance of so wide a gap between two equally good models; under {SIGNIFICANCE} the gap is "
        "called clear."
        + (
            f" It is corrected for the {count:,} pairs that were tested (Holm), and the intervals are not."
            if count > 1
            else ""
        )
    )
    method += " That level does not follow the intervals' own." * (view.results.confidence != 1 - SIGNIFICANCE)
    rows = []
    for model in order[1 : _GRID_MODELS + 1]:
        test, lead = view.tests[view.leader, model, metric], view.lead(view.leader, model, metric)
        gap = Cell(view.number(lead.value, metric, signed=True), view.span(lead, metric, signed=True))
        verdict = Cell(summary.standing(view, model), "unpaired" * (test.test == "unpaired"), "words")
        rows.append(Row([words(view.who(model)), gap, Cell(p_value(test.p_adjusted)), verdict]))
    head = [
        words(f"{view.who(view.leader)} minus"),
        Cell(view.title(metric), f"{view.level} interval"),
        Cell("p"),
        words("That model is"),
    ]
    blocks: list[Block] = [
        Group(
            [
                Heading("Is the leader really ahead?"),
                Table(head, rows, "The leader against the next models"),
                note(method),
            ]
        )
    ]
    if len(order) > _GRID_MODELS:
        return [*blocks, Heading("Every pair"), note("Numbers are places in the ranking."), _pairs_by_place(view)]
    if len(order) > 2:
        key = (
            f"The row's {view.term(metric)} minus the column's. A star marks a clear gap: blue where the row is "
            "better, orange where it is worse."
        )
        blocks.append(Group([Heading("Every pair"), note(key), _pair_grid(view)]))
    return blocks


def _outcome(view: View, one: str, other: str) -> int:
    """1 if `one` is clearly better, −1 if clearly worse, else 0."""
    p = view.tests[one, other, view.results.metric].p_adjusted
    return 0 if p is None or p >= SIGNIFICANCE else 1 if view.order.index(one) < view.order.index(other) else -1


def _pair_grid(view: View) -> Block:
    def tile(one: str, other: str) -> Tile:
        if one == other:
            return heatmaps.EMPTY
        outcome, gap = _outcome(view, one, other), view.lead(one, other, view.results.metric).value
        return Tile(
            (view.number(gap, view.results.metric, signed=True) + "*" * abs(outcome),), ("", "r3", "w3")[outcome]
        )

    rows = [(view.who(one), [tile(one, other) for other in view.order], "") for one in view.order]
    return heatmaps.fitted(
        "pairs", "Differences between every two models", ("Model", "Against"), [row[0] for row in rows], rows
    )


def _pairs_by_place(view: View) -> Table:
    rows = []
    for place, model in enumerate(view.order, 1):
        runs: dict[int | None, list[str]] = {}
        outcomes = [None if other == model else _outcome(view, model, other) for other in view.order]
        for outcome, run in groupby(enumerate(outcomes, 1), key=lambda entry: entry[1]):
            first, *rest = (i for i, _ in run)
            runs.setdefault(outcome, []).append(f"{first}{DASH}{rest[-1]}" if rest else str(first))
        rows.append(
            Row([words(f"{place}. {view.who(model)}"), *(words(", ".join(runs.get(o, ["none"]))) for o in (-1, 0, 1))])
        )
    head = [words(text) for text in ("Model", "Clearly behind", "Too close to call with", "Clearly ahead of")]
    return Table(head, rows, "Every pair of models", style="dense")


def _against_rival(view: View) -> list[Block]:
    assert view.rival
    leader, rival = view.who(view.leader), view.who(view.rival)
    ours, theirs = view.best.per_class, view.results.models[view.rival].per_class
    test, sentences = view.tests[view.leader, view.rival, "accuracy"], []
    if test.only_a is not None and test.only_b is not None:
        fixed, broken = (test.only_a, test.only_b) if test.a == view.leader else (test.only_b, test.only_a)
        sentences.append(
            f"{leader} fixes {plural(fixed, 'row')} that {rival} gets wrong, and breaks {plural(broken, 'row')} "
            f"that {rival} gets right."
        )
    else:
        sentences.append("Which rows it fixes and breaks is unknown, since a finished matrix has no rows.")
    gaps = {
        c: (ours[c].metrics["f1"].value or 0) - (theirs[c].metrics["f1"].value or 0)
        for c in view.classes
        if ours[c].support
    }
    for verb, sign in (("gains", 1), ("loses", -1)):
        moved = sorted((c for c in gaps if sign * gaps[c] > 1e-9), key=lambda c: -sign * gaps[c])
        listed = series(f"{view.called(c)} ({view.number(gaps[c], signed=True)})" for c in moved[:3])
        many = f"{plural(len(moved), 'class', 'classes')}, most on " * (len(moved) > 3)
        sentences.append(f"It {verb} F1 on {many}{listed}." if moved else f"It {verb} F1 on no class.")
    role = "baseline" if view.rival == view.results.baseline else "runner-up"
    blocks: list[Block] = [Heading(f"{leader} against the {role}, {rival}"), Text(" ".join(sentences))]
    same_rows = [amount(c.support) for c in ours.values()] == [amount(c.support) for c in theirs.values()]
    if same_rows and (heatmap := heatmaps.difference(view, view.leader, view.rival, TABLE_CLASSES)):
        some = ", for the classes that differ most" * (len(heatmap.rows) < len(view.classes))
        key = (
            f"The matrix of {leader} minus that of {rival}{some}. Blue is better: more right answers, or fewer "
            "mistakes. Orange is worse."
        )
        blocks += [note(key), heatmap]
    return [Group(blocks)]


def _by_class(view: View) -> list[Block]:
    weakest = set(view.weakest(view.best)[:20])
    classes = [label for label in view.classes if label in weakest]
    models = [m for i, m in enumerate(view.order) if i < (25 if view.paper else 100) or m == view.results.baseline]
    values = [[view.results.models[m].per_class[c].metrics["f1"].value or 0 for c in classes] for m in models]
    low, high = min(map(min, values)), max(map(max, values))
    more = 2 - view.options.digits if len(classes) > 12 else 0
    rows = [
        (
            view.who(model),
            [
                Tile((view.number(v, more=more),), f"w{heatmaps.shade(0.85 * (high - v) / (high - low or 1))}")
                for v in row
            ],
            "",
        )
        for model, row in zip(models, values, strict=True)
    ]
    key = "F1 of each class. The darker, the weaker."
    key += f" These are the {len(classes)} weakest classes of the leader." * (
        len(classes) < len(view.weakest(view.best))
    )
    key += f" Shown: {len(models)} of the {len(view.order)} models." * (len(models) < len(view.order))
    heatmap = heatmaps.fitted(
        "models-by-classes",
        "F1 by model and class",
        ("Model", "Class"),
        list(map(view.name, classes)),
        rows,
        square=False,
    )
    return [Group([Heading("Models by class"), note(key), heatmap])]
