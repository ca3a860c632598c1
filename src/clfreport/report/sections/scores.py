"""Scores: how well they rank, whether they can be read as probabilities, and where to cut them."""

from clfreport.metrics import catalog
from clfreport.metrics.expression import OUTCOMES, plain
from clfreport.report.blocks import Block, Cell, Group, Heading, Lines, Row, Series, Table, Text, note, words
from clfreport.report.sections.comparison import side_by_side
from clfreport.report.view import View, amount, percent
from clfreport.results import Curve, ScoreDetail, figure

_CLASSES_ON_PAPER = 25


def build(view: View) -> list[Block]:
    scored = {name: detail for name in view.order if (detail := view.results.models[name].scores)}
    if not scored:
        return []
    shown, first = dict(list(scored.items())[:6]), next(iter(scored))
    areas = (
        list(catalog.RANKED)
        if view.binary and view.positive
        else [f"{a}_{name}" for name in catalog.RANKED for a in ("macro", "micro")]
    )
    metrics = [
        name for name in (*areas, *catalog.OF_SCORES) if any(name in view.results.models[m].metrics for m in scored)
    ]
    intro = (
        "A score says how sure a model is. ROC AUC and average precision measure how well the scores put the rows in "
        "order, and 1 is perfect."
    )
    intro += " For log loss, Brier score and calibration error, lower is better." * ("log_loss" in metrics)
    blocks = [Text(intro), *side_by_side(view, metrics, list(scored))]
    if view.binary and view.positive:
        curves = {
            name: detail.curves[view.positive] for name, detail in shown.items() if view.positive in detail.curves
        }
        blocks += _curves(f"Curves for {view.called(view.positive)}", "", curves)
    else:
        for name in [first] if view.paper else list(shown)[:3]:
            curves = {view.results.class_names.get(label, label): curve for label, curve in scored[name].curves.items()}
            some = f" of its {len(curves)} weakest classes" * (len(view.classes) > 10)
            blocks += [*_curves(f"{view.who(name)}: curves{some}", f"-{name}", curves), *_areas(view, name)]
    blocks += _confidence(view, {name: detail for name, detail in shown.items() if detail.calibration})
    for name, detail in list(shown.items())[:3]:
        blocks += _thresholds(view, name, detail) if detail.thresholds else []
    return blocks


def _curves(title: str, suffix: str, curves: dict[str, Curve]) -> list[Block]:
    roc = [Series(name, [0, *curve.fpr], [0, *curve.recall]) for name, curve in curves.items()]
    precise = [
        Series(name, [0, *curve.recall], [*curve.precision[:1], *curve.precision]) for name, curve in curves.items()
    ]
    charts = [
        Lines(
            name=f"roc{suffix}",
            label="ROC curve",
            across="False positive rate",
            up="Recall",
            series=roc,
            diagonal=True,
            unit=True,
        ),
        Lines(
            name=f"precision-recall{suffix}",
            label="Precision-recall curve",
            across="Recall",
            up="Precision",
            series=precise,
            steps=True,
            unit=True,
        ),
    ]
    key = (
        "Each point is one threshold. A ROC curve is better nearer the top left, and a precision-recall curve nearer "
        "the top right."
    )
    return [Group([Heading(title), note(key), Group(charts, "columns")])] if curves else []


def _areas(view: View, model: str) -> list[Block]:
    found = view.results.models[model].per_class
    labels = [label for label in view.classes if found[label].support]
    cut = view.paper and len(labels) > _CLASSES_ON_PAPER
    labels = (
        sorted(labels, key=lambda label: found[label].metrics["roc_auc"].value or 0)[:_CLASSES_ON_PAPER]
        if cut
        else labels
    )
    rows = [
        Row([words(view.name(label)), *(view.cell(found[label].metrics[name], name) for name in catalog.RANKED)])
        for label in labels
    ]
    head = [
        words("Weakest classes" if cut else "Class"),
        *(Cell(metric.title, f"{view.level} interval") for metric in catalog.RANKED.values()),
    ]
    undefined = any(found[label].metrics["roc_auc"].value is None for label in labels)
    return [
        Table(head, rows, "Areas by class", style="dense"),
        *[note(f"– ROC AUC is undefined where {catalog.RANKED['roc_auc'].undefined}.")] * undefined,
    ]


def _confidence(view: View, details: dict[str, ScoreDetail]) -> list[Block]:
    if not details:
        return []
    bands = {
        name: [band for band in d.calibration if band.share * view.best.n >= 5] or d.calibration
        for name, d in details.items()
    }
    calibration = [Series(name, [b.confidence for b in own], [b.observed for b in own]) for name, own in bands.items()]
    kept = [Series(name, [c.kept for c in d.cutoffs], [c.accuracy for c in d.cutoffs]) for name, d in details.items()]
    charts = [
        Lines(
            name="calibration",
            label="Calibration",
            across="Stated probability",
            up="Share that came true",
            series=calibration,
            diagonal=True,
            markers=True,
            unit=True,
        ),
        Lines(
            name="accuracy-when-sure",
            label="Accuracy on the rows kept",
            across="Share of rows kept",
            up="Accuracy",
            series=kept,
            markers=True,
        ),
    ]
    key = (
        "Calibration: on the diagonal, a stated 80% comes true 80% of the time. Bands of under 5 rows are not drawn. "
        "Rows kept: the accuracy of the top score when the least sure rows go to a person."
    )
    blocks: list[Block] = [Heading("Can the probabilities be trusted?"), note(key), Group(charts, "columns")]
    name, detail = next(iter(details.items()))
    whole, cut = detail.cutoffs[0], min(detail.cutoffs, key=lambda cutoff: abs(cutoff.kept - 0.85))
    if cut.kept < 1:
        blocks.append(
            Text(
                f"If {view.who(name)} passes the {percent(1 - cut.kept)} of rows on which it is less than "
                f"{percent(cut.confidence)} sure "
                f"to a person, its top score is right on {percent(cut.accuracy)} of the rest, against "
                f"{percent(whole.accuracy)} "
                "of all rows."
            )
        )
    return [Group(blocks)]


def _thresholds(view: View, model: str, detail: ScoreDetail) -> list[Block]:
    costs = bool(view.results.rules.costs)
    purposes = {
        "": "",
        "f1": "Best F1",
        "cost": "Lowest cost" if costs else "Fewest errors",
        "recall": f"Recall of {view.results.required_recall:.0%} or more",
    }
    metrics, rows = [catalog.PER_CLASS[name] for name in ("precision", "recall", "f1")], []
    for row in detail.thresholds:
        scope = plain(dict(zip(OUTCOMES, (row.tp, row.fp, row.fn, row.tn), strict=True)))
        values = [Cell(view.number(figure(float(metric.formula.value(scope))))) for metric in metrics if metric.formula]
        counts = [Cell(amount(count)) for count in (row.tp, row.fn, row.fp)]
        cost = Cell(view.number(row.cost, "expected_cost" * costs))
        rows.append(
            Row(
                [
                    words(repr(row.threshold).removesuffix(".0")),
                    *counts,
                    *values,
                    cost,
                    words(purposes[row.chosen_for]),
                ],
                "chosen" * bool(row.chosen_for),
            )
        )
    head = [
        words("Threshold"),
        *map(
            Cell,
            ("Found", "Missed", "False alarms", "Precision", "Recall", "F1", "Cost a row" if costs else "Error rate"),
        ),
        words("Chosen for"),
    ]
    key = (
        f"A score at or above the threshold predicts {view.called(view.positive or '')}. The marked thresholds "
        "were chosen on "
        "this same data, so their figures are optimistic. Check them on fresh data before use."
    )
    return [
        Group([Heading(f"{view.who(model)}: thresholds"), Table(head, rows, "Thresholds", style="dense"), note(key)])
    ]
