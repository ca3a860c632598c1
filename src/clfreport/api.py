"""The Python interface: `evaluate`, `run`, `load`, and the `Results` that they return."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from clfreport import pipeline, writers
from clfreport.config import convert
from clfreport.config.places import Places
from clfreport.config.schema import Config, Report
from clfreport.errors import InputError, Key
from clfreport.inputs.sources import Sources
from clfreport.progress import Progress, quiet
from clfreport.report.assets import TEMPLATES, load_templates
from clfreport.results import Evaluation, decode, encode

if TYPE_CHECKING:
    import pandas as pd

Day = datetime.date | str | None
Location = str | os.PathLike[str]


class Results(Evaluation, kw_only=True):
    """Everything that a run found. Its fields are those of results.json."""

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed is not False for gate in self.gates)

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds."""
        return msgspec.json.decode(encode(self))

    def to_frame(self) -> pd.DataFrame:
        """A row for each model, slice, class and metric."""
        import pandas as pd

        from clfreport.writers import tidy

        return pd.DataFrame(tidy.rows(self), columns=tidy.COLUMNS)

    def save(self, folder: Location = "report", formats: Iterable[str] | str | None = None) -> list[Path]:
        """Writes the reports and results.json, and returns their paths."""
        wanted = convert.settings({"formats": formats}, Report).formats if formats is not None else self.report.formats
        origin = self.__dict__
        return writers.save(
            self, Path(folder), wanted, origin.get("files", []), origin.get("misclassified"), origin.get("source")
        )

    def restyled(self, audience: str | None = None, templates: Location | None = None, date: Day = None) -> Results:
        """The same figures for another audience, in other templates, or under another date."""
        other = msgspec.structs.replace(self, date=day(date).isoformat() if date else self.date)
        other.__dict__.update(self.__dict__)
        if audience:
            chosen = convert.settings({"audience": audience}, Report).audience
            other.report = msgspec.structs.replace(self.report, audience=chosen, sections=[])
        if templates:
            kept = {name: asset for name, asset in self.assets.items() if not name.startswith(TEMPLATES)}
            other.assets = kept | load_templates(Path(templates))
        return other

    def _repr_html_(self) -> str:
        return writers.notebook(self)

    def __repr__(self) -> str:
        from clfreport.report.terminal import summary

        return summary(self)


def run(config: Location, date: Day = None, progress: Progress = quiet) -> Results:
    """Evaluates what a YAML config names. With `history` it adds a record; `save` writes the reports."""
    from clfreport.config.document import Document

    path = Path(config)
    document = Document(path)
    with Sources(Places(path.parent, day(date))) as sources:
        results = from_settings(document.value, sources, progress, document.where)
    results.__dict__["files"].append(path)
    return results


def evaluate(y_true: Any, y_pred: Any = None, *, scores: Any = None, date: Day = None, **settings: Any) -> Results:
    """Evaluates predictions in memory: one model's, or a mapping of names to several.

    Labels may be lists, or NumPy, pandas, Polars or Arrow objects. `scores` has the same form as
    `y_pred`. Keyword arguments are the config's settings; `weight`, `group`, `id` and the values of
    `slices={"region": ...}` are arrays too. With `truth="column"`, `y_true` is a whole DataFrame (a
    Spark one too), and the other arguments name its columns.
    """
    from clfreport.inputs.arguments import tabulate

    frame, config = tabulate(y_true, y_pred, scores, settings)
    with Sources(Places(Path(), day(date)), frame) as sources:
        return from_settings(config, sources)


def load(path: Location) -> Results:
    """Results that an earlier run stored."""
    results = decode(Path(path), Results)
    results.__dict__.update(files=[Path(path)], source=Path(path))
    return results


def from_settings(
    settings: Mapping[str, Any],
    sources: Sources,
    progress: Progress = quiet,
    where: Callable[[Key], str] | None = None,
) -> Results:
    """`where` tells the place in a file of a setting at fault."""
    try:
        outcome = pipeline.evaluate(convert.settings(settings, Config), sources, progress)
    except InputError as error:
        setting = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.key).removeprefix(".")
        lead = [where(error.key)] if where else []
        raise InputError(": ".join(filter(None, [*lead, setting, str(error)])), error.key) from None
    results = Results(**msgspec.structs.asdict(outcome.results))
    results.__dict__.update(files=outcome.files, misclassified=outcome.misclassified)
    return results


def day(date: Day) -> datetime.date:
    if isinstance(date, datetime.date):
        return datetime.date(date.year, date.month, date.day)
    try:
        return datetime.date.fromisoformat(date) if date else datetime.date.today()
    except ValueError:
        raise InputError(f"'{date}' is not a date such as 2026-03-31.") from None
