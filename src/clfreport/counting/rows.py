"""The aligned rows that have a truth, with their codes: the start of every query after the first."""

from collections.abc import Sequence

import numpy as np

from clfreport.config.schema import Config
from clfreport.counting.coding import Coded
from clfreport.engines.base import Engine, objects
from clfreport.errors import InputError
from clfreport.inputs.alignment import Aligned
from clfreport.inputs.answers import Answer
from clfreport.inputs.labels import ABSENT
from clfreport.metrics.expression import Array
from clfreport.text import plural


class Rows:
    def __init__(self, engine: Engine, aligned: Aligned, coded: Coded, config: Config) -> None:
        self.engine, self.aligned, self.coded, self.config = engine, aligned, coded, config
        self.weight, self.square = ("x.w", "x.w2") if config.weight else ("x.n", "x.n")

    def source(self) -> str:
        """FROM clause: the aligned table as x, and each row's true class (or set) as y.code."""
        known = self.coded.truth_codes >= 0
        codes = {"label": objects(self.coded.raw.truth.values)[known], "code": self.coded.truth_codes[known]}
        return f"{self.aligned.relation} x JOIN {self.engine.lookup(codes)} y ON x.t = y.label"

    def check(self) -> None:
        """Refuses weights that are no weights, and rows with no group."""
        config = self.config
        if config.weight and (count := self._total("x.unsound")):
            raise InputError(
                f"'{config.weight}' in {self.aligned.table.name} is blank, negative or not a plain number in "
                f"{plural(count, 'row')}. Give each row a weight of 0 or more.",
                ("weight",),
            )
        if config.weight and not self.coded.cells.support.any():
            raise InputError(f"every row with a true label has the weight 0 in '{config.weight}'.", ("weight",))
        if config.group and (count := self._total("CASE WHEN x.g = '' THEN x.n ELSE 0 END")):
            raise InputError(f"'{config.group}' is blank in {plural(count, 'row')}. Give each row a group.", ("group",))

    def with_cells(self, values: dict[str, Array], models: Sequence[int]) -> str:
        """FROM clause: the aligned table as x, and as c0, c1 and on, `values` at each model's cell."""
        coded, raw = self.coded, self.coded.raw
        truths, answers = objects(raw.truth.values), objects(raw.answer.values)
        joins = []
        for m in models:
            own = np.flatnonzero(raw.model[coded.whole] == m)
            truth, answer = raw.truth.codes[coded.whole[own]], raw.answer.codes[coded.whole[own]]
            first = np.unique(truth * len(answers) + answer, return_index=True)[1]
            found = {name: column[coded.cell_of[own[first]]] for name, column in values.items()}
            lookup = self.engine.lookup({"t": truths[truth[first]], "p": answers[answer[first]], **found})
            joins.append(f" LEFT JOIN {lookup} c{m} ON x.t = c{m}.t AND x.p{m} = c{m}.p")
        return f"{self.aligned.relation} x{''.join(joins)} WHERE c{models[0]}.t IS NOT NULL"

    def misclassified(self) -> list[tuple[str, str, str, str]]:
        """Model, id, truth and answer of each wrong row."""
        wrong = {"wrong": (self.coded.cells.truth != self.coded.cells.predicted).astype(int)}

        def written(text: str, source: Answer, m: int) -> str:
            return "" if text == ABSENT else "|".join(source.split(text)) if source.split else self.coded.side(text, m)

        return [
            (model.name, name, written(truth, self.aligned.truth, m), written(answer, model.answer, m))
            for m, model in enumerate(self.aligned.models)
            for name, truth, answer in self.engine.rows(
                f"SELECT x.id, x.t, x.p{m} FROM {self.with_cells(wrong, [m])} AND c{m}.wrong = 1"
            )
        ]

    def _total(self, sql: str) -> float:
        return float(self.engine.rows(f"SELECT SUM({sql}) FROM {self.source()}")[0][0] or 0)
