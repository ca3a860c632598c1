"""Cutting a long report into parts that are printed side by side. Each part starts a page."""

from collections.abc import Sequence

from clfreport.report.blocks import Block, Formula, Heatmap, Lines, Section, Table, walk

_LEAST = 700
"""The work in a part, in table cells, below which it does not pay for its own start."""
_MOST_PARTS = 4


def split(sections: Sequence[Section]) -> list[list[Section]]:
    """The cuts follow from the content alone, so every machine prints the same pages."""
    if not sections or sections[0].id != "summary":  # after any other, the contents start in mid-page
        return [list(sections)]
    work = [sum(map(_work, walk(section.blocks))) for section in sections]
    least = max(_LEAST, sum(work) / (_MOST_PARTS + 1))
    parts, start = [], 0
    for cut in range(2, len(sections)):
        if min(sum(work[start:cut]), sum(work[cut:])) >= least:
            parts.append(list(sections[start:cut]))
            start = cut
    return [*parts, list(sections[start:])]


def _work(block: Block) -> int:
    """Roughly how many table cells would take as long to print."""
    match block:
        case Table():
            return sum(len(row.cells) for row in (*block.rows, *block.foot))
        case Heatmap():
            return (len(block.rows) + 1) * (len(block.columns) + 1)
        case Formula():
            return 25
        case Lines():
            return 300
    return 2
