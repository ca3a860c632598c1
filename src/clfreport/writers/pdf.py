"""The PDF, which is the HTML with print CSS."""

import contextlib
import io
import logging
import platform
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import msgspec

from clfreport.config.schema import Report
from clfreport.results import Evaluation
from clfreport.writers import MissingLibraryError
from clfreport.writers.pages import page

_PANGO = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango font-dejavu",
    "suse": "sudo zypper install pango",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango, in MSYS2 (msys2.org)",
}


class _MissingGlyphs(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.letters: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if ".notdef" in record.getMessage():
            self.letters.update(chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]+)", record.getMessage()))


def pdf(results: Evaluation) -> dict[str, bytes]:
    content, lacking = _print(results)
    if lacking:
        codes = ", ".join(f"U+{ord(letter):04X}" for letter in sorted(lacking)[:5])
        notice = (
            f"No installed font has some characters of this report ({codes}), so the PDF shows boxes in their place. "
            "Install the Noto fonts for that script, or name a font file in `report.font`."
        )
        warnings.warn(notice, stacklevel=1)
        content, _ = _print(msgspec.structs.replace(results, notices=[notice, *results.notices]))
    return {"report.pdf": content}


def install_line() -> str:
    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((_PANGO[system] for system in systems if system in _PANGO), "your system's pango package")


def _print(results: Evaluation) -> tuple[bytes, set[str]]:
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        raise MissingLibraryError(f"the PDF needs the Pango library. Install it with: {install_line()}.") from None
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    options = {"pdf_variant": "pdf/a-3b" if results.report.pdf_a else None}
    for squeeze in (1, 0.9, 0.8, 0.7):
        document = weasyprint.HTML(string=page(results, True, squeeze), url_fetcher=fetcher).render(**options)
        if _fits(document.pages, results.report):
            break
    glyphs, logger = _MissingGlyphs(), logging.getLogger("weasyprint")
    logger.addHandler(glyphs)
    try:
        return document.write_pdf(**options), glyphs.letters
    finally:
        logger.removeHandler(glyphs)


def _fits(pages: Sequence[Any], report: Report) -> bool:
    """Whether the summary keeps to page one, and a brief to two pages."""
    if report.sections[:1] not in ([], ["summary"]):
        return True
    spilled = any("summary" in sheet.anchors for sheet in pages[1:])
    return not spilled and (report.audience != "executive" or bool(report.sections) or len(pages) <= 2)
