"""Samples and comparisons that several test files share."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
BESIDE = "truth: {path: p.csv, column: y_true}\nmodels:\n  m: {column: y_pred}\n"
APART = "truth: {path: g.csv, column: label}\nmodels:\n  m: {path: p.csv, column: pred}\n"
TEN = "y_true,y_pred\n" + "a,a\n" * 3 + "a,b\nb,b\nb,b\nb,c\nc,c\nc,c\nc,b\n"
"""Ten rows, of which seven are right."""
PERFECT = "y_true,y_pred\n" + "a,a\n" * 4 + "b,b\nc,c\n" * 3


def sample(seed, rows=200, classes=4, skill=0.7, models=1):
    """The truth, then each model's predictions."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, classes, rows)
    return truth, *(np.where(rng.random(rows) < skill, truth, rng.integers(0, classes, rows)) for _ in range(models))


def probabilities(seed, truth, classes, skill=1.5):
    raised = np.exp(np.random.default_rng(seed).normal(size=(len(truth), classes)) + skill * np.eye(classes)[truth])
    return raised / raised.sum(1, keepdims=True)


def values(board):
    return {name: estimate.value for name, estimate in board.metrics.items()}


def flat(node, path=()):
    """Every leaf of nested data, by its path."""
    if isinstance(node, dict | list):
        items = node.items() if isinstance(node, dict) else enumerate(node)
        return {key: leaf for name, item in items for key, leaf in flat(item, (*path, name)).items()}
    return {path: node}


def assert_same_figures(one, other, keys=("classes", "models", "ranking", "comparisons"), tolerance=1e-9):
    ours, theirs = (flat({key: results[key] for key in keys}) for results in (one, other))
    assert ours.keys() == theirs.keys()

    def close(a, b):
        numbers = isinstance(a, int | float) and isinstance(b, int | float)
        return abs(a - b) <= tolerance * max(1, abs(b)) if numbers else a == b

    differing = {path: (ours[path], theirs[path]) for path in ours if not close(ours[path], theirs[path])}
    assert not differing, differing
