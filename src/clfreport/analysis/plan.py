"""The settings that decide the figures, with each class that they name turned into its code."""

import numpy as np
from msgspec import Struct

from clfreport.config.schema import Config
from clfreport.errors import InputError, Key, suggestion
from clfreport.inputs.labels import Codebook
from clfreport.metrics import catalog
from clfreport.metrics.catalog import Metric
from clfreport.metrics.expression import Array
from clfreport.results import Rules

_CLASSES_IN_SLICES = 30


class Plan(Struct, kw_only=True):
    classes: list[str]
    bases: list[Metric]
    """The per-class metrics of counts."""
    confidence: float
    weighted: bool
    positive: int | None = None
    listed: Array | None = None
    seen: bool = False
    ordered: bool = False
    costs: dict[tuple[int, int], float] = {}
    in_slices: list[int] = []
    """The classes whose own figures each slice keeps."""
    coarse: "tuple[Array, Plan] | None" = None
    """Each class's group, and the plan for the groups."""


def metric_names(config: Config) -> list[tuple[str, Key]]:
    """Every metric that the config names, and where. An unknown one is an error."""
    named: list[tuple[str, Key]] = [(config.metric, ("metric",))] if config.metric else []
    named += [(name, ("metrics", i)) for i, name in enumerate(config.metrics)]
    named += [(name, ("report", "metrics", i)) for i, name in enumerate(config.report.metrics)]
    named += [(gate.metric, ("gates", i, "metric")) for i, gate in enumerate(config.gates)]
    for name, key in named:
        if not catalog.find(name):
            bases = [*catalog.PER_CLASS, *catalog.RANKED]
            known = [*catalog.OVERALL, *catalog.OF_ROWS, *catalog.OF_SCORES, *bases]
            known += [f"{average}_{base}" for average in catalog.AVERAGES for base in bases]
            turned = "_".join(reversed(name.replace("-", "_").rsplit("_", 1)))  # scikit-learn's f1_macro
            hint = suggestion(turned if catalog.find(turned) else name, known)
            raise InputError(f"there is no metric '{name}'.{hint or ' docs/metrics.md lists them.'}", key)
    return named


def make_plan(config: Config, book: Codebook) -> Plan:
    bases = dict(catalog.PER_CLASS)
    for name, _ in metric_names(config):
        found = catalog.metric(name.removeprefix(catalog.COARSE))
        base = catalog.per_class(found.base or found.name)
        if base and base.formula:
            bases[base.name] = base
    plan = Plan(
        classes=book.classes,
        bases=list(bases.values()),
        confidence=config.confidence,
        weighted=bool(config.weight),
        positive=book.positive,
        seen=config.average_over == "seen",
        ordered=config.ordered,
    )
    if isinstance(config.average_over, list):
        if not config.average_over:
            raise InputError("list at least one class.", ("average_over",))
        plan.listed = np.unique([book.named(label, ("average_over",)) for label in config.average_over])
    for i, cost in enumerate(config.costs):
        cell = (book.named(cost.truth, ("costs", i, "truth")), book.named(cost.predicted, ("costs", i, "predicted")))
        if cell in plan.costs:
            raise InputError("this mistake has a cost already.", ("costs", i))
        plan.costs[cell] = cost.cost
    gated = {book.match(gate.label)[0] for gate in config.gates if gate.label} | {book.positive}
    plan.in_slices = [k for k in range(len(book.classes)) if len(book.classes) <= _CLASSES_IN_SLICES or k in gated]
    if config.class_groups:
        plan.coarse = _coarse(config, book, plan)
    return plan


def rules(config: Config, plan: Plan) -> Rules:
    classes = plan.classes
    groups: dict[str, list[str]] = {}
    if plan.coarse:
        groups = {name: [] for name in plan.coarse[1].classes}
        for label, code in zip(classes, plan.coarse[0], strict=True):
            groups[plan.coarse[1].classes[code]].append(label)
    return Rules(
        multilabel=config.multilabel,
        weight=config.weight,
        relabel=config.relabel,
        class_groups=groups,
        average_over=str(config.average_over) if plan.listed is None else sorted(classes[k] for k in plan.listed),
        positive=None if plan.positive is None else classes[plan.positive],
        missing=sorted(config.missing or ()),
        scale=classes if config.ordered else [],
        costs=sorted((classes[true], classes[given], cost) for (true, given), cost in plan.costs.items()),
    )


def _coarse(config: Config, book: Codebook, plan: Plan) -> tuple[Array, Plan]:
    """A class in no group is a group of its own."""
    group_of: dict[int, str] = {}
    for name, members in config.class_groups.items():
        for member in members:
            if group_of.setdefault(book.named(member, ("class_groups", name)), name) != name:
                raise InputError(f"'{member}' is in two groups.", ("class_groups", name))
    for code, label in enumerate(book.classes):
        if label in config.class_groups and code not in group_of:
            raise InputError(
                f"the class '{label}' is not in the group of that name. Add it, or rename the group.",
                ("class_groups", label),
            )
    owners = [group_of.get(code, label) for code, label in enumerate(book.classes)]
    codes = {name: code for code, name in enumerate(dict.fromkeys([*config.class_groups, *owners]))}
    gated = {gate.label for gate in config.gates}
    coarse = Plan(
        classes=list(codes),
        bases=plan.bases,
        confidence=plan.confidence,
        weighted=plan.weighted,
        seen=plan.seen,
        in_slices=[code for name, code in codes.items() if len(codes) <= _CLASSES_IN_SLICES or name in gated],
    )
    return np.array([codes[owner] for owner in owners]), coarse
