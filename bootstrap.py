"""From a fresh checkout to a result, with nothing but Python.

python3 bootstrap.py        installs clfreport into .venv and writes the demo report
python3 bootstrap.py test   installs it with the test tools and runs the tests
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PANGO = {
    "apt-get": "install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core",
    "dnf": "install -y pango dejavu-sans-fonts",
    "pacman": "-S --noconfirm pango ttf-dejavu",
    "apk": "add pango font-dejavu",
    "zypper": "install -y pango dejavu-fonts",
    "brew": "install pango",
}


def run(*command: object, quiet: bool = False) -> int:
    if not quiet:
        print("+", *command, flush=True)
    return subprocess.run([str(word) for word in command], cwd=ROOT, capture_output=quiet).returncode


def install_pango() -> None:
    """WeasyPrint needs it for the PDF. If this fails, clfreport says what to install."""
    manager = next((name for name in PANGO if shutil.which(name)), None)
    if os.name == "nt" or manager is None or run(PYTHON, "-c", "import weasyprint", quiet=True) == 0:
        return
    sudo = ["sudo"] if manager != "brew" and os.geteuid() != 0 and shutil.which("sudo") else []
    if manager == "apt-get":
        run(*sudo, manager, "update")
    run(*sudo, manager, *PANGO[manager].split())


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
