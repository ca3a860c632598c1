"""The audit over time: the trend, what changed since the previous run, and the mix of classes."""

from collections.abc import Mapping
from datetime import date

from clfreport.report.blocks import Block, Cell, Group, Heading, Lines, Row, Series, Table, note, words
from clfreport.report.view import View, percent
from clfreport.report.wording import beyond_chance, long_date
from clfreport.results import Change, Estimate, Past

_LISTED = 8


def build(view: View) -> list[Block]:
    past, metric = view.results.history, view.results.metric
    if not past or not past.trend:
        return []
    key = note(f"Bands are {view.level} intervals.")
    blocks: list[Block] = []
    if lines := {model: past.trend[model] for model in view.detailed if model in past.trend}:
        blocks.append(Group([Heading(f"{view.title(metric)} by run"), key, _chart("trend", view.title(metric), lines)]))
    if lines := {f"{name}: {value}": line for name, own in past.slice_trend.items() for value, line in own.items()}:
        blocks.append(
            Group(
                [
                    Heading(f"{view.who(view.leader)}: its weakest slices by run"),
                    _chart("slice-trend", view.title("accuracy"), lines),
                ]
            )
        )
    rows = [
        _row(view, f"{view.who(model)}: " * (len(view.order) > 1) + view.title(name), change, name)
        for model in view.detailed
        for name, change in past.changes.get(model, {}).items()
        if model == view.leader or name == metric
    ]
    if rows:
        since = long_date(max(past.previous.values()))
        blocks.append(Group([Heading(f"Since the run of {since}"), _table("Metric", rows)]))
    return [*blocks, *_classes(view, past), *_mix(view, past)]


def _chart(name: str, title: str, lines: Mapping[str, Mapping[str, Estimate]]) -> Lines:
    series = []
    for label, line in lines.items():
        points = [
            (date.fromisoformat(day).toordinal(), e.value, e.low, e.high)
            for day, e in line.items()
            if e.value is not None
        ]
        series += [Series(label, *zip(*points, strict=True))] if points else []
    days = sorted({day for line in lines.values() for day in line})
    first, last = (date.fromisoformat(days[at]).toordinal() for at in (0, -1))
    ticks: list[tuple[float, str]] = []
    for day in reversed(days):
        at = date.fromisoformat(day).toordinal()
        ticks += [(at, day)] if not ticks or ticks[-1][0] - at >= (last - first) / 7 else []
    return Lines(name=name, label=f"{title} by run", across="", up=title, series=series, markers=True, ticks=ticks)


def _classes(view: View, past: Past) -> list[Block]:
    changes = past.class_changes.get(view.leader, {})
    gaps = {
        c: one.after.value - one.before.value
        for c, one in changes.items()
        if one.after.value is not None and one.before.value is not None
    }
    moved = sorted(sorted(gaps, key=lambda label: -abs(gaps[label]))[:_LISTED], key=gaps.__getitem__)
    rows = [_row(view, view.name(label), changes[label], "recall") for label in moved]
    key = (
        "The classes that moved most. " * (len(moved) < len(gaps))
        + "Among many classes, one in twenty passes for more than chance by luck."
    )
    return (
        [Group([Heading(f"{view.who(view.leader)}: recall by class"), _table("Class", rows), note(key)])]
        if rows
        else []
    )


def _mix(view: View, past: Past) -> list[Block]:
    if not past.mix_shifted:
        return [note("The mix of classes has not clearly shifted since the previous run.")] if past.mix else []
    shifted = sorted(past.mix_shifted, key=lambda label: -abs(past.mix[label][1] - past.mix[label][0]))[:_LISTED]
    rows = [Row([words(view.name(label)), *(Cell(percent(share)) for share in past.mix[label])]) for label in shifted]
    table = Table([words("Share of the rows"), Cell("Then"), Cell("Now")], rows, "Mix of classes", style="narrow")
    return [
        Group(
            [
                Heading("Shifts in the mix of classes"),
                table,
                note("A shift can move a score although the model is unchanged."),
            ]
        )
    ]


def _row(view: View, name: str, change: Change, metric: str) -> Row:
    before, after = change.before.value, change.after.value
    gap = Cell(view.number(None if before is None or after is None else round(after - before, 12), metric, signed=True))
    verdict = (
        words("More than chance", "strong")
        if beyond_chance(change)
        else words("Could be chance" * (before != after), "muted")
    )
    return Row([words(name), view.cell(change.before, metric), view.cell(change.after, metric), gap, verdict])


def _table(subject: str, rows: list[Row]) -> Table:
    return Table(
        [words(subject), Cell("Then"), Cell("Now"), Cell("Change"), words("The change is")],
        rows,
        "Changes",
        style="dense",
    )
