"""Spark. The workers read and count; the driver gets only sums."""

import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from clfreport.engines.base import SPACES, Engine, enclosed
from clfreport.engines.duck import DuckDB
from clfreport.engines.table import Column, Kind, Table
from clfreport.errors import ClfreportError, InputError
from clfreport.metrics.expression import Array
from clfreport.text import clean

try:
    from pyspark import StorageLevel
    from pyspark.errors import AnalysisException, PySparkException
    from pyspark.sql import DataFrame, SparkSession
except ImportError:
    raise ClfreportError('engine: spark needs the spark extra: pip install ".[spark]"') from None

_KINDS: dict[str, Kind] = {
    "string": "text",
    "double": "float",
    "float": "float",
    "boolean": "bool",
    "array": "list",
    "long": "integer",
    "integer": "integer",
}
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.csv.parser.columnPruning.enabled": "false",  # else a ragged row goes unnoticed
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.variable.substitute": "false",  # else ${...} in a label is replaced
}


class Spark(Engine):
    TEXT = "STRING"
    DOUBLE = "DOUBLE"

    def __init__(self, master: str | None, settings: Mapping[str, str], session: Any = None) -> None:
        super().__init__()
        session = session or (None if master else SparkSession.getActiveSession())
        self._started = session is None and SparkSession.getActiveSession() is None
        self.session: SparkSession = session or _start(master, settings)
        self._before = {name: self.session.conf.get(name) for name in _SETTINGS}
        for name, value in _SETTINGS.items():
            self.session.conf.set(name, value)
        self._views: dict[str, bool] = {}
        """Each view that we made, and whether we cached it."""
        self._run = secrets.token_hex(4)

    def table(self, name: str, frame: DataFrame) -> Table:
        columns = [
            Column(clean(field.name), f"c{i}", _KINDS.get(field.dataType.typeName(), "other"))
            for i, field in enumerate(frame.schema.fields)
        ]
        return Table(name, self._view(frame.toDF(*(column.sql for column in columns))), columns, ordered=False)

    def open(self, table: str | None, query: str | None) -> Table:
        """A table of the catalogue, or a SELECT over it."""
        with self._failures():
            if query:
                return self.table("the query", self.session.sql(f"SELECT * FROM {enclosed(query)} x"))
            return self.table(table or "", self.session.table(".".join(map(self.name, (table or "").split(".")))))

    def remote(self, url: str, shown: str) -> Table:
        """Files that only Spark can reach, such as those on S3."""
        reader = self.session.read.option("mode", "FAILFAST")
        with self._failures():
            if found := re.search(r"\.(csv|tsv)(\.gz)?/?$", url):
                separator = "\t" if found[1] == "tsv" else ","
                return self.table(shown, reader.csv(url, header=True, sep=separator, escape='"', multiLine=True))
            return self.table(shown, reader.parquet(url))

    def adopt(self, table: Table, local: DuckDB) -> Table:
        """Local files. Spark reads those that it can; the rest are sent from here."""
        with self._failures():
            if table.layout is None:
                texts = ", ".join(f"{local.text(column)} AS c{i}" for i, column in enumerate(table.columns))
                kept = local.keep(f"SELECT {texts} FROM {table.relation}")
                frame = self.session.createDataFrame(local.connection.table(kept).to_arrow_table())
            else:
                kind, paths, options = table.layout
                reader = self.session.read.format(kind).options(mode="FAILFAST", **dict(options))
                if kind != "parquet":
                    names = table.headers if kind == "json" else [column.sql for column in table.columns]
                    reader = reader.schema(", ".join(f"{self.name(name)} STRING" for name in names))
                frame = reader.load(["file:" + re.sub(r"([][{}*?\\])", r"\\\1", p.resolve().as_posix()) for p in paths])
                if kind == "parquet":
                    frame = frame.select(*(self.name(name) for name in frame.columns[: len(table.columns)]))
            theirs = self.table(table.name, frame)
        columns = [
            ours._replace(sql=new.sql, kind=new.kind) for ours, new in zip(table.columns, theirs.columns, strict=True)
        ]
        return replace(table, relation=theirs.relation, columns=columns, ordered=False)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._failures():
            return [tuple(row) for row in self.session.sql(sql).collect()]

    def keep(self, sql: str, numbered: bool = False) -> str:
        with self._failures():
            if numbered:  # a checkpoint, since computing the rows again could number them otherwise
                frame = self.session.sql(f"SELECT MONOTONICALLY_INCREASING_ID() AS r, x.* FROM ({sql}) x")
                return self._view(frame.localCheckpoint())
            return self._view(self.session.sql(sql).persist(StorageLevel.MEMORY_AND_DISK), cached=True)

    def drop(self, relation: str) -> None:
        if not self._views.pop(relation):  # dropping a view uncaches its plan, which may be the user's own frame
            self.session.range(0).createOrReplaceTempView(relation)
        self.session.catalog.dropTempView(relation)

    def lookup(self, columns: Mapping[str, Array]) -> str:
        return self._view(self.session.createDataFrame(pa.table(dict(columns))))

    def new_name(self) -> str:
        return super().new_name() + self._run

    def literal(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def name(self, identifier: str) -> str:
        return "`" + identifier.replace("`", "``") + "`"

    def trimmed(self, text: str) -> str:
        return f"BTRIM({text}, {self.literal(SPACES)})"

    def parsed(self, text: str) -> str:
        return f"TRY_CAST({text} AS DOUBLE)"

    def matching(self, text: str, pattern: str) -> str:
        return f"({text} RLIKE {self.literal(pattern)})"

    def close(self) -> None:
        if self._started:
            self.session.stop()
            return
        for view in reversed(list(self._views)):
            self.drop(view)
        for name, value in self._before.items():
            self.session.conf.set(name, str(value))

    def _view(self, frame: DataFrame, cached: bool = False) -> str:
        name = self.new_name()
        (frame if cached else frame.select("*")).createTempView(name)
        self._views[name] = cached
        return name

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except AnalysisException as error:
            raise InputError(f"Spark answered: {_cause(error)}. Check the table, query or path.") from None
        except Exception as error:
            if not isinstance(error, PySparkException) and "py4j" not in type(error).__module__:
                raise
            if "MALFORMED" in str(error):
                raise InputError(
                    f"Spark found a malformed row: {_cause(error)}. Run without `engine: spark` to get its line."
                ) from None
            raise ClfreportError(f"Spark failed: {_cause(error)}. See the cluster's logs.") from None


def _start(master: str | None, settings: Mapping[str, str]) -> SparkSession:
    chosen = {
        "spark.master": master or "local[*]",
        "spark.app.name": "clfreport",
        "spark.log.level": "OFF",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if chosen["spark.master"].startswith("local"):
        chosen |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    try:
        session = SparkSession.builder.config(map={**chosen, **settings}).getOrCreate()
        if session.sparkContext._jsc.sc().isStopped():
            raise RuntimeError("the master does not answer")
    except Exception as error:
        raise ClfreportError(
            f"cannot start Spark: {_cause(error)}. Check that Java 17 or later is installed, and `master`."
        ) from None
    return session


def _cause(error: Exception) -> str:
    lines = [line.strip(": ") for line in str(error).splitlines() if "An error occurred while" not in line]
    return next(iter(lines), type(error).__name__)[:300].rstrip(".")
