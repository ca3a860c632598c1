"""The history folder. Each run adds its results.json under a name of its own, and none is ever replaced."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from clfreport import storage
from clfreport.errors import InputError
from clfreport.results import Board, Evaluation, GateResult, Metrics, Rules, decode, encode
from clfreport.text import loose

RECENT = 36
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)_.*\.json")
T = TypeVar("T", bound=Struct)
V = TypeVar("V")


class Overall(Struct):
    metrics: Metrics


class Detailed(Board, kw_only=True):
    slices: dict[str, dict[str, Board]]


class Record(Struct):
    """A stored run. Its models stay undecoded until they are asked for."""

    date: str
    classes: list[str]
    rules: Rules
    models: dict[str, Raw]
    gates: Raw = Raw(b"[]")
    path: str = ""

    def model(self, name: str, kind: type[T]) -> T:
        return self._decode(self.models[name], kind)

    def judged(self) -> list[GateResult]:
        return self._decode(self.gates, list[GateResult])  # type: ignore[type-var]

    def _decode(self, raw: Raw, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(raw, type=kind)
        except msgspec.DecodeError as error:
            raise InputError(f"{self.path} is damaged ({error}). Restore it from a backup, or move it away.") from None


class Records:
    """The runs before `date`. A record is read only when something needs it."""

    def __init__(self, folder: Path, date: str) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.", ("history",))
        self.folder, self._recent = folder, dict[str, Record]()
        listed = os.listdir(folder) if folder.exists() else []
        names = [name for name in listed if name.endswith(".json") and not name.startswith(".")]
        dated = [(found[1] if (found := _NAME.fullmatch(name)) else self._read(name).date, name) for name in names]
        dated.sort(reverse=True)
        self._recent = {name: self._read(name) for _, name in dated[:RECENT]}
        self._earlier = [(day, name) for day, name in dated if day < date]

    @property
    def dates(self) -> set[str]:
        return {day for day, _ in self._earlier}

    def of(self, model: str, date: str = "") -> Iterator[Record]:
        """The model's latest record of each earlier date (or of `date`), newest first."""
        last = ""
        for day, name in self._earlier:
            if day != last and date in ("", day) and model in (record := self._read(name)).models:
                last = day
                yield record

    def add(self, results: Evaluation) -> None:
        name = f"{results.date}_{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}_{os.urandom(4).hex()}.json"
        storage.write_all(self.folder, {name: encode(results)})

    def _read(self, name: str) -> Record:
        record = self._recent.get(name) or decode(self.folder / name, Record)
        record.path = str(self.folder / name)
        return record


def obstacle(record: Record, results: Evaluation) -> str:
    """Why this record cannot be compared with the run, if it cannot."""
    ours, theirs = msgspec.structs.asdict(results.rules), msgspec.structs.asdict(record.rules)
    if None in (ours["positive"], theirs["positive"]) or loose(ours["positive"]) == loose(theirs["positive"]):
        del ours["positive"]  # a month without the positive class is still the same task
    if changed := [name for name in ours if ours[name] != theirs[name]]:
        return f"the run of {record.date} was scored under other rules ({', '.join(changed)})"
    # A rare class may come and go from month to month. If most rows have a new one, it is another task.
    known, found = set(map(loose, record.classes)), next(iter(results.models.values())).per_class
    new = sum(result.support for label, result in found.items() if loose(label) not in known)
    if new > 0.5 * sum(result.support for result in found.values()):
        return f"the run of {record.date} had other classes"
    return ""


def spelled_like(stored: Mapping[str, V], current: Collection[str]) -> dict[str, V]:
    """Stored classes or slices, under this run's spelling of their names."""
    ours = {loose(name): name for name in current if name not in stored}
    return {name if name in current else ours.get(loose(name), name): value for name, value in stored.items()}
