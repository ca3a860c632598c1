"""Results as rows: for metrics.csv, the workbook and `to_frame`."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from clfreport.metrics.catalog import COARSE
from clfreport.results import Board, Evaluation
from clfreport.text import NUMBER, natural

COLUMNS = ["model", "slice", "slice_value", "class", "metric", "value", "low", "high", "n"]
COUNTS = ("support", "tp", "fp", "fn", "tn")
Record = tuple[str | float | None, ...]


def rows(results: Evaluation) -> list[Record]:
    """A row for each model, slice, class and metric. `n` is the rows of the model or slice."""
    found: list[Record] = []
    for name, model in results.models.items():
        found += _of_board((name, None, None), model)
        for slicing, own in model.slices.items():
            for value, board in own.items():
                found += _of_board((name, slicing, value), board)
    return found


def metrics_csv(results: Evaluation) -> dict[str, bytes]:
    return {"metrics.csv": _csv(COLUMNS, rows(results))}


def misclassified_csv(wrong: Iterable[tuple[str, str, str, str]]) -> dict[str, bytes]:
    ordered = sorted(wrong, key=lambda row: (row[0], natural(row[1]), row))
    return {"misclassified.csv": _csv(["model", "id", "truth", "prediction"], ordered)}


def _of_board(place: Record, board: Board) -> Iterator[Record]:
    for metric, e in board.metrics.items():
        yield *place, None, metric, e.value, e.low, e.high, board.n
    for prefix, classes in (("", board.per_class), (COARSE, board.per_coarse_class)):
        for label, found in classes.items():
            for count in COUNTS:
                yield *place, label, prefix + count, getattr(found, count), None, None, board.n
            for metric, e in found.metrics.items():
                yield *place, label, prefix + metric, e.value, e.low, e.high, board.n


def _csv(head: Sequence[str], records: Iterable[Record]) -> bytes:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([head, *(map(_inert, record) for record in records)])
    return file.getvalue().encode()


def _inert(value: str | float | None) -> str | float | None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = (
        isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) and not NUMBER.fullmatch(value)
    )
    return f"'{value}" if risky else value
