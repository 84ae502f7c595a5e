"""The page as HTML. Everything that a visitor, a model or a source wrote is escaped on its way."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import get_args
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from aurora_cot.core.settings import Preset
from aurora_cot.documents import SUFFIXES
from aurora_cot.graph.setup import Setup
from aurora_cot.presenter import count
from aurora_cot.presenter.citations import citation, web_link
from aurora_cot.presenter.facts import VERDICT_WORDS, cost
from aurora_cot.presenter.steps import STEPS
from aurora_cot.presenter.summary import Summary
from aurora_cot.storage.feedback import StoredRun, Verdict
from aurora_cot.verifiers.marks import without_citations
from aurora_cot.web.guard import MAX_PAGE_BODY_BYTES
from aurora_cot.web.page import files, prose
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.run import Run, is_complete
from aurora_cot.web.page.sessions import Held
from aurora_cot.web.page.steps import DOING

EXAMPLES = {
    "Yes or no": "Could you meet a wild platypus on the banks of the Danube?",
    "Arithmetic": "A ferry has 14 rows of 6 seats. If 57 passengers sit down, "
    "how many seats are still free?",
    "Multiple choice": "Which of these keeps soup warm the longest? "
    "(A) a steel bowl (B) a vacuum flask (C) a paper cup (D) a glass jug",
    "Letters": 'Join the last letters of the words in "quiet silver comma".',
    "Coin": "A coin shows heads. Imke turns it over, Tariq leaves it alone, "
    "and Noor turns it over. Does it show heads now?",
    "Open": "Which river flows through the city where Chopin died?",
}


def frame(engines: Mapping[str, Setup]) -> str:
    return _render(
        "frame.html",
        engines={name: sources_note(setup) for name, setup in engines.items()},
        preset=next(iter(engines.values())).settings.preset,
        reviews=any(setup.settings.review_below for setup in engines.values()),
        suffixes=SUFFIXES,
        max_files=files.MAX_FILES,
        max_bytes=MAX_PAGE_BODY_BYTES,
        max_characters=files.MAX_CHARACTERS,
    )


def lists(tab: str, recent: Sequence[Run], stored: Sequence[StoredRun]) -> str:
    asked = {each.id: Asked.of(each) for each in stored}
    follow_ups = {i: sum(other.quotes(i, asked[i]) for other in asked.values()) for i in asked}
    return _render(
        "lists.html", tab=tab, recent=recent, stored=stored, asked=asked, follow_ups=follow_ups
    )


def run(held: Held, recent: Sequence[Run], quotes_unstored: bool) -> str:
    run = held.run
    return _render(
        "run.html",
        held=held,
        run=run,
        result=run.result,
        summary=Summary(run.result),
        phases=phases(run),
        types=run.deps.types if run.deps else {},
        quotes_unstored=quotes_unstored,
        others=[each for each in recent if (each.busy or each.awaits_review) and each is not run],
    )


def phases(run: Run) -> list[str]:
    """Each step as 'done', 'skipped', 'lost', 'working', 'failed', 'stopped' or 'waiting'."""
    wanted = run.chosen.wanted
    current = run.under_way if run.shown < wanted else []
    halted = "working" if run.busy else "failed" if run.problem else "stopped"
    if run.awaits_review:
        halted = "done"
    named = []
    for number, (name, _, _) in enumerate(STEPS):
        if number >= wanted or not run.finished[number]:
            named.append(halted if name in current else "waiting")
        elif name in Summary(run.result).skipped:
            named.append("skipped")
        else:
            named.append("lost" if name in run.result.get("lost", {}).get("steps", ()) else "done")
    return named


def leading(summary: Summary) -> tuple[str, int, int] | None:
    """The answer that most samples so far give, how many give it, and out of how many."""
    drafts = summary.drafts("revisions") or summary.drafts("rationales")
    answers = Counter(draft.answer for draft in drafts if draft.answer not in (None, draft.text))
    if len(drafts) < 2:
        return None
    return next(((summary.spelled(a), n, len(drafts)) for a, n in answers.most_common(1)), None)


def sources_note(setup: Setup) -> str:
    """The engine's sources, without the operator's paths."""
    names = [
        str(urlsplit(name).hostname) if web_link(name) else PurePath(name).name or name
        for name in setup.sources
        if name != "none"
    ]
    note = f"Sources: {', '.join(names)}." if names else "This engine has no sources of its own."
    if setup.deps().paper_sources:
        return f"{note} Under “paper” it sends Wikipedia search terms from your question."
    wiki = " A wiki sees search terms from your question."
    return note + wiki if setup.deps().sources.has_wiki else note


def _render(template: str, **values: object) -> str:
    html = _TEMPLATES.get_template(template).render(values)
    # A reply can hold half a surrogate pair, which UTF-8 cannot.
    return html.encode(errors="replace").decode()


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    DOING=DOING,
    EXAMPLES=EXAMPLES,
    PRESETS=get_args(Preset),
    STEPS=STEPS,
    VERDICTS=get_args(Verdict),
    VERDICT_WORDS=VERDICT_WORDS,
    Summary=Summary,
    changes=prose.changes,
    citation=citation,
    cost=cost,
    count=count,
    formatted=prose.formatted,
    is_complete=is_complete,
    laid_out=prose.laid_out,
    leading=leading,
    without_citations=without_citations,
)
