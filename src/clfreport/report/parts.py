"""Cutting a long report into parts that are printed side by side. Each part starts a page."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from clfreport.report.blocks import Block, Formula, Group, Heading, Heatmap, Lines, Section, Table, walk

_LEAST = 700
"""The work in a part, in table cells, below which it does not pay for its own start."""
_MOST_PARTS = 5


def split(sections: Sequence[Section]) -> list[list[Section]]:
    """The cuts follow from the content alone, so every machine prints the same pages."""
    if not sections or sections[0].id != "summary":  # after any other, the contents start in mid-page
        return [list(sections)]
    least = max(_LEAST, sum(_total(section.blocks) for section in sections) / _MOST_PARTS)
    pieces = [piece for section in sections for piece in _pieces(section, least)]
    work = [_total(piece.blocks) for piece in pieces]
    parts, start = [], 0
    for cut in range(2, len(pieces)):  # the first part keeps the page that the contents are on
        if min(sum(work[start:cut]), sum(work[cut:])) >= least:
            parts.append(pieces[start:cut])
            start = cut
    return [*parts, pieces[start:]] if parts else [list(sections)]


def _pieces(section: Section, least: float) -> list[Section]:
    """A section that would fill several parts may be cut before each of its headed groups but the first."""
    if _total(section.blocks) < 2 * least:
        return [section]
    starts = [i for i, b in enumerate(section.blocks) if isinstance(b, Group) and isinstance(b.blocks[0], Heading)]
    edges = pairwise([0, *starts[1:], len(section.blocks)])
    return [replace(section, blocks=section.blocks[start:stop], continued=start > 0) for start, stop in edges]


def _total(blocks: Sequence[Block]) -> int:
    return sum(map(_work, walk(blocks)))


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
