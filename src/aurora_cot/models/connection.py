"""Gets replies from one model, whatever its server's faults and quirks."""

import math
import time
from contextlib import closing

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, merge_configs
from langgraph.constants import TAG_NOSTREAM
from tenacity import AsyncRetrying, RetryCallState, wait_exponential, wait_random

from aurora_cot.models import replies
from aurora_cot.models.capabilities import THINKING_SECONDS, Call, Capabilities
from aurora_cot.models.faults import LONGEST_RETRY_AFTER, Fault
from aurora_cot.models.limiter import Limiter
from aurora_cot.models.messages import Reply, Request
from aurora_cot.models.options import ModelOptions
from aurora_cot.models.providers import Parameters, provider_of
from aurora_cot.models.quirks import Kind
from aurora_cot.models.routes import Route
from aurora_cot.models.streaming import TextStream
from aurora_cot.models.structured import output_format
from aurora_cot.models.transport import Transport
from aurora_cot.runtime import progress

ATTEMPTS = 3
RATE_LIMIT_ATTEMPTS = 12  # their pauses outlast a limit that is counted by the minute
LOADING_SECONDS = 600.0
BACKOFF = wait_exponential(0.5, max=15) + wait_random(0, 0.25)
_MOST_RESPONSES = 3
_INSTRUCTIVE = (
    Kind.REJECTED,
    Kind.PASSING,
    Kind.TOO_LONG,
    Kind.CROWDED,
    Kind.OUT_OF_ROOM,
    Kind.NO_QUOTA,
)
_WAITED_FOR = {
    Kind.LOADING: "Waiting for the server to load its model.",
    Kind.BUSY: "The model's service is overloaded; waiting for it.",
}
_OUTAGES = (Kind.PASSING, Kind.RATE_LIMIT, Kind.BUSY)
_QUEUE_ALLOWANCE = 20  # deadlines after which a client drops a blocking call that we gave up on


class Connection:
    def __init__(self, route: Route, options: ModelOptions) -> None:
        self.route = route
        patience = _QUEUE_ALLOWANCE * (options.timeout or THINKING_SECONDS)
        provider = provider_of(route.model)(route, options.extra_body or {}, patience)
        self.capabilities = Capabilities(provider, options, route.embedded)
        self.transport = Transport(provider)
        self._limiter = Limiter(route.embedded.slots if route.embedded else math.inf)
        self._loading_seconds = options.timeout or LOADING_SECONDS
        self._waiting_for: set[Kind] = set()
        self._outage: dict[int, str] = {}

    async def ask(self, request: Request, n: int, config: RunnableConfig) -> list[Reply]:
        """Between one and `n` replies, or a Fault."""
        config = _labelled(self.route.configure(config), request)
        await self.transport.ready()
        request, output = await output_format(request, self.capabilities.provider.any_root)
        call = Call(self.capabilities, request, n, output)
        try:
            found = await (self._stream if request.on_text else self._ask)(call, config)
        except Fault as fault:
            # A server's words hold counts and ids. One outage should read the same in every call.
            if fault.status and fault.kind in _OUTAGES:
                fault.detail = self._outage.setdefault(fault.status, fault.detail)
            raise
        self._outage.clear()
        return found

    async def _stream(self, call: Call, config: RunnableConfig) -> list[Reply]:
        opened = self.capabilities.template_opens_thinking
        with closing(TextStream(call.request, opened)) as stream:
            found = await self._ask(call, merge_configs(config, {"callbacks": [stream]}))
            stream.show(found[0].text)
            return found

    async def _ask(self, call: Call, config: RunnableConfig) -> list[Reply]:
        """Ask again after a pause while a fault may pass, and at once if we spoiled the reply."""
        retrying = AsyncRetrying(
            retry=lambda state: self._worth_retrying(call.timeout, state), wait=_pause, reraise=True
        )
        costs = []
        for _ in range(_MOST_RESPONSES):
            sent, messages = await retrying.wraps(self._adapt)(call, config)
            opened = self.capabilities.template_opens_thinking
            choices, cost = replies.read(messages, call.request.stop, opened)
            costs.append(cost)
            if not call.learn_from_reply(choices, sent):
                break
        return replies.as_replies(choices[: call.n], costs, call.request, sent.limit, call.output)

    async def _adapt(
        self, call: Call, config: RunnableConfig
    ) -> tuple[Parameters, list[BaseMessage]]:
        """Ask again at once for as long as a refusal teaches us to ask differently."""
        while True:
            sent, alone = call.parameters(), call.alone
            try:
                return sent, await self._send(call, sent, config)
            except Fault as fault:
                call.learn_from_fault(fault, sent)
                is_same = (call.parameters(), call.alone) == (sent, alone)
                if is_same or fault.kind not in _INSTRUCTIVE:
                    raise

    async def _send(
        self, call: Call, sent: Parameters, config: RunnableConfig
    ) -> list[BaseMessage]:
        # Only the embedded server's room is counted in sequences.
        places = sent.optional.get("n", 1) if self.route.embedded else 1
        async with self._limiter.enter(math.inf if call.alone else places) as turn:
            try:
                return await self._limiter.within(
                    turn, call.timeout, self.transport.send(sent, config)
                )
            except Exception as error:
                fault = Fault(error, self.capabilities.provider.secrets)
                if fault.kind is Kind.RATE_LIMIT:
                    self._limiter.narrow()
                if fault.kind is Kind.WRONG_ADDRESS and self._limiter.last_reply:
                    fault.kind = Kind.PASSING
                if fault.kind in _WAITED_FOR.keys() - self._waiting_for:
                    self._waiting_for.add(fault.kind)
                    progress.notice(_WAITED_FOR[fault.kind])
                raise fault from None

    def _worth_retrying(self, timeout: float, state: RetryCallState) -> bool:
        fault = _fault(state)
        if fault is None or fault.retry_after > LONGEST_RETRY_AFTER:
            return False
        attempts = self.route.attempts
        if not self.route.falls_back_on:  # a fallback is a better use of the time
            attempts = max(attempts, ATTEMPTS)
            if fault.kind in _WAITED_FOR:
                patience = self._loading_seconds if fault.kind is Kind.LOADING else timeout
                return time.monotonic() - state.start_time + fault.retry_after < patience
            silence = time.monotonic() - max(state.start_time, self._limiter.last_reply or 0)
            if fault.kind is Kind.RATE_LIMIT and silence < timeout:
                attempts = max(attempts, RATE_LIMIT_ATTEMPTS)
        may_pass = fault.kind in (*_OUTAGES, Kind.WRONG_ADDRESS)
        restarting = fault.kind is Kind.UNREACHABLE and self._limiter.last_reply is not None
        return (may_pass or restarting) and state.attempt_number < attempts


def _fault(state: RetryCallState) -> Fault | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, Fault) else None


def _pause(state: RetryCallState) -> float:
    fault = _fault(state)
    return max(BACKOFF(state), fault.retry_after if fault else 0)


def _labelled(config: RunnableConfig, request: Request) -> RunnableConfig:
    config = ensure_config(config)
    config.pop("run_id", None)
    config["run_name"] = request.step
    config["metadata"] = {**config["metadata"], "aurora_step": request.step}
    if not request.visible:
        config["tags"] = [*config["tags"], TAG_NOSTREAM]
    return config
