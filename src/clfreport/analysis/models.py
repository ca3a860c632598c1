"""From coded counts to each model's results, the ranking metric, and the tests between models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from clfreport.analysis import boards, slices
from clfreport.analysis.boards import Figures
from clfreport.analysis.comparison import compare
from clfreport.analysis.plan import Plan
from clfreport.analysis.scores import ScorePass
from clfreport.config.schema import Config
from clfreport.counting.coding import Coded
from clfreport.counting.rows import Rows
from clfreport.counting.scores import prepare
from clfreport.errors import InputError, Key
from clfreport.metrics import catalog
from clfreport.metrics.cells import IS_FP
from clfreport.progress import Progress
from clfreport.results import Comparison, Metrics, ModelResult, ScoreDetail, SliceResult
from clfreport.statistics.intervals import Measured
from clfreport.text import series


class Analysis(NamedTuple):
    metric: str
    models: dict[str, ModelResult]
    majority: Metrics
    comparisons: list[Comparison]
    groups: int | None
    notices: list[str]


def analyse(rows: Rows | None, coded: Coded, plan: Plan, config: Config, progress: Progress) -> Analysis:
    metric, notices = _ranking_metric(coded, config)
    tested = list(dict.fromkeys([metric, config.metric or "macro_f1", "accuracy"]))
    whole = Figures(coded.cells, plan, tested)
    slicings = {
        name: (s.names, Figures(s.cells, plan, slices.TESTED, in_slices=True)) for name, s in coded.slices.items()
    }
    passes = _score_passes(rows, whole, list(slicings.values()), metric, progress) if rows else {}
    models = {}
    for m, name in enumerate(coded.names):
        require(whole.boards[m].metrics, metric, name, ("metric",))
        own_slices = slices.slice_results(m, slicings) if m < coded.paired else {}
        models[name] = _model(m, coded, whole, own_slices, passes[m].detail if m in passes else None)
    notices += [
        f"The scores of {coded.names[m]} are not probabilities, so they get ranking metrics only. "
        "`score_type: logits` would add log loss and calibration."
        for m, done in passes.items()
        if not done.detail.probabilities and not config.multilabel
    ]
    of_scores = [done for done in passes.values() if metric in done.measured]
    if measured := [done.measured[metric] for done in of_scores]:
        value, variance, step = np.concatenate([one[:3] for one in measured], axis=1)
        whole.measured[metric] = Measured(value, variance, step, most=max(float(one.most) for one in measured))

    progress("Comparing the models")
    comparisons = compare(rows, coded.names, whole, tested, [done.influence for done in of_scores])
    if coded.paired < len(models) > 1:
        notices.append(_unpaired_notice(models))
    place = {name: i for i, name in enumerate(config.models)}
    shown = [metric, *catalog.HEADLINES]
    return Analysis(
        metric,
        {name: models[name] for name in config.models},
        boards.majority(coded.cells.select(0, 1), plan, dict.fromkeys(shown)),
        [test if place[test.a] < place[test.b] else test.turned() for test in comparisons],
        None if whole.groups is None else int(whole.groups[0]),
        notices,
    )


def _score_passes(
    rows: Rows, whole: Figures, slicings: Sequence[tuple[list[str], Figures]], metric: str, progress: Progress
) -> dict[int, ScorePass]:
    """Adds the metrics of scores to the boards. Returns each scored model's pass over all rows."""
    passes = {}
    for m, model in enumerate(rows.aligned.models):
        if model.scores:
            progress(f"Ranking the scores of {model.name}")
            scored = prepare(rows, m)
            passes[m] = ScorePass(rows, scored, whole, slice(m, m + 1), "0", metric if len(whole.boards) > 1 else "")
            for i, (names, figures) in enumerate(slicings):
                ScorePass(rows, scored, figures, slice(m * len(names), (m + 1) * len(names)), f"v{i}")
    return passes


def _model(
    m: int, coded: Coded, whole: Figures, own_slices: dict[str, dict[str, SliceResult]], scores: ScoreDetail | None
) -> ModelResult:
    board, cells, plan = whole.boards[m], coded.cells.select(m, m + 1), whole.plan
    unusual = plan.listed is not None or cells.counts[IS_FP][cells.support == 0].any()
    return ModelResult(
        **asdict(board),
        slices=own_slices,
        matrix=boards.matrix(cells, plan.weighted),
        answers=coded.answers[m],
        paired=m < coded.paired,
        sklearn_default=boards.sklearn_default(cells, board.metrics) if unusual else {},
        averaged_strays=boards.averaged_strays(cells, plan),
        row_totals=boards.row_totals(cells, plan),
        scores=scores,
    )


def require(metrics: Metrics, name: str, model: str, key: Key) -> None:
    """Refuses a metric that this run does not have, and says what it would take."""
    if name in metrics:
        return
    found = catalog.metric(name.removeprefix(catalog.COARSE))
    base = found.base or found.name
    if name.startswith(catalog.COARSE):
        need = "`class_groups`, and a metric of counts that covers all classes"
    elif found.over == "class" and catalog.per_class(base) and f"macro_{base}" in metrics:
        need = f"a class (`positive`, or `class` in a gate), or an average such as macro_{base}"
    elif base in catalog.RANKED:
        need = "`scores`" + (", and has no samples average" if found.average == "samples" else "")
    elif base in catalog.OF_SCORES:
        kind = "for more classes than that" if "top_" in base else "that are probabilities"
        need = f"one label a row, and `scores` {kind}"
    elif base == "hamming_loss" or found.average == "samples":
        need = "`task: multilabel`"
    else:
        needs = dict.fromkeys(catalog.OF_ROWS, "`ordered: true`") | {"expected_cost": "`costs`"}
        need = needs.get(base, "one label a row")
    raise InputError(f"{model} has no {name}, which needs {need}.", key)


def _ranking_metric(coded: Coded, config: Config) -> tuple[str, list[str]]:
    rows = coded.cells.by_part(coded.cells.rows)
    shy = [name for name, answers, n in zip(coded.names, coded.answers, rows, strict=True) if answers.invalid * 100 > n]
    if config.multilabel and shy:
        return config.metric or "macro_f1", [
            f"In over 1% of rows, {series(shy)} gave no answer or a label that is not in the truth. Such labels count "
            "against exact match, Hamming loss and the samples averages, but lie outside the other averages."
        ]
    if config.metric or not shy:
        return config.metric or "macro_f1", []
    return "balanced_accuracy", [
        f"Models are ranked by balanced accuracy, not macro F1, because over 1% of the answers of {series(shy)} are "
        "blank or no class. F1 and precision reward not answering; balanced accuracy does not."
    ]


def _unpaired_notice(models: dict[str, ModelResult]) -> str:
    matrices = [name for name, model in models.items() if not model.paired]
    supports = {tuple(result.support for result in model.per_class.values()) for model in models.values()}
    return (
        f"Only a finished matrix is known of {series(matrices)}, so tests that involve "
        f"{'it' if len(matrices) == 1 else 'them'} are unpaired, and need a wider gap to call a difference."
    ) + (" The models' class totals differ, so they were not scored on the same rows." if len(supports) > 1 else "")
