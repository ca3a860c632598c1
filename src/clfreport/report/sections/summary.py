"""Page one, which stands alone: which model, how sure, is it good enough, and where does it fail?"""

from clfreport.metrics import catalog
from clfreport.report import verdict, wording
from clfreport.report.blocks import Block, Bullets, Cell, Heading, Row, Table, Verdict, note, words
from clfreport.report.sections import requirements
from clfreport.report.view import NO_BAR, View, amount, percent
from clfreport.results import Estimate
from clfreport.text import shorten

RANKED = 5
WEAKEST = 4


def build(view: View) -> list[Block]:
    results = view.results
    headline, *rest = verdict.verdict(view)
    failed = any(gate.passed is False for gate in results.gates)
    if failed:  # bad news goes in the headline
        news = verdict.requirements(view)
        headline, rest = " ".join([headline, *news]), rest[: -len(news)]
    blocks: list[Block] = [Verdict(headline, " ".join(rest), alarm=failed)]
    gates: list[Block] = []
    if results.gates:
        shown = requirements.headline_gates(view)
        gates = [Heading("Requirements"), requirements.table(view, shown[: requirements.ON_PAGE_ONE])]
        if hidden := sum(gate.passed is False for gate in shown[requirements.ON_PAGE_ONE :]):
            gates.append(note(f"{hidden:,} more not met."))
    models = [
        m for i, m in enumerate(view.order) if i < RANKED + (len(view.order) == RANKED + 1) or m == results.baseline
    ]
    notes = [wording.metric_in_brief(view), wording.close_race(view), wording.other_leaders(view)]
    title = (
        "Score"
        if len(models) == 1
        else "Ranking"
        if models == view.order
        else f"Ranking: the top of {len(view.order)} models"
    )
    scores = [Heading(title), ranking(view, models), note(" ".join(filter(None, notes)))]
    blocks += [*gates, *scores] if failed else [*scores, *gates]
    if points := wording.failings(view):
        blocks += [Heading(f"Where {view.who(view.leader)} goes wrong"), Bullets(points)]
    if points := wording.changes(view):
        blocks += [Heading("What changed"), Bullets(points)]
    elif len(view.classes) > 2 and view.best.metrics["accuracy"].value != 1 and len(results.gates) <= 2:
        blocks.append(_weakest(view))
    return blocks


def _weakest(view: View) -> Table:
    """The leader's weakest classes, in words that need no glossary."""
    rows = []
    for label in view.weakest(view.best)[:WEAKEST]:
        found = view.best.per_class[label]
        shares = (found.metrics[name].value for name in ("recall", "precision"))
        cells = [Cell("never named" if share is None else percent(share)) for share in shares]
        rows.append(
            Row([words(shorten(view.name(label), 50)), Cell(amount(found.support)), Cell(amount(found.fn)), *cells])
        )
    head = [words("Weakest classes"), *map(Cell, (view.rows.capitalize(), "Missed", "Found", "Right when named"))]
    return Table(head, rows, "Weakest classes")


def ranking(view: View, models: list[str]) -> Table:
    results, metric = view.results, view.results.metric
    estimates = [results.models[model].metrics[metric] for model in models]
    scale, bars = view.bars(estimates, metric)
    several, second = len(view.order) > 1, "accuracy" if metric != "accuracy" else "macro_f1"

    def beside(found: Estimate | None) -> Cell:
        share = found.value if found and second == "accuracy" else None
        return view.cell(found, second, interval=False) if share is None else Cell(percent(share))

    rows = []
    for model, estimate, bar in zip(models, estimates, bars, strict=True):
        place, tied = view.order.index(model), results.ranking[view.order.index(model)].tied_with_best
        name = Cell(
            f"{place + 1}.\u00a0" * several + view.who(model), "baseline" * (model == results.baseline), "words"
        )
        cells = [name, view.cell(estimate, metric, style="strong"), bar, beside(results.models[model].metrics[second])]
        rows.append(Row([*cells, *([words(standing(view, model))] if several else [])], "" if tied else "behind"))
    foot = []
    if "accuracy" in results.majority:
        always = [
            words("Always the commonest answer"),
            view.cell(results.majority.get(metric), metric),
            NO_BAR,
            beside(results.majority.get(second)),
        ]
        foot = [Row([*always, *([words("For reference")] if several else [])], "reference")]
    right = "Fully right" if view.multilabel else "Rows right"
    head = [
        words("Model"),
        Cell(view.title(metric), f"{view.level} interval"),
        scale,
        Cell(right if second == "accuracy" else view.title(second)),
    ]
    return Table([*head, *([words("Against the best")] if several else [])], rows, "Ranking", foot)


def standing(view: View, model: str) -> str:
    results = view.results
    if results.models[model].metrics[results.metric].value is None:
        return "Undefined"
    if model == view.leader:
        return "Highest" if catalog.metric(results.metric).higher_is_better else "Best"
    return "Too close to call" if results.ranking[view.order.index(model)].tied_with_best else "Clearly behind"
