"""The pieces that a section is made of. They are plain data; templates lay them out by `kind`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from msgspec import Struct

from clfreport.metrics.worked import Line


class Block(Struct):
    kind: ClassVar[str]


class Heading(Block):
    kind: ClassVar[str] = "heading"
    text: str


class Text(Block):
    """Styles: note, and prose for the HTML of a user's Markdown."""

    kind: ClassVar[str] = "text"
    text: str
    style: str = ""


class Verdict(Block):
    kind: ClassVar[str] = "verdict"
    headline: str
    text: str
    alarm: bool = False


class Bullets(Block):
    kind: ClassVar[str] = "bullets"
    points: list[str]


class Cell(NamedTuple):
    text: str = ""
    note: str = ""
    """Small print after the text, such as an interval."""
    style: str = ""
    bar: tuple[float, float, float] | None = None
    """Where an interval starts, how wide it is, and where its value lies, in percent."""


class Row(NamedTuple):
    cells: Sequence[Cell]
    style: str = ""


class Table(Block):
    """The first cell of a row names it. Rows in `foot` stay below when the others are sorted."""

    kind: ClassVar[str] = "table"
    head: Sequence[Cell]
    rows: Sequence[Row]
    label: str
    foot: Sequence[Row] = ()
    style: str = ""
    widths: Sequence[float] = ()
    """On paper: each column's width in percent."""
    scale: float | None = None
    """On paper: the font's size in em, if the table fits only in a smaller one."""


class Tile(NamedTuple):
    texts: tuple[str, ...]
    """One text; or three: the count, and its share of the row and of the column."""
    style: str = ""


class Heatmap(Block, kw_only=True):
    kind: ClassVar[str] = "heatmap"
    name: str
    label: str
    down: str
    across: str
    columns: list[str]
    rows: list[tuple[str, list[Tile], str]]
    """Each row's name, tiles and total."""
    total: str = ""
    switch: bool = False
    slant: float = 0
    """The height of slanted column names, in em, or 0 for level ones."""
    font: float
    """In points."""
    widths: tuple[float, float, float]
    """Of a row's name, a tile and a total, in millimetres."""


class Formula(Block):
    kind: ClassVar[str] = "formula"
    title: str
    note: str
    line: Line


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


class Picture(Block, kw_only=True):
    """A chart. The writer draws it and fills in `src`."""

    kind: ClassVar[str] = "picture"
    name: str
    label: str
    src: str = ""


class Lines(Picture, kw_only=True):
    across: str
    up: str
    series: list[Series]
    diagonal: bool = False
    markers: bool = False
    steps: bool = False
    unit: bool = False
    """Whether both axes run from 0 to 1."""
    ticks: Sequence[tuple[float, str]] = ()


class Overview(Picture, kw_only=True):
    """A large matrix as an image: each cell's row, column, and share of its row."""

    names: list[str]
    cells: list[tuple[int, int, float]]


class Dots(Picture, kw_only=True):
    """Values with their intervals, one a line."""

    across: str
    points: list[tuple[str, float, float, float]]


class Group(Block):
    """Styles: keep (on one page), columns (side by side), and folded (closed on screen, under `title`)."""

    kind: ClassVar[str] = "group"
    blocks: Sequence[Block]
    style: str = "keep"
    title: str = ""


class Section(Struct):
    id: str
    title: str
    blocks: list[Block]
    appendix: bool = False
    continued: bool = False
    """Whether it goes on from an earlier piece of the same section, and so has no title."""


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from walk(block.blocks) if isinstance(block, Group) else [block]


def paired(blocks: Sequence[Block]) -> list[Group]:
    """Two to a row."""
    return [Group(blocks[i : i + 2], "columns") for i in range(0, len(blocks), 2)]


def words(text: str, style: str = "") -> Cell:
    """A cell of text, not a number."""
    return Cell(text, "", f"words {style}".strip())


def note(text: str) -> Text:
    return Text(text, "note")
