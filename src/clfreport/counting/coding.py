"""From counts by text to counts by class, with an account of every rule that touched a row."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from clfreport.config.schema import Config
from clfreport.counting.cells import Raw
from clfreport.errors import InputError
from clfreport.inputs import doubts
from clfreport.inputs.alignment import Aligned
from clfreport.inputs.answers import Split
from clfreport.inputs.labels import ABSENT, NOT_POSITIVE, POSITIVE, Codebook, true_label
from clfreport.inputs.matrix import Given
from clfreport.inputs.slicing import name_slices
from clfreport.metrics.cells import Cells
from clfreport.metrics.expression import Array
from clfreport.results import Answers, Data
from clfreport.text import clean, plural, shorten


class Sliced(NamedTuple):
    """One slicing. The part of model m in slice v is m × len(names) + v."""

    names: list[str]
    cells: Cells
    codes: dict[str, int]
    """The slice of each text."""


class Coded:
    """The cells of each model, overall and by slice. Row models come first, then matrices."""

    def __init__(self, raw: Raw, aligned: Aligned | None, matrices: Sequence[Given], config: Config) -> None:
        self.raw, self.config = raw, config
        row_models = aligned.models if aligned else []
        self.names = [m.name for m in row_models] + [n for n, m in config.models.items() if m.matrix is not None]
        self.paired = len(row_models)
        self.notices = [given.notice for given in matrices if given.notice]
        self._sets: dict[tuple[int, ...], int] = {}
        self._strays: dict[str, int] = {}
        self._code_truth(aligned, matrices)
        truth = self.truth_codes[raw.truth.codes]
        self.scored = truth >= 0
        """Which raw counts have a truth."""
        self.answers: list[Answers] = []
        predicted = np.zeros(len(truth), int)
        order = np.argsort(raw.model, kind="stable")
        for m, own in enumerate(np.split(order, np.searchsorted(raw.model[order], np.arange(1, len(self.names))))):
            own = own[self.scored[own]]
            predicted[own] = self._code_answers(m, own, row_models[m].answer.split if m < self.paired else None)
            self.answers[m].extra = row_models[m].feed.extra if m < self.paired else 0
        self._coded = truth, predicted
        self.whole = np.flatnonzero(self.scored & (raw.slicing == 0))
        self.cells, self.cell_of = self._merged(self.whole, raw.model[self.whole], len(self.names))
        """`cell_of` gives the cell of each raw count in `whole`."""
        self.slices = {name: self._slice(i, name) for i, name in enumerate(config.slicings)}

    def _code_truth(self, aligned: Aligned | None, matrices: Sequence[Given]) -> None:
        raw, config = self.raw, self.config
        once = raw.slicing == 0
        own = np.bincount(raw.truth.codes, raw.rows * (once & (raw.model == 0)), len(raw.truth.values))
        others = np.bincount(raw.truth.codes, raw.rows * (raw.model >= max(self.paired, 1)), len(own))
        split = aligned.truth.split if aligned else None
        written = [split(text) if split else [text] for text in raw.truth.values]
        counts_as = {text: true_label(text, config) for text in set().union(*written)}
        labels = [[label for text in texts if (label := counts_as[text])] for texts in written]
        rows = Counter[str]()
        for found, count in zip(labels, np.where(own > 0, own, others).tolist(), strict=True):
            for label in found:
                rows[label] += count
        source = aligned.table.name if aligned else matrices[0].name
        given = [*(aligned.truth.declared if aligned else ()), *(label for m in matrices for label in m.classes)]
        given = [label for text in given if (label := true_label(text, config))]
        if not rows:
            raise InputError(f"every true label in {source} is blank. Name the right column.", ("truth",))
        if aligned and aligned.truth.column and not split:
            if not config.classes:
                doubts.check_not_ids(source, rows, raw.answer.values)
            headers = {model.answer.column.header for model in aligned.models if model.answer.column}
            recurs = not headers.isdisjoint(raw.answer.values)
            self.notices += doubts.check_edges(config, aligned.table, aligned.truth.column, rows, recurs)
        self.book = book = Codebook(config, rows, given, source)
        if split:
            self.truth_codes = np.array([self._set(book.of_truth[label] for label in found) for found in labels])
        else:
            self.truth_codes = np.array([book.of_truth[found[0]] if found else -1 for found in labels])
        renamed = {text for text in counts_as if clean(text) in config.relabel}
        relabelled = [not renamed.isdisjoint(texts) for texts in written]
        blank = int(own[self.truth_codes < 0].sum())
        self.data = Data(
            read=int(own.sum()),
            blank_truth=blank,
            evaluated=int(own.sum()) - blank,
            relabelled=int(own[relabelled].sum()),
        )

    def _code_answers(self, m: int, own: Array, split: Split | None) -> Array:
        raw, book = self.raw, self.book
        used, places = np.unique(raw.answer.codes[own], return_inverse=True)
        rows = np.bincount(places, raw.rows[own] * (raw.slicing[own] == 0), len(used)).astype(int).tolist()
        match = cache(lambda label: book.match(clean(label)))
        how, strays, codes, matched = Counter[str](), Counter[str](), [], 0
        for text, count in zip((raw.answer.values[i] for i in used), rows, strict=True):
            found, kinds = [], {"left_out"} if text == ABSENT else set()
            for label in [] if text == ABSENT else split(text) if split else [self.side(text, m)]:
                code, kind = match(label)
                if kind == "off_list":
                    strays[clean(label)] += count
                    code = self._stray(clean(label))
                if code is not None:
                    found.append(code)
                    matched += count * (kind != "off_list")
                if kind != "blank" or not split:
                    kinds.add(kind)
            if split and text == ABSENT:  # never an exact match, even of an empty truth
                found = [self._stray("")]
            for name in kinds:
                how[name] += count
            codes.append(self._set(found) if split else found[0] if found else self._stray(""))
        doubts.check_coding(self.names[m], matched, strays, book.classes, none_is_fine=bool(split))
        recurring = sorted((-count, label) for label, count in strays.items() if count > 1)[:5]
        how.pop("exact", None)
        self.answers.append(Answers(**how, recurring={shorten(label, 30): -count for count, label in recurring}))
        return np.array(codes)[places]

    def side(self, text: str, m: int) -> str:
        """The class on one side of a threshold. Any other answer stands as it is."""
        if text not in (POSITIVE, NOT_POSITIVE):
            return text
        book = self.book
        if len(book.classes) != 2 or book.positive is None:
            raise InputError(
                "one score, or a threshold, needs exactly two classes and `positive`. If the truth holds only one "
                "of the two, list both in `classes`.",
                ("models", self.names[m], "scores"),
            )
        return book.classes[book.positive if text == POSITIVE else 1 - book.positive]

    def _stray(self, label: str) -> int:
        return len(self.book.classes) + self._strays.setdefault(label, len(self._strays))

    def _set(self, codes: Iterable[int]) -> int:
        return self._sets.setdefault(tuple(sorted(set(codes))), len(self._sets))

    def _slice(self, i: int, name: str) -> Sliced:
        raw = self.raw
        own = np.flatnonzero(self.scored & (raw.slicing == i) & (raw.model < self.paired))
        used, places = np.unique(raw.slice.codes[own], return_inverse=True)
        texts = [raw.slice.values[code] for code in used]
        rows = np.bincount(places, raw.rows[own] * (raw.model[own] == 0)).tolist()
        names, codes, merged = name_slices(texts, rows, self.config.slicings[name], ("slices", i))
        if merged:
            self.notices.append(f"In '{name}', {plural(merged, 'row')} joined a slice that is spelled another way.")
        part = raw.model[own] * len(names) + np.array(codes)[places]
        return Sliced(names, self._merged(own, part, self.paired * len(names))[0], dict(zip(texts, codes, strict=True)))

    def _merged(self, chosen: Array, part: Array, parts: int) -> tuple[Cells, Array]:
        """Adds up the raw counts that mean the same cell, in an order that the engine has no say in."""
        raw = self.raw
        keys = np.array([raw.group[chosen], self._coded[1][chosen], self._coded[0][chosen], part])
        order = np.lexsort([raw.weight[chosen], *keys])
        keys = keys[:, order]
        fresh = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(0))
        starts, cell_of = np.flatnonzero(fresh), np.empty(len(order), int)
        cell_of[order] = np.cumsum(fresh) - 1
        group, predicted, truth, part = keys[:, starts]
        rows, weight, square = (np.add.reduceat(a[chosen][order], starts) for a in (raw.rows, raw.weight, raw.square))
        cells = Cells(len(self.book.classes), parts, part, truth, predicted, rows, weight, square)
        cells.group = group if self.config.group else None
        cells.sets = list(self._sets) if self.config.multilabel else None
        return cells, cell_of
