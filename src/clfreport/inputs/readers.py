"""Which reader opens which file, the readers of typed formats, and sources in several parts."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from clfreport import storage
from clfreport.config.schema import Source
from clfreport.engines.duck import DuckDB
from clfreport.engines.table import Column, Layout, Table, folded
from clfreport.errors import InputError, suggestion
from clfreport.inputs import grid
from clfreport.inputs.delimited import as_utf8, is_utf8, opened, read_delimited, read_lines
from clfreport.inputs.names import uncompressed
from clfreport.inputs.workbook import read_workbook
from clfreport.metrics.expression import Array
from clfreport.text import clean, natural, quoted

Reader = Callable[[DuckDB, Path, Source, Collection[str]], Table]


def read_parquet(engine: DuckDB, path: Path, source: Source, wanted: Collection[str]) -> Table:
    options = "hive_partitioning = false, binary_as_string = true"
    view = engine.view(f"SELECT * FROM read_parquet({grid.file_name(engine, path)}, {options})")
    table = Table(str(path), view, engine.describe(view), layout=Layout("parquet", (path,)))
    if any(column.kind == "zoned" for column in table.columns):  # a date is that of the column's own time zone
        from pyarrow.parquet import read_schema

        zones = {clean(field.name): getattr(field.type, "tz", None) for field in read_schema(path)}
        for i, column in enumerate(table.columns):
            if "/" in (zone := zones.get(column.header) or ""):
                table.columns[i] = column._replace(sql=f"TIMEZONE({engine.literal(zone)}, {column.sql})")
                table.layout = None
    return table


def read_json(engine: DuckDB, path: Path, source: Source, wanted: Collection[str]) -> Table:
    """JSON Lines, or a list of records."""
    with opened(path, source.encoding) as text:
        start = text.read(4096).lstrip()
    with path.open("rb") as file:
        in_place = is_utf8(source.encoding) and file.read(1) in b"[{"
    readable = path if in_place else as_utf8(engine, path, source.encoding)
    form = "array" if start.startswith("[") else "auto"
    arguments = f"{grid.file_name(engine, readable)}, format = '{form}', hive_partitioning = false"
    sample = f"SELECT json FROM read_json_objects({arguments}) LIMIT 10000"
    try:
        found = engine.rows(f"SELECT DISTINCT json_keys(json) FROM ({sample})")
    except InputError as error:
        raise InputError(f"{path}: {str(error).replace(str(readable), path.name)}") from None
    # DuckDB takes ID and id for one column, so keep the spelling that is asked for.
    spelled = sorted({key for (row,) in found for key in row or ()}, key=lambda key: (key in wanted, key))
    keys = sorted({key.lower(): key for key in spelled}.values())
    if not keys or (
        engine.rows(f"SELECT COUNT(*) FROM ({sample})") == [(1,)]
        and re.match(r'{\s*"[^"]*"\s*:\s*(\[|{\s*"\d+")', start)
    ):
        raise InputError(
            f'{path} holds no records. Expected one such as {{"y_true": "a", "y_pred": "b"}} a row, as pandas writes '
            "with orient='records'."
        )
    types = ", ".join(f"{engine.literal(key)}: 'VARCHAR'" for key in keys if key)
    view = engine.view(f"SELECT * FROM read_json({arguments}, columns = {{{types}}})")
    layout = Layout("json", (path,), (("multiLine", str(form == "array")),)) if in_place else None
    return Table(str(path), view, [Column(clean(key), engine.name(key)) for key in keys if key], layout=layout)


def load_array(path: Path) -> Array:
    try:
        array = np.load(path, allow_pickle=False, mmap_mode="r")
    except (ValueError, EOFError):
        raise InputError(
            f"{path} is damaged, or holds pickled objects, which are never loaded. Save numbers or text: "
            "np.save(path, array.astype(str))."
        ) from None
    if getattr(array, "ndim", 0) not in (1, 2) or array.dtype.kind not in "biufSU":
        raise InputError(f"{path} must hold one array of numbers or text, with one or two dimensions.")
    return array


def read_array(engine: DuckDB, path: Path, source: Source, wanted: Collection[str]) -> Table:
    """A vector of labels, or a matrix whose columns are numbered from 0."""
    array = load_array(path)
    if array.dtype.kind in "SU":
        try:
            array = (np.char.decode(array, source.encoding) if array.dtype.kind == "S" else array).astype(object)
        except (UnicodeError, LookupError):
            raise InputError(f"{path} does not hold {source.encoding} text. Name its `encoding`.") from None
    else:
        array = array.astype("f4" if array.dtype == "f2" else array.dtype.newbyteorder("="), copy=False)
    columns = array.T if array.ndim == 2 else [array]
    relation = engine.lookup({str(i): column for i, column in enumerate(columns)})
    return Table(str(path), relation, engine.describe(relation), bare=array.ndim == 1)


READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], read_delimited),
    **dict.fromkeys([".txt", ".labels"], read_lines),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    ".npy": read_array,
}


def reader_for(path: Path) -> Reader:
    suffix = uncompressed(path).suffix.lower()
    if suffix in (".pkl", ".pickle", ".npz", ".zip", ".feather", ".arrow", ".h5"):
        raise InputError(f"{path}: {suffix} files are not read. Save it as one of {', '.join(READERS)}.")
    return read_parquet if ".parquet" in path.suffixes else READERS.get(suffix, read_delimited)


def files_of(path: Path, folder: Path) -> list[Path]:
    """The file itself, or the parts in a folder or behind a glob, in natural order."""
    if path.is_file():
        return [path]
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a pipe or a device. Save the data to a file first.")
    if path.is_dir():
        inside = [part for part in path.rglob("*") if not any(p[0] in "._~" for p in part.relative_to(path).parts)]
        found = [part for part in inside if uncompressed(part).suffix.lower() in READERS or part.match("part-*")]
        found = [part for part in found if reader_for(part) is not read_lines] or found  # not a README.txt
    else:  # the config's own folder is no pattern
        pattern = path.relative_to(folder) if path.is_relative_to(folder) else path
        found = [folder / name for name in glob.glob(str(pattern), root_dir=folder, recursive=True)]
        found = [part for part in found if part.name != "_SUCCESS" and not part.name.startswith("~$")]
    ours = {parent: storage.written(parent) for parent in {part.parent for part in found}}
    found = [part for part in found if part.is_file() and part.name not in ours[part.parent]]
    if not found:
        near = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        problem = "this folder holds no data file" if path.is_dir() else "there is no such file"
        raise InputError(f"{path}: {problem}.{'' if path.is_dir() else suggestion(path.name, near)}")
    return sorted(found, key=lambda part: natural(str(part)))


def read_files(engine: DuckDB, name: str, paths: list[Path], source: Source, wanted: Collection[str]) -> Table:
    """One table of all the parts, whose columns are matched by name."""
    paths = [path for path in paths if path.stat().st_size] or paths[:1]  # Spark leaves empty parts
    stems = Counter(uncompressed(path).with_suffix("") for path in paths)
    if twice := [
        path.name for path in paths if stems[uncompressed(path).with_suffix("")] > 1 and not path.suffix[1:].isdigit()
    ]:
        raise InputError(
            f"{name} holds {quoted(twice, 2)}, which may be the same rows. Use a glob that names one kind."
        )
    parts = [reader_for(path)(engine, path, source, wanted) for path in paths]
    if len(parts) == 1:
        return parts[0]
    for header in dict.fromkeys(header for part in parts for header in part.headers):
        if folded(header) in wanted:
            for part in parts:
                part.column(header)
    first = parts[0]
    shared = [column for column in first.columns if all(len(part.matches(column.header)) == 1 for part in parts)]
    alike = all(part.columns == first.columns for part in parts)
    if alike:
        columns, selects = first.columns, [f"SELECT * FROM {part.relation}" for part in parts]
    else:
        columns = [
            Column(c.header, f"c{i}", "text", any(part.column(c.header).decimal_comma for part in parts))
            for i, c in enumerate(shared)
        ]
        texts = ([f"{engine.text(part.column(c.header))} AS {c.sql}" for c in columns] for part in parts)
        selects = [f"SELECT {', '.join(text)} FROM {part.relation}" for text, part in zip(texts, parts, strict=True)]
    layouts = {part.layout and part.layout._replace(paths=tuple(paths)) for part in parts}
    return Table(
        name,
        engine.view(" UNION ALL ".join(selects)),
        columns,
        layout=layouts.pop() if alike and len(layouts) == 1 else None,
        first_row=first.first_row if alike else [],
        last_row=parts[-1].last_row if alike else [],
    )
