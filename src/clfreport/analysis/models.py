"""From coded counts to each model's results, the ranking metric, and the tests between models."""

from typing import NamedTuple

import numpy as np

from clfreport.analysis import boards, slices
from clfreport.analysis.boards import Figures
from clfreport.analysis.comparison import compare
from clfreport.analysis.plan import Plan
from clfreport.config.schema import Config
from clfreport.counting.coding import Coded
from clfreport.counting.rows import Rows
from clfreport.errors import InputError, Key
from clfreport.metrics import catalog
from clfreport.metrics.cells import IS_FP
from clfreport.progress import Progress
from clfreport.results import Comparison, Metrics, ModelResult, ScoreDetail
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
    details: dict[int, ScoreDetail] = {}
    of_scores: list[tuple[Measured, str]] = []
    for m, model in enumerate(rows.aligned.models if rows else ()):
        if rows and model.scores:
            from clfreport.analysis.scores import ScorePass
            from clfreport.counting.scores import prepare

            progress(f"Ranking the scores of {model.name}")
            scored = prepare(rows, m)
            overall = ScorePass(rows, scored, whole, slice(m, m + 1), "0", metric if len(coded.names) > 1 else "")
            for i, (names, figures) in enumerate(slicings.values()):
                ScorePass(rows, scored, figures, slice(m * len(names), (m + 1) * len(names)), f"v{i}")
            details[m] = overall.detail
            of_scores += [(overall.measured[metric], overall.influence)] if metric in overall.measured else []
            if not scored.probabilities and not config.multilabel:
                notices.append(
                    f"The scores of {model.name} are not probabilities, so they get ranking metrics only. "
                    "`score_type: logits` would add log loss and calibration."
                )
    models = {}
    for m, name in enumerate(coded.names):
        board, cells = whole.boards[m], coded.cells.select(m, m + 1)
        require(board.metrics, metric, name, ("metric",))
        unusual = plan.listed is not None or cells.counts[IS_FP][cells.support == 0].any()
        models[name] = ModelResult(
            n=board.n,
            metrics=board.metrics,
            per_class=board.per_class,
            per_coarse_class=board.per_coarse_class,
            slices=slices.slice_results(m, slicings) if m < coded.paired else {},
            matrix=boards.matrix(cells, plan.weighted),
            answers=coded.answers[m],
            paired=m < coded.paired,
            sklearn_default=boards.sklearn_default(cells, board.metrics) if unusual else {},
            averaged_strays=boards.averaged_strays(cells, plan),
            row_totals=boards.row_totals(cells, plan),
            scores=details.get(m),
        )
    if of_scores:
        value, variance, step = np.concatenate([one[:3] for one, _ in of_scores], axis=1)
        whole.measured[metric] = Measured(value, variance, step, most=max(float(one.most) for one, _ in of_scores))
    progress("Comparing the models")
    comparisons = compare(rows, coded.names, whole, tested, [query for _, query in of_scores])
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
        need = "one label a row, and `scores` " + (
            "for more classes than that" if "top_" in base else "that are probabilities"
        )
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
