"""A run as a person reads it: a line for each step, then the result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import click
from rich.console import Console
from rich.text import Text
from tqdm import tqdm

from aurora_cot.cli.terminal import console, plain
from aurora_cot.core.state import Draft, Knowledge, Result
from aurora_cot.presenter import count, facts
from aurora_cot.presenter.citations import citation
from aurora_cot.presenter.summary import Claim, Summary, Votes

_LABEL_WIDTH = 12
_LONGEST_BAR = 20
_LONGEST_VOTE = 30
_LONGEST_QUERY = 60
_VERDICT_STYLES = {"supported": "green", "contradicted": "bold red", "unsupported": "yellow"}
_REVIEWS = {"accept": "accepted", "correct": "corrected", "reject": "rejected"}


class LiveReply:
    """A final reply, shown on a terminal while it is written."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted and console().is_terminal
        self.shown = ""

    def write(self, offset: int, text: str) -> None:
        if not self._wanted:
            return
        whole = self.shown[:offset] + text
        if not (self.shown and whole.startswith(self.shown)):  # the start, or a retry
            click.echo("\n" * bool(self.shown))
            self.shown = ""
        click.echo(plain(whole[len(self.shown) :]), nl=False)
        self.shown = whole


def print_step(step: str, update: Mapping[str, Any]) -> None:
    """One line on standard error, cut to the terminal's width."""
    if step not in _STEPS or not update:
        return
    if step == "vote" and sum(update["votes"].values()) == 1:  # a lone reply needed none
        return
    drafts = update.get("sampled") or update.get("revised")
    label = f"{step} {drafts[0]['index'] + 1}" if step in ("sample", "revise") and drafts else step
    outcome, detail = (_one_line(plain(text)) for text in _STEPS[step](update))
    line = Text.assemble((label.ljust(_LABEL_WIDTH), "cyan"), outcome, outcome and detail and "  ")
    line.append(detail, "dim")
    errors = console(stderr=True)
    line.truncate(errors.width - 1, overflow="crop" if errors.options.ascii_only else "ellipsis")
    with tqdm.external_write_mode(file=errors.file, nolock=True):
        errors.print(line, soft_wrap=True)


def print_result(result: Result, shown: str = "") -> None:
    """`shown` is what a `LiveReply` has printed."""
    out, summary = console(), Summary(result)
    row = partial(_row, out)
    answered, reply, shown = summary.answer is not None, result["reply"], shown.strip()
    if shown and reply.startswith(shown):
        reply = reply[len(shown) :]
    else:
        if out.is_terminal:
            out.print("\n" * bool(shown))
        if not (summary.reply_leads or summary.fields):
            row("Answer", summary.answer or "(none)", "bold green" if answered else "bold yellow")
            out.print()
    out.print(Text(f"{plain(reply)}\n"), soft_wrap=True)
    row("Status", result["answer_status"].replace("_", " "), "" if answered else "yellow")
    if review := result["answer_review"]:
        proposed = _cut(review["proposed"], _LONGEST_QUERY)
        row("Review", f'{_REVIEWS[review["verdict"]]} "{proposed}"')
    elif summary.origin:
        row("Escalated", summary.origin)
    # The reply's own list of sources quotes what supports it.
    claims = [c for c in summary.claims if c["verdict"] != "supported" or not summary.sources]
    label = "Rejected" if not answered else "Fields" if summary.fields else "Claims"
    _print_claims(out, summary.fields or claims, label)
    row("Type", result["question_type"] or "")
    if shares := result["field_agreement"] if summary.votes else None:
        row("Agreement", ", ".join(f"{name} {share:.0%}" for name, share in shares.items()))
    elif summary.votes:
        row("Votes", "\n".join(_bars(summary.votes, "#" if out.options.ascii_only else "█")))
    for name, fact in summary.facts.items():
        if name != "Cost":
            row(name, _stated(fact))
    if summary.has_baseline:
        row("Zero-shot", result["baseline_answer"] or "(none)")
    if len(summary.hops) > 1:  # a lone search is for the question itself
        hops = (f'{did} "{_cut(q, _LONGEST_QUERY)}": {found}' for did, q, found in summary.hops)
        row("Research", "\n".join(hops))
    row("Cost", _cost(result))
    for warning in summary.warnings:
        row("Warning", warning, "yellow")


def print_review(pause: Mapping[str, Any], stderr: bool = False) -> None:
    """An answer that waits for a person's verdict."""
    out = console(stderr)
    if not Summary(pause).reply_leads:
        _row(out, "Proposed", pause["answer"], "bold yellow")
    out.print(Text(f"\n{plain(pause['reply'])}\n"), soft_wrap=True)
    _print_claims(out, pause["answer_claims"])
    if len(pause["votes"]) > 1:
        _row(out, "Votes", _one_line(_votes(pause["votes"])))
    _row(out, "Confidence", _stated(facts.confidence(pause)))


def print_check(label: str, outcome: str, result: Mapping[str, Any], *, brief: bool) -> None:
    """The check of an answer written elsewhere. A `brief` one shows only what went wrong."""
    out = console()
    row = partial(_row, out)
    row(label, outcome, "bold green" if outcome == "passed" else "bold red")
    if "error" in result:
        row("Error", result["error"])
        return
    claims = result["answer_claims"]
    _print_claims(out, (c for c in claims if not brief or c["verdict"] != "supported"))
    row("Confidence", f"{result['confidence']:.0%} that all of it is supported")
    if not brief:
        row("Cost", _cost(result))
    if not brief or result["degraded"]:
        for warning in result["warnings"]:
            row("Warning", warning, "yellow")


def _row(out: Console, label: str, value: str, style: str = "") -> None:
    value = plain(value).replace("\n", "\n" + " " * _LABEL_WIDTH)
    out.print(Text.assemble((label.ljust(_LABEL_WIDTH), "bold"), (value, style)), soft_wrap=True)


def _print_claims(out: Console, claims: Iterable[Claim], label: str = "Claims") -> None:
    for number, claim in enumerate(claims):
        verdict = claim["verdict"]
        marked = f"[{verdict}] {_one_line(claim['text'])}"
        style = "" if label == "Rejected" else _VERDICT_STYLES.get(verdict, "")
        _row(out, "" if number else label, marked, style)
        if claim["quote"]:
            place = f" ({citation(claim['passage'])})" if claim["passage"] else ""
            _row(out, "", f'  "{_one_line(claim["quote"])}"{place}', "dim")


def _stated(fact: facts.Fact) -> str:
    return f"{fact.value}. {fact.note}"


def _cost(result: Mapping[str, Any]) -> str:
    spent = facts.cost(result["usage"], "call")
    return f"{spent.value}, {spent.note}"


def _votes(votes: Mapping[str, int]) -> str:
    return ", ".join(f"{number} for {answer}" for answer, number in votes.items()) or "none"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cut(text: str, width: int) -> str:
    line = _one_line(text)
    return line if len(line) <= width else f"{line[: width - 3]}..."


def _bars(votes: Sequence[Votes], block: str) -> Iterator[str]:
    most = max(row.now for row in votes) or 1
    room = min(most, _LONGEST_BAR)
    width = min(max(len(row.answer) for row in votes), _LONGEST_VOTE)
    for answer, now, before, _ in votes:
        bar = block * -(-now * room // most)
        change = f" ({before} before revision)" if before != now else ""
        yield f"{_cut(answer, _LONGEST_QUERY):{width}}  {bar:{room}} {now}{change}"


def _draft(draft: Draft) -> tuple[str, str]:
    if "program" in draft:
        return "(program)", draft["text"]
    return "(lost)" if draft["lost"] else draft["answer"] or "(no answer)", draft["text"]


def _retrieved(knowledge: Knowledge) -> tuple[str, str]:
    titles = dict.fromkeys(passage["title"] for passage in knowledge["passages"])
    return count(len(knowledge["passages"]), "passage"), "; ".join(titles) or knowledge["model"]


# What a step's update comes to, and the detail to show after that.
_STEPS: Mapping[str, Callable[[Mapping[str, Any]], tuple[str, str]]] = {
    "identify": lambda update: (update["kind"], "as given" if update["type_given"] else ""),
    "confirm": lambda update: (update["kind"], ""),
    "construct": lambda update: (count(len(update["demonstrations"]), "demonstration"), ""),
    "sample": lambda update: _draft(update["sampled"][0]),
    "baseline": lambda update: (update.get("baseline_answer") or "(no answer)", ""),
    "retrieve": lambda update: _retrieved(update["knowledge"]),
    "refine": lambda update: ("", update["knowledge"]["refined"] or "no knowledge to refine"),
    "check": lambda update: (facts.claims_in_a_sentence(update.get("answer_claims", ())), ""),
    "revise": lambda update: _draft(update["revised"][0]),
    "extract": lambda update: ("", "the fields were read"),
    "vote": lambda update: (_votes(update["votes"]), ""),
    "escalate": lambda update: (
        update["candidate"]["answer"] if update.get("candidate") else "(no answer)",
        "from the stronger model",
    ),
}
