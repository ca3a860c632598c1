"""report.xlsx: real numbers, coloured matrices, and text that stays text."""

import io
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
import xlsxwriter

from clfreport.report import heatmaps, theme
from clfreport.report.sections.comparison import shown_metrics
from clfreport.report.sections.summary import standing
from clfreport.report.verdict import verdict
from clfreport.report.view import NO_CLASS, View
from clfreport.results import Board, ClassResult, Comparison, Evaluation, GateResult
from clfreport.writers.tidy import COUNTS

_GRID_CLASSES = 200
_SHEET_ROWS = 1_048_575


def xlsx(results: Evaluation) -> dict[str, bytes]:
    view, file = View(results, paper=False), io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": results.title, "created": datetime.fromisoformat(results.date)})
        book, models, shown = _Book(workbook, results), results.models, shown_metrics(view)
        ranking = [
            [m, standing(view, m), models[m].n, *(e and e.value for e in map(models[m].metrics.get, shown))]
            for m in view.order
        ]
        book.table(
            "Summary",
            ["model", "against the best", "rows", *shown],
            ranking,
            [results.title, " ".join(verdict(view))],
        )
        book.table(
            "Metrics",
            ["model", "metric", "value", "low", "high"],
            (
                [name, metric, e.value, e.low, e.high]
                for name, model in models.items()
                for metric, e in model.metrics.items()
            ),
        )
        names = list(
            dict.fromkeys(n for model in models.values() for n in next(iter(model.per_class.values())).metrics)
        )
        book.table(
            "Classes",
            ["model", "class", *COUNTS, *_with_ends(names)],
            (
                [name, label, *(getattr(found, count) for count in COUNTS), *_figures(found, names)]
                for name, model in models.items()
                for label, found in (*model.per_class.items(), *model.per_coarse_class.items())
            ),
        )
        book.table(
            "Slices",
            ["model", "slice", "value", "rows", "worse on", *_with_ends(shown)],
            (
                [name, slicing, value, found.n, ", ".join(found.worse_on), *_figures(found, shown)]
                for name, model in models.items()
                for slicing, own in model.slices.items()
                for value, found in own.items()
            ),
        )
        book.table(
            "Comparisons", Comparison.__struct_encode_fields__, map(msgspec.structs.astuple, results.comparisons)
        )
        book.table("Gates", GateResult.__struct_encode_fields__, map(msgspec.structs.astuple, results.gates))
        for name in () if view.multilabel else view.order:
            book.matrix(view, name)
    return {"report.xlsx": file.getvalue()}


class _Book:
    def __init__(self, workbook: Any, results: Evaluation) -> None:
        self.workbook, self.names = workbook, set[str]()
        self.bold = workbook.add_format({"bold": True})
        self.decimal = workbook.add_format({"num_format": "0." + "0" * results.report.digits})
        tiles = theme.tiles(results.report.accent)
        self.tiles = {
            name: workbook.add_format({"bg_color": fill, "font_color": ink}) for name, (fill, ink) in tiles.items()
        }

    def table(self, name: str, head: Sequence[str], records: Iterable[Sequence[Any]], lead: Sequence[str] = ()) -> None:
        rows, top = list(records), len(lead) + bool(lead)
        for start in range(0, len(rows), _SHEET_ROWS - top):
            sheet, part = self._sheet(name), rows[start : start + _SHEET_ROWS - top]
            for i, text in enumerate(lead):
                sheet.write_string(i, 0, text, None if i else self.bold)
            for i, row in enumerate([head, *part], top):
                for j, value in enumerate(row):
                    self._write(
                        sheet,
                        i,
                        j,
                        value,
                        self.bold if i == top else self.decimal if isinstance(value, float) else None,
                    )
            for j, title in enumerate(head):
                texts = [len(row[j]) for row in part[:200] if isinstance(row[j], str)]
                sheet.set_column(j, j, min(max(len(title) + 2, 8, *texts) + 2, 50))
            sheet.freeze_panes(top + 1, 1)
            sheet.autofilter(top, 0, top + len(part), len(head) - 1)

    def matrix(self, view: View, name: str) -> None:
        model = view.results.models[name]
        counts = view.cells(model)
        if len(view.classes) > _GRID_CLASSES:
            cells = ([truth, NO_CLASS if answer is None else answer, n] for (truth, answer), n in counts.items())
            self.table(
                f"Matrix {name}", ["true class", "predicted class", view.rows], cells, [f"Confusion matrix of {name}"]
            )
            return
        sheet, worst = (self._sheet(f"Matrix {name}"), max((n for (t, p), n in counts.items() if t != p), default=1))
        answers = [*view.classes, *([None] if any(p is None for _, p in counts) else [])]
        sheet.write_string(0, 0, f"Confusion matrix of {name}", self.bold)
        for j, text in enumerate(["True class ↓  Predicted class →", *(NO_CLASS if p is None else p for p in answers)]):
            sheet.write_string(1, j, text, self.bold)
        for i, truth in enumerate(view.classes, 2):
            sheet.write_string(i, 0, truth, self.bold)
            for j, answer in enumerate(answers, 1):
                n = counts.get((truth, answer), 0)
                share = n and (n / model.per_class[truth].support if truth == answer else math.sqrt(n / worst))
                sheet.write_number(
                    i, j, n, self.tiles[f"{'r' if truth == answer else 'w'}{heatmaps.shade(share)}"] if n else None
                )
        sheet.set_column(0, 0, 30)
        sheet.set_column(1, len(answers), min(max(8, *map(len, view.classes)) + 1, 24))
        sheet.freeze_panes(2, 1)

    def _sheet(self, name: str) -> Any:
        """Excel allows 31 characters, and not all signs."""
        title = stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", name)[:26]
        numbers = itertools.count(2)
        while title.lower() in self.names:
            title = f"{stem} {next(numbers)}"
        self.names.add(title.lower())
        return self.workbook.add_worksheet(title)

    def _write(self, sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
        if isinstance(value, str):
            sheet.write_string(row, column, value, style)
        elif value is not None:
            sheet.write(row, column, value, style)


def _with_ends(names: Sequence[str]) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", " low", " high")]


def _figures(found: Board | ClassResult, names: Sequence[str]) -> list[float | None]:
    return [end for e in map(found.metrics.get, names) for end in ((e.value, e.low, e.high) if e else (None,) * 3)]
