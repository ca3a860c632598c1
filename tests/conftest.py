import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from clfreport.cli import main

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def results(self):
        assert self.status in (0, 1), self.err
        return json.loads(Path("report/results.json").read_bytes())

    def value(self, metric, model="m"):
        return self.results["models"][model]["metrics"][metric]["value"]

    def refused(self, *words):
        assert self.status == 2, self.err or self.out
        for word in words:
            assert word in self.err, self.err
        return True


class Folder:
    """A scratch working folder in which to write files and run the command."""

    def __init__(self, capsys):
        self.capsys = capsys

    def write(self, files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def command(self, *arguments):
        return Done(main(list(map(str, arguments))), *self.capsys.readouterr())

    def run(self, config, files=None, *arguments, formats="json"):
        self.write({**(files or {}), "audit.yaml": config})
        return self.command("run", "audit.yaml", "--format", formats, *arguments)


@pytest.fixture
def folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Folder(capsys)


@pytest.fixture(scope="session")
def need():
    """Skips a test for want of a program, except in CI, where that is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CLFREPORT_TEST_ALL") else pytest.skip)(reason)

    return check
