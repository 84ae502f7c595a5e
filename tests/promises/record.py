"""Records a release's paused threads, which every later commit is tested against.

python -m tests.promises.record 7f2a425 0.1
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.checkout import lay_out, run_against

HERE = Path(__file__).parent

if __name__ == "__main__":
    ref, version = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        release = lay_out(ref, Path(scratch))
        run_against(release, HERE / "pausing.py", str(HERE / f"paused-{version}.sqlite"))
