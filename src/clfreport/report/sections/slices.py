"""Results for groups of rows, weakest first."""

from collections.abc import Mapping

from clfreport.report.blocks import Block, Cell, Group, Heading, Row, Table, Text, note, words
from clfreport.report.view import View, isolated
from clfreport.report.wording import slice_order
from clfreport.results import SliceResult

_ON_PAPER = 20


def build(view: View) -> list[Block]:
    models = [name for name in view.detailed if view.results.models[name].slices]
    if not models:
        return []
    count = sum(map(len, view.results.models[models[0]].slices.values()))
    blocks: list[Block] = [
        Text(
            "The weakest come first. A slice is called worse only if its gap to the other rows is too large for "
            "chance, after "
            f"allowing for how many slices were looked at ({count:,}). Very small slices are not judged."
        )
    ]
    for model in models:
        for name, own in view.results.models[model].slices.items():
            title = f"{view.who(model)} by {isolated(name)}"
            if model == models[0] or any(found.worse_on for found in own.values()):
                blocks.append(Group([Heading(title), *_table(view, name, own)], "keep" if view.paper else "flow"))
            elif not view.paper:
                blocks.append(Group(_table(view, name, own), "folded", title))
    if view.paper and len(models) > 1:
        blocks.append(
            note("For the other models, only slicings with a worse slice are shown. The HTML report has the rest.")
        )
    return blocks


def _table(view: View, name: str, own: Mapping[str, SliceResult]) -> list[Block]:
    values = sorted(own, key=lambda value: slice_order(own[value]))
    shown = values[:_ON_PAPER] if view.paper else values
    others = [
        m for m in dict.fromkeys([view.results.metric, *["recall"] * bool(view.positive)]) if m != "accuracy"
    ] or ["macro_f1"]
    scale, bars = view.bars([own[value].metrics["accuracy"] for value in shown])
    rows = []
    for value, bar in zip(shown, bars, strict=True):
        found = own[value]
        verdict = words("Too small to judge", "muted") if found.too_small else words("")
        if found.worse_on:
            verdict = words("▼ Worse" + " recall" * (found.worse_on == ["recall"]), "bad")
        cells = [words(isolated(value)), Cell(f"{found.n:,}"), view.cell(found.metrics["accuracy"]), bar]
        cells += [view.cell(found.metrics.get(metric), metric) for metric in others]
        rows.append(Row([*cells, verdict], "behind" if found.too_small else ""))
    head = [
        words(name),
        Cell("Rows"),
        Cell(view.title("accuracy"), f"{view.level} interval"),
        scale,
        *(Cell(view.title(m)) for m in others),
        words("Against the rest"),
    ]
    more = [note(f"The {len(shown)} weakest of {len(values):,}. The HTML report and the exports have them all.")] * (
        len(shown) < len(values)
    )
    undefined = any((e := own[value].metrics.get(metric)) and e.value is None for value in shown for metric in others)
    return [
        Table(head, rows, f"Results by {name}", style="dense"),
        *more,
        *[note("– Undefined: the slice lacks the rows that this figure needs.")] * undefined,
    ]
