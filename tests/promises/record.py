"""Records what a release stores, which every later commit is tested against.

python -m tests.promises.record 94830eb
"""

import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.checkout import lay_out, run_against

HERE = Path(__file__).parent
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in HERE.glob("*.tar.xz"))

if __name__ == "__main__":
    [ref] = sys.argv[1:]
    with tempfile.TemporaryDirectory() as release, tempfile.TemporaryDirectory() as stored:
        run_against(lay_out(ref, Path(release)), HERE / "storing.py", stored)
        with tarfile.open(HERE / f"{ref}.tar.xz", "w:xz") as archive:
            archive.add(stored, ".")
