import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import Distribution, distributions
from itertools import product

from packaging.requirements import Requirement

from tests.support.command_line import flags
from tests.support.parts import ROOT

SOURCE = ("src", "graph", "nodes", "demo_store")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def lend(requirements, folder):
    """Links what these need from this environment, so that a package of an extra stays out."""
    waiting, seen = [(text, "") for text in requirements], set()
    while waiting:
        text, extra = waiting.pop()
        needed = Requirement(text)
        if needed in seen or (needed.marker and not needed.marker.evaluate({"extra": extra})):
            continue
        seen.add(needed)
        # There may be none, where torch was installed without the CUDA packages that it names.
        for found in distributions(name=needed.name):
            waiting += product(found.requires or (), ("", *needed.extras))
            for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (folder / name).is_symlink():
                    (folder / name).symlink_to(found.locate_file(name))


def test_the_wheel_holds_every_file_and_answers_outside_the_checkout(puppet, tmp_path):
    clone, junk = tmp_path / "clone", shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in SOURCE:
        shutil.copytree(ROOT / name, clone / name, ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    files = [p for name in SOURCE for p in (clone / name).rglob("*") if p.is_file()]
    wanted = {p.relative_to(clone).as_posix().removeprefix("src/aurora_cot/") for p in files}

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"aurora_cot/{name}" for name in wanted}

    # A new environment that borrows only the dependencies that the wheel declares.
    venv.create(tmp_path / "env")
    python = shutil.which(
        "python", path=sysconfig.get_path("scripts", vars={"base": tmp_path / "env"})
    )
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    (metadata,) = (tmp_path / "env").rglob("aurora_cot-*.dist-info")
    (lent := tmp_path / "lent").mkdir()
    lend(Distribution.at(metadata).requires, lent)
    borrowed = {**os.environ, "PYTHONPATH": str(lent)}
    ask = ("ask", "What is 6 + 6?", "--json", *flags(puppet, "pool"))
    result = json.loads(run(python, "-m", "aurora_cot", *ask, cwd=tmp_path, env=borrowed))
    assert (result["answer"], len(result["demonstrations"]) > 0) == ("12", True)
