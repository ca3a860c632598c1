"""The gates: what was needed, what was measured, and whether it was met."""

from collections.abc import Sequence

from clfreport.metrics import catalog
from clfreport.report.blocks import Block, Cell, Row, Table, note, words
from clfreport.report.view import DASH, View
from clfreport.report.wording import requirement
from clfreport.results import GateResult

ON_PAGE_ONE = 4
_ON_PAPER = 60
_OUTCOMES = {False: ("✗ Not met", "bad"), None: ("– Not judged", "muted"), True: ("✓ Met", "good")}


def build(view: View) -> list[Block]:
    gates = ordered(view)
    if len(gates) <= ON_PAGE_ONE and len(headline_gates(view)) == len(gates) and not view.options.sections:
        return []  # page one has them all
    shown = gates[:_ON_PAPER] if view.paper else gates
    more = [note(f"The HTML report and results.json hold {len(gates) - len(shown):,} more.")] * (
        len(shown) < len(gates)
    )
    return [table(view, shown), *more] if gates else []


def ordered(view: View) -> list[GateResult]:
    """Failed first, then those not judged; within each by the ranking, and the widest miss first."""
    place = {model: i for i, model in enumerate(view.order)}
    return sorted(
        view.results.gates, key=lambda gate: (list(_OUTCOMES).index(gate.passed), place[gate.model], -_miss(gate))
    )


def _miss(gate: GateResult) -> float:
    return abs((gate.tested or 0) - gate.limit) if gate.passed is False else 0


def headline_gates(view: View) -> list[GateResult]:
    """Every failure, and for each other requirement the nearest that its best model came to failing."""
    gates = ordered(view)
    chosen: dict[tuple[int, str], GateResult] = {}
    failed = {(gate.gate, gate.kind, gate.model) for gate in gates if gate.passed is False}
    place = {model: i for i, model in enumerate(view.order)}
    for gate in sorted(gates, key=lambda g: (place[g.model], g.tested is None, abs((g.tested or 0) - g.limit))):
        if (gate.gate, gate.kind, gate.model) not in failed:
            chosen.setdefault((gate.gate, gate.kind), gate)
    return [gate for gate in gates if gate.passed is False or chosen.get((gate.gate, gate.kind)) is gate]


def table(view: View, gates: Sequence[GateResult]) -> Table:
    several = len(view.order) > 1
    head = [words("Requirement"), *[words("Model")] * several, Cell("Needed"), Cell("Measured"), words("Result")]
    rows = []
    for gate in gates:
        outcome, style = _OUTCOMES[gate.passed]
        remark = "; ".join(filter(None, [gate.note, f"{gate.failed_runs} runs in a row" * (gate.failed_runs > 1)]))
        cells = [words(requirement(view, gate)), *[words(view.who(gate.model))] * several, *figures(view, gate)]
        rows.append(Row([*cells, Cell(outcome, remark, f"words stacked {style}")]))
    return Table(head, rows, "Requirements")


def figures(view: View, gate: GateResult) -> tuple[Cell, Cell]:
    """Needed and measured, with enough digits that a miss never looks like a match."""
    metric = gate.metric

    def hidden(more: int) -> bool:
        rounded = abs(round(gate.limit, view.options.digits + more) - gate.limit) > 1e-12
        return rounded or (
            gate.passed is False and view.number(gate.tested, metric, more) == view.number(gate.limit, metric, more)
        )

    more = next((more for more in range(7) if not hidden(more)), 7)
    limit, value, tested = (view.number(number, metric, more) for number in (gate.limit, gate.value, gate.tested))
    if gate.kind != "max_drop":
        needed = Cell(f"{'≥' if gate.kind == 'min' else '≤'} {limit}", "with confidence" * gate.confident, "stacked")
        worse_end = gate.confident and gate.tested is not None
        return needed, Cell(value, f"could be {tested}" * worse_end, "stacked")
    word = "drop" if catalog.metric(metric).higher_is_better else "rise"
    versus = {"previous": "the previous run", "best": "the best run"}.get(gate.versus or "", gate.versus)
    needed = Cell(f"{word} ≤ {limit}", f"against {versus}", "stacked")
    if gate.tested is None:
        return needed, Cell(DASH if gate.value is None else value)
    measured = f"{word} {'up to ' * gate.confident}{tested}" if gate.tested > 0 else f"no {word}"
    return needed, Cell(
        measured, f"{view.number(gate.reference, metric)} → {view.number(gate.value, metric)}", "stacked"
    )


def in_words(view: View, gate: GateResult) -> str:
    """One gate on one line."""
    needed, measured = (f"{cell.text} ({cell.note})" if cell.note else cell.text for cell in figures(view, gate))
    return f"{gate.model}, {requirement(view, gate)}: needed {needed}, measured {measured}" + f"; {gate.note}" * bool(
        gate.note
    )
