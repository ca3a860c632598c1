"""Colours and fonts. Blue and orange stay apart for colour-blind readers, and every tile also prints its number."""

import re

from clfreport.config.schema import Report
from clfreport.report.heatmaps import SHADES

INK = "#1b2430"
WRONG = "#e07b28"
ROLES = {"TP": ("#1f4e79", "#ffffff"), "FN": ("#ddd0f0", INK), "FP": ("#f8d5b5", INK), "TN": ("#f1f3f5", "#59636e")}
LINES = ["#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#7a5195", "#8c8c8c", "#6b4226"]
# No shade lies in the middle, where neither black nor white is easy to read.
_STRENGTHS = (0.12, 0.2, 0.29, 0.38, 0.48, 0.76, 0.88, 1)
FONTS = ["Inter", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans"]


def tiles(accent: str) -> dict[str, tuple[str, str]]:
    """The background and the text colour of each shade of right (r) and wrong (w)."""
    found = {}
    for letter, colour in (("r", accent), ("w", WRONG)):
        for shade in range(1, SHADES + 1):
            fill = _mixed(colour, "#ffffff", _STRENGTHS[shade - 1])
            found[f"{letter}{shade}"] = fill, "#ffffff" if _light(fill) < 0.179 else "#000000"
    return found


def readable(accent: str) -> str:
    """The accent, darkened until it can be read as text on a pale ground."""
    return next(dark for share in range(10, -1, -1) if _light(dark := _mixed(accent, "#000000", share / 10)) < 0.15)


def font_stack(report: Report, embedded: bool) -> str:
    names = ["Report font" if embedded else report.font or "", *FONTS]
    plain = (re.sub(r"[^\w .-]", "", name) for name in names if name)
    return "".join(f'"{name}", ' for name in plain) + "sans-serif"


def _channels(colour: str) -> list[int]:
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    return list(bytes.fromhex(digits))


def _mixed(colour: str, ground: str, share: float) -> str:
    mix = (round(share * a + (1 - share) * b) for a, b in zip(_channels(colour), _channels(ground), strict=True))
    return "#" + bytes(mix).hex()


def _light(colour: str) -> float:
    """Relative luminance, as WCAG defines it."""
    linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _channels(colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
