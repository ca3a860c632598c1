"""Writing files so that a failure, a kill or a second run leaves the earlier ones whole."""

import json
import os
import signal
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from clfreport.errors import ClfreportError, InputError

MANIFEST = ".clfreport-files"
SUPERSEDED = "superseded"


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes every file in full beside its place, then moves them all in, in order."""
    with _staged(folder, files) as staged:
        _move_in(folder, staged)


def replace_set(folder: Path, files: Mapping[str, bytes], edition: str, inputs: Collection[Path]) -> None:
    """Like `write_all`, but files that we wrote here for another `edition` move to `superseded/`."""
    for name in files:
        if _is_one_of(folder / name, inputs):
            raise InputError(f"{folder / name} is an input of this run. Choose another output folder with -o.")
    with _staged(folder, files) as staged, _locked(folder):
        earlier = written(folder)
        left = {name: made for name, made in earlier.items() if name not in files and (folder / name).is_file()}
        stale = [name for name, made in left.items() if made != edition and not _is_one_of(folder / name, inputs)]
        current = [*files, *(name for name, made in left.items() if made == edition)]
        manifest = json.dumps(dict.fromkeys(sorted(current), edition)).encode()
        with _staged(folder, {MANIFEST: manifest}) as listing:
            _move_in(folder, {f"{SUPERSEDED}/{name}": folder / name for name in stale} | listing | staged)


@contextmanager
def _staged(folder: Path, files: Mapping[str, bytes]) -> Iterator[dict[str, Path]]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".clfreport-staging-", dir=folder) as staging:
            staged = {name: Path(staging, str(i)) for i, name in enumerate(files)}
            for name, path in staged.items():
                with path.open("wb") as file:
                    file.write(files[name])
                    file.flush()
                    os.fsync(file.fileno())
            yield staged
    except OSError as error:
        raise ClfreportError(
            f"cannot write to {folder} ({error.strerror}). Check the folder and the free space, and run again."
        ) from None


def _move_in(folder: Path, moves: Mapping[str, Path]) -> None:
    for name in moves:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (folder / name).is_dir():
            raise ClfreportError(f"{folder / name} is a folder. Move it away, or choose another output folder.")
        if sys.platform == "win32" and (folder / name).exists():
            (folder / name).open("ab").close()  # fails before any move if a viewer holds it open
    with _uninterrupted():
        for name, source in moves.items():
            os.replace(source, folder / name)


def written(folder: Path) -> dict[str, str]:
    """The files that we wrote in a folder, each with the edition of the results that it shows."""
    with suppress(OSError, ValueError, TypeError):
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
        return {name: made for name, made in listed.items() if not (os.path.isabs(name) or ".." in name)}
    return {}


def _is_one_of(path: Path, others: Collection[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back a request to stop until the files are all in place."""
    held: list[int] = []
    before = {}
    with suppress(ValueError):  # only the main thread gets signals
        for number in (signal.SIGINT, signal.SIGTERM):
            before[number] = signal.signal(number, lambda got, _: held.append(got))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for got in held:
            signal.raise_signal(got)
