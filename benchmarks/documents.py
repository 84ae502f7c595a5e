"""How reading and indexing grow with size: `python -m benchmarks.documents`.

Each input is made at a usual size and at ten times that, and read in a process of its own, so that
its peak memory is its own. A stand-in takes the embedder's place, whose time is the same for each
passage and would hide the rest. Last come a refusal, and a new process's first search of an
unchanged folder.
"""

import asyncio
import io
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import openpyxl
import psutil

from aurora_cot.core.errors import InputError
from aurora_cot.documents import read_document
from aurora_cot.knowledge.documents import Folder
from aurora_cot.knowledge.source import Query
from aurora_cot.models import embedder
from tests.documents import files
from tests.knowledge.fakes import BagOfWords

PROSE = ["The gate of the north yard opens at six in the morning and is shut again by the"] * 20


def rows(count: int) -> list[list[str]]:
    return [["Part", "Bin", "Price"], *([f"P-{n}", f"B{n % 90}", f"{n}.50"] for n in range(count))]


def html(count: int) -> bytes:
    return ("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows(count))).encode()


def csv(count: int) -> bytes:
    return "\n".join(map(",".join, rows(count))).encode()


def xlsx(count: int) -> bytes:
    book, packed = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in rows(count):
        sheet.append(row)
    book.save(packed)
    return packed.getvalue()


def docx(count: int) -> bytes:
    return bytes(files.docx(files.word_table(rows(count))))


def pdf(count: int) -> bytes:
    page = files.column(50, 120, *PROSE) + files.table(400, rows(10), ruled=True)
    return bytes(files.pdf(*[page] * count))


INPUTS: list[tuple[Callable[[int], bytes], int, str]] = [
    (html, 2_000, "rows"),
    (csv, 2_000, "rows"),
    (xlsx, 2_000, "rows"),
    (docx, 1_000, "rows"),
    (pdf, 20, "pages"),
]


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(warm_up: Path, path: Path) -> str:
    def take_in(given: Path) -> int:
        return len((Folder(given).refresh() if given.is_dir() else read_document(given)).passages)

    with patch.object(embedder, "embed", BagOfWords()):
        take_in(warm_up)
        start, held = time.process_time(), psutil.Process().memory_info().rss / 1e6
        passages = take_in(path)
    seconds, megabytes = time.process_time() - start, max(peak_megabytes() - held, 0)
    return f"{passages:,} passages, {seconds:.2f} s of CPU, {megabytes:.0f} MB more"


def refuse() -> str:
    content = files.docx("<w:p><w:r><w:t>a</w:t></w:r></w:p>" * 1_000_000)
    start = time.process_time()
    try:
        read_document("long.docx", content)
    except InputError as error:
        return f"{time.process_time() - start:.2f} s of CPU ({error})"
    return "not refused"


def search_again(folder: Path) -> str:
    with patch.object(embedder, "embed", BagOfWords()):
        start = time.process_time()
        asyncio.run(Folder(folder).search(Query("When does yard 7 open?", [], {}, 5)))
    return f"{time.process_time() - start:.2f} s of CPU"


def report(label: str, work: Callable[..., str], *paths: Path) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        print(f"{label}: {process.submit(work, *paths).result()}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["AURORA_HOME"] = str(work / "home")
        for make, usual, unit in INPUTS:
            paths = {count: work / f"{count}.{make.__name__}" for count in (1, usual, 10 * usual)}
            for count, path in paths.items():
                path.write_bytes(make(count))
            for count in usual, 10 * usual:
                report(f"{make.__name__}, {count:,} {unit}", measure, paths[1], paths[count])
        for count in 1, 2_000, 20_000:
            (work / str(count)).mkdir()
            for number in range(count):
                page = work / str(count) / f"yard {number}.txt"
                page.write_text(f"{PROSE[0]} warden of yard {number}.", encoding="utf-8")
            if count > 1:
                report(f"a folder, {count:,} files", measure, work / "1", work / str(count))
        report("a Word file of a million paragraphs", refuse)
        report("an unchanged folder, 2,000 files", search_again, work / "2000")


if __name__ == "__main__":
    main()
