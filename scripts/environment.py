"""Makes .venv from the pinned versions. It runs before anything is installed: stdlib only."""

import hashlib
import platform
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PINS = ROOT / "constraints.txt"
PYTHON = VENV / ("Scripts/python.exe" if platform.system() == "Windows" else "bin/python")
PIP = ("-m", "pip", "install", "--disable-pip-version-check")
OLDEST_MACOS = 14
UNSUPPORTED = {
    ("Darwin", "x86_64"): "ONNX Runtime has no Intel Mac wheel; on Apple silicon, use Arm Python",
    ("Windows", "ARM64"): "text2num has no wheel for it; use an x86-64 Python",
}


def python(*arguments: str) -> int:
    """Run the environment's Python in the clone, and give its exit code."""
    try:
        return subprocess.call([str(PYTHON), *arguments], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


def install(extras: str, announcement: str) -> None:
    """Does nothing, and so needs no network, when this very install has been done before."""
    wanted = extras.encode() + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return
    if obstacle := _obstacle():
        sys.exit(f"aurora-cot cannot be installed here: {obstacle}.")
    print(announcement, file=sys.stderr, flush=True)
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True)
    if platform.system() == "Linux" and extras == "dev":  # nothing else that we install needs torch
        _install_cpu_torch()
    _require(*PIP, "--constraint", str(PINS), "--editable", f".[{extras}]")
    stamp.touch()


def _obstacle() -> str | None:
    """Found before anything is downloaded. platforms.py holds these limits to the truth."""
    system, machine = platform.system(), platform.machine()
    if system == "Windows":  # where Python may be emulated, and only its own build counts
        machine = sysconfig.get_platform().rpartition("-")[2].upper()
    if tuple(sys.version_info) < (3, 11):
        return f"it needs Python 3.11 or later, and this is {platform.python_version()}"
    if (system, machine) in UNSUPPORTED:
        return UNSUPPORTED[system, machine]
    if system == "Darwin" and int(platform.mac_ver()[0].partition(".")[0]) < OLDEST_MACOS:
        return f"ONNX Runtime needs macOS {OLDEST_MACOS} or later"
    libc, version = platform.libc_ver()
    if system == "Linux" and (libc != "glibc" or [*map(int, version.split(".")[:2])] < [2, 28]):
        return "ONNX Runtime needs glibc 2.28 or later, which Alpine and CentOS 7 lack"
    if not find_spec("ensurepip"):
        return "this Python cannot make an environment; run `sudo apt install python3-venv`"
    return None


def _install_cpu_torch() -> None:
    """On Linux the default torch brings gigabytes of CUDA, which the tests have no use for."""
    pins = PINS.read_text(encoding="utf-8").splitlines()
    torch = next(pin for pin in pins if pin.startswith("torch=="))
    from_pips_own_sources = [str(PYTHON), *PIP, "--no-deps", f"{torch}+cpu"]
    if subprocess.run(from_pips_own_sources, capture_output=True, check=False).returncode:
        # uv knows where PyTorch publishes its CPU builds.
        _require(*PIP, "uv")
        _require("-m", "uv", "pip", "install", "--no-deps", "--torch-backend", "cpu", torch)


def _require(*arguments: str) -> None:
    if python(*arguments):
        sys.exit("The install stopped, for the reason above. The same command goes on from here.")
