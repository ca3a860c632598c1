"""The short ranking that the command prints."""

import re
from collections.abc import Sequence
from pathlib import Path

from clfreport.report.sections import requirements
from clfreport.report.sections.summary import standing
from clfreport.report.verdict import verdict
from clfreport.report.view import View
from clfreport.results import Evaluation

_LINES = 10


def summary(results: Evaluation, paths: Sequence[Path] = ()) -> str:
    view = View(results, paper=False)
    shown = view.order[:_LINES]
    width = max(len(view.who(model)) for model in shown)
    lines = [verdict(view)[0], "", f"  {'':{width}}  {view.title(results.metric)}, {view.level} interval"]
    for model in shown:
        value, span, *_ = view.cell(results.models[model].metrics[results.metric], results.metric)
        lines.append(
            f"  {view.who(model):{width}}  {value}  {span}  {standing(view, model) * (len(shown) > 1)}".rstrip()
        )
    lines += [f"  and {len(view.order) - _LINES} more"] * (len(view.order) > _LINES)
    failed = [gate for gate in requirements.ordered(view) if gate.passed is False]
    lines += [""] * bool(failed or results.notices)
    lines += [f"Not met: {requirements.in_words(view, gate)}" for gate in failed[:_LINES]]
    lines += [f"Not met: {len(failed) - _LINES} more"] * (len(failed) > _LINES)
    lines += [f"Note: {notice}" for notice in results.notices]
    lines += ["", *(f"Wrote {path}" for path in paths)] if paths else []
    return "\n".join(re.sub("[\x00-\x1f\x7f-\x9f\u2068\u2069]", "", line) for line in lines)
