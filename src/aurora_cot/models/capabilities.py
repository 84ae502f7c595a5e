"""What a model's profile says and its server has shown, and so what each call sends it next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from aurora_cot.models.context import prompt_tokens
from aurora_cot.models.embedded import Endpoint
from aurora_cot.models.faults import Fault
from aurora_cot.models.messages import Request
from aurora_cot.models.options import ModelOptions
from aurora_cot.models.providers import Parameters, Provider
from aurora_cot.models.quirks import Kind
from aurora_cot.models.replies import Choice
from aurora_cot.models.structured import ENVELOPE_TOKENS, OutputFormat, has_open_object

TOKENS, LONG_TOKENS = 1024, 4096
THINKING_TOKENS, EMBEDDED_THINKING_TOKENS = 16384, 4096
SECONDS, THINKING_SECONDS = 180.0, 600.0
EMBEDDED_SECONDS, SECONDS_PER_SLOT = 1800.0, 225.0
_FEWEST_TOKENS = 256  # a lower bound on a reply's length is a misreading of the server's words
_LEAST_ROOM = 512  # with less left for the reply, it is the prompt that must shrink
_MARGIN = 16
_CRASHING = ("n", "logprobs", "response_format")  # what some servers answer with a bare 500


class Capabilities:
    """What is known of a model. All its calls read it, and add to it."""

    def __init__(
        self, provider: Provider, options: ModelOptions, embedded: Endpoint | None
    ) -> None:
        self.provider, self.embedded, self.timeout = provider, embedded, options.timeout
        self.chosen_limit = options.max_tokens or provider.own_limit
        self.thinks, self.refused = provider.thinks, provider.refused
        self.accepted: set[str] = set()
        self.template_opens_thinking = False
        self.template_tokens = 0
        # The embedded server keeps thinking apart, so there it is always noticed.
        self.seen_whole_reply = embedded is not None
        # More room was of no use, or on the embedded model would take too long.
        self.rambles = embedded is not None
        self.most_tokens: float = provider.profile.get("max_output_tokens") or math.inf
        context = embedded.context if embedded else provider.profile.get("max_input_tokens")
        self.context: float = context or math.inf
        self.most_choices = 1 if "n" in self.refused else embedded.slots if embedded else 128


@dataclass
class Call:
    """One call, and how its earlier attempts make it depart from what is usually sent."""

    known: Capabilities
    request: Request
    n: int
    output: OutputFormat | None
    without: set[str] = field(default_factory=set)
    suspect: str | None = None
    """Left out on a guess, which a good reply confirms."""
    full_length: bool = False
    room: int = 0
    """A higher limit than usual, for a reply that was cut off."""
    counted: int = 0
    """The tokens that the server's refusals show the prompt to need."""
    crashes: int = 0
    alone: bool = False
    """With no other call of ours in the server's context."""

    def __post_init__(self) -> None:
        # A reply that is read as it is written cannot be begun again unnoticed.
        if self.request.on_text and not self.known.rambles:
            self.room = LONG_TOKENS
        schema = self.output.schema if self.output else {}
        if self.known.provider.closes_objects and has_open_object(schema):
            self.without.add("response_format")

    @property
    def timeout(self) -> float:
        if self.known.timeout:
            return self.known.timeout
        if self.known.embedded:  # the replies of a full batch share one processor
            return max(EMBEDDED_SECONDS, SECONDS_PER_SLOT * self.known.embedded.slots)
        return THINKING_SECONDS if self.known.thinks or self.room else SECONDS

    def parameters(self) -> Parameters:
        known, request, omit = self.known, self.request, self.known.refused | self.without
        n, streams = min(self.n, known.most_choices), request.streams and "stream" not in omit
        stop = [string for string in request.stop if string.strip()]  # Claude refuses a blank one
        wanted = {  # the likeliest to be refused first
            "n": n if n > 1 else None,
            "logprobs": request.logprobs or None,
            "response_format": self.output.schema if self.output else None,
            "stream_options": streams or None,
            "stop": stop if stop and not known.thinks else None,
            # A fixed seed would make every sample the same.
            "seed": None if request.temperature else known.provider.seed,
            "temperature": request.temperature,
            "stream": streams or None,
        }
        optional = {k: value for k, value in wanted.items() if value is not None and k not in omit}
        names = known.provider.limit_names
        limit_name = next((name for name in names if name not in omit), names[0])
        prefix = known.embedded.system_prefix if known.embedded else ""
        messages = _with_system(request.messages, prefix, as_role="system" not in omit)
        return Parameters(request.step, messages, self._limit(), limit_name, optional)

    def learn_from_fault(self, fault: Fault, sent: Parameters) -> None:
        known, names, n = self.known, [*sent.optional, sent.limit_name], sent.optional.get("n", 1)
        has_system = any(message.type == "system" for message in sent.messages)
        blamed = fault.blames([*names, "system"] if has_system else names)
        if fault.kind is Kind.CROWDED:
            if self.alone:
                self.without.add("n")
            self.alone = True
        elif fault.kind is Kind.TOO_LONG:
            self._make_room(fault.token_counts, sent.limit)
        elif fault.kind is Kind.NO_QUOTA:
            # The balance falls with every call, so some of it is left unclaimed.
            affordable = fault.token_counts.get("reply", 0) * 3 // 4
            if affordable >= _FEWEST_TOKENS:
                known.most_tokens = min(known.most_tokens, affordable)
        elif fault.kind is Kind.OUT_OF_ROOM:
            known.thinks = True
        elif blamed == "n":
            known.most_choices = min(known.most_choices, fault.bound_below(n) or 1)
        elif blamed == sent.limit_name and (bound := fault.bound_below(sent.limit, _FEWEST_TOKENS)):
            known.most_tokens = bound
        elif blamed:
            # If the server took it before, it objects to this value only.
            this_value = blamed in known.accepted or fault.is_about_a_value
            (self.without if this_value else known.refused).add(blamed)
        elif fault.kind is Kind.REJECTED:
            self._leave_out_one(names)
        elif fault.status in (500, 501) and not known.embedded:
            self.crashes += 1
            if self.crashes > 1:
                self._leave_out_one([name for name in names if name in _CRASHING])

    def learn_from_reply(self, choices: Sequence[Choice], sent: Parameters) -> bool:
        """Returns whether our own parameters spoiled it, so that it is worth asking again."""
        known = self.known
        known.accepted |= {*sent.optional, sent.limit_name}
        if len(choices) < sent.optional.get("n", 1):
            known.most_choices = len(choices)
        if self.suspect and any(choice.text for choice in choices):
            known.refused.add(self.suspect)
            if self.suspect == "n":
                known.most_choices = 1
        known.thinks |= any(choice.thought for choice in choices)
        known.template_opens_thinking |= any(choice.opened for choice in choices)
        cut = any(choice.cut for choice in choices)
        empty = any(not (choice.text or choice.stopped) for choice in choices)
        most_allowed = known.chosen_limit or known.most_tokens <= TOKENS
        had_all_room = self.room == THINKING_TOKENS or bool(self.full_length and most_allowed)
        known.rambles |= cut and self.room > 0
        known.seen_whole_reply |= had_all_room or not all(choice.cut for choice in choices)
        if empty and "stop" in sent.optional and not cut:  # it may have ended hidden thinking
            self.without.add("stop")
            self.suspect = "stop"
        # Thinking whose opening tag was in the prompt shows only once it closes.
        may_be_thinking = cut and not known.seen_whole_reply
        if may_be_thinking and (self.full_length or sent.limit >= TOKENS):
            self.room = THINKING_TOKENS
        elif cut and sent.limit >= TOKENS and not known.rambles:
            self.room = LONG_TOKENS
        self.full_length |= may_be_thinking or (cut and empty)
        if not (empty or (cut and (known.thinks or self.full_length or self.room))):
            return False
        better = self.parameters()
        return better.limit > sent.limit or better.optional.get("stop") != sent.optional.get("stop")

    def _leave_out_one(self, names: list[str]) -> None:
        untried = (name for name in names if name not in self.known.accepted | self.without)
        if suspect := next(untried, None):
            self.suspect = suspect
            self.without.add(suspect)

    def _make_room(self, counts: dict[str, int], limit: int) -> None:
        """Learn from a server that wants the prompt and the longest reply to fit together."""
        if "context" not in counts:
            return
        known, guess = self.known, prompt_tokens(self.request.messages)
        known.context = context = counts["context"]
        if "prompt" in counts or "total" in counts:
            needed = (counts.get("prompt") or counts["total"] - limit) + _MARGIN
        elif limit + guess <= context:  # it should have fitted, so double the allowance
            needed = guess + max(_FEWEST_TOKENS, 2 * (context - limit - guess))
        else:
            return
        if context - needed >= _LEAST_ROOM:
            self.counted = max(needed, self.counted)
            known.template_tokens = max(known.template_tokens, min(needed - guess, TOKENS))

    def _limit(self) -> int:
        known, brief = self.known, self.request.brief
        thinking = EMBEDDED_THINKING_TOKENS if known.embedded else THINKING_TOKENS
        limit = known.chosen_limit or (thinking if known.thinks else self.room or TOKENS)
        if brief and not (known.thinks or self.full_length):
            limit = min(limit, brief + (ENVELOPE_TOKENS if self.output else 0))
        if self.counted:
            room = max(_LEAST_ROOM, known.context - self.counted)
        else:
            guess = prompt_tokens(self.request.messages) + known.template_tokens
            room = max(TOKENS, known.context - guess)
        return int(min(limit, room, known.most_tokens))


def _with_system(
    messages: Sequence[BaseMessage], prefix: str, as_role: bool
) -> Sequence[BaseMessage]:
    """Start the system message with the prefix, or fold it into the first turn."""
    if as_role and not prefix:
        return messages
    system = [prefix.strip(), *(m.text for m in messages if m.type == "system")]
    turns = [message for message in messages if message.type != "system"]
    if as_role:
        return [SystemMessage("\n".join(filter(None, system))), *turns]
    return [HumanMessage("\n\n".join(filter(None, [*system, turns[0].text]))), *turns[1:]]
