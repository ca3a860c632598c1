"""Entries of `models` that stand for many: the files of a glob, or the names in a long table."""

import os

from msgspec.structs import replace

from clfreport import limits
from clfreport.config.schema import Config, Model
from clfreport.errors import InputError, Key
from clfreport.inputs.filters import condition
from clfreport.inputs.names import model_names
from clfreport.inputs.sources import Sources
from clfreport.text import clean, natural


def expanded(sources: Sources) -> Config:
    """The config with one entry for each model."""
    config, models, truth = sources.config, dict[str, Model](), sources.config.truth
    for entry, model in config.models.items():
        key, found = ("models", entry), {entry: model}
        if model.each_file and model.path:
            own = sources.paths(truth.path) if truth and truth.path else []
            paths = sources.paths(model.path)
            if model.column and truth and truth.column and model.column != truth.column:
                own = [path for path in own if not sources.open(truth, ("truth",)).matches(model.column)]
            paths = [path for path in paths if path not in own]
            _check_count(len(paths), key)
            relative = [os.path.relpath(path, sources.places.folder) for path in paths]
            found = {
                n: replace(model, path=p, each_file=False) for n, p in zip(model_names(paths), relative, strict=True)
            }
        elif model.model_column:
            rows = _names_in(sources, model, key)
            found = {n: replace(model, where=model.where | {model.model_column: n}) for n in sorted(rows, key=natural)}
            if truth and sources.place(model) == sources.place(truth) and model.model_column not in truth.where:
                # The truth is repeated for each model, so take the fullest copy; the rest must agree.
                found = {name: replace(each, where=truth.where | each.where) for name, each in found.items()}
                truth = replace(truth, where=found[max(found, key=rows.__getitem__)].where)
        if repeated := models.keys() & found.keys():
            raise InputError(f"two models are named '{min(repeated)}'. Rename one.", key)
        models |= found
    _check_count(len(models), ("models",))
    return replace(config, models=models, truth=truth)


def _names_in(sources: Sources, model: Model, key: Key) -> dict[str, int]:
    engine, table = sources.engine, sources.open(model, key)
    text = engine.text(table.column(model.model_column or "", (*key, "model_column")))
    test = condition(engine, table, model.where, sources.places, key) or "1 = 1"
    query = f"SELECT {text}, COUNT(*) FROM {table.relation} x WHERE {test} GROUP BY 1 LIMIT {4 * limits.MODELS}"
    rows: dict[str, int] = {}
    for name, count in engine.rows(query):
        rows[clean(name)] = rows.get(clean(name), 0) + count
    rows.pop("", None)
    _check_count(len(rows), key)
    return rows


def _check_count(count: int, key: Key) -> None:
    if not count:
        raise InputError("this gives no model.", key)
    if count > limits.MODELS:
        raise InputError(f"this gives over {limits.MODELS} models, which is the limit. Compare fewer at a time.", key)
