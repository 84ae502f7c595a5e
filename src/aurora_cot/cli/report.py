"""A run as a person reads it: a line for each step, then the result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from textwrap import shorten
from typing import Any

import click
from rich.console import Console
from rich.text import Text
from tqdm import tqdm

from aurora_cot.cli.terminal import console, count, plain
from aurora_cot.confidence.wording import basis
from aurora_cot.core.state import CheckedClaim, Draft, Hop, Knowledge, Passage, Result, Spend

_LABEL_WIDTH = 12
_LONGEST_BAR = 20
_LONGEST_VOTE = 30
_LONGEST_QUERY = 60
_VERDICT_STYLES = {"supported": "green", "contradicted": "bold red", "unsupported": "yellow"}
_HOP_VERBS = {"search": "searched", "names": "followed", "missing": "then", "whole": "read"}
_REVIEWS = {"accept": "accepted", "correct": "corrected", "reject": "rejected"}


class LiveReply:
    """A long reply, shown on a terminal while it is written."""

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
    """`shown` is what a `LiveReply` has printed. A thread of release 0.1 lacks the newer keys."""
    out = console()
    row = partial(_row, out)
    answer, reply, shown = result["answer"], result["reply"], shown.strip()
    answered = answer is not None
    is_the_reply = _is_whole_reply(answer or "", reply)
    if shown and reply.startswith(shown):
        out.print(Text(f"{plain(reply[len(shown) :])}\n"), soft_wrap=True)
    else:
        if out.is_terminal:
            out.print("\n" * bool(shown))
        if not is_the_reply:
            row("Answer", answer or "(none)", "bold green" if answered else "bold yellow")
            out.print()
        out.print(Text(f"{plain(reply)}\n"), soft_wrap=True)
    if status := result.get("answer_status"):
        row("Status", status.replace("_", " "), "" if answered else "yellow")
    if review := result.get("answer_review"):
        proposed = shorten(review["proposed"], _LONGEST_QUERY, placeholder="...")
        row("Review", f'{_REVIEWS[review["verdict"]]} "{proposed}"')
    _print_claims(out, result.get("answer_claims", ()))
    row("Type", result["question_type"] or "")
    if fields := result.get("field_agreement"):
        row("Agreement", ", ".join(f"{name} {share:.0%}" for name, share in fields.items()))
    elif result["votes"] and not is_the_reply:
        row("Votes", "\n".join(_bars(result, "#" if out.options.ascii_only else "█")))
    if result.get("answered_by") == "escalation":
        row("Escalated", "the stronger model gave this answer")
    if answered and result.get("answered_by") != "reviewer":
        row("Confidence", _confidence(result))
    if "baseline" in result["usage"]["by_step"]:
        row("Zero-shot", result["baseline_answer"] or "(none)")
    hops = result["knowledge"].get("hops", [])
    if len(hops) > 1:  # a lone search is for the question itself
        row("Research", "\n".join(_hop(hop, result["knowledge"]) for hop in hops))
    row("Sources", _sources(result))
    row("Cost", _cost(result["usage"]))
    if stronger := result["usage"]["by_step"].get("escalate"):
        row("", f"of which the stronger model: {_cost(stronger)}")
    for warning in result["warnings"]:
        if warning != result["reply"]:
            row("Warning", warning, "yellow")


def print_review(pause: Mapping[str, Any], stderr: bool = False) -> None:
    """An answer that waits for a person's verdict."""
    out = console(stderr)
    if not _is_whole_reply(pause["answer"], pause["reply"]):
        _row(out, "Proposed", pause["answer"], "bold yellow")
    out.print(Text(f"\n{plain(pause['reply'])}\n"), soft_wrap=True)
    _print_claims(out, pause["answer_claims"])
    if len(pause["votes"]) > 1:
        _row(out, "Votes", _one_line(_votes(pause["votes"])))
    _row(out, "Confidence", _confidence(pause))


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
        row("Cost", _cost(result["usage"]))
    if not brief or result["degraded"]:
        for warning in result["warnings"]:
            row("Warning", warning, "yellow")


def _row(out: Console, label: str, value: str, style: str = "") -> None:
    value = plain(value).replace("\n", "\n" + " " * _LABEL_WIDTH)
    out.print(Text.assemble((label.ljust(_LABEL_WIDTH), "bold"), (value, style)), soft_wrap=True)


def _print_claims(out: Console, claims: Iterable[CheckedClaim]) -> None:
    for number, claim in enumerate(claims):
        marked = f"[{claim['verdict']}] {_one_line(claim['text'])}"
        _row(out, "" if number else "Claims", marked, _VERDICT_STYLES[claim["verdict"]])
        if claim["quote"]:
            _row(out, "", f'  "{_one_line(claim["quote"])}"{_place(claim["passage"])}', "dim")


def _confidence(scored: Mapping[str, Any]) -> str:
    return f"{scored['confidence']:.0%} ({basis(scored)})"


def _hop(hop: Hop, knowledge: Knowledge) -> str:
    added = (p for p in knowledge["passages"] if p.get("number") in hop["passages"])
    found = "; ".join(dict.fromkeys(passage.get("file") or passage["title"] for passage in added))
    query = shorten(hop["query"], _LONGEST_QUERY, placeholder="...")
    verb = _HOP_VERBS.get(hop["kind"], hop["kind"])
    return _one_line(f'{verb} "{query}": {found or "nothing new"}')


def _votes(votes: Mapping[str, int]) -> str:
    return ", ".join(f"{number} for {answer}" for answer, number in votes.items()) or "none"


def _is_whole_reply(answer: str, reply: str) -> bool:
    """As an explanation or a summary is, apart from the list of its sources."""
    return len(answer) > _LONGEST_VOTE and f"{reply}\n\n".startswith(f"{answer.strip()}\n\n")


def _place(passage: Passage | None) -> str:
    if passage is None:
        return ""
    name = passage.get("file") or passage["title"]
    return f" ({', '.join(filter(None, (name, passage.get('location'))))})"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _bars(result: Result, block: str) -> Iterator[str]:
    votes, before = result["votes"], result["initial_votes"]
    answers = list({**votes, **before} if result["revisions"] else votes)
    most = max(votes.values())
    room = min(most, _LONGEST_BAR)
    width = min(max(map(len, answers)), _LONGEST_VOTE)
    for answer in answers:
        now, was = votes.get(answer, 0), before.get(answer, 0)
        bar = block * -(-now * room // most)
        change = f" ({was} before revision)" if result["revisions"] and was != now else ""
        yield f"{_one_line(answer):{width}}  {bar:{room}} {now}{change}"


def _sources(result: Result) -> str:
    """The reply lists them, so this only says how the answer stands to them."""
    if result["grounded"]:
        return f"grounded in {count(len(result['grounded_in']), 'passage')} of yours, cited above"
    passages = result["knowledge"]["passages"]
    if any(passage["source"] in result["reply"] for passage in passages):
        return f"{count(len(passages), 'passage')}, cited above"
    return f"{count(len(passages), 'passage')} found, none cited" if passages else "none"


def _cost(usage: Spend) -> str:
    tokens = "tokens unknown"
    if usage["total_tokens"] is not None:
        tokens = f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    return f"{count(usage['calls'], 'call')}, {tokens}, {usage['seconds']:.1f} s"


def _draft(draft: Draft) -> tuple[str, str]:
    if "program" in draft:
        return "(program)", draft["text"]
    return "(lost)" if draft["lost"] else draft["answer"] or "(no answer)", draft["text"]


def _retrieved(knowledge: Knowledge) -> tuple[str, str]:
    titles = dict.fromkeys(passage["title"] for passage in knowledge["passages"])
    return count(len(knowledge["passages"]), "passage"), "; ".join(titles) or knowledge["model"]


def _verdicts(claims: Iterable[CheckedClaim]) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    return ", ".join(f"{number} {verdict}" for verdict, number in counts.items()) or "no claims"


# What a step's update comes to, and the detail to show after that.
_STEPS: Mapping[str, Callable[[Mapping[str, Any]], tuple[str, str]]] = {
    "identify": lambda update: (update["kind"], "as given" if update["type_given"] else ""),
    "confirm": lambda update: (update["kind"], ""),
    "construct": lambda update: (count(len(update["demonstrations"]), "demonstration"), ""),
    "sample": lambda update: _draft(update["sampled"][0]),
    "run_program": lambda update: (
        ", ".join(draft["answer"] or "(no answer)" for draft in update["sampled"]),
        "",
    ),
    "baseline": lambda update: (update.get("baseline_answer") or "(no answer)", ""),
    "retrieve": lambda update: _retrieved(update["knowledge"]),
    "refine": lambda update: ("", update["knowledge"]["refined"] or "no knowledge to refine"),
    "check": lambda update: (_verdicts(update.get("answer_claims", ())), ""),
    "revise": lambda update: _draft(update["revised"][0]),
    "vote": lambda update: (_votes(update["votes"]), ""),
    "escalate": lambda update: (
        update["candidate"]["answer"] if update.get("candidate") else "(no answer)",
        "from the stronger model",
    ),
}
