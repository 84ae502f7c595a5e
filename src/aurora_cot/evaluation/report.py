"""A scorecard as one HTML file that needs no network and runs no script."""

import json
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from aurora_cot.evaluation import overview
from aurora_cot.evaluation.scorecard import Scorecard
from aurora_cot.storage.home import write_whole


def write_report(card: Scorecard, *paths: Path) -> None:
    if not paths:
        return
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["pretty"] = lambda value: json.dumps(value, indent=2, ensure_ascii=False)
    template = environment.from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    page = template.render(card=card, overview=overview)
    # A reply can hold half a surrogate pair, which UTF-8 cannot.
    for path in paths:
        write_whole(path, page.encode("utf-8", "backslashreplace").decode())
