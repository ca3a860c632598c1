"""A spinner with the current step, on a terminal only."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str], None]


def quiet(step: str) -> None:
    """Shows nothing."""


@contextmanager
def on_terminal() -> Iterator[Progress]:
    """Starts after half a second, so that a short run pays nothing for it."""
    if not sys.stderr.isatty():
        yield quiet
        return
    steps, done = ["Starting"], threading.Event()

    def show() -> None:
        if done.wait(0.5):
            return
        from rich.console import Console
        from rich.progress import Progress as Display
        from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        with Display(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task(steps[-1])
            while not done.wait(0.1):
                display.update(task, description=steps[-1])

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield steps.append
    finally:
        done.set()
        thread.join()
