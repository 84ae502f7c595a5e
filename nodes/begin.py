"""Checks the input, fixes the run's settings, and clears what a thread's last question left."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from langgraph.runtime import get_runtime
from langgraph.types import Overwrite
from pydantic import TypeAdapter, ValidationError

from aurora_cot.core.channels import Stale
from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Question, State, Turn, Update
from aurora_cot.knowledge import read_question_documents
from aurora_cot.nodes.pause import check_can_pause
from aurora_cot.nodes.run import Dependencies, Run
from aurora_cot.planning.question_types import find_type
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.text import storable

MAX_QUESTION_CHARACTERS = 20_000
MAX_TEXT_CHARACTERS = 100_000
MAX_TURNS = 20
MAX_HISTORY_CHARACTERS = 20_000

_TURNS = TypeAdapter(list[Turn])


async def begin(state: State, run: Run) -> Update:
    to_check = _text(state.get("answer_to_check"), "answer_to_check")
    if to_check == "":
        raise InputError("answer_to_check is empty.")
    documents = []
    if (handed := state.get("question_documents")) is not None:
        documents = await in_thread(lambda: read_question_documents(handed))
    unasked = to_check and not state.get("question")  # as a summary is
    if unasked and not (documents or run.deps.sources.has_own):
        raise InputError("Give the documents to check the answer against, or the question.")
    question = "" if unasked else check_question(state.get("question"))
    run.warn(*unknown_key_warnings(state, Question.__annotations__))
    run.settings = _settings(run.deps)
    if run.settings.review_below:  # before anything is paid for
        check_can_pause(run, "A review", "review_below=0")
    given = state.get("question_type")
    if isinstance(given, Stale):  # from the thread's last question
        given = None
    if given:
        find_type(given, run.deps.types)
    return {
        **clean_slate(),
        "question": question,
        "question_type": given,
        "history": _history(state.get("earlier_turns"), run),
        "instructions": _text(state.get("answer_instructions"), "answer_instructions") or "",
        "documents": documents,
        "to_check": to_check,
        "settings": run.settings.model_dump(),
    }


def check_question(question: object) -> str:
    if not isinstance(question, str):
        raise InputError('The input needs a question as text: {"question": "..."}.')
    if not question.strip():
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(question):,} characters; the limit is "
            f"{MAX_QUESTION_CHARACTERS:,}. Give long material as a source."
        )
    if storable(question) != question:
        raise InputError("The question holds bytes that are not valid text; send it as UTF-8.")
    return question


def check_settings(settings: Settings, deps: Dependencies) -> None:
    if settings.samples and settings.samples > deps.max_samples:
        raise InputError(f"{settings.samples} samples are over the limit of {deps.max_samples}.")
    if settings.demonstration_type:
        find_type(settings.demonstration_type, deps.types)


def _settings(deps: Dependencies) -> Settings:
    """The bound settings, overruled by the run's context if that is ours and not a host's."""
    context: object = get_runtime(Settings).context
    chosen = context.model_dump(exclude_unset=True) if isinstance(context, Settings) else {}
    settings = deps.settings.model_copy(update=chosen)
    check_settings(settings, deps)
    return settings


def unknown_key_warnings(state: Mapping[str, Any], known: Collection[str]) -> Iterator[str]:
    for key in state.get("unknown_keys", ()):
        meant = get_close_matches(key, known, 1, 0.5)
        hint = f"did you mean {meant[0]!r}?" if meant else f"the keys are {', '.join(known)}."
        if key in Settings.model_fields:
            hint = "give a setting in the run's context."
        yield f"The input key {key!r} is not known, and was ignored; {hint}"


def _text(given: object, name: str) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str):
        raise InputError(f"{name} must be text, not {type(given).__name__}.")
    if len(given) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{name} has {len(given):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}."
        )
    return storable(given).strip()


def _history(given: object, run: Run) -> list[Turn]:
    """The latest turns, as far back as the limits allow."""
    try:
        turns = _TURNS.validate_python(given or [])
    except ValidationError as error:
        raise InputError('earlier_turns must be a list of {"role", "content"} texts.') from error
    # An assistant's greeting is no conversation.
    if not any(turn["role"] == "user" for turn in turns):
        return []
    kept, room = [], MAX_HISTORY_CHARACTERS
    for turn in reversed(turns[-MAX_TURNS:]):
        if room > 0:
            kept.append(Turn(role=storable(turn["role"]), content=storable(turn["content"][:room])))
        room -= len(turn["content"])
    if room < 0 or len(kept) < len(turns):
        run.warn(
            f"Part of the conversation was not read: only its last {MAX_TURNS} turns are, "
            f"up to {MAX_HISTORY_CHARACTERS:,} characters."
        )
    return kept[::-1]


def clean_slate() -> Update:
    """A thread's earlier question leaves nothing behind, not even in a half-finished state."""
    return {
        **dict.fromkeys(("history", "to_check", "plan", "candidate", "refusal", "answer_review")),
        **dict.fromkeys(("answer", "answer_status", "answer_value", "baseline_answer", "usage")),
        **dict.fromkeys(("instructions", "reply", "recipe"), ""),
        **dict.fromkeys(("confidence", "agreement"), 0.0),
        **dict.fromkeys(("tie", "calibrated", "grounded", "degraded", "retrieved"), False),
        **{key: {} for key in ("votes", "initial_votes", "skipped", "confidence_signals")},
        **{key: {} for key in ("answer_fields", "field_agreement")},
        **{key: [] for key in ("documents", "demonstrations", "rationales", "revisions")},
        **{key: [] for key in ("answer_claims", "grounded_in", "warnings")},
        **{key: Overwrite([]) for key in ("sampled", "revised", "ledger")},
        "answered_by": "model",
        "knowledge": {"model": "", "passages": [], "refined": ""},
    }
