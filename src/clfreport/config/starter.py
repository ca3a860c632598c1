"""The commented config that `clfreport init` prints, and the JSON Schema for editors."""

import json
from typing import Any

import msgspec
import yaml

from clfreport.config.schema import Config, Model, Slice, Source


def inline(value: object) -> str:
    dumped = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)
    return dumped.strip()[1:-1]


def starter(settings: dict[str, Any], spare: list[str]) -> str:
    """`spare` lists the columns that the settings leave unused."""
    models = settings["models"]
    lines = [
        "# Run this with: clfreport run audit.yaml",
        "# Paths are relative to this file. docs/config.md describes every setting.",
        "title: Classifier evaluation",
        "",
        "# The true labels.",
        f"truth: {inline(settings['truth'])}",
        "",
        "# Rows are joined on this column. Without it they pair by position.",
        f"id: {inline(settings['id'])}" if "id" in settings else "# id: id",
        "",
        "# Each model's predictions. For ROC curves and calibration, add scores: {class: column}.",
        "models:",
        *(f"  {inline(name)}: {inline(model)}" for name, model in models.items()),
        "",
        "# What ranks the models, and the model to beat.",
        "# metric: macro_f1",
        f"# baseline: {inline(list(models)[-1])}",
        "",
        "# Results for groups of rows.",
        f"# slices: {inline(spare[:2] or ['region'])}",
        "",
        "# Requirements. A failed one gives exit status 1.",
        "# gates:",
        "#   - {metric: accuracy, min: 0.8}",
        "",
        "# Keep a record of each run, for trends.",
        "# history: history/",
        "",
        "report:",
        "  formats: [html, pdf]",
        "  audience: full  # or executive, or tutorial",
    ]
    return "\n".join(lines)


def json_schema() -> dict[str, Any]:
    schema = json.loads(json.dumps(msgspec.json.schema(Config)), object_hook=_any_text)
    definitions = schema["$defs"]
    for definition in definitions.values():
        for field in definition["properties"].values():
            if field.get("type") == "array":  # one value may stand for a list of one
                field["anyOf"] = [{"type": field.pop("type"), "items": field["items"]}, field.pop("items")]
    for kind in (Source, Model, Slice):
        definitions[kind.__name__] = {"anyOf": [{"type": ["string", "number"]}, definitions[kind.__name__]]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _any_text(node: dict[str, Any]) -> dict[str, Any]:
    """An editor takes 010 or no for a number or a truth value, where we read text."""
    return node | {"type": ["string", "number", "boolean"]} if node.get("type") == "string" else node
