"""Checks that the pins and the ranges resolve to wheels on every platform that we name.

.venv/bin/python scripts/platforms.py
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

from environment import OLDEST_MACOS, PINS, ROOT, UNSUPPORTED

TARGETS = {
    ("Linux", "x86_64"): "x86_64-manylinux_2_28",
    ("Linux", "aarch64"): "aarch64-manylinux_2_28",
    ("Darwin", "arm64"): "aarch64-apple-darwin",
    ("Darwin", "x86_64"): "x86_64-apple-darwin",
    ("Windows", "AMD64"): "x86_64-pc-windows-msvc",
    ("Windows", "ARM64"): "aarch64-pc-windows-msvc",
}
PYTHONS = ("3.11.0", "3.12.0", "3.13.0", "3.14.1")
PURE_PYTHON = ("wikipedia", "forbiddenfruit")  # no wheel, but they install without a compiler


def fault(machine: tuple[str, str], python: str, pinned: bool) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "pyproject.toml"]
    command += ["--python-platform", TARGETS[machine], "--python-version", python]
    command += ["--only-binary=:all:", *(f"--no-binary={name}" for name in PURE_PYTHON)]
    command += [] if machine in UNSUPPORTED else ["--all-extras"]
    command += ["--constraint", str(PINS)] if pinned else []
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{OLDEST_MACOS}.0"}
    run = partial(subprocess.run, cwd=ROOT, env=env, capture_output=True)
    # What earlier cases fetched mostly suffices, and asking the index again takes far longer.
    if (done := run([*command, "--offline"])).returncode:
        done = run(command)
    case = f"{TARGETS[machine]}, Python {python}, {'pins' if pinned else 'ranges'}"
    if machine in UNSUPPORTED:
        return None if done.returncode else f"{case}: resolves now, so stop refusing it."
    return f"{case}: {done.stderr.decode(errors='replace')}" if done.returncode else None


if __name__ == "__main__":
    supported = [machine for machine in TARGETS if machine not in UNSUPPORTED]
    cases = [
        *product(supported, PYTHONS, [True]),
        # Where the pins resolve, so do the ranges that hold them. One Python tries them unaided.
        *product(supported, PYTHONS[:1], [False]),
        *product(UNSUPPORTED, PYTHONS[:1], [True]),
    ]
    with ThreadPoolExecutor(2) as pool:
        faults = list(filter(None, pool.map(lambda case: fault(*case), cases)))
    print("\n".join(faults) or f"All {len(cases)} resolutions are as expected.")
    sys.exit(bool(faults))
