"""What each command does."""

import json
from argparse import Namespace
from contextlib import suppress
from datetime import date
from pathlib import Path

from clfreport import api, progress
from clfreport.config import convert
from clfreport.config.places import Places
from clfreport.config.schema import Report
from clfreport.digests import Digests
from clfreport.errors import InputError
from clfreport.inputs.discovery import Found, discover
from clfreport.inputs.sources import Sources
from clfreport.report.terminal import summary


def write_reports(options: Namespace, digests: Digests) -> int:
    """`run`, `report` and `render`. Returns the exit status."""
    places = Places(Path(), api.day(options.date))
    try:
        formats = convert.settings({"formats": options.format.split(",")}, Report).formats if options.format else None
    except InputError as error:
        raise InputError(f"--format: {error}") from None
    with progress.on_terminal() as show:
        if options.command == "run":
            results = api.run(options.config, places.day, show)
        elif options.command == "report":
            with Sources(places, digests=digests) as sources:
                results = api.from_settings(_discover(options, sources).settings, sources, show)
        else:
            results = api.load(options.results).restyled(options.audience, options.templates, options.date)
        show("Writing the reports")
        paths = results.save(places.path(options.output), formats)
    with suppress(BrokenPipeError):  # as after `| head`; the status must still tell of the gates
        print(summary(results, paths))
    return 0 if results.passed else 1


def init(options: Namespace) -> str:
    from clfreport.config.starter import starter

    with Sources(Places(Path(), date.today())) as sources:
        return starter(*_discover(options, sources))


def schema() -> str:
    from clfreport.config.starter import json_schema

    return json.dumps(json_schema(), indent=1)


def _discover(options: Namespace, sources: Sources) -> Found:
    named = {role: getattr(options, role) for role in ("truth", "prediction", "id")}
    given = {name: value for name in ("encoding", "sheet") if (value := getattr(options, name))}
    return discover(options.files, named, given, sources)
