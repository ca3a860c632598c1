"""From a fresh checkout to a result, with nothing but Python.

python3 bootstrap.py        installs clfreport into .venv and writes the demo report
python3 bootstrap.py test   installs it with the test tools and runs the tests
"""

import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object, quiet: bool = False) -> int:
    if not quiet:
        print("+", *command, flush=True)
    return subprocess.run([str(word) for word in command], cwd=ROOT, capture_output=quiet).returncode


def install_pango() -> None:
    """WeasyPrint needs it for the PDF. If this fails, clfreport says what to install."""
    command = runpy.run_path(str(ROOT / "src/clfreport/pango.py"))["install_command"]()
    if os.name == "nt" or not command or run(PYTHON, "-c", "import weasyprint", quiet=True) == 0:
        return
    sudo = ["sudo"] if command[0] != "brew" and os.geteuid() != 0 and shutil.which("sudo") else []
    if command[0] == "apt-get":
        run(*sudo, "apt-get", "update")
    run(*sudo, *command)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    if arguments and not testing:
        sys.exit(__doc__)
    if not PYTHON.exists() or run(PYTHON, "-m", "pip", "--version", quiet=True):
        venv.create(ROOT / ".venv", with_pip=True)
    if status := run(PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[dev,sql]" if testing else "."):
        return status
    install_pango()
    if testing:
        return run(PYTHON, "-m", "pytest", *arguments[1:])
    return run(PYTHON, "-m", "clfreport", "run", "examples/tickets/audit.yaml")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
