"""One static page that shows each value in its source, the doubtful ones first."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote as escaped

from jinja2 import Environment

from aurora_cot.core.state import CheckedField
from aurora_cot.extraction import cells
from aurora_cot.nodes.extract.locating import spans


def review_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.review.html")


def review_page(rows: Sequence[cells.Extracted], out: Path) -> str:
    values = [
        _shown(row["file"], path, field, out)
        for row in rows
        for cell in cells.cells_of(row).values()
        for path, field in cell.checked.items()
    ]
    doubtful = [each for each in values if cells.is_doubtful(each["verdict"])]
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        files(__package__).joinpath("review.html").read_text("utf-8")
    )
    return template.render(
        name=out.name,
        count=len(rows),
        failed=[(row["file"], cells.note_of(row)) for row in rows if row["answer_value"] is None],
        doubtful=sorted(doubtful, key=lambda each: (cells.rank(each["verdict"]), each["score"])),
        supported=[each for each in values if each["verdict"] == "supported"],
        blank=[each for each in values if each["verdict"] == "not given"],
    )


def _shown(file: str, path: str, field: CheckedField, out: Path) -> dict[str, Any]:
    passage, quote = field["passage"], field["quote"] or ""
    text = passage["text"] if passage else ""
    before, found, after = text.partition(quote) if quote else (text, "", "")
    if not found and quote:  # a verifier may quote several sentences that stand apart
        before, after = "", ""
    start, end = next(iter(spans(field["value"], quote)), (0, len(quote)))
    link = escaped(Path(os.path.relpath(file, out.parent)).as_posix())
    return {
        "file": file,
        "link": f"./{link}" + (f"#page={passage['page']}" if passage and "page" in passage else ""),
        "place": cells.location_of(field),
        "path": path or "value",
        "value": cells.Cell(field["value"], {}).text,
        "verdict": cells.verdict_of(field),
        "score": field["score"],
        "source": (before, quote[:start], quote[start:end], quote[end:], after),
    }
