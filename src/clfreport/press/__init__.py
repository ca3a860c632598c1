"""WeasyPrint in a process of its own, which loads while the figures are worked out and can use every core.

This file is the caller's side. It imports little, so that the process starts early.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from clfreport.errors import ClfreportError

ANSWER = b"clfreport answers\n"
"""The line before each answer, since a site's own start-up code may print too."""


class Printed(NamedTuple):
    pdf: bytes
    lacking: set[str]
    """The letters that no installed font has."""


class NoPangoError(Exception):
    """WeasyPrint cannot load its system libraries."""


class Press:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(_import_path())},
        )

    def lay_out(self, parts: Sequence[str], pdf_a: bool) -> list[list[str]]:
        """Lays out HTML documents that follow one another. Returns the ids on each page."""
        return self._ask("lay_out", parts, pdf_a)

    def print(self, frame: str | None) -> Printed:
        """What was last laid out. Several parts need a `frame`: a document with a page to lay over each of theirs."""
        return self._ask("print", frame)

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()

    def _ask(self, *request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            while self._process.stdout.readline() not in (ANSWER, b""):
                pass
            answer = pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise ClfreportError("the process that writes the PDF stopped. It may have run out of memory.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def _import_path() -> list[str]:
    """This process's own, even if it has left or lost the working folder that it started in."""
    folders = []
    for folder in sys.path:
        with suppress(FileNotFoundError):
            folders.append(os.path.abspath(folder))
    own = str(Path(__file__).parents[2])
    return folders if own in folders else [own, *folders]


_current: ContextVar[Press | None] = ContextVar("press", default=None)


@contextmanager
def running() -> Iterator[Press]:
    """The press that an enclosing call started, or else a new one. Enter it as soon as a PDF is likely."""
    if press := _current.get():
        yield press
        return
    press = Press()
    token = _current.set(press)
    try:
        yield press
    finally:
        _current.reset(token)
        press.close()
