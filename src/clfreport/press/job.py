"""Laying out and painting the parts of a PDF side by side, and binding them into one file."""

import io
import logging
import multiprocessing
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import islice
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any, NamedTuple

import weasyprint

from clfreport.press import Printed
from clfreport.press.binding import bind


class Marks(NamedTuple):
    """What a page holds besides its ink, as WeasyPrint's `Page` has it."""

    anchors: dict[str, Any]
    bookmarks: list[Any]
    links: list[Any]


class _Part(weasyprint.HTML):  # type: ignore[misc]
    """Our own markup, without the default rules for footnotes and text direction, which it never needs.

    They are tried on every element, and take about a tenth of the time.
    """

    _rules = files("weasyprint.css").joinpath("html5_ua.css").read_text("utf-8").replace("\n::marker", "\nli::marker")
    _sheet = weasyprint.CSS(string=re.sub(r"(?m)^(::|.*\[dir).*}$", "", _rules))

    def _ua_stylesheets(self, forms: bool = False) -> list[Any]:
        return [self._sheet]


class Job:
    def lay_out(self, parts: Sequence[str], pdf_a: bool) -> list[list[str]]:
        _stop_children()  # they may be painting a layout that did not fit
        self._options = {"pdf_variant": "pdf/a-3b" if pdf_a else None}
        self._reader = _Part if len(parts) > 1 else weasyprint.HTML
        self._parts = [_ahead(self._steps(html)) for html in parts]
        self._marks: list[Marks] = [marks for steps in self._parts for marks in next(steps)]
        return [list(marks.anchors) for marks in self._marks]

    def print(self, frame: str | None) -> Printed:
        printed = next(self._parts[0]) if frame is None else self._bound(frame)
        _stop_children()
        return printed

    def _bound(self, frame: str) -> Printed:
        _, framed = islice(_ahead(self._steps(frame, self._marks)), 2)
        printed = [framed, *map(next, self._parts)]
        return Printed(bind(*(one.pdf for one in printed)), set().union(*(one.lacking for one in printed)))

    def _steps(self, html: str, marks: Sequence[Marks] = ()) -> Iterator[Any]:
        """Each page's marks, as soon as they are known; then the PDF. A frame takes the `marks` of its parts."""
        fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
        document = self._reader(string=html, url_fetcher=fetcher).render(**self._options)
        if marks:
            for page, own in zip(document.pages, marks, strict=True):
                page.anchors, page.bookmarks, page.links = own
        yield [  # a link's box is of no more use, and cannot be pickled
            Marks(page.anchors, page.bookmarks, [(*link, SimpleNamespace()) for *link, _ in page.links])
            for page in document.pages
        ]
        log = io.StringIO()
        logging.getLogger("weasyprint").handlers = [logging.StreamHandler(log)]
        pdf = document.write_pdf(**self._options)
        yield Printed(pdf, {chr(int(code, 16)) for code in re.findall(r"\.notdef.*U\+(\w+)", log.getvalue())})


def _ahead(steps: Iterator[Any]) -> Iterator[Any]:
    """The same steps, worked out in a process of their own where forking is safe.

    It is safe only as long as this process has no threads, and a layout here would start Pango's.
    """
    if sys.platform != "linux":
        return steps
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    context.Process(target=_send, args=(steps, theirs, ours), daemon=True).start()
    theirs.close()
    return _received(ours)


def _stop_children() -> None:
    for child in multiprocessing.active_children():
        child.kill()
        child.join()


def _send(steps: Iterator[Any], pipe: Connection, other_end: Connection) -> None:
    other_end.close()  # so that sending fails, and this process ends, once the press is gone
    try:
        for step in steps:
            pipe.send(step)
    except Exception as error:
        pipe.send(error)


def _received(pipe: Connection) -> Iterator[Any]:
    while not isinstance(step := pipe.recv(), Exception):
        yield step
    raise step
