"""Column widths for paper. With them nothing runs off the page, and WeasyPrint need not measure each cell."""

import unicodedata
from collections.abc import Sequence

from clfreport.report.blocks import Cell, Table

_PAGE = 53.5
"""The width of the text on a page, in em."""
_PADDING = 1.1
_NARROW = str.maketrans("", "", " .,:;'il|!()")


def letters(text: str) -> int:
    """A text's length, in which a CJK character counts twice."""
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(sign) in "WF" for sign in text))


def fit(table: Table) -> None:
    """Numbers get the room that they need. Words share the rest, and wrap; at worst the font shrinks."""
    body = list(zip(*(row.cells for row in (*table.rows, *table.foot)), strict=True))
    heads = table.head or [Cell()] * len(body)
    needs = [_needs(head, cells) for head, cells in zip(heads, body, strict=True)]
    least, liked = (sum(widths) for widths in zip(*needs, strict=True))
    type_size = 0.9 if "dense" in table.style else 1
    room = _PAGE / type_size * (0.6 if "narrow" in table.style else 1)
    if liked <= room:
        extra = (room - liked) / (len(needs) + 2 * sum(head.style == "bar" for head in heads))
        widths = [
            most + extra * (3 if head.style == "bar" else 1) for head, (_, most) in zip(heads, needs, strict=True)
        ]
    else:
        share = max(room - least, 0) / (liked - least or 1)
        widths = [fewest + share * (most - fewest) for fewest, most in needs]
    table.widths = [round(100 * width / sum(widths), 2) for width in widths]
    table.scale = round(type_size * room / least, 2) if least > room else None


def _needs(head: Cell, cells: Sequence[Cell]) -> tuple[float, float]:
    """The least width of a column, and the width at which nothing wraps, in em."""
    if head.style == "bar":
        return 7.5, 11
    whole = max(map(_width, set(cells)))
    title = 0.85 * _em(head.text)
    word = 0.85 * max(map(_em, [*head.text.split(), head.note]))
    if "words" in cells[0].style or "words" in head.style:
        fewest = min(max(whole, word), 16 if "code" in cells[0].style else 15)
        return fewest + _PADDING + 0.6, max(min(whole, 40), min(title, 14), fewest) + _PADDING + 0.6
    fewest = max(whole, min(word, 8))
    return fewest + _PADDING, max(fewest, min(title, 9)) + _PADDING


def _width(cell: Cell) -> float:
    text, note = _em(cell.text) * (0.82 if "code" in cell.style else 1), 0.8 * _em(cell.note)
    return max(text, note) if "stacked" in cell.style else text + note + 0.4 * bool(note)


def _em(text: str) -> float:
    """A generous guess, which holds for the widest of the usual fonts."""
    wide = text.translate(_NARROW)
    return 0.67 * letters(wide) + 0.36 * (len(text) - len(wide)) + 0.35 * text.count("%")
