"""What a node works with: what `build_graph` bound, and a meter on its model calls."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig

from aurora_cot.answers import declines
from aurora_cot.confidence.signals import token_scores
from aurora_cot.core.errors import PromptTooLong
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Context, Draft, Entry
from aurora_cot.core.usage import Cost, add_tokens, known_tokens
from aurora_cot.demo_store.store import DemoStore
from aurora_cot.knowledge import Sources
from aurora_cot.models import Model, ModelOptions
from aurora_cot.models.messages import Reply, Request, SampleGroup
from aurora_cot.nodes.cited.natural import Natural
from aurora_cot.nodes.events import REPLY_SINK, reply_streamer
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.planning.plan import Plan, may_need_no_source, plan_for
from aurora_cot.planning.question_types import QuestionType, find_type
from aurora_cot.planning.recipe import Recipe
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers import Verifier

T = TypeVar("T")

# Servers read these as the end of a turn wherever they stand, in a passage too.
_CONTROL_TOKEN = re.compile(r"<(?=\|\w{1,40}\|>)")


@dataclass(frozen=True)
class Dependencies:
    """Everything that an operator binds and a remote caller cannot change."""

    model: Model
    options: ModelOptions
    sources: Sources
    types: Mapping[str, QuestionType]
    demos: DemoStore
    prompts: Mapping[str, str]
    default_prompts: Mapping[str, str]
    settings: Settings
    max_samples: int
    paper_sources: Sources | None = None
    """What preset `paper` retrieves from when no source was named."""
    verifier: Verifier | None = None
    response_format: Any = None
    """A Pydantic class or a JSON schema for `answer_value`. `wire` makes a `Schema` of it."""
    escalation: Model | None = None
    """The stronger model that doubtful questions go to."""

    async def start(self) -> None:
        """Start the model. A missing key shows now, even one that only a doubt would need."""
        if self.escalation:
            await self.escalation.check()
        await self.model.start()

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            settings=self.settings,
            prompts=dict(self.prompts),
            question_types=tuple(self.types.values()),
        )


class Inquiry:
    """One question, seen with its settings, type and plan. Routers need no more than this."""

    def __init__(self, deps: Dependencies, state: Mapping[str, Any]) -> None:
        self.deps = deps
        self._state = state

    @staticmethod
    def of_type(name: str, deps: Dependencies) -> "Inquiry":
        """Any question of that type, under the bound settings."""
        return Inquiry(deps, blank_question(name, deps))

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self._state["settings"])

    @cached_property
    def kind(self) -> QuestionType:
        """The question's type, with the format in which this run's replies are read."""
        if self.plan.style != "natural":
            return self._typed
        return self._typed.model_copy(update={"answer_format": Natural(self._typed.format)})

    @cached_property
    def _typed(self) -> QuestionType:
        # The public key comes first: a person may have edited it in the state.
        kind = find_type(self._state.get("question_type") or self._state["kind"], self.deps.types)
        if not (schema := self.deps.response_format):
            return kind
        # A pool's demonstrations, and programs, would show an answer of another form.
        typed = {"answer_format": schema, "labels": (), "k": 0, "programs": False}
        return kind.model_copy(update=typed)

    @property
    def sources(self) -> Sources:
        unaided = self.settings.preset == "paper" and not self._state.get("documents")
        return (self.deps.paper_sources if unaided else None) or self.deps.sources

    @cached_property
    def plan(self) -> Plan:
        """The state's plan. It is resolved only if there is none, or the type was edited since."""
        stored = self._state["plan"]
        if stored and stored["question_type"] == self._typed.name:
            return Plan(**stored)
        return self.plan_under(self.settings)

    def plan_under(self, settings: Settings) -> Plan:
        state, kind, schema = self._state, self._typed, self.deps.response_format
        plan = plan_for(
            settings,
            kind,
            state["question"],
            task="check" if state.get("to_check") else "extract" if schema else None,
            own_sources=self.sources.has_own or bool(state.get("documents")),
            wiki=self.sources.has_wiki,
            curated=kind.name in self.deps.demos.curated,
            type_given=state.get("type_given", False) or kind.name != state["kind"],
            known_model=self.deps.model.name == "local",
        )
        if schema and schema.is_free_text and self.deps.types[kind.name].format.whole_reply:
            plan = replace(plan, samples=min(plan.samples, settings.samples or 1))
        return replace(plan, samples=min(plan.samples, self.deps.max_samples))

    @property
    def may_need_no_source(self) -> bool:
        return may_need_no_source(self._state["question"], self._typed)

    @property
    def is_weak_reader(self) -> bool:
        """Whether the embedded model is to give a short reply in its own words, from passages."""
        natural = self.plan.style == "natural" and not self.kind.format.whole_reply
        return natural and self.deps.model.is_embedded

    @cached_property
    def context(self) -> Context:
        return Context(
            question=self._state["question"],
            kind=self.kind.name,
            settings=self._state["settings"],
            plan=vars(self.plan).copy(),
            instructions=self._state["instructions"],
        )

    @property
    def over_budget(self) -> bool:
        budget = self.settings.token_budget
        return budget is not None and known_tokens(self._state["ledger"]) >= budget


class Run(Inquiry):
    """One node's work on a question. Calls and warnings go through it, and so reach the ledger."""

    def __init__(
        self, step: str, deps: Dependencies, state: Mapping[str, Any], config: RunnableConfig
    ) -> None:
        super().__init__(deps, state)
        self.step = step
        self.config = config
        self._started = time.time()
        self.costs: list[Cost] = []
        self._warnings: list[str] = []
        self._degraded = False

    def fill(self, prompt: Prompt, **values: str) -> str:
        return self.deps.prompts[prompt.name].format(**values)

    def warn(self, *sentences: str, degraded: bool = False) -> None:
        self._warnings += sentences
        self._degraded |= degraded

    async def ask(
        self,
        prompt: str | Sequence[BaseMessage],
        *,
        instructed: bool = False,
        final: bool = False,
        model: Model | None = None,
        **options: Any,
    ) -> Reply:
        """Make one call. The options are those of `Request`.

        A call that writes the answer is `instructed` by the host's system prompt. A `final` one
        writes the very reply that the user will get, which is streamed.
        """
        messages: list[BaseMessage] = (
            [HumanMessage(prompt)] if isinstance(prompt, str) else [*prompt]
        )
        if instructed and (instructions := self._state["instructions"]):
            ours = [messages.pop(0).text] if messages[0].type == "system" else []
            messages.insert(0, SystemMessage("\n\n".join([instructions, *ours])))
        if final:
            options["on_text"] = reply_streamer(self.config)
        shown = final and REPLY_SINK not in self.config["configurable"]
        request = Request(
            step=self.step,
            messages=[type(m)(_CONTROL_TOKEN.sub("< ", m.text)) for m in messages],
            visible=self.settings.stream_drafts or shown,
            **options,
        )
        reply = await (model or self.deps.model).ask(request, self.config)
        self.costs.append(cost_of(reply))
        self.warn(*reply.warnings)
        return reply

    async def ask_to_fit(
        self,
        render: Callable[[float], str | Sequence[BaseMessage]],
        *,
        sample_group: SampleGroup | None = None,
        **options: Any,
    ) -> Reply:
        """Ask with all the demonstrations and passages, or with the share of them that fits."""
        for room in (1.0, 0.5, 0.25):
            try:
                group = sample_group and replace(sample_group, group=f"{sample_group.group}/{room}")
                return await self.ask(render(room), sample_group=group, **options)
            except PromptTooLong:
                if render(room) == render(0):
                    raise
                self.warn(
                    "The prompt was too long for the model, "
                    "so some demonstrations or passages were left out."
                )
        return await self.ask(render(0), **options)

    async def draft(self, index: int, reply: Reply) -> Draft:
        def read() -> str | None:
            question = self._state["question"]
            return self.kind.format.read(reply.text, question, finished=reply.finished)

        natural = self.plan.style == "natural"  # which takes a model to read
        answer = await in_thread(read) if natural else read()
        declined = answer is None and (
            bool(reply.text.strip()) if natural else declines(reply.text)
        )
        return Draft(
            index=index,
            text=reply.text,
            answer=answer,
            declined=declined,
            lost=False,
            finished=reply.finished,
            scores=token_scores(reply.tokens, None if self.kind.format.whole_reply else answer),
        )

    def lose(self, index: int, error: Exception) -> Draft:
        self.warn(f"The call for {self.step} {index + 1} was lost: {error}", degraded=True)
        return Draft(index=index, text="", answer=None, declined=False, lost=True)

    def entry(self) -> Entry:
        return Entry(
            step=self.step,
            calls=sum(cost.calls for cost in self.costs),
            input_tokens=add_tokens(cost.input_tokens for cost in self.costs),
            output_tokens=add_tokens(cost.output_tokens for cost in self.costs),
            cached_tokens=add_tokens(cost.cached_tokens for cost in self.costs if cost.calls),
            started=self._started,
            ended=time.time(),
            warnings=self._warnings,
            degraded=self._degraded,
        )


def cost_of(reply: Reply) -> Cost:
    return Cost(reply.calls, reply.input_tokens, reply.output_tokens, reply.cached_tokens)


def blank_question(type_name: str, deps: Dependencies) -> Any:
    return {
        "question": "",
        "kind": type_name,
        "settings": deps.settings.model_dump(),
        "plan": None,
        "instructions": "",
    }


def share(items: Sequence[T], room: float) -> Sequence[T]:
    """The first items, as many as the room allows and one at least while there is any."""
    return items[: max(1, int(len(items) * room))] if room else []
