"""The edits that docs/architecture.md describes are all that it takes."""

import subprocess
import sys
import typing
from pathlib import Path

from support import BESIDE, TEN

from clfreport import writers
from clfreport.config.schema import Format
from clfreport.engines.table import Table
from clfreport.inputs import grid, readers
from clfreport.metrics import catalog
from clfreport.metrics.expression import FP, TP
from clfreport.report import outline
from clfreport.report.blocks import Text


def test_a_metric(folder, monkeypatch):
    added = catalog.Metric(
        "fdr", "False discovery rate", "How often is it wrong?", FP / (TP + FP), higher_is_better=False
    )
    monkeypatch.setitem(catalog.PER_CLASS, "fdr", added)
    done = folder.run(
        BESIDE + "metric: macro_fdr\ngates: [{metric: fdr, class: b, max: 0.4}]", {"p.csv": TEN}, formats="html"
    )
    assert (done.status, round(done.value("macro_fdr") + done.value("macro_precision"), 9)) == (1, 1)
    assert "FP / (TP + FP)" in Path("report/report.html").read_text()


def test_a_reader(folder, monkeypatch):
    def read_arrows(engine, path, source, wanted):
        rows = [line.split("->") for line in path.read_text().split()]
        return Table(str(path), grid.spool(engine, rows, 2), grid.text_columns(["y_true", "y_pred"]))

    monkeypatch.setitem(readers.READERS, ".arrows", read_arrows)
    assert folder.run(BESIDE.replace("csv", "arrows"), {"p.arrows": "a->a b->a"}).value("accuracy") == 0.5


def test_a_section(folder, monkeypatch):
    monkeypatch.setitem(outline.SECTIONS, "thanks", ("Thanks", lambda view: [Text(f"Well done, {view.leader}.")]))
    folder.run(BESIDE, {"p.csv": TEN}, formats="html")
    assert "Well done, m." in Path("report/report.html").read_text()


def test_a_writer(folder, monkeypatch):
    from clfreport.writers import tidy

    monkeypatch.setattr(
        tidy, "leader", lambda results: {"leader.txt": results.ranking[0].model.encode()}, raising=False
    )
    monkeypatch.setitem(writers.WRITERS, "csv", "tidy.leader")
    folder.run(BESIDE, {"p.csv": TEN}, formats="csv")
    assert Path("report/leader.txt").read_text() == "m"


def test_every_format_has_its_writer_and_is_in_the_help():
    formats = typing.get_args(Format)
    assert set(formats) == {"json", *writers.WRITERS}
    shown = subprocess.check_output([sys.executable, "-m", "clfreport", "run", "--help"], text=True)
    assert ", ".join(formats) in " ".join(shown.split())
