"""Lists, arrays and DataFrames from Python, as one table and the settings that name its columns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from clfreport.errors import InputError
from clfreport.inputs.grid import cell_text
from clfreport.text import natural, plural


class Frame:
    """Columns of equal length. pandas objects must share their index; their order may differ."""

    def __init__(self) -> None:
        self._arrays: dict[str, Any] = {}
        self._first = ""
        self._index: tuple[str, Any] | None = None

    @property
    def headers(self) -> list[str]:
        return list(self._arrays)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.table({f"c{i}": array for i, array in enumerate(self._arrays.values())}).__arrow_c_stream__()

    def add(self, name: str, values: Any, what: str) -> str:
        """Adds one column, and returns its name. `what` is how an error calls it."""
        self._check_index(values, what)
        array = _arrow(values, what)
        rows = len(next(iter(self._arrays.values()), array))
        if len(array) != rows:
            raise InputError(f"{self._first} has {plural(rows, 'row')} and {what} has {len(array):,}. Make them match.")
        self._first = self._first or what
        while name in self._arrays:
            name += "'"
        self._arrays[name] = array
        return name

    def add_all(self, prefix: str, table: Any, what: str) -> dict[str, str]:
        """Adds each column of a table or matrix, and returns their names by header."""
        return {header: self.add(prefix + header, values, what) for header, values in columns_of(table).items()}

    def truth_values_as_numbers(self, names: Sequence[str]) -> None:
        """In Python True is 1. So where some of these columns hold numbers, the others' truth values become numbers."""
        if any(
            pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in (self._arrays[n].type for n in names)
        ):
            self._arrays |= {
                n: self._arrays[n].cast(pa.int8()) for n in names if pa.types.is_boolean(self._arrays[n].type)
            }

    def distinct(self, name: str) -> list[str]:
        """A column's labels, sorted as scikit-learn sorts `classes_`."""
        return [
            cell_text(value)
            for value in sorted(v for v in self._arrays[name].unique().to_pylist() if v == v and v not in (None, ""))
        ]

    def _check_index(self, values: Any, what: str) -> None:
        if not hasattr(values, "iloc"):
            return
        if self._index and not self._index[1].equals(values.index):
            raise InputError(
                f"{self._index[0]} and {what} have different indexes, so their rows may not match. Align them "
                "with .reindex() or .loc[], or pass .to_numpy() to pair them by position."
            )
        self._index = self._index or (what, values.index)


def is_table(values: Any) -> bool:
    """Whether it has named columns."""
    return isinstance(values, Mapping) or hasattr(values, "columns")


def is_matrix(values: Any) -> bool:
    """Whether it is rows of two or more numbers each."""
    if hasattr(values, "toarray") or (not is_table(values) and len(getattr(values, "shape", ())) == 2):
        return bool(values.shape[1] > 1)
    rows = isinstance(values, list) and values and all(isinstance(row, list | np.ndarray) for row in values)
    return (
        bool(rows)
        and len({len(row) for row in values}) == 1
        and len(values[0]) > 1
        and np.asarray(values).dtype.kind in "biuf"
    )


def columns_of(table: Any) -> dict[str, Any]:
    table = table.collect() if hasattr(table, "collect_schema") and hasattr(table, "collect") else table  # lazy Polars
    if isinstance(table, pa.Table | pa.RecordBatch):
        return dict(zip(table.column_names, table.columns, strict=True))
    if is_table(table):
        names = list(table if isinstance(table, Mapping) else table.columns)
        if len({cell_text(name) for name in names}) < len(names):
            raise InputError(
                f"two columns have the same name, among {sorted(map(cell_text, names), key=natural)[:12]}."
            )
        return {cell_text(name): table[name] for name in names}
    matrix = np.asarray(table.toarray() if hasattr(table, "toarray") else table)
    return {str(i): column for i, column in enumerate(matrix.T)}


def _arrow(values: Any, what: str) -> Any:
    if isinstance(values, str | bytes | set | frozenset | Mapping) or not (
        hasattr(values, "__iter__") or hasattr(values, "__array__")
    ):
        raise InputError(f"{what} must be a list, array or Series with a value for each row.")
    if is_table(values):
        (values, *others) = columns_of(values).values()
        if others:
            raise InputError(f"{what} has several columns. Pass one, or set task='multilabel'.")
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        if (
            hasattr(values, "iloc")
            and values.dtype.kind == "O"
            and re.match("period|interval|category", str(values.dtype))
        ):
            values = _named_categories(values)
        if not hasattr(values, "iloc"):
            values = np.asanyarray(values) if hasattr(values, "__array__") else list(values)
        if getattr(values, "ndim", 1) == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if getattr(values, "ndim", 1) != 1:
            raise InputError(f"{what} has the shape {values.shape}. Pass one label a row, or set task='multilabel'.")
        try:
            values = pa.array(values, from_pandas=True)
        except UnicodeError:
            raise InputError(f"{what} holds text that is not valid Unicode.") from None
        except (pa.ArrowException, OverflowError):  # labels of mixed types
            import pandas as pd

            values = pa.array(["" if value is pd.NA or value is pd.NaT else cell_text(value) for value in values])
    if getattr(values.type, "tz", None):  # a date is that of the column's own time zone
        import pyarrow.compute

        return pyarrow.compute.local_timestamp(values)
    if pa.types.is_float16(values.type):
        return values.cast(pa.float32())
    return values.cast(pa.string()) if pa.types.is_null(values.type) else values


def _named_categories(series: Any) -> Any:
    """pandas periods and intervals as they print, since Arrow would keep only their inner numbers."""
    series = series.astype("category")
    printed = str(series.cat.categories.dtype).startswith(("period", "interval"))
    return series.cat.rename_categories(str) if printed else series
