"""SHA-256 of input files, on the spare core. It imports little, so that it can start before the rest has loaded."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

_BLOCK = 1 << 23
"""Large, since each block has to win the GIL back."""


class Digests(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(1)
        self.files: dict[Path, Future[str]] = {}

    def start(self, path: Path) -> None:
        if path not in self.files:
            self.files[path] = self.submit(_sha256, path)

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)


def _sha256(path: Path) -> str:
    digest, block = hashlib.sha256(), bytearray(min(_BLOCK, path.stat().st_size + 1))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            digest.update(memoryview(block)[:size])
    return digest.hexdigest()
