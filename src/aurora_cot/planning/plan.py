"""The presets, and the plan that a run's settings give for one question."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from aurora_cot.core.settings import Demonstrations, Evidence, Identification, Preset, Settings
from aurora_cot.planning import cues
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType
from aurora_cot.runtime import sandbox

Way = Literal["vote", "write", "cite", "extract", "check"]
"""How a question is answered.

vote     Sample rationales, revise them against evidence, and count their answers: the paper's way.
write    One long reply, which is the answer.
cite     One reply from the user's own passages, and a second look only if it is in doubt.
extract  Fill in a schema, field by field.
check    Write nothing, and check an answer that was written elsewhere.
"""

_SAMPLES_TO_CHECK_BY = 3
_BY_WORDING = ("style", "foreign", "program_samples")


@dataclass(frozen=True)
class Plan:
    """All that shapes an answer, with nothing left open. The defaults are the paper's."""

    question_type: str
    demonstration_type: str
    k: int
    way: Way = "vote"

    # These are the settings of the same names.
    preset: Preset = "paper"
    demonstrations: Demonstrations = "built"
    samples: int = 5
    temperature: float = 0.7
    reasoning: bool = True
    stop_early: bool = False
    programs: bool = False
    evidence: Evidence = "revise"
    top_k: int = 5
    hops: int = 0
    check: bool = True
    judge: bool = False
    arbitrate: bool = False

    # This follows from the model.
    alone_if_sure: bool = False
    """Whether the plain call stands with no vote where its token probabilities are high."""

    # These follow from the sources.
    has_wiki: bool = False
    own_sources: bool = False
    sources_only: bool = False
    """Whether an answer that the user's own passages do not support is withheld."""

    # These follow from the question's wording, under one and the same recipe.
    style: Literal["pool", "general", "brief", "natural"] = "pool"
    """Whether rationales follow the type's pool, take their own course or are kept short; or
    whether the reply is in the model's own words, in no form at all."""
    foreign: bool = False
    program_samples: Sequence[int] = ()
    """The samples that are programs, to vote beside prose."""

    @property
    def shows_demonstrations(self) -> bool:
        wanted = self.reasoning and self.demonstrations != "none" and self.k > 0
        return wanted and self.way == "vote" and self.style == "pool"

    def described(self) -> dict[str, object]:
        """What all questions of its type share. It omits what is off, as a new setting will be."""
        shared = {name: value for name, value in vars(self).items() if name not in _BY_WORDING}
        return {name: value for name, value in shared.items() if value is not False}

    def prompts(self) -> set[str]:
        """The prompts that may shape the answer to a question of its type, however it is worded."""
        auto, has_sources = self.preset == "auto", self.has_wiki or self.own_sources
        votes = self.way in ("vote", "check") and self.samples > 0
        reasons = votes and self.reasoning
        revises = votes and self.evidence in ("revise", "unsettled")
        uses = {
            "baseline": votes and not self.reasoning,
            "construct sample": reasons,
            "general brief language": votes and auto,
            "program repair": votes and self.programs,
            "compute repair": reasons and auto and not (self.programs or self.own_sources),
            "search": self.has_wiki,
            "evidence": self.way != "cite" and self.evidence == "first" and has_sources,
            "cite reconsider grounded grounded_long calculate translate": self.way == "cite",
            "extract typed fill": self.way == "extract",
            "retrieve revise": revises,
            "refine": revises and has_sources,
            "verify judge": self.sources_only or self.judge,
            "arbitrate": self.arbitrate,
        }
        return {name for names, used in uses.items() if used for name in names.split()}


def identification(settings: Settings) -> Identification:
    return settings.identification or ("classifier" if settings.preset == "auto" else "model")


def plan_for(
    settings: Settings,
    kind: QuestionType,
    question: str = "",
    *,
    task: Literal["extract", "check"] | None = None,
    own_sources: bool = False,
    wiki: bool = False,
    curated: bool = False,
    type_given: bool = False,
    known_model: bool = False,
) -> Plan:
    """The preset's plan for this type, overruled by each setting that the caller chose.

    A `curated` type has a pool of the user's own. A `known_model` is the one on which we have
    measured what token probabilities say.
    """
    plan = Plan(question_type=kind.name, demonstration_type=kind.name, k=kind.k)
    if settings.preset == "auto":
        plan = _auto(plan, settings, kind, question, own_sources=own_sources, curated=curated)
    if kind.format.whole_reply:
        # More samples cannot help, and a revision would end it with "The answer is".
        wanted = own_sources or (kind.factual and kind.evidence != "never")
        plan = replace(plan, way="write", samples=1, evidence="first" if wanted else "never")
    if task == "check":
        # Against documents, a check needs no chat model. Against one sample, it would be chance.
        plan = replace(plan, judge=not own_sources, samples=max(plan.samples, _SAMPLES_TO_CHECK_BY))
    chosen = {field.name: getattr(settings, field.name, None) for field in fields(Plan)}
    plan = replace(plan, **{name: value for name, value in chosen.items() if value is not None})
    plan = replace(plan, way=task or plan.way)
    if not sandbox.available():
        plan = replace(plan, programs=False, program_samples=())
    if task == "check" and own_sources:
        plan = replace(plan, samples=0, demonstrations="none", evidence="first")
    if plan.evidence != "never":
        plan = _with_sources(plan, settings, kind, question, own_sources=own_sources, wiki=wiki)
    if plan.way == "cite":
        plan = _cited(plan, settings, kind, type_given=type_given)
    plan = replace(plan, alone_if_sure=known_model and _probabilities_tell(plan, settings, kind))
    alone = plan.preset == "auto" and plan.way in ("write", "cite") and plan.samples == 1
    # No vote mends a lone reply's bad luck, so it is the plain call itself.
    return replace(plan, temperature=0) if alone and plan.temperature == Plan.temperature else plan


def _auto(
    plan: Plan,
    settings: Settings,
    kind: QuestionType,
    question: str,
    *,
    own_sources: bool,
    curated: bool,
) -> Plan:
    built_in = _is_built_in(kind)
    chosen = curated or settings.k or settings.demonstration_type or settings.demonstrations
    keeps_pool = not built_in or (chosen and settings.demonstrations != "none")
    general = not keeps_pool and kind.format.name == "any"
    involved, foreign = cues.is_involved(question), cues.is_foreign(question)
    # Demonstrations would pull a reply towards their own form, brevity and language.
    if general or ((involved or foreign) and not keeps_pool):
        recalls = general and kind.factual and settings.samples != 1 and not involved
        plan = replace(plan, style="brief" if recalls else "general")
    beside = built_in and settings.programs is None and settings.reasoning and not own_sources
    return replace(
        plan,
        samples=8,
        demonstrations="none" if general else "pool",
        k=min(kind.k, 4),
        stop_early=True,
        programs=kind.programs,
        program_samples=_program_samples(question)
        if beside and not kind.format.whole_reply
        else (),
        foreign=foreign,
        evidence="first" if own_sources else kind.evidence,
        hops=1,
        judge=own_sources,
    )


def _probabilities_tell(plan: Plan, settings: Settings, kind: QuestionType) -> bool:
    """Only in working out a problem do the probabilities tell a right reply from a wrong one.

    This enters the recipe, so what depends on a question's wording is left to `may_stand_alone`.
    """
    is_worked_out = _is_built_in(kind) and kind.name in ("arithmetic", "reasoning")
    adapts = plan.preset == "auto" and plan.way == "vote" and plan.stop_early
    as_measured = plan.reasoning and not (settings.samples or plan.programs or plan.own_sources)
    return is_worked_out and adapts and as_measured


def _program_samples(question: str) -> list[int]:
    if cues.is_mechanical(question):  # enough of them to outvote the prose by the second wave
        return [1, 2, 3]
    # Prose does a word problem well, so there a program is called in only on disagreement.
    return [3, 5] if cues.is_calculation(question) else []


def _with_sources(
    plan: Plan,
    settings: Settings,
    kind: QuestionType,
    question: str,
    *,
    own_sources: bool,
    wiki: bool,
) -> Plan:
    # A built-in type is a guess from the wording, which must not switch the sources off.
    about_facts = kind.factual or _is_built_in(kind)
    if own_sources and about_facts and not settings.guess and plan.way != "check":
        cites = plan.evidence == "first" and plan.way != "extract"
        return replace(plan, way="cite" if cites else plan.way, own_sources=True, sources_only=True)
    if plan.preset == "auto" and not settings.evidence:
        needs_none = cues.is_mechanical(question) or cues.carries_context(question)
        wiki = wiki and kind.evidence != "never" and not (needs_none and _is_built_in(kind))
    return replace(plan, has_wiki=wiki, own_sources=own_sources)


def _cited(plan: Plan, settings: Settings, kind: QuestionType, *, type_given: bool) -> Plan:
    """A form of answer is kept only where a person chose it, or the question lists its choices."""
    formless = kind.format.name in ("any", "long")
    guessed = _is_built_in(kind) and not type_given and kind.format.name != "choice"
    style: Literal["natural", "general"] = "natural" if formless or guessed else "general"
    samples = (settings.samples or 1) if plan.preset == "auto" else plan.samples
    return replace(plan, style=style, samples=samples, programs=False)


def may_need_no_source(question: str, kind: QuestionType) -> bool:
    """Whether it may be a puzzle, a text to work on or something to make, which no source holds."""
    if kind.name in BUILT_IN_TYPES and (
        cues.carries_context(question) or cues.asks_to_make(question)
    ):
        return True
    if kind == BUILT_IN_TYPES["reasoning"]:
        return not cues.sets_a_scene(question)
    if kind.factual or not kind.format.numeric:
        return not kind.factual
    # "How much leave do I get after 2 years?" may pass for arithmetic, yet has nothing to add.
    return cues.gives_operands(question) or cues.is_mechanical(question)


def _is_built_in(kind: QuestionType) -> bool:
    return kind == BUILT_IN_TYPES.get(kind.name)
