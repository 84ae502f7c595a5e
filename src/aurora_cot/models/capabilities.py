"""What a model's profile says and its server has shown, and so what to send it next."""

import math
from dataclasses import dataclass, field

from aurora_cot.models.context import prompt_tokens
from aurora_cot.models.embedded import Endpoint
from aurora_cot.models.faults import Fault
from aurora_cot.models.messages import Request
from aurora_cot.models.options import ModelOptions
from aurora_cot.models.providers import Parameters, Provider
from aurora_cot.models.quirks import Kind
from aurora_cot.models.replies import Response
from aurora_cot.models.structured import ENVELOPE_TOKENS, OutputFormat

TOKENS, LONG_TOKENS = 1024, 4096
THINKING_TOKENS, EMBEDDED_THINKING_TOKENS = 16384, 4096
SECONDS, THINKING_SECONDS = 180.0, 600.0
EMBEDDED_SECONDS, SECONDS_PER_SLOT = 1800.0, 225.0
_FEWEST_TOKENS = 256  # a lower bound on a reply's length is a misreading of the server's words
_LEAST_ROOM = 512  # with less left for the reply, it is the prompt that must shrink
_MARGIN = 16
_CRASHING = ("n", "logprobs", "response_format")  # what some servers answer with a bare 500


@dataclass
class Trial:
    """How one call departs from what the server is usually sent, after its earlier attempts."""

    output: OutputFormat | None = None
    without: set[str] = field(default_factory=set)
    suspect: str | None = None
    """Left out on a guess, which a good reply confirms."""
    full_length: bool = False
    room: int = 0
    """A higher limit than usual, for a reply that was cut off."""
    prompt_tokens: int | None = None
    """What the server's refusals show the prompt to need."""
    crashes: int = 0
    alone: bool = False
    """With no other call of ours in the server's context."""


class Capabilities:
    def __init__(
        self, provider: Provider, options: ModelOptions, embedded: Endpoint | None
    ) -> None:
        self._embedded = embedded
        self._timeout = options.timeout
        self._chosen_limit = options.max_tokens or provider.own_limit
        self._limit_names = provider.limit_names
        self._seed = provider.seed
        self._thinks = provider.thinks
        self.template_opens_thinking = False
        # The embedded server keeps thinking apart, so there it is always noticed.
        self._seen_whole_reply = embedded is not None
        # More room was of no use, or on the embedded model would take too long.
        self._rambles = embedded is not None
        self._accepted: set[str] = set()
        self._refused = provider.refused
        self._most_tokens: float = provider.profile.get("max_output_tokens") or math.inf
        context = embedded.context if embedded else provider.profile.get("max_input_tokens")
        self._context: float = context or math.inf
        self._template_tokens = 0
        self.most_choices = 1 if "n" in self._refused else embedded.slots if embedded else 128

    def timeout(self, trial: Trial) -> float:
        if self._timeout:
            return self._timeout
        if self._embedded:  # the replies of a full batch share one processor
            return max(EMBEDDED_SECONDS, SECONDS_PER_SLOT * self._embedded.slots)
        return THINKING_SECONDS if self._thinks or trial.room else SECONDS

    def parameters(self, request: Request, n: int, trial: Trial) -> Parameters:
        omit = self._refused | trial.without
        names = [name for name in self._limit_names if name not in omit] or self._limit_names
        stream = request.streams and "stream" not in omit
        return Parameters(
            step=request.step,
            prompt_tokens=prompt_tokens(request.messages),
            limit=self._limit(request, trial),
            limit_name=names[0],
            temperature=None if "temperature" in omit else request.temperature,
            # A fixed seed would make every sample the same.
            seed=None if "seed" in omit or request.temperature else self._seed,
            n=1 if "n" in omit else min(n, self.most_choices),
            # Claude refuses a blank one.
            stop=() if "stop" in omit or self._thinks else tuple(filter(str.strip, request.stop)),
            stream=stream,
            stream_options=stream and "stream_options" not in omit,
            logprobs=request.logprobs and "logprobs" not in omit,
            schema=trial.output.schema if trial.output and "response_format" not in omit else None,
            system="system" not in omit,
        )

    def learn_from_fault(
        self, fault: Fault, request: Request, sent: Parameters, trial: Trial
    ) -> None:
        names = _names(sent)
        blamed = fault.blames([*names, "system"] if sent.system else names)
        if fault.kind is Kind.CROWDED:
            if trial.alone and sent.n > 1:
                trial.without.add("n")
            trial.alone = True
        elif fault.kind is Kind.TOO_LONG:
            self._make_room(fault.token_counts, request, sent, trial)
        elif fault.kind is Kind.NO_QUOTA:
            # The balance falls with every call, so some of it is left unclaimed.
            affordable = fault.token_counts.get("reply", 0) * 3 // 4
            if affordable >= _FEWEST_TOKENS:
                self._most_tokens = min(self._most_tokens, affordable)
        elif fault.kind is Kind.OUT_OF_ROOM:
            self._thinks = True
        elif blamed == "n":
            self.most_choices = min(self.most_choices, fault.bound_below(sent.n) or 1)
        elif blamed == sent.limit_name and (bound := fault.bound_below(sent.limit, _FEWEST_TOKENS)):
            self._most_tokens = bound
        elif blamed:
            # If the server took it before, it objects to this value only.
            this_value = blamed in self._accepted or fault.is_about_a_value
            (trial.without if this_value else self._refused).add(blamed)
        elif fault.kind is Kind.REJECTED:
            self._leave_out_one(names, trial)
        elif fault.status in (500, 501) and not self._embedded:
            trial.crashes += 1
            if trial.crashes > 1:
                self._leave_out_one([name for name in names if name in _CRASHING], trial)

    def learn_from_response(self, response: Response, sent: Parameters, trial: Trial) -> bool:
        """Returns whether our own parameters may have spoiled it."""
        choices = response.choices
        self._accepted.update(_names(sent))
        if len(choices) < sent.n:
            self.most_choices = len(choices)
        if trial.suspect and any(choice.text for choice in choices):
            self._refused.add(trial.suspect)
            if trial.suspect == "n":
                self.most_choices = 1
        self._thinks |= any(choice.thought for choice in choices)
        self.template_opens_thinking |= any(choice.opened for choice in choices)
        cut = any(choice.cut for choice in choices)
        empty = any(not (choice.text or choice.stopped) for choice in choices)
        most_allowed = self._chosen_limit or self._most_tokens <= TOKENS
        had_all_room = trial.room == THINKING_TOKENS or bool(trial.full_length and most_allowed)
        self._rambles |= cut and trial.room > 0
        self._seen_whole_reply |= had_all_room or not all(choice.cut for choice in choices)
        if empty and sent.stop and not cut:  # a stop string may have ended its hidden thinking
            trial.without.add("stop")
            trial.suspect = "stop"
        # Thinking whose opening tag was in the prompt shows only once it closes.
        may_be_thinking = cut and not self._seen_whole_reply
        if may_be_thinking and (trial.full_length or sent.limit >= TOKENS):
            trial.room = THINKING_TOKENS
        elif cut and sent.limit >= TOKENS and not self._rambles:
            trial.room = LONG_TOKENS
        trial.full_length |= may_be_thinking or (cut and empty)
        return empty or (cut and bool(self._thinks or trial.full_length or trial.room))

    def first_trial(self, request: Request, output: OutputFormat | None) -> Trial:
        """A reply that is read as it is written cannot be begun again unnoticed."""
        return Trial(output, room=LONG_TOKENS if request.on_text and not self._rambles else 0)

    def _leave_out_one(self, names: list[str], trial: Trial) -> None:
        untried = (name for name in names if name not in self._accepted | trial.without)
        if suspect := next(untried, None):
            trial.suspect = suspect
            trial.without.add(suspect)

    def _make_room(
        self, counts: dict[str, int], request: Request, sent: Parameters, trial: Trial
    ) -> None:
        """Learn from a server that wants the prompt and the longest reply to fit together."""
        if "context" not in counts:
            return
        self._context = context = counts["context"]
        guess = prompt_tokens(request.messages)
        if "prompt" in counts or "total" in counts:
            needed = (counts.get("prompt") or counts["total"] - sent.limit) + _MARGIN
        elif sent.limit + guess <= context:  # it should have fitted, so double the allowance
            needed = guess + max(_FEWEST_TOKENS, 2 * (context - sent.limit - guess))
        else:
            return
        if context - needed >= _LEAST_ROOM:
            trial.prompt_tokens = max(needed, trial.prompt_tokens or 0)
            self._template_tokens = max(self._template_tokens, min(needed - guess, TOKENS))

    def _limit(self, request: Request, trial: Trial) -> int:
        thinking = EMBEDDED_THINKING_TOKENS if self._embedded else THINKING_TOKENS
        limit = self._chosen_limit or (thinking if self._thinks else trial.room or TOKENS)
        if request.brief and not (self._thinks or trial.full_length):
            limit = min(limit, request.brief + (ENVELOPE_TOKENS if trial.output else 0))
        if trial.prompt_tokens:
            room = max(_LEAST_ROOM, self._context - trial.prompt_tokens)
        else:
            guess = prompt_tokens(request.messages) + self._template_tokens
            room = max(TOKENS, self._context - guess)
        return int(min(limit, room, self._most_tokens))


def _names(sent: Parameters) -> list[str]:
    """The parameters sent that a call can do without, the likeliest to be refused first."""
    present = {
        "n": sent.n > 1,
        "logprobs": sent.logprobs,
        "response_format": sent.schema is not None,
        "stream_options": sent.stream_options,
        "stop": bool(sent.stop),
        "seed": sent.seed is not None,
        "temperature": sent.temperature is not None,
        "stream": sent.stream,
        sent.limit_name: True,
    }
    return [name for name, is_sent in present.items() if is_sent]
