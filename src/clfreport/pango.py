"""How to install Pango, which WeasyPrint needs. bootstrap.py reads this too, before anything is installed."""

import shutil

_INSTALLS = {
    "apt-get": "install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core",
    "dnf": "install -y pango dejavu-sans-fonts",
    "pacman": "-S --noconfirm pango ttf-dejavu",
    "apk": "add pango font-dejavu",
    "zypper": "install -y pango dejavu-fonts",
    "brew": "install pango",
}


def install_command() -> list[str]:
    """For this system's package manager, without `sudo`. Empty if it has none that we know."""
    return next(([manager, *words.split()] for manager, words in _INSTALLS.items() if shutil.which(manager)), [])
