"""How the errors of every two models move together, as one matrix of sums of products.

Each unit's influence is scaled and rounded to a whole number. The sums are then exact, so they do
not depend on the order of rows, and identical models differ by exactly nothing.
"""

from collections.abc import Sequence

import numpy as np

from clfreport.counting.rows import Rows
from clfreport.engines.base import Engine
from clfreport.metrics.expression import Array


def of_cells(rows: Rows, influences: Sequence[Array], variances: Sequence[Array], right: Array | None) -> list[Array]:
    """A covariance matrix for each metric's influence by cell; then, if `right` marks the cells
    that are right, how many rows every two models both get right."""
    engine, models = rows.engine, range(rows.coded.paired)
    values = {f"g{i}": influence for i, influence in enumerate(influences)}
    scales = [_scale(variance[: len(models)]) for variance in variances]
    terms = []
    for name, scale in zip(values, scales, strict=True):
        values[name] = values[name] * scale
        pull = f"SUM({rows.weight} * c{{}}.{name})" if rows.config.group else f"SQRT({rows.square}) * c{{}}.{name}"
        terms += [f"FLOOR({pull.format(m)} + 0.5)" for m in models]
    if right is not None:
        values["hit"] = right.astype(float)
        terms += [f"SQRT(x.n) * c{m}.hit" for m in models]
    selected = ", ".join(f"CAST({term} AS {engine.DOUBLE}) AS x{i}" for i, term in enumerate(terms))
    units = f"(SELECT {selected} FROM {rows.with_cells(values, models)}{' GROUP BY x.g' if rows.config.group else ''})"
    sums = engine.products(units, [f"x{i}" for i in range(len(terms))])
    blocks = [sums[i : i + len(models), i : i + len(models)] for i in range(0, len(terms), len(models))]
    return [block / scale**2 for block, scale in zip(blocks, scales, strict=False)] + [
        np.rint(b) for b in blocks[len(scales) :]
    ]


def of_units(engine: Engine, influences: Sequence[str], variances: Array) -> Array:
    """The covariance matrix from one query for each model, which gives a unit u and an influence x."""
    scale = _scale(variances)
    stacked = " UNION ALL ".join(f"SELECT {m} AS m, u, x FROM ({query}) q" for m, query in enumerate(influences))
    selected = ", ".join(
        f"CAST(FLOOR(SUM(CASE WHEN m = {m} THEN x ELSE 0 END) * {engine.real(scale)} + 0.5) AS {engine.DOUBLE}) AS x{m}"
        for m in range(len(influences))
    )
    units = f"(SELECT {selected} FROM ({stacked}) s GROUP BY u)"
    return engine.products(units, [f"x{m}" for m in range(len(influences))]) / scale**2


def _scale(variances: Array) -> float:
    """As large as keeps every sum of squares among the whole numbers that a float holds exactly."""
    largest = np.nan_to_num(variances).max()
    return float(2.0 ** np.floor(25 - np.log2(largest) / 2)) if largest > 1e-60 else 1.0
