"""The audit trail: what was read, under which settings, by which versions."""

import hashlib
import os
import re
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import msgspec
import numpy as np

from clfreport.config.places import Places, masked
from clfreport.config.schema import Config
from clfreport.results import Evaluation, Input, Provenance
from clfreport.version import __version__


class Digests(ThreadPoolExecutor):
    """Hashes files in the background, while they are being read."""

    def __init__(self) -> None:
        super().__init__(1)
        self.files: dict[Path, Future[str]] = {}

    def start(self, path: Path) -> None:
        if path not in self.files:
            self.files[path] = self.submit(_sha256, path)

    def inputs(self, written: str, paths: list[Path], rows: int, places: Places) -> list[Input]:
        """One entry for a file; for several parts, one for the whole and one for each."""
        name = places.dated(written)
        if paths == [places.path(written)]:
            return [Input(name=name, rows=rows, sha256=self.files[paths[0]].result())]
        top = os.path.commonpath([path.absolute().parent for path in paths])
        parts = [
            Input(name=path.absolute().relative_to(top).as_posix(), sha256=self.files[path].result()) for path in paths
        ]
        return [Input(name=name, rows=rows, sha256=_of_text("".join(part.sha256 or "" for part in parts))), *parts]

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)


def provenance(config: Config, inputs: list[Input], results: Evaluation) -> Provenance:
    versions = {
        "clfreport": __version__,
        "python": sys.version.split()[0],
        "duckdb": duckdb.__version__,
        "numpy": np.__version__,
    }
    if spark := sys.modules.get("pyspark") if config.engine == "spark" else None:
        versions["pyspark"] = spark.__version__
    settings = _without_secrets(msgspec.to_builtins(config))
    deciding = {name: value for name, value in settings.items() if name not in ("title", "report", "history", "gates")}
    average = results.rules.average_over
    signature = {
        "clfreport": __version__,
        "metric": results.metric,
        "average": average if isinstance(average, str) else "listed",
        "confidence": f"{results.confidence:g}",
        "rows": str(next(iter(results.models.values())).n),
        "settings": _of_text(repr(deciding))[:8],
        "data": _of_text(repr([(i.sha256, i.query, i.rows) for i in inputs]))[:8],
    }
    settings |= {"metric": results.metric, "average_over": average, "confidence": results.confidence}
    return Provenance(
        inputs=inputs, settings=settings, versions=versions, signature="|".join(map(":".join, signature.items()))
    )


def _without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    """Variables were never filled in here; this masks what was typed out."""
    for source in (settings.get("truth", {}), *settings["models"].values()):
        source |= {name: masked(source[name]) for name in ("database", "path") if "://" in source.get(name, "")}
    if "master" in settings:
        settings["master"] = re.sub(r";.*", "", masked(settings["master"]))
    if "spark" in settings:
        settings["spark"] = dict.fromkeys(settings["spark"], "***")
    return settings


def _sha256(path: Path) -> str:
    digest, block = hashlib.sha256(), bytearray(1 << 22)  # large blocks: each one has to win the GIL back
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            digest.update(memoryview(block)[:size])
    return digest.hexdigest()


def _of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
