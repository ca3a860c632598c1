"""The aligned table: for each row its truth, each model's answer, and what weighs, groups and slices it.

Its columns are t, p0, p1 and on; s0 and on for slices; z0_0 and on for scores; g for the group; and
n, w and w2 for how many rows it stands for, their weight, and their squared weight.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from clfreport.config.schema import Config, Model, Source
from clfreport.engines.base import Engine, chained
from clfreport.engines.table import Table, folded
from clfreport.errors import InputError, Key
from clfreport.inputs import pairing
from clfreport.inputs.answers import Answer, Scores, label_answer, score_answer, score_columns
from clfreport.inputs.feeds import Feed, joined
from clfreport.inputs.filters import condition
from clfreport.inputs.labels import ABSENT, JOINT, MARK, true_label
from clfreport.inputs.names import usual
from clfreport.inputs.slicing import slice_sql
from clfreport.inputs.sources import Sources
from clfreport.results import Pairing
from clfreport.text import loose, plural, shorten


class RowModel(NamedTuple):
    name: str
    answer: Answer
    scores: Scores | None
    feed: Feed


class Aligned(NamedTuple):
    relation: str
    table: Table
    truth: Answer
    models: list[RowModel]
    feeds: list[Feed]
    paired_by: Pairing


def align(sources: Sources, config: Config) -> Aligned:
    assert config.truth
    engine, feeds = sources.engine, _Feeds(sources, config)
    home = feeds.of(config.truth, ("truth",))
    truth = label_answer(engine, home.table, config.truth, config, ("truth",))
    home.truth, columns = truth.sql, {"t": home.take(truth.sql)}
    home.labels.add(truth.sql)
    _once_for_each_id(sources, home, config)
    models = [_model(feeds, name, model, config) for name, model in config.models.items() if model.matrix is None]
    for model in models:
        if model.feed is not home:
            model.feed.truth = _truth_copy(engine, model.feed, config.models[model.name], config, truth)
    for i, parts in enumerate(config.slicings.values()):
        columns[f"s{i}"] = home.take(slice_sql(engine, home.table, parts, ("slices", i)))
    if config.group:
        columns["g"] = home.take(engine.trimmed(engine.text(home.table.column(config.group, ("group",)))))
    weight = home.take(engine.number(home.table.column(config.weight, ("weight",)))) if config.weight else ""
    named_by = home.id or next(iter(usual(home.table, "id")), None)
    if config.report.misclassified and named_by:
        columns["id"] = home.take(engine.text(named_by))

    every = list(feeds.all.values())
    paired_by = _pair(engine, every, config)
    for m, model in enumerate(models):
        absent = f"CASE WHEN {model.feed.alias}.k IS NULL THEN '{ABSENT}' ELSE {model.answer.sql} END"
        columns[f"p{m}"] = absent if model.feed.may_lack_rows else model.answer.sql
        columns |= {f"z{m}_{k}": sql for k, sql in enumerate(model.scores.sql if model.scores else ())}
    if config.report.misclassified and not named_by:
        if not home.table.ordered:
            raise InputError("a list of misclassified rows needs an `id`.", ("report", "misclassified"))
        columns["id"] = f"CAST({f'{home.alias}.r + 1' if paired_by else 'ROW_NUMBER() OVER ()'} AS TEXT)"
    if clash := _clashes(every):
        columns["clash"] = clash

    scored = any(model.scores for model in models)
    reused = len(models) > 1 or scored or bool(clash or config.group or config.weight) or "id" in columns
    # With few columns most rows are alike, and one row can stand for many.
    merged = reused and not scored and "id" not in columns and len(columns) <= 6
    relation = _select(engine, columns, weight, joined(every), merged)
    relation = engine.keep(relation, numbered=scored) if reused else f"({relation})"
    if clash:
        _check_truths(engine, relation, every, truth, config)
    return Aligned(relation, home.table, truth, models, every, paired_by)


class _Feeds:
    """One feed for each table and filter."""

    def __init__(self, sources: Sources, config: Config) -> None:
        self.sources, self.config = sources, config
        self.all: dict[tuple[str, str], Feed] = {}

    def of(self, source: Source, key: Key) -> Feed:
        sources, truth = self.sources, self.config.truth
        assert truth
        table, at_home = sources.open(source, key), sources.place(source) == sources.place(truth)
        where = truth.where | source.where if at_home else source.where
        identity = table.relation, repr(sorted(where.items()))
        if identity not in self.all:
            name = source.id or (at_home and truth.id) or self.config.id
            exact = [model.model_column for model in self.config.models.values()]
            test = condition(sources.engine, table, where, sources.places, key, exact)
            feed = self.all[identity] = Feed(f"f{len(self.all)}", table, test, None)
            feed.name += f" ({source.where[column]})" if (column := getattr(source, "model_column", None)) else ""
            feed.id = table.column(name, (*key, "id") if source.id else ("id",)) if name else None
        return self.all[identity]


def _model(feeds: _Feeds, name: str, model: Model, config: Config) -> RowModel:
    engine, key = feeds.sources.engine, ("models", name)
    feed, scores = feeds.of(model, key), None
    if model.scores:
        scores = score_columns(engine, feed.table, model, config, key)
        scores = scores._replace(sql=[feed.take(sql) for sql in scores.sql])
        if scores.predicts:
            return RowModel(name, score_answer(engine, scores, scores.sql, config, key), scores, feed)
    answer = label_answer(engine, feed.table, model, config, key)
    if not (model.column or model.columns) and feed.truth == answer.sql:
        raise InputError("this would score the truth against itself. Set the model's `column` or `path`.", key)
    feed.labels.add(answer.sql)
    return RowModel(name, answer._replace(sql=feed.take(answer.sql)), scores, feed)


def _once_for_each_id(sources: Sources, home: Feed, config: Config) -> None:
    """A long table repeats the truth for each model. Take one copy of each id; the others must agree with it."""
    assert config.truth
    here = [m for m in config.models.values() if m.model_column and sources.place(m) == sources.place(config.truth)]
    if here and home.id and here[0].model_column not in config.truth.where:
        engine = sources.engine
        model = engine.text(home.table.column(here[0].model_column or ""))
        copy = f"ROW_NUMBER() OVER (PARTITION BY {engine.trimmed(engine.text(home.id))} ORDER BY {model})"
        home.origin = f"(SELECT x.*, {copy} AS clfreport_copy FROM {home.origin} x WHERE {home.condition or '1 = 1'})"
        home.condition = "clfreport_copy = 1"


def _truth_copy(engine: Engine, feed: Feed, model: Model, config: Config, truth: Answer) -> str | None:
    """The column in which a model's own source repeats the truth, if there is one."""
    if model.truth_column:
        return engine.text(feed.table.column(model.truth_column, ("models",)))
    found = feed.table.matches(truth.column.header) if truth.column else []
    if truth.column and not found:  # a model's "label" may well be its own answer
        found = [column for column in usual(feed.table, "truth") if folded(column.header) not in ("label", "obs")]
    if len(found) != 1 or found[0].header.isdigit() or engine.text(found[0]) in feed.labels:
        return feed.truth
    return engine.text(found[0])


def _pair(engine: Engine, feeds: Sequence[Feed], config: Config) -> Pairing:
    if len(feeds) == 1:
        feeds[0].relation = f"({feeds[0].select()})"
        return ""
    if all(feed.id for feed in feeds):
        pairing.by_id(engine, feeds, config)
        return "id"
    if any(feed.id for feed in feeds):
        lacking = next(feed for feed in feeds if not feed.id)
        raise InputError(f"another source has an `id`, so {lacking.table.name} needs one too.", ("id",))
    pairing.by_position(engine, feeds)
    return "position"


def _select(engine: Engine, columns: dict[str, str], weight: str, source: str, merged: bool) -> str:
    # Labels may have come as codes.
    values = ", ".join(
        f"CAST({sql} AS {engine.TEXT}) AS {name}" if name[0] in "tp" else f"{sql} AS {name}"
        for name, sql in columns.items()
    )
    amounts = {"n": "1"}
    if weight:
        sound = f"CASE WHEN {weight} >= 0 AND {weight} < 1e150 THEN {weight} ELSE 0 END"
        amounts |= {
            "w": sound,
            "w2": f"{sound} * {sound}",
            "unsound": f"CASE WHEN {sound} = {weight} THEN 0 ELSE 1 END",
        }
    if not merged:
        return f"SELECT {values}, {', '.join(f'{sql} AS {name}' for name, sql in amounts.items())} FROM {source}"
    sums = ", ".join(f"{engine.SUM if name[0] == 'w' else 'SUM'}({sql}) AS {name}" for name, sql in amounts.items())
    return f"SELECT {values}, {sums} FROM {source} GROUP BY {', '.join(columns.values())}"


def _clashes(feeds: Sequence[Feed]) -> str:
    """SQL that lists the copies of the truth that are spelled otherwise, and is blank if none is."""
    own = feeds[0].take(feeds[0].truth or "")
    pieces = [
        f"CASE WHEN {feed.take(feed.truth)} <> {own} THEN '{MARK}{i}{JOINT}' || {feed.take(feed.truth)} ELSE '' END"
        for i, feed in enumerate(feeds)
        if i and feed.truth
    ]
    return chained("||", pieces) if pieces else ""


def _check_truths(engine: Engine, relation: str, feeds: Sequence[Feed], truth: Answer, config: Config) -> None:
    def meaning(text: str) -> set[str]:
        labels = (true_label(label, config) for label in (truth.split(text) if truth.split else [text]))
        return {label if spellings[loose(label)] > 1 else loose(label) for label in labels}

    spellings = Counter(map(loose, config.classes or ()))
    found: dict[int, list[tuple[float, str, str]]] = {}
    for ours, clash, rows in engine.rows(
        f"SELECT t, clash, SUM(n) FROM {relation} x WHERE clash <> '' GROUP BY 1, 2 LIMIT 1000000"
    ):
        for piece in clash.split(MARK)[1:]:
            place, _, theirs = piece.partition(JOINT)
            if meaning(ours) != meaning(theirs):
                found.setdefault(int(place), []).append((rows, ours, theirs))
    if found:
        home, feed = feeds[0], feeds[min(found)]
        _, ours, theirs = max(found[min(found)])
        tests = (
            f"{home.take(home.truth or '')} = {engine.literal(ours)} AND {feed.take(feed.truth or '')} = "
            f"{engine.literal(theirs)}"
        )
        example = f"{home.alias}.k" if home.id else f"{home.alias}.k + 1"
        (where,) = engine.rows(f"SELECT MIN({example}) FROM {joined([home, feed])} WHERE {tests}")[0]
        raise InputError(
            f"{home.name} and {feed.name} disagree on the truth of "
            f"{plural(sum(rows for rows, *_ in found[min(found)]), 'row')}: {'id' if home.id else 'row'} {where} is "
            f"'{shorten(ours)}' in one and '{shorten(theirs)}' in the other. Score every model on the same test set"
            f"{'' if home.id else ', in the same order, or set `id`'}."
        )
