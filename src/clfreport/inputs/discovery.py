"""A config for files that come without one: a model a file, with columns found by their usual names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clfreport.config import convert
from clfreport.config.schema import Source
from clfreport.engines.table import Table, folded
from clfreport.errors import InputError
from clfreport.inputs.names import USUAL, model_names, usual
from clfreport.inputs.sources import Sources
from clfreport.text import quoted

_TRUTH_FILES = {"gold", "truth", "true", "actual", "label", "labels", "target", "targets"}
"""Words in a file's name that say it is the truth, where its columns cannot."""


class Found(NamedTuple):
    settings: dict[str, Any]
    spare: list[str]
    """The other columns of the truth's table."""


def discover(
    files: Sequence[str], named: Mapping[str, str | None], options: Mapping[str, str], sources: Sources
) -> Found:
    """`named` holds the user's own names for the roles truth, prediction and id; `options` goes on each source."""
    wanted = {folded(name) for role, given in named.items() for name in ([given] if given else USUAL[role])}
    # A shell that leaves globs alone still means a model a file.
    files = [str(p) for f in files for p in ([f] if sources.places.path(f).exists() else sources.paths(f))]
    tables = {file: sources.read_local(convert.settings({"path": file, **options}, Source), wanted) for file in files}
    roles = {file: _roles(file, table, named, len(files) > 1) for file, table in tables.items()}
    labelled = [file for file in files if "truth" in roles[file]]
    predicting = [file for file in files if "prediction" in roles[file]]
    for role, having in (("truth", labelled), ("prediction", predicting)):
        if not having:
            raise _doubt(tables[files[0]], role, named, [])
    for file in files:
        if file not in labelled and file not in predicting:
            raise _doubt(tables[file], "prediction", named, [])
    gold, *more_gold = [file for file in labelled if file not in predicting] or labelled[:1]
    if more_gold:
        raise _doubt(tables[more_gold[0]], "prediction", named, [])

    def entry(file: str, role: str) -> dict[str, Any]:
        column = roles[file][role]
        return {"path": file, **({"column": column} if column else {}), **options}

    settings: dict[str, Any] = {"truth": entry(gold, "truth"), "models": {}}
    for name, file in zip(model_names([Path(file) for file in predicting]), predicting, strict=True):
        settings["models"][name] = entry(file, "prediction")
        if roles[file].get("truth", roles[gold]["truth"]) != roles[gold]["truth"]:
            settings["models"][name]["truth_column"] = roles[file]["truth"]
    if all("id" in found for found in roles.values()):
        settings["id"] = roles[gold]["id"]
    elif named["id"]:
        raise _doubt(next(tables[file] for file in files if "id" not in roles[file]), "id", named, [])
    return Found(settings, [header for header in tables[gold].headers if header and header not in roles[gold].values()])


def _roles(file: str, table: Table, named: Mapping[str, str | None], several: bool) -> dict[str, str]:
    words = set(folded(Path(file).stem).replace(".", "_").split("_"))
    is_truth = words & _TRUTH_FILES and not any(word.startswith("pred") for word in words)
    by_name = "truth" if is_truth else "prediction"
    if several and table.bare:
        return {by_name: ""}
    roles = {}
    taken = {column.header for name in named.values() if name for column in table.matches(name)}
    for role, name in named.items():
        found = table.matches(name) if name else [c for c in usual(table, role) if c.header not in taken]
        if len(found) > 1:
            raise _doubt(table, role, named, [column.header for column in found])
        if found:
            roles[role] = found[0].header
    if "truth" in roles and roles["truth"] == roles.get("prediction"):  # one column cannot be both
        del roles["prediction" if is_truth else "truth"]
    return roles


def _doubt(table: Table, role: str, named: Mapping[str, str | None], candidates: list[str]) -> InputError:
    problem = f"has no column '{named[role]}'" if named[role] else f"has no column with a usual name for the {role}"
    if candidates:
        problem = f"has several columns that could be the {role}: {quoted(candidates)}"
    return InputError(
        f"{table.name} {problem}. Its columns are {quoted(table.headers, 30)}. Name the right one with --{role}."
    )
