"""The check, for an agent that LangChain's `create_agent` builds."""

import json
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import CheckedClaim
from aurora_cot.graph.builder import Graph, build_graph
from aurora_cot.nodes.begin import MAX_QUESTION_CHARACTERS
from aurora_cot.runtime.concurrency import caller_is_blocking, in_thread, run_blocking
from aurora_cot.verifiers.claims import split_claims
from aurora_cot.verifiers.marks import marked

Action = Literal["mark", "report", "revise"]
Handler = Callable[[ModelRequest], Awaitable[ModelResponse]]

_REVISE = """The material that you were given does not bear out these parts of your reply:
{claims}

Write the whole reply again. Correct those parts or leave them out, and keep the rest. Do not \
mention this request."""

_UNATTENDED = Settings(confirm=False, review_below=0)


class CheckMiddleware(AgentMiddleware):
    """Checks an agent's final reply against its tools' results and its system prompt.

    The check's result is in the reply's `response_metadata["aurora"]`.

    Args:
        graph: Its sources, verifier and settings are used. By default, one on the agent's model.
        on_failure: "mark" puts "[unsupported]" or "[contradicted]" after each claim that fails.
            "revise" first asks the agent's model to write the reply again, once. "report" leaves
            the reply as it is.
        question_documents: Further evidence, in the forms that the graph takes.
    """

    def __init__(
        self,
        graph: Graph | None = None,
        *,
        on_failure: Action = "mark",
        question_documents: Sequence[Any] = (),
    ) -> None:
        if on_failure not in get_args(Action):
            choices = ", ".join(map(repr, get_args(Action)))
            raise InputError(f"on_failure must be one of {choices}, not {on_failure!r}.")
        if not isinstance(question_documents, list | tuple):
            raise InputError("question_documents must be a list.")
        self._graph = graph
        self._default: tuple[object, Graph] | None = None
        self._on_failure = on_failure
        self._documents = list(question_documents)

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        if not _is_final(response := handler(request)):
            return response
        return run_blocking(self._amend(request, response, lambda r: in_thread(lambda: handler(r))))

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        if not _is_final(response := await handler(request)):
            return response
        return await self._amend(request, response, handler)

    async def _amend(
        self, request: ModelRequest, response: ModelResponse, handler: Handler
    ) -> ModelResponse:
        result, failed = await self._check(request, response.result[-1].text)
        if failed and self._on_failure == "revise":
            listed = "\n".join(map(_objection, failed))
            again: list[Any] = [*response.result, HumanMessage(_REVISE.format(claims=listed))]
            response = await handler(request.override(messages=[*request.messages, *again]))
            if not _is_final(response):  # it went for more evidence, and will be checked after that
                return response
            result, failed = await self._check(request, response.result[-1].text)
        *before, reply = response.result
        update: dict[str, Any] = {"response_metadata": reply.response_metadata | {"aurora": result}}
        if failed and self._on_failure != "report":
            update["content"] = _with_marks(reply.content, failed)
        return replace(response, result=[*before, reply.model_copy(update=update)])

    async def _check(
        self, request: ModelRequest, reply: str
    ) -> tuple[Mapping[str, Any], list[CheckedClaim]]:
        """The result, and the claims to act on."""
        asked = next((m.text for m in reversed(request.messages) if m.type == "human"), "")
        question = asked[-MAX_QUESTION_CHARACTERS:].strip()
        evidence = [*_tool_results(request), *self._documents]
        prompt = request.system_message.text.strip() if request.system_message else ""
        documents = [*evidence, {"text": prompt, "title": "system prompt"}] if prompt else evidence
        given = {"question": question, "answer_to_check": reply, "question_documents": documents}
        try:
            if not await in_thread(lambda: split_claims(reply, question)):
                return _unchecked([]), []
            result = await self._invoke(self._graph_for(request), given)
        except AuroraError as error:  # the agent has its reply, which is worth more than the check
            warning = f"The reply could not be checked: {error}"
            logging.getLogger("aurora_cot").warning(warning)
            return _unchecked([warning]), []
        # A reply from the model's own knowledge is not at fault for what no evidence mentions.
        rests_on_evidence = (evidence or result["grounded_in"]) and not result["degraded"]
        faults = ("contradicted", "unsupported") if rests_on_evidence else ("contradicted",)
        return result, [claim for claim in result["answer_claims"] if claim["verdict"] in faults]

    def _graph_for(self, request: ModelRequest) -> Graph:
        if self._graph is not None:
            return self._graph
        if (default := self._default) is None or default[0] is not request.model:
            self._default = default = request.model, build_graph(request.model)
        return default[1]

    @staticmethod
    async def _invoke(graph: Graph, given: Any) -> Mapping[str, Any]:
        # Left to the agent's checkpointer, each check would store its documents again.
        graph = graph.copy({"checkpointer": False})
        if caller_is_blocking():
            return await in_thread(lambda: graph.invoke(given, context=_UNATTENDED))
        return await graph.ainvoke(given, context=_UNATTENDED)


def _is_final(response: ModelResponse) -> bool:
    """Whether it is prose for the user, and neither a call of a tool nor typed output."""
    reply = response.result[-1] if response.result else None
    is_prose = isinstance(reply, AIMessage) and not reply.tool_calls and bool(reply.text.strip())
    return is_prose and response.structured_response is None


def _tool_results(request: ModelRequest) -> Iterator[dict[str, str]]:
    """Each under its call, since "21 °C" says little without the city that was asked for."""
    calls = {
        call["id"]: f"{call['name']} {json.dumps(call['args'], ensure_ascii=False, default=str)}"
        for message in request.messages
        if isinstance(message, AIMessage)
        for call in message.tool_calls
    }
    for message in request.messages:
        if isinstance(message, ToolMessage) and message.status != "error" and message.text.strip():
            name = message.name or "tool"
            title = calls.get(message.tool_call_id, name)[:200]
            yield {"text": message.text, "id": message.tool_call_id, "title": title, "source": name}


def _objection(claim: CheckedClaim) -> str:
    nearest = f" (the material says: {claim['quote']})" if claim["quote"] else ""
    return f"- {claim['text']}{nearest}"


def _with_marks(content: str | list[Any], failed: Sequence[CheckedClaim]) -> str | list[Any]:
    def amended(block: Any) -> Any:
        if isinstance(block, str):
            return marked(block, failed)
        return block | {"text": amended(block["text"])} if block.get("type") == "text" else block

    return marked(content, failed) if isinstance(content, str) else list(map(amended, content))


def _unchecked(warnings: list[str]) -> dict[str, Any]:
    nothing = {"answer_claims": [], "grounded": False, "grounded_in": [], "confidence": 0.0}
    return nothing | {"degraded": bool(warnings), "warnings": warnings}
