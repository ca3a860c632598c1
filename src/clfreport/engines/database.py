"""Databases, read-only. PostgreSQL and SQLite run the queries themselves; others hand over rows."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from clfreport.config.places import Places, masked, variables
from clfreport.engines.base import Engine, enclosed
from clfreport.engines.table import Column, Kind, Table
from clfreport.errors import ClfreportError, InputError
from clfreport.metrics.expression import Array
from clfreport.text import clean

try:
    import sqlalchemy
except ImportError:
    raise ClfreportError('reading a database needs the sql extra: pip install ".[sql]"') from None

_DECIMAL = r"^\s*[+-]?([0-9]{1,100}([.][0-9]{0,100})?|[.][0-9]{1,100})([eE][+-]?0?[0-2]?[0-9]{1,2})?\s*$"


class Database(Engine):
    """A read-only account cannot make tables, so kept relations and lookups are WITH clauses."""

    counts = False
    """Whether our queries run in this kind of database."""

    def __init__(self, url: sqlalchemy.URL, shown: str, secrets: Sequence[str]) -> None:
        super().__init__()
        self.shown, self._secrets = shown, secrets
        self._clauses: dict[str, str] = {}
        try:
            self._pool = self._create(url)
            self._connection = self._pool.raw_connection()
        except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
            raise ClfreportError(f"{shown}: {self._cause(error)}. Install that database's driver.") from None
        except Exception as error:
            raise ClfreportError(
                f"cannot connect to {shown}: {self._cause(error)}. Check the address, the account, and that "
                "the server is running."
            ) from None

    def open(self, table: str | None, query: str | None) -> Table:
        name = f"{table or 'the query'} in {self.shown}"
        relation = enclosed(query) if query else self._table(table or "")
        try:
            with self._cursor(f"SELECT * FROM {relation} x WHERE 1 = 0") as cursor:
                columns = [Column(clean(d[0]), self.name(d[0]), self._kind(d[1])) for d in cursor.description]
        except ClfreportError as error:
            raise InputError(f"{error} Check `{'query' if query else 'table'}`, and the account's rights.") from None
        return Table(name, relation, columns, ordered=False)

    def stream(self, sql: str) -> Iterator[Sequence[Any]]:
        with self._cursor(sql, streamed=True) as cursor:
            while batch := cursor.fetchmany(10_000):
                yield from batch

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        needed: list[str] = []
        for name, clause in reversed(self._clauses.items()):
            if name in sql or any(name in later for later in needed):
                needed.append(clause)
        with self._cursor(f"WITH {', '.join(reversed(needed))} {sql}" if needed else sql) as cursor:
            return list(cursor.fetchall())

    def keep(self, sql: str, numbered: bool = False) -> str:
        name = self.new_name()
        sql = f"SELECT ROW_NUMBER() OVER () AS r, x.* FROM ({sql}) x" if numbered else sql
        self._clauses[name] = f"{name} AS MATERIALIZED ({sql})"
        return name

    def drop(self, relation: str) -> None:
        """A clause holds nothing between queries, and a later one may build on it."""

    def lookup(self, columns: Mapping[str, Array]) -> str:
        name = self.new_name()
        writers: dict[str, Any] = {"O": self.literal, "f": self.real}
        cells = (map(writers.get(values.dtype.kind, str), values.tolist()) for values in columns.values())
        rows = ", ".join(f"({', '.join(row)})" for row in zip(*cells, strict=True))
        self._clauses[name] = f"{name}({', '.join(columns)}) AS MATERIALIZED (VALUES {rows})"
        return name

    def name(self, identifier: str) -> str:
        return super().name(identifier) if self.counts else self._pool.dialect.identifier_preparer.quote(identifier)

    def parsed(self, text: str) -> str:
        return f"CASE WHEN {self.matching(text, _DECIMAL)} THEN CAST({text} AS {self.DOUBLE}) END"

    def matching(self, text: str, pattern: str) -> str:
        return f"({text} REGEXP {self.literal(pattern)})"

    def close(self) -> None:
        self._connection.close()  # rolls back; nothing is ever committed
        self._pool.dispose()

    def _create(self, url: sqlalchemy.URL) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(url)

    def _table(self, table: str) -> str:
        return ".".join(map(self.name, table.split(".")))

    def _kind(self, type_code: object) -> Kind:
        return "other"

    def _execute(self, sql: str, streamed: bool) -> Any:
        cursor = self._connection.cursor()
        cursor.execute(sql)
        return cursor

    @contextmanager
    def _cursor(self, sql: str, streamed: bool = False) -> Iterator[Any]:
        try:
            cursor = self._execute(sql, streamed)
            yield cursor
            cursor.close()
        except self._pool.dialect.loaded_dbapi.Error as error:
            raise ClfreportError(f"{self.shown} answered: {self._cause(error)}.") from None

    def _cause(self, error: Exception) -> str:
        cause = str(getattr(error, "orig", None) or error)
        for secret in self._secrets:
            cause = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", cause)
        return cause.strip().partition("\n")[0].rstrip(".")


class PostgreSQL(Database):
    counts = True

    def text(self, column: Column) -> str:
        return f'{super().text(column)} COLLATE "C"'  # the column's own collation may ignore case

    def matching(self, text: str, pattern: str) -> str:
        return f"({text} ~ {self.literal(pattern)})"

    def trimmed(self, text: str) -> str:
        return "B" + super().trimmed(text)

    def position(self, text: str, part: str) -> str:
        return f"STRPOS({text}, {self.literal(part)})"

    def _create(self, url: sqlalchemy.URL) -> sqlalchemy.Engine:
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
        pool = sqlalchemy.create_engine(url, connect_args={"client_encoding": "utf8"})

        @sqlalchemy.event.listens_for(pool, "checkout")
        def begin(connection: Any, *_: object) -> None:
            # One snapshot, so that every query sees the same rows. The planner knows little about
            # WITH clauses, and a nested loop over a misjudged one would take hours.
            connection.execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL TimeZone = 'UTC'; "
                "SET LOCAL DateStyle = ISO; SET LOCAL standard_conforming_strings = on; "
                "SET LOCAL enable_nestloop = off; SET LOCAL jit = off"
            )

        return pool

    def _kind(self, type_code: Any) -> Kind:
        connection: Any = self._connection.driver_connection
        info = connection.adapters.types.get(type_code)
        kinds: dict[str, Kind] = {"float4": "float", "float8": "float", "bool": "bool", "int4": "integer"}
        return "other" if not info else "list" if type_code == info.array_oid else kinds.get(info.name, "other")

    def _execute(self, sql: str, streamed: bool) -> Any:
        connection: Any = self._connection.driver_connection
        if streamed:
            return connection.cursor(self.new_name()).execute(sql)
        return connection.execute(sql, prepare=True)  # a prepared query is one statement, never two


class SQLite(Database):
    counts = True

    def text(self, column: Column) -> str:
        value = column.sql
        whole = f"TYPEOF({value}) = 'real' AND {value} = CAST({value} AS INTEGER)"
        text = f"CAST(CASE WHEN {whole} THEN CAST({value} AS INTEGER) ELSE {value} END AS TEXT)"
        return f"COALESCE({text}, '') COLLATE BINARY"

    def number(self, column: Column) -> str:
        typed = f"TYPEOF({column.sql}) IN ('real', 'integer')"
        return f"CASE WHEN {typed} THEN CAST({column.sql} AS REAL) ELSE {super().number(column)} END"

    def _create(self, url: sqlalchemy.URL) -> sqlalchemy.Engine:
        import sqlite3

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(f"{Path(url.database or '').resolve().as_uri()}?mode=ro", uri=True)
            pattern = cache(re.compile)
            functions: dict[str, Any] = {
                "REGEXP": lambda regex, text: text is not None and pattern(regex).search(text) is not None,
                "GREATEST": lambda *values: max((v for v in values if v is not None), default=None),
                "LEAST": lambda *values: min((v for v in values if v is not None), default=None),
                "POWER": lambda x, power: None if x is None else x**power,
            }
            for name, function in {"LN": math.log, "EXP": math.exp, "SQRT": math.sqrt, "FLOOR": math.floor}.items():
                functions[name] = lambda x, function=function: None if x is None else float(function(x))
            for name, function in functions.items():
                connection.create_function(name, -1, function, deterministic=True)
            connection.execute("PRAGMA query_only = ON")
            connection.execute("BEGIN")  # one snapshot for every query
            return connection

        return sqlalchemy.create_engine("sqlite://", creator=connect, poolclass=sqlalchemy.NullPool)


def connect(address: str, places: Places) -> Database:
    """Opens a URL from the config. Values of its variables are kept out of every message."""
    shown, values = masked(places.dated(address)), variables(address)
    text = places.dated(address)
    for name, value in values.items():
        in_account = re.search(rf"://.*{re.escape(name)}.*@", text)
        text = text.replace(name, quote(value, safe="") if in_account else value)
    try:
        url = sqlalchemy.make_url(text)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError(
            "`database` is not a URL such as postgresql://user:${PASSWORD}@host/name or sqlite:///file.db."
        ) from None
    if "@" in (url.host or ""):
        raise InputError("the password in `database` holds an @. Pass it as ${PASSWORD}, from the environment.")
    secrets = [secret for secret in (*values.values(), url.password, url.query.get("password")) if secret]
    backend = url.get_backend_name()
    if backend == "sqlite":
        url = url.set(database=str(places.folder / (url.database or "")))
        if not Path(url.database or "").is_file():
            raise InputError(f"{shown}: there is no such file. The path is relative to the config.")
    kind = {"sqlite": SQLite, "postgresql": PostgreSQL, "postgres": PostgreSQL}.get(backend, Database)
    return kind(url, shown, sorted(map(str, secrets), key=len, reverse=True))
