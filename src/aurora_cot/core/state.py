"""The graph's input, its result, and the working state between them."""

import operator
from typing import Annotated, Any, Literal, NotRequired

from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict

from aurora_cot.core.channels import AgeingValue


class Demonstration(TypedDict):
    question: str
    rationale: str
    answer: str


class Rationale(TypedDict):
    text: str
    answer: str | None


class Passage(TypedDict):
    text: str
    title: str
    source: str
    """A URL or a file's path."""
    location: NotRequired[str]
    """The page or heading within a file."""
    own: NotRequired[bool]
    """True for a passage from the user's folder or retriever rather than from a wiki."""
    number: NotRequired[int]
    """Its place among this question's passages, from 1. Hops and figures refer to it."""
    id: NotRequired[str]
    """The id that its document was given, or else a digest of its place and text."""
    metadata: NotRequired[dict[str, Any]]
    """What else one of the question's own documents said of itself."""
    quote: NotRequired[str]
    """In a citation, the sentence that bears the answer out."""
    file: NotRequired[str]
    """The file's name within its folder."""
    page: NotRequired[int]
    slide: NotRequired[int]
    sheet: NotRequired[str]
    heading: NotRequired[str]
    replaced_by: NotRequired[str]
    """The name of the document that has taken the place of this one."""


class Hop(TypedDict):
    """One step of the research."""

    kind: Literal["search", "names", "missing", "whole"]
    """A search for the question, for names in what was found, or for what a doubtful reply
    lacked; or the reading of whole documents."""
    query: str
    passages: list[int]
    """The numbers of the passages that it added."""


class Quote(TypedDict):
    passage: int | None
    """The passage's number, or None for the question itself."""
    quote: str


class Figure(Quote):
    name: str
    value: str


class Calculation(TypedDict):
    figures: list[Figure]
    formula: str
    value: str
    unit: NotRequired[str]
    question: NotRequired[str]
    """What it answers."""


class Knowledge(TypedDict):
    model: str
    passages: list[Passage]
    refined: str
    hops: NotRequired[list[Hop]]
    margin: NotRequired[float]
    """How clearly the first search's best passage stood out from other documents'."""
    excerpts: NotRequired[list[Quote]]
    """The sentences that the latest reply read, where it did not read all of the passages."""
    relevance: NotRequired[float]
    """How well the best sentence fits the question."""
    translation: NotRequired[str]
    """The question in English, if the search needed that. Empty if the call for it was lost."""
    unread: NotRequired[dict[str, str]]
    """The files that could not be read, each with the cause."""
    calculation: NotRequired[Calculation]
    conflicts: NotRequired[list[Quote]]
    """Sentences of different documents that answer the question differently."""


Verdict = Literal["supported", "contradicted", "unsupported"]


class CheckedClaim(TypedDict):
    text: str
    verdict: Verdict
    score: float
    """The chance that the passages support it, from 0 to 1."""
    quote: str | None
    """The passage's own words that decide it."""
    passage: Passage | None


class CheckedField(TypedDict):
    """One value of typed output, with what the check made of it."""

    value: Any
    verdict: Verdict
    score: float
    quote: str | None
    passage: Passage | None


class Spend(TypedDict):
    """Tokens are None where the server did not report them."""

    calls: int
    input_tokens: int | None
    output_tokens: int | None
    total_tokens: int | None
    cached_tokens: int | None
    """Those of the input tokens that the server did not have to read again."""
    seconds: float


class Usage(Spend):
    by_step: dict[str, Spend]


class Turn(TypedDict):
    role: str
    content: str


class _Asked(TypedDict):
    question: str
    question_type: NotRequired[Annotated[str | None, AgeingValue]]


Documents = list[str | dict[str, Any]]
"""From Python, LangChain `Document`s too."""

Status = Literal[
    "answered",
    "unreadable",
    "declined",
    "not_in_sources",
    "contradicted",
    "unchecked",
    "source_failed",
    "budget_spent",
    "low_confidence",
    "rejected",
    "invalid_output",
]


class Question(_Asked):
    earlier_turns: NotRequired[Annotated[list[Turn], EphemeralValue]]
    """The conversation that the question follows on from, if any."""
    answer_instructions: NotRequired[Annotated[str | None, EphemeralValue]]
    """The host's system prompt. It reaches every call that writes the answer."""
    question_documents: NotRequired[Annotated[Documents | None, EphemeralValue]]
    """This question's own sources."""
    answer_to_check: NotRequired[Annotated[str | None, EphemeralValue]]
    """An answer written elsewhere, to check in place of writing one."""


class Review(TypedDict):
    verdict: Literal["accept", "correct", "reject"]
    proposed: str
    """The answer that the person was shown."""


class Result(_Asked):
    answer: str | None
    answer_status: Status
    answer_value: Any
    """The answer as typed JSON."""
    answer_fields: dict[str, CheckedField]
    """Under a `response_format`, each value by its path, such as `parties[0].name`."""
    field_agreement: dict[str, float]
    """Under a `response_format`, the share of the samples that back each field."""
    answered_by: Literal["model", "escalation", "reviewer"]
    answer_review: Review | None
    answer_claims: list[CheckedClaim]
    reply: str
    votes: dict[str, int]
    initial_votes: dict[str, int]
    tie: bool
    confidence: float
    calibrated: bool
    agreement: float
    """How far the rationales agreed, from which the confidence starts."""
    confidence_signals: dict[str, float]
    """What the confidence was computed from."""
    recipe: str
    """A digest of the settings that shaped the answer. A calibration holds for one recipe."""
    grounded: bool
    """Whether the user's own passages support the answer; `grounded_in` lists them."""
    grounded_in: list[Passage]
    demonstrations: list[Demonstration]
    rationales: list[Rationale]
    revisions: list[Rationale]
    knowledge: Knowledge
    baseline_answer: str | None
    skipped: dict[str, str]
    """Each step that did not run, with the reason."""
    degraded: bool
    """Whether a call or a source was lost, so that asking again may do better."""
    usage: Usage
    warnings: list[str]


class Program(TypedDict):
    code: str
    error: str


class Draft(Rationale):
    """A sample or a revision as its node reports it, in whatever order the calls finish."""

    index: int
    declined: bool
    """The model said that the answer cannot be told."""
    lost: bool
    program: NotRequired[Program]
    """Present while the sample waits for its program to be repaired."""
    look: NotRequired[int]
    """How many further searches had been made when it was written."""
    refuted: NotRequired[bool]
    """It declined or failed the check, and so has no vote once the run has looked again."""
    demonstrated: NotRequired[bool]
    """Whether its prompt held demonstrations."""
    plain: NotRequired[bool]
    """It is what one plain call would have said."""
    last_resort: NotRequired[bool]
    """It got through after every other sample was lost."""
    fault: NotRequired[str]
    """Why its JSON did not fit the schema, even at the second try."""
    computed: NotRequired[bool]
    """Whether it is a program."""
    finished: NotRequired[bool]
    """False for a reply that was cut off."""
    scores: NotRequired[dict[str, float]]
    """Its token probabilities, as signals for the confidence."""


def _by_index(drafts: list[Draft], newer: list[Draft]) -> list[Draft]:
    return list({draft["index"]: draft for draft in (*drafts, *newer)}.values())


class Candidate(TypedDict):
    """The vote's winner, which may yet be withheld."""

    answer: str
    text: str
    """The rationale that the user will read."""
    agreement: float
    declined: int
    """How many rationales said instead that the answer cannot be told."""
    value: NotRequired[Any]
    """The typed value, where it is not the format's own reading of the answer."""
    natural: NotRequired[bool]
    """The text is a reply in the model's own words, with no separate statement of the answer."""


class Refusal(TypedDict):
    status: Status
    reason: str


class Entry(TypedDict):
    """What one run of one node cost, and what went wrong in it."""

    step: str
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: NotRequired[int | None]
    started: float
    ended: float
    warnings: list[str]
    degraded: bool


class State(Question, Result):
    settings: dict[str, Any]
    """Copied in, because LangGraph does not checkpoint a run's context."""
    kind: str
    """The type as the graph last settled it, so that an edit of `question_type` shows."""
    type_given: bool
    history: list[Turn] | None
    """The input's earlier turns, which last only one step there. None until the run has begun."""
    instructions: str
    documents: list[Passage]
    to_check: str | None
    """These three keep the inputs of like names, so that a thread's next question inherits none."""
    plan: dict[str, Any] | None
    candidate: Candidate | None
    refusal: Refusal | None
    """Why the candidate is withheld."""
    retrieved: bool
    sampled: Annotated[list[Draft], _by_index]
    revised: Annotated[list[Draft], operator.add]
    ledger: Annotated[list[Entry], operator.add]


class Context(TypedDict):
    """What a `Run` needs of the state, and so what every `Send` and subgraph is given."""

    question: str
    kind: str
    settings: dict[str, Any]
    plan: dict[str, Any] | None
    instructions: str


class Task(Context):
    index: int


class SampleTask(Task):
    demonstrations: list[Demonstration]
    passages: list[Passage]
    program: bool
    plain: NotRequired[bool]
    look: NotRequired[int]
    group: str
    group_size: int
    last_resort: bool
    """Every other sample was lost, so losing this one fails the run."""
    final: NotRequired[bool]
    """Its reply is the user's, whatever comes after."""
    history: list[Turn] | None
    """The conversation, for a reply that goes on from it."""


class RepairTask(Task):
    program: Program


class ReviseTask(Task):
    knowledge: str
    rationale: str


Update = dict[str, Any]
