"""Nothing is lost: kills, full disks, runs at once, and outputs that would land on inputs."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import BESIDE, PERFECT, TEN

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and locks")


def contents():
    return {path.name: path.read_bytes() for path in Path("report").iterdir() if path.is_file()}


def process(prelude="", config="audit.yaml"):
    code = f"import os, signal\n{prelude}\nfrom clfreport.cli import launch\nlaunch()"
    arguments = [sys.executable, "-c", code, "run", config, "--format", "html,md"]
    return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def test_a_full_disk_leaves_the_earlier_files(folder, monkeypatch):
    folder.run(BESIDE, {"p.csv": PERFECT}, formats="html,md")
    before, written = contents(), []

    def fsync(handle):
        written.append(handle)
        if len(written) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    done = folder.run(BESIDE, {"p.csv": TEN}, formats="html,md")
    assert (done.status, "No space" in done.err, contents()) == (3, True, before)
    assert len(os.listdir("report")) == len(before)


@posix
def test_a_kill_while_writing_leaves_the_earlier_files(folder):
    folder.run(BESIDE, {"p.csv": PERFECT}, formats="html,md")
    before = contents()
    folder.write({"p.csv": TEN})
    assert process("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)").wait() == -signal.SIGKILL
    assert contents() == before
    assert folder.run(BESIDE).value("accuracy") == 0.7


@posix
def test_a_request_to_stop_waits_for_the_whole_set(folder):
    folder.run(BESIDE, {"p.csv": PERFECT}, formats="html,md")
    folder.write({"p.csv": TEN})
    prelude = (
        "move = os.replace\nos.replace = lambda a, b: (move(a, b), 'report' in str(b) and signal.raise_signal(15))"
    )
    assert process(prelude.replace("'report' in str(b)", "str(b).startswith('report')")).wait() == 3
    assert all(b"7 of 10" in contents()[name] for name in ("report.html", "report.md"))
    assert json.loads(contents()["results.json"])["models"]["m"]["metrics"]["accuracy"]["value"] == 0.7


@posix
def test_runs_at_once_leave_one_whole_set_and_every_record(folder):
    folder.write({"p.csv": TEN} | {f"{i}.yaml": BESIDE + f"history: past\ntitle: Run {i}" for i in range(4)})
    running = [process(config=f"{i}.yaml") for i in range(4)]
    assert [(run.communicate()[1], run.returncode) for run in running] == [(b"", 0)] * 4
    title = json.loads(contents()["results.json"])["title"].encode()
    assert title in contents()["report.html"]
    assert title in contents()["report.md"]
    assert sorted(json.loads(path.read_bytes())["title"] for path in Path("past").iterdir()) == [
        f"Run {i}" for i in range(4)
    ]


def test_a_report_of_other_results_does_not_stay_current(folder):
    folder.run(BESIDE, {"p.csv": PERFECT, "report/metrics.csv": "the user's own"}, formats="html")
    folder.run(BESIDE, formats="md")
    assert Path("report/report.html").exists()
    folder.run(BESIDE, {"p.csv": TEN}, formats="md")
    assert (Path("report/report.html").exists(), Path("report/superseded/report.html").exists()) == (False, True)
    assert Path("report/metrics.csv").read_text() == "the user's own"


def test_no_run_overwrites_an_input(folder):
    done = folder.run(BESIDE.replace("p.csv", "metrics.csv"), {"metrics.csv": TEN}, "-o", ".", formats="csv")
    assert done.refused("input")
    assert Path("metrics.csv").read_text() == TEN


def test_render_needs_no_data_and_leaves_the_results_alone(folder):
    folder.run(BESIDE, {"p.csv": TEN}, formats="html,csv")
    before, stamp = contents(), Path("report/results.json").stat().st_mtime_ns
    Path("p.csv").unlink()
    Path("report/report.html").unlink()
    assert folder.command("render", "report/results.json", "--format", "html").status == 0
    assert (contents(), Path("report/results.json").stat().st_mtime_ns) == (before, stamp)
