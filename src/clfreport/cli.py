"""The `clfreport` command."""

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from clfreport.errors import ClfreportError, InputError
from clfreport.version import __version__

if TYPE_CHECKING:
    from clfreport.audit.digests import Digests
    from clfreport.inputs.discovery import Found


def parser() -> argparse.ArgumentParser:
    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("-o", "--output", metavar="DIR", default="report", help="the output folder (default: report)")
    output.add_argument(
        "--format", metavar="LIST", help="html, pdf, json, md, xlsx, csv, junit, figures (default: html,pdf)"
    )
    output.add_argument("--date", metavar="YYYY-MM-DD", help="the report's date (default: today)")
    files = argparse.ArgumentParser(add_help=False)
    files.add_argument("files", metavar="FILE", nargs="+", help="one model's predictions, named after the file")
    for role in ("truth", "prediction", "id"):
        files.add_argument(f"--{role}", metavar="COLUMN", help=f"the {role} column, if it has no usual name")
    files.add_argument("--encoding", help="of text files (default: utf-8)")
    files.add_argument("--sheet", help="of workbooks")

    top = argparse.ArgumentParser(
        prog="clfreport",
        description="Classifier evaluation reports in HTML and PDF.",
        epilog="Exit status: 0 done; 1 a gate failed; 2 bad input or config; 3 any other failure.",
    )
    top.add_argument("--version", action="version", version=f"clfreport {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands.add_parser("run", parents=[output], help="evaluate what a YAML config names").add_argument(
        "config", metavar="CONFIG"
    )
    commands.add_parser("report", parents=[files, output], help="evaluate files without a config")
    commands.add_parser("init", parents=[files], help="print a commented config for files")
    render = commands.add_parser("render", parents=[output], help="write the reports again from saved results")
    render.add_argument("results", metavar="RESULTS_JSON")
    render.add_argument("--templates", metavar="DIR", help="your own templates, in place of the run's")
    render.add_argument("--audience", choices=["executive", "full", "tutorial"], help="in place of the run's")
    commands.add_parser("schema", help="print the config's JSON Schema, for editors")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status."""
    options = parser().parse_args(arguments)
    try:
        return _execute(options)
    except ClfreportError as error:
        print(f"clfreport: {error}", file=sys.stderr)
        return error.status
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("CLFREPORT_DEBUG"):
            raise
        stopped = isinstance(error, KeyboardInterrupt) or "interrupted" in str(error).lower()
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        message = "stopped." if stopped else f"unexpected failure ({cause}). Set CLFREPORT_DEBUG=1 to see where."
        print(f"clfreport: {message}", file=sys.stderr)
        return 3


def launch() -> NoReturn:
    """`main` as a process of its own, which can skip collecting garbage and tearing down."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would compete with DuckDB's
    gc.set_threshold(500_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"clfreport: warning: {message}\n"
    status = main()
    if "pyspark" in sys.modules:
        sys.exit(status)
    with suppress(BrokenPipeError):
        sys.stderr.flush()
        sys.stdout.flush()
    os._exit(status)


def _execute(options: argparse.Namespace) -> int:
    if options.command in ("schema", "init"):
        sys.stdout.buffer.write(f"{_text(options)}\n".encode())
        return 0
    from clfreport import press
    from clfreport.audit.digests import Digests

    # The second core has nothing else to do while the rest loads.
    with press.running() if "pdf" in (options.format or "pdf") else nullcontext(), Digests() as digests:
        for path in filter(Path.is_file, map(Path, getattr(options, "files", ()))):
            digests.start(path)
        return _write(options, digests)


def _write(options: argparse.Namespace, digests: "Digests") -> int:
    from clfreport import api, progress
    from clfreport.config import convert
    from clfreport.config.places import Places
    from clfreport.config.schema import Report
    from clfreport.report.terminal import summary

    places = Places(Path(), api.day(options.date))
    try:
        formats = options.format and convert.settings({"formats": options.format.split(",")}, Report).formats
    except InputError as error:
        raise InputError(f"--format: {error}") from None
    with progress.on_terminal() as show:
        if options.command == "run":
            results = api.run(options.config, places.day, show)
        elif options.command == "report":
            results = api.from_settings(_discover(options).settings, places, progress=show, digests=digests)
        else:
            results = api.load(options.results).restyled(options.audience, options.templates, options.date)
        show("Writing the reports")
        paths = results.save(places.path(options.output), formats or None)
    print(summary(results, paths))
    return 0 if results.passed else 1


def _text(options: argparse.Namespace) -> str:
    import json

    from clfreport.config.starter import json_schema, starter

    return starter(*_discover(options)) if options.command == "init" else json.dumps(json_schema(), indent=1)


def _discover(options: argparse.Namespace) -> "Found":
    from datetime import date

    from clfreport.config.places import Places
    from clfreport.inputs.discovery import discover

    named = {role: getattr(options, role) for role in ("truth", "prediction", "id")}
    given = {name: value for name in ("encoding", "sheet") if (value := getattr(options, name))}
    return discover(options.files, named, given, Places(Path(), date.today()))
