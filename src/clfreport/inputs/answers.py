"""How a source gives its answer for a row: as one text in the engine, and as labels in Python."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress
from typing import NamedTuple

from clfreport.config.schema import Config, Model, Source
from clfreport.engines.base import Engine
from clfreport.engines.table import Column, Table
from clfreport.errors import InputError, Key
from clfreport.inputs.grid import cell_text
from clfreport.inputs.labels import GAPS, JOINT, NOT_POSITIVE, POSITIVE
from clfreport.inputs.names import label_column
from clfreport.text import clean, loose, shorten

Split = Callable[[str], list[str]]
_FLAGS = {"1": True, "true": True, "yes": True, "y": True, "x": True}
_FLAGS |= {"0": False, "false": False, "no": False, "n": False, "": False}


class Answer(NamedTuple):
    sql: str
    split: Split | None = None
    """For a multilabel task, the labels in one text."""
    column: Column | None = None
    declared: Sequence[str] = ()
    """The classes that its columns name."""


class Scores(NamedTuple):
    """A model's score columns and their classes. One column alone is the positive class's."""

    labels: list[str]
    sql: list[str]
    logits: bool
    declared_probabilities: bool
    predicts: bool
    threshold: float | None


def column_names(given: str | Sequence[str] | Mapping[str, str] | None) -> list[str]:
    """The columns in a setting that is one name, a list, or a mapping of label to column."""
    return list(given.values() if isinstance(given, Mapping) else [given] if isinstance(given, str) else given or ())


def label_answer(engine: Engine, table: Table, source: Source, config: Config, key: Key) -> Answer:
    role = "prediction" if isinstance(source, Model) else "truth"
    flags = source.columns or (config.multilabel and not source.column and _is_matrix(table) and table.headers)
    if flags:
        columns = [table.column(name, (*key, "columns")) for name in column_names(flags)]
        labels = _matrix_labels(table, config) if _is_matrix(table) and not source.columns else list(flags)
        return _flags(engine, list(map(engine.text, columns)), labels, table.name)
    if not source.column and _is_matrix(table):
        raise InputError(
            f"{table.name} has {len(table.columns)} values a row. Set `scores: all` if they are scores, or "
            "`task: multilabel` if they are 0 and 1.",
            key,
        )
    column = label_column(table, source.column, role, key)
    if column.kind == "list" and not config.multilabel:
        raise InputError(f"the column '{column.header}' of {table.name} holds lists. Set `task: multilabel`.", key)
    return Answer(engine.text(column), _split_list(source.separator, key) if config.multilabel else None, column)


def score_columns(engine: Engine, table: Table, model: Model, config: Config, key: Key) -> Scores:
    given, key = model.scores, (*key, "scores")
    if given == "all" and len(table.columns) > 1:
        headers = [header for header in table.headers if header and header != (model.id or config.id)]
        given = dict(zip(_matrix_labels(table, config) if _is_matrix(table) else headers, headers, strict=True))
    if isinstance(given, str):
        given = {config.positive or "": table.headers[0] if given == "all" else given}
    columns = given if isinstance(given, dict) else {name: name for name in given or ()}
    return Scores(
        list(columns),
        [engine.number(table.column(name, key)) for name in columns.values()],
        logits=model.score_type == "logits",
        declared_probabilities=model.score_type == "probabilities",
        predicts=not (model.column or model.columns),
        threshold=config.threshold if model.threshold is None else model.threshold,
    )


def score_answer(engine: Engine, scores: Scores, values: Sequence[str], config: Config, key: Key) -> Answer:
    """The prediction that scores make: those at or above the threshold, else the top one."""
    cut = 0.5 if scores.threshold is None else scores.threshold
    if scores.logits:
        if not 0 < cut < 1:
            raise InputError("with logits, `threshold` is a probability between 0 and 1.", key)
        cut = math.log(cut / (1 - cut))
    if config.multilabel:
        flags = [f"CASE WHEN {value} >= {engine.real(cut)} THEN '1' ELSE '0' END" for value in values]
        return _flags(engine, flags, scores.labels, "")
    if len(values) > 1 and scores.threshold is None:
        return Answer(engine.at_top(values, scores.labels))
    at = 0
    if len(values) > 1:
        places = [i for i, label in enumerate(scores.labels) if loose(label) == loose(config.positive or "1")]
        if len(values) > 2 or not places:
            raise InputError("`threshold` needs a multilabel task, or two classes and `positive`.", key)
        at = places[0]
    value = f"{values[at]} - {values[1 - at]}" if scores.logits and len(values) > 1 else values[at]
    return Answer(f"CASE WHEN {value} >= {engine.real(cut)} THEN '{POSITIVE}' ELSE '{NOT_POSITIVE}' END")


def _is_matrix(table: Table) -> bool:
    return len(table.columns) > 1 and table.headers == [str(i) for i in range(len(table.columns))]


def _matrix_labels(table: Table, config: Config) -> list[str]:
    """An array's columns are the classes 0, 1, 2 and on, or else `classes` in order."""
    classes = config.classes or []
    by_order = len(classes) == len(table.columns) and set(classes) != set(table.headers)
    return classes if by_order else table.headers


def _flags(engine: Engine, texts: Sequence[str], labels: Sequence[str], source: str) -> Answer:
    """A column of 0 and 1 for each label."""

    @cache
    def is_set(cell: str) -> bool:
        return _FLAGS[loose(cell)]

    def split(text: str) -> list[str]:
        cells = text.split(JOINT)
        try:
            return list(compress(labels, map(is_set, cells)))
        except KeyError:
            label, cell = next(pair for pair in zip(labels, cells, strict=False) if loose(pair[1]) not in _FLAGS)
        hint = "Fill the gap, or leave it blank." if clean(cell) in GAPS else "Name scores under `scores`."
        raise InputError(f"the column '{label}' of {source} holds '{shorten(cell)}', not 0 or 1. {hint}")

    return Answer(engine.joined(texts, JOINT), split, declared=labels)


def _split_list(separator: str | None, key: Key) -> Split:
    def split(text: str) -> list[str]:
        text = text.strip()
        if text[:1] + text[-1:] == "[]":
            with suppress(ValueError):
                return [cell_text(item) for item in json.loads(text)]
        if re.fullmatch(r"""[\[{(]\s*(['"].*)?[\]})]""", text, re.DOTALL):  # as Python prints a list
            return [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", text)]
        if separator is None and (mark := re.search("[|;,]", text)):
            raise InputError(f"'{shorten(text)}' may hold several labels. Set `separator`, such as '{mark[0]}'.", key)
        return text.split(separator) if separator else [text]

    return split
