"""Install the development tools into .venv, then run the tests.

python3 scripts/check.py [arguments of pytest]
"""

import sys

from environment import install, python

DOWNLOADS = """\
Installing packages into .venv (up to 0.8 GB, once).
The tests download SmolLM2-135M-Instruct (0.3 GB) and three small encoders (0.6 GB)."""


def install_tools() -> None:
    install("dev", DOWNLOADS)


if __name__ == "__main__":
    install_tools()
    sys.exit(python("-m", "pytest", *sys.argv[1:]))
