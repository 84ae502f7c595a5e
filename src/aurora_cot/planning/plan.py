"""The presets, and the plan that a run's settings give for one question."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from aurora_cot.core.settings import Demonstrations, Evidence, Identification, Settings
from aurora_cot.planning import cues
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType
from aurora_cot.runtime import sandbox

_SAMPLES_TO_CHECK_BY = 3
# These follow from a question's wording, under one and the same recipe.
_BY_WORDING = ("program_samples", "involved", "foreign")


@dataclass(frozen=True)
class Plan:
    """All that shapes an answer, with nothing left open. The defaults are the paper's."""

    question_type: str
    demonstration_type: str
    k: int
    samples: int = 5
    temperature: float = 0.7
    demonstrations: Demonstrations = "built"
    reasoning: bool = True
    stop_early: bool = False
    programs: bool = False
    programs_beside: bool = False
    """Whether programs vote beside prose, on a question that can be computed."""
    program_samples: Sequence[int] = ()
    """Which samples are then programs."""
    general: Literal["never", "unlike_pool", "always"] = "never"
    """Which questions take the general path."""
    recalls: bool = False
    """Whether the type's answers are facts to recall, more than results to work out."""
    involved: bool = False
    foreign: bool = False
    """These two make a question unlike those of a built-in pool."""
    adapts: bool = False
    """Whether the wording is heeded, and a type that the rationales do not fit is let go."""
    whole_reply: bool = False
    evidence: Evidence = "revise"
    arbitrate: bool = False
    appraise: bool = False
    top_k: int = 5
    hops: int = 0
    calculate: bool = False
    """Whether figures in the passages may be worked on by a program."""
    check: bool = True
    correct: bool = False
    """Whether the chat model revises the reply's claims that fail."""
    judge: bool = False
    wikis: bool = True
    """Whether retrieval may ask wikis as well as the user's own sources."""
    has_wiki: bool = False
    """Whether there is a wiki that it will ask."""
    own_sources: bool = False
    """Whether it consults sources of the user's own."""
    guessing_off: bool = False
    sources_only: bool = False
    """Whether only the user's own passages may answer this question."""

    @property
    def general_path(self) -> bool:
        """Demonstrations would pull a reply towards their own form, brevity and language."""
        unlike_pool = self.involved or self.foreign
        return self.general == "always" or (self.general == "unlike_pool" and unlike_pool)

    @property
    def brief(self) -> bool:
        """Whether the samples that are not the plain call are told to be short."""
        return self.recalls and self.samples > 1 and not self.involved

    @property
    def shows_demonstrations(self) -> bool:
        # Demonstrations answer from memory, which a sample that must cite may not do.
        cites = self.sources_only and self.evidence == "first"
        wanted = self.reasoning and self.demonstrations != "none" and self.k > 0
        return wanted and not (cites or self.general_path)

    def variants(self) -> list["Plan"]:
        """The plans that differently worded questions of this type would get."""
        return [replace(self, involved=odd, foreign=odd) for odd in {False, self.adapts}]

    def described(self) -> dict[str, object]:
        """Without what is off, so that a release's new setting changes no stored digest."""
        described = vars(self) | dict.fromkeys(_BY_WORDING, False)
        return {name: value for name, value in described.items() if value is not False}

    def prompts(self) -> set[str]:
        """The names of the prompts that shape the answer, once its type is known."""
        first, revises = self.evidence == "first", self.evidence in ("revise", "unsettled")
        cites, shown = first and self.sources_only, self.shows_demonstrations
        unaided = self.reasoning and not (cites or shown or self.whole_reply)
        searches = (self.has_wiki or self.own_sources) and not self.whole_reply
        uses = {
            "baseline": not self.reasoning,
            "construct": (shown and self.demonstrations == "built")
            or (unaided and not self.general_path),
            "general": unaided and self.general_path,
            "brief": unaided and self.brief,
            "language": self.foreign and not self.whole_reply,
            "sample": shown,
            "program repair": self.programs and not cites,
            "compute repair": self.programs_beside and not (self.programs or cites),
            "search": self.has_wiki,
            "ask_missing": searches and self.hops > 0,
            "calculate": searches and self.calculate,
            "evidence": first and not cites and (self.has_wiki or self.own_sources),
            "grounded": cites and not self.whole_reply,
            "grounded_long": cites and self.whole_reply,
            "retrieve": revises and not self.sources_only,
            "refine": revises and (self.has_wiki or self.own_sources),
            "revise": revises,
            "verify judge": self.sources_only or self.judge,
            "correct": self.correct and self.own_sources,
            "arbitrate": self.arbitrate,
            "appraise": self.appraise and not self.own_sources,
        }
        return {name for names, used in uses.items() if used for name in names.split()}


def identification(settings: Settings) -> Identification:
    return settings.identification or ("classifier" if settings.preset == "auto" else "model")


def plan_for(
    settings: Settings,
    kind: QuestionType,
    question: str = "",
    *,
    own_sources: bool,
    folder: bool = False,
    wiki: bool = False,
    checking: bool = False,
    curated: bool = False,
) -> Plan:
    """The preset's plan for this type, overruled by each setting that the caller chose.

    A `curated` type has a pool of the user's own.
    """
    plan = Plan(question_type=kind.name, demonstration_type=kind.name, k=kind.k)
    if settings.preset == "auto":
        plan = _auto(plan, settings, kind, question, own_sources=own_sources, curated=curated)
    if kind.format.whole_reply:
        # More samples cannot help, and a revision would end it with "The answer is".
        wanted = kind.factual and (own_sources or kind.evidence != "never")
        plan = replace(plan, whole_reply=True, samples=1, evidence="first" if wanted else "never")
    if checking:
        # Against documents, a check needs no chat model. Against one sample, it would be chance.
        plan = replace(plan, judge=not own_sources, samples=max(plan.samples, _SAMPLES_TO_CHECK_BY))
    chosen = {field.name: getattr(settings, field.name, None) for field in fields(Plan)}
    plan = replace(plan, **{name: value for name, value in chosen.items() if value is not None})
    alone = plan.adapts and plan.whole_reply and plan.samples == 1
    if alone and plan.temperature == Plan.temperature:
        # No vote mends a lone reply's bad luck, so it is the plain call itself.
        plan = replace(plan, temperature=0)
    if not sandbox.available():
        plan = replace(plan, programs=False, programs_beside=False)
    if checking and own_sources:
        plan = replace(plan, samples=0, demonstrations="none", evidence="first", calculate=False)
    if plan.evidence == "never":
        return plan
    guessing_off = folder if settings.guess is None else own_sources and not settings.guess
    sources_only = guessing_off and not checking and _asks_for_facts(question, kind)
    built_in = plan.adapts and kind == BUILT_IN_TYPES.get(kind.name) and not settings.evidence
    self_contained = built_in and (cues.is_mechanical(question) or cues.carries_context(question))
    return replace(
        plan,
        has_wiki=wiki and plan.wikis and not (sources_only or self_contained),
        own_sources=own_sources,
        guessing_off=guessing_off,
        sources_only=sources_only,
    )


def _auto(
    plan: Plan,
    settings: Settings,
    kind: QuestionType,
    question: str,
    *,
    own_sources: bool,
    curated: bool,
) -> Plan:
    built_in = kind == BUILT_IN_TYPES.get(kind.name)
    chosen = curated or settings.k or settings.demonstration_type or settings.demonstrations
    keeps_pool = not built_in or (chosen and settings.demonstrations != "none")
    general = not keeps_pool and kind.format.name == "any"
    beside = built_in and settings.programs is None and settings.reasoning and not own_sources
    return replace(
        plan,
        samples=8,
        demonstrations="none" if general else "pool",
        k=min(kind.k, 4),
        stop_early=True,
        programs=kind.programs,
        programs_beside=beside and not (kind.programs or kind.format.whole_reply),
        program_samples=_program_samples(question),
        general="never" if keeps_pool else "always" if general else "unlike_pool",
        recalls=general and kind.factual,
        involved=cues.is_involved(question),
        foreign=cues.is_foreign(question),
        adapts=True,
        evidence="first" if own_sources else kind.evidence,
        wikis=(settings.evidence or kind.evidence) != "never",
        hops=2,
        correct=True,
        judge=own_sources,
        calculate=settings.programs is not False,
    )


def _program_samples(question: str) -> list[int]:
    if cues.is_mechanical(question):  # enough of them to outvote the prose by the second wave
        return [1, 2, 3]
    # Prose does a word problem well, so there a program is called in only on disagreement.
    return [3, 5] if cues.is_calculation(question) else []


def _asks_for_facts(question: str, kind: QuestionType) -> bool:
    if kind.name in BUILT_IN_TYPES and (
        cues.carries_context(question) or cues.asks_to_make(question)
    ):
        return False
    if kind == BUILT_IN_TYPES["reasoning"]:
        return cues.sets_a_scene(question)
    if kind.factual or not kind.format.numeric:
        return kind.factual
    # "How much leave do I get after 2 years?" may pass for arithmetic, yet has nothing to add.
    return not (cues.gives_operands(question) or cues.is_mechanical(question))
