"""Scope and data: what was evaluated, and where every row went."""

from clfreport.report.blocks import Block, Bullets, Cell, Heading, Row, Table, Text, note, words
from clfreport.report.prose import prose
from clfreport.report.view import View, isolated, percent
from clfreport.text import plural, series

_ANSWERS = {
    "blank": "Blank",
    "left_out": "Left out",
    "off_list": "No class",
    "respelled": "Respelled",
    "relabelled": "Relabelled",
    "extra": "No truth",
}


def build(view: View) -> list[Block]:
    options, blocks = view.options, list[Block]()
    for title, text in (("Intended use", options.intended_use), ("About the data", options.data_description)):
        blocks += [Heading(title), prose(view, text)] if text else []
    if view.brief:
        return blocks
    return [
        *blocks,
        Heading("Data"),
        Text(_mix(view)),
        _rows(view),
        *_answers(view),
        Heading("Scoring rules"),
        Bullets(_rules(view)),
    ]


def _mix(view: View) -> str:
    found = view.best.per_class
    total = next(c.total for c in found.values())
    present = sorted((label for label in view.classes if found[label].support), key=lambda label: -found[label].support)
    kinds = plural(len(present), *(("label",) if view.multilabel else ("class", "classes")))
    most, least = (percent(found[label].support / total) for label in (present[0], present[-1]))
    text = f"The truth holds {kinds}, each with {most} of the {view.rows}."
    if len(present) == 1:
        text = f"The truth holds only {view.called(present[0])}."
    elif most != least:
        text = (
            f"The truth holds {kinds}, from {view.called(present[0])} ({most} of the {view.rows}) down to "
            f"{view.called(present[-1])} ({least})."
        )
    absent = [view.called(label) for label in view.classes if not found[label].support]
    return text + (f" No row has {series(absent, 'or')}." if absent else "")


def _rows(view: View) -> Table:
    data = view.results.data
    lines = [
        ("Rows read", data.read),
        ("Left out by the filter", data.filtered),
        ("Left out for a blank truth", data.blank_truth),
        ("Rows evaluated", data.evaluated),
        ("Of these, with a true label changed by relabel", data.relabelled),
    ]
    rows = [Row([words(text), Cell(f"{count:,}")]) for text, count in lines if count]
    return Table([], rows, "Rows", style="narrow")


def _answers(view: View) -> list[Block]:
    models = view.results.models
    kinds = [kind for kind in _ANSWERS if any(getattr(model.answers, kind) for model in models.values())]
    if not kinds:
        return [
            note(
                "Every prediction is exactly one of the classes, and no row was left out for any model."
                if not view.multilabel
                else "Every predicted label is exactly one of the labels."
            )
        ]
    touched = [name for name in view.order if any(getattr(models[name].answers, kind) for kind in kinds)]
    recurring = any(models[name].answers.recurring for name in touched)
    rows = []
    for name in touched:
        answers = models[name].answers
        examples = ", ".join(f"“{isolated(text)}” ({count:,})" for text, count in answers.recurring.items())
        rows.append(
            Row(
                [
                    words(view.who(name)),
                    *(Cell(f"{getattr(answers, kind):,}") for kind in kinds),
                    *[words(examples)] * recurring,
                ]
            )
        )
    head = [
        words("Predictions of"),
        *(Cell(_ANSWERS[kind]) for kind in kinds),
        *[words("Recurring answers that are no class")] * recurring,
    ]
    meanings = {
        "blank": "A blank prediction counts as wrong.",
        "left_out": "A row that a model left out counts as wrong.",
        "off_list": "An answer that is no class counts as wrong.",
        "respelled": "A respelled answer differs from its class only by letter case or number spelling.",
        "relabelled": "A relabelled answer was renamed by the config.",
        "extra": "A prediction with no truth was passed over.",
    }
    return [Table(head, rows, "Predictions that a rule touched"), note(" ".join(meanings[kind] for kind in kinds))]


def _rules(view: View) -> list[str]:
    results, rules, data = view.results, view.results.rules, view.results.data
    over = rules.average_over
    covers = series(map(view.called, over)) if isinstance(over, list) else "the classes that occur in the truth"
    if over == "seen":
        covers = "every label in the truth or in the model's answers"
    points = [
        data.paired_by
        and f"Truth and predictions were paired by {data.paired_by}, so every model is scored on the same rows.",
        f"Averages cover {covers}. A figure that is 0/0 shows as a dash, and counts as 0 in an average.",
        view.positive and f"The positive class is {view.called(view.positive)}.",
        rules.scale
        and f"The classes form a scale, from {view.called(rules.scale[0])} to {view.called(rules.scale[-1])}.",
        rules.weight
        and (
            f"Every figure is weighted by “{rules.weight}”. Intervals and tests rest on the rows, not on the size of "
            "the weights."
        ),
        data.groups
        and (
            f"The rows form {plural(data.groups, 'group')}. Intervals and tests treat the group, not the row, as "
            "the unit."
        ),
        view.multilabel
        and (
            "A row may have any number of labels, and a blank means none. Samples averages leave out rows with no "
            "label on either side."
        ),
    ]
    differing = [name for name in view.detailed if results.models[name].sklearn_default]
    for name in differing:
        model = results.models[name]
        both = [
            f"{view.term(m)} {view.number(v, m)} (here {view.number(model.metrics[m].value, m)})"
            for m, v in model.sklearn_default.items()
        ]
        points.append(
            f"By default scikit-learn averages over every label seen, and would give {view.who(name)} "
            f"{series(both, most=9)}."
        )
    return [point for point in points if isinstance(point, str) and point]
