"""The one query that counts: rows by model, slice, truth and answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfreport import limits
from clfreport.config.schema import Config
from clfreport.engines.base import Engine, aliased, objects
from clfreport.errors import InputError
from clfreport.inputs.alignment import Aligned
from clfreport.inputs.labels import too_many_classes
from clfreport.inputs.matrix import Given
from clfreport.metrics.expression import Array

_FEW_CELLS = 500_000


class Texts(NamedTuple):
    """A column of text as its distinct values, sorted, and each row's place among them."""

    values: list[str]
    codes: Array


class Raw(NamedTuple):
    """Counts by the texts as they were written. `slicing` is 0 where there are no slices."""

    model: Array
    slicing: Array
    group: Array
    slice: Texts
    truth: Texts
    answer: Texts
    rows: Array
    weight: Array
    square: Array


def count(engine: Engine, aligned: Aligned | None, matrices: Sequence[Given], config: Config) -> Raw:
    """Row models come first in `model`, then the matrices."""
    batches = [_query(engine, aligned, config)] if aligned else []
    for m, given in enumerate(matrices, len(aligned.models) if aligned else 0):
        truth, answer, rows = zip(*given.cells, strict=True)
        zeros, amounts = np.zeros(len(rows)), np.array(rows, float)
        batches.append(
            [zeros + m, zeros, zeros, objects([""] * len(rows)), objects(truth), objects(answer), *[amounts] * 3]
        )
    model, slicing, group, slices, truths, answers, *sums = map(np.concatenate, zip(*batches, strict=True))
    return Raw(
        model.astype(int),
        slicing.astype(int),
        group.astype(int),
        _texts(slices),
        _texts(truths),
        _texts(answers),
        *sums,
    )


def steady(sums: Array) -> Array:
    """Sums of floats without their last bits, which depend on the order of adding."""
    fraction, exponent = np.frexp(sums)
    return np.ldexp(np.round(fraction * 2.0**44), exponent - 44)


def _query(engine: Engine, aligned: Aligned, config: Config) -> list[Array]:
    query = _grouped(engine, aligned, config)
    columns = engine.columns(f"{query} LIMIT {_FEW_CELLS}")
    if not columns:
        raise InputError(f"{aligned.table.name} has no rows.", ("truth",))
    if len(columns[0]) == _FEW_CELLS:
        _check_few(columns, aligned, config)
        kept = engine.keep(query)
        cells, answers = engine.rows(f"SELECT COUNT(*), COUNT(DISTINCT p) FROM {kept} x")[0]
        if answers > limits.ANSWERS and not config.multilabel:
            raise InputError(
                f"the predictions hold {answers:,} different answers, and the limit is {limits.ANSWERS:,}. They look "
                "like ids, scores or free text. Name the right column.",
                ("models",),
            )
        if cells > limits.CELLS:
            raise InputError(
                f"models, slices, groups and labels form over {limits.CELLS:,} combinations, which is the limit. "
                "Check that each column is the right one, or use fewer slices."
            )
        columns = engine.columns(f"SELECT * FROM {kept} x")
    return [*columns[:7], *(map(steady, columns[7:]) if config.weight else [columns[6]] * 2)]


def _grouped(engine: Engine, aligned: Aligned, config: Config) -> str:
    """The query. Its columns are model, slicing, group, slice, truth, answer and the sums."""
    slices = [f"s{i}" for i in range(len(config.slicings))]
    models = [f"p{m}" for m in range(len(aligned.models))]
    carried = ["t", "n"]
    keys, sums = ["t", "p"], "SUM(n) AS n"
    selected = {"m": "0", "s": "0", "u": "0", "v": "''"}  # a constant among the keys would slow the count down
    if config.weight:
        carried += ["w", "w2"]
        sums += f", {engine.SUM}(w) AS w, {engine.SUM}(w2) AS w2"
    if config.group:
        carried.append("g")
        keys.append("g")
        selected["u"] = "DENSE_RANK() OVER (ORDER BY g)"  # a group comes back as a number, never as its id
    rows = engine.stack(aligned.relation, ", ".join([*carried, *slices]), "m", "p", models)
    if len(models) > 1:
        keys.append("m")
        selected["m"] = "m"
    if slices:
        rows = engine.stack(rows, ", ".join([*carried, "m", "p"]), "s", "v", slices)
        keys += ["s", "v"]
        selected |= {"s": "s", "v": "v"}
    return f"SELECT {aliased(selected)}, t, p, {sums} FROM {rows} x GROUP BY {', '.join(keys)}"


def _check_few(columns: list[Array], aligned: Aligned, config: Config) -> None:
    """Refuses a column of ids or free text on a sample of the counts, before all of them are fetched."""
    if not config.multilabel and len(set(columns[4])) > limits.CLASSES:
        raise too_many_classes(aligned.table.name, f"over {limits.CLASSES:,}")
    for i in range(len(config.slicings)):
        if len(set(columns[3][columns[1] == i])) > 50 * limits.SLICE_VALUES:
            raise InputError(
                f"this gives over {limits.SLICE_VALUES:,} slices, which is the limit. Group a number with `bins`, "
                "or dates with `every`.",
                ("slices", i),
            )


def _texts(column: Array) -> Texts:
    texts = column.tolist()
    places = {text: i for i, text in enumerate(sorted(set(texts)))}
    return Texts(list(places), np.fromiter(map(places.__getitem__, texts), int, len(texts)))
