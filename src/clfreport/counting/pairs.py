"""How the errors of every two models move together, as one matrix of sums of products.

Each unit's influence is scaled and rounded to a whole number. The sums are then exact, so they do
not depend on the order of rows, and identical models differ by exactly nothing.
"""

from collections.abc import Sequence

import numpy as np

from clfreport.counting.rows import Rows
from clfreport.engines.base import Engine, aliased
from clfreport.metrics.expression import Array


def of_cells(rows: Rows, influences: Sequence[Array], variances: Sequence[Array]) -> tuple[list[Array], Array]:
    """A covariance matrix for each metric's influence by cell, and how many rows every two models both get right."""
    cells, count = rows.coded.cells, rows.coded.paired
    scales = [_scale(variance[:count]) for variance in variances]
    pull = f"SUM({rows.weight} * {{}})" if rows.config.group else f"SQRT({rows.square}) * {{}}"
    pulls = [(f"FLOOR({pull} + 0.5)", influence * scale) for influence, scale in zip(influences, scales, strict=True)]
    right = "SQRT(x.n) * {}", (cells.truth == cells.predicted).astype(float)
    if rows.config.group:
        blocks = _products(rows, pulls, " GROUP BY x.g") + _products(rows, [right])
    else:
        blocks = _products(rows, [*pulls, right])
    return [block / scale**2 for block, scale in zip(blocks, scales, strict=False)], np.rint(blocks[-1])


def of_units(engine: Engine, influences: Sequence[str], variances: Array) -> Array:
    """The covariance matrix from one relation for each model, which holds a unit u and an influence x."""
    scale = _scale(variances)
    stacked = " UNION ALL ".join(f"SELECT {m} AS m, u, x FROM {kept} q" for m, kept in enumerate(influences))
    selected = ", ".join(
        f"CAST(FLOOR(SUM(CASE WHEN m = {m} THEN x ELSE 0 END) * {engine.real(scale)} + 0.5) AS {engine.DOUBLE}) AS x{m}"
        for m in range(len(influences))
    )
    units = f"(SELECT {selected} FROM ({stacked}) s GROUP BY u)"
    return engine.products(units, [[f"x{m}" for m in range(len(influences))]])[0] / scale**2


def _scale(variances: Array) -> float:
    """As large as keeps every sum of squares among the whole numbers that a float holds exactly."""
    largest = np.nan_to_num(variances).max()
    return float(2.0 ** np.floor(25 - np.log2(largest) / 2)) if largest > 1e-60 else 1.0


def _products(rows: Rows, terms: Sequence[tuple[str, Array]], grouping: str = "") -> list[Array]:
    """For each term, which is SQL around a value by cell: its products between every two models."""
    count = rows.coded.paired
    source = rows.with_cells({f"g{i}": values for i, (_, values) in enumerate(terms)}, range(count))
    blocks = [
        {f"x{i}_{m}": f"CAST({sql.format(f'c{m}.g{i}')} AS {rows.engine.DOUBLE})" for m in range(count)}
        for i, (sql, _) in enumerate(terms)
    ]
    selected = ", ".join(map(aliased, blocks))
    return list(rows.engine.products(f"(SELECT {selected} FROM {source}{grouping})", [list(block) for block in blocks]))
