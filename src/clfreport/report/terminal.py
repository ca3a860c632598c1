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
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2068\u2069]")


def summary(results: Evaluation, paths: Sequence[Path] = ()) -> str:
    view = View(results, paper=False)
    paragraphs = [
        verdict(view)[:1],
        _ranking(view),
        [*_failures(view), *(f"Note: {notice}" for notice in results.notices)],
        [f"Wrote {path}" for path in paths],
    ]
    return "\n\n".join("\n".join(_CONTROLS.sub("", line) for line in lines) for lines in paragraphs if lines)


def _ranking(view: View) -> list[str]:
    metric, shown = view.results.metric, view.order[:_LINES]
    width = max(len(view.who(model)) for model in shown)
    lines = [f"  {'':{width}}  {view.title(metric)}, {view.level} interval"]
    for model in shown:
        value, span, *_ = view.cell(view.results.models[model].metrics[metric], metric)
        place = standing(view, model) if view.several else ""
        lines.append(f"  {view.who(model):{width}}  {value}  {span}  {place}".rstrip())
    if len(view.order) > _LINES:
        lines.append(f"  and {len(view.order) - _LINES} more")
    return lines


def _failures(view: View) -> list[str]:
    failed = [gate for gate in requirements.ordered(view) if gate.passed is False]
    texts = [requirements.in_words(view, gate) for gate in failed[:_LINES]]
    if len(failed) > _LINES:
        texts.append(f"{len(failed) - _LINES} more")
    return [f"Not met: {text}" for text in texts]
