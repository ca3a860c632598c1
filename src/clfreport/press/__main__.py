"""The press's own process. It answers each pickled request until its caller goes."""

import ctypes.util
import gc
import os
import pickle
import sys
import traceback
from typing import Any

from clfreport.press import ANSWER, NoPangoError


def serve() -> None:
    gc.disable()  # a layout makes millions of objects, and keeps them all
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    if sys.platform == "linux":  # else WeasyPrint runs a compiler in search of each Windows name of its libraries
        ctypes.util.find_library = lambda name: None
    job = _load()
    while True:  # until the caller goes, and reading fails
        name, *arguments = pickle.load(requests)
        try:
            answer = job if isinstance(job, Exception) else getattr(job, name)(*arguments)
        except EOFError:  # a part was killed, and the caller will say so
            return
        except Exception as error:
            answer = _portable(error)
        answers.write(b"\n" + ANSWER + pickle.dumps(answer))
        answers.flush()


def _load() -> Any:
    try:
        from clfreport.press.job import Job
    except Exception as error:
        return NoPangoError() if isinstance(error, OSError) else _portable(error)
    return Job()


def _portable(error: Exception) -> Exception:
    """An error that the caller can unpickle, with its traceback as a note."""
    plain = RuntimeError(f"{type(error).__name__} in writing the PDF: {error}")
    plain.add_note(traceback.format_exc())
    return plain


serve()
