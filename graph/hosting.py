"""The graph in the two shapes that LangChain apps expect: a tool, and a graph over messages."""

import uuid
from collections.abc import Mapping, Sequence
from contextvars import copy_context
from itertools import islice
from typing import Annotated, Any, NotRequired

from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.runnables.config import patch_config
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.graph.message import push_message
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Send
from typing_extensions import TypedDict

from aurora_cot.confidence.wording import basis
from aurora_cot.core.errors import InputError
from aurora_cot.core.state import Documents, Question, Result, Turn
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.routing import unknown_keys
from aurora_cot.nodes.begin import MAX_TURNS, unknown_key_warnings
from aurora_cot.nodes.events import REPLY_SINK, ReplyPieces

TOOL_DESCRIPTION = (
    "Answer one self-contained question by reasoning several times and voting. "
    "Returns the reasoning, its sources, and a confidence from 0 to 1."
)

_ROLES = {"human": "user", "ai": "assistant"}
_HOSTS_INPUTS = ("answer_instructions", "question_documents", "answer_to_check")


class Chat(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class ChatInput(Chat):
    answer_instructions: NotRequired[Annotated[str | None, EphemeralValue]]
    question_documents: NotRequired[Annotated[Documents | None, EphemeralValue]]
    answer_to_check: NotRequired[Annotated[str | None, EphemeralValue]]


def as_tool(
    graph: Graph,
    *,
    name: str = "aurora",
    description: str = TOOL_DESCRIPTION,
    answer_instructions: str | None = None,
    question_documents: Sequence[Any] | None = None,
) -> BaseTool:
    """A tool for `create_agent`. The full result is the tool message's `artifact`.

    The agent gives only the question. The other inputs are the host's: given here, or for one
    run under the same names in its config's `configurable`.
    """
    bound = {"answer_instructions": answer_instructions, "question_documents": question_documents}

    def prepared(question: str, config: RunnableConfig) -> tuple[Any, RunnableConfig]:
        inputs = {"question": question, **bound, **_hosts_inputs(config.get("configurable", {}))}
        return inputs, patch_config(
            config,
            # A tool's config brings LangChain's limit of 25 steps, which many waves would pass.
            recursion_limit=(graph.config or {})["recursion_limit"],
            # The agent has the last word, so no reply of ours is final.
            configurable={REPLY_SINK: lambda event: None},
        )

    def ask(question: str, config: RunnableConfig) -> tuple[str, Any]:
        return _for_an_agent(graph.invoke(*prepared(question, config)))

    async def ask_async(question: str, config: RunnableConfig) -> tuple[str, Any]:
        return _for_an_agent(await graph.ainvoke(*prepared(question, config)))

    return StructuredTool.from_function(
        ask,
        ask_async,
        name=name,
        description=description,
        response_format="content_and_artifact",
    )


def as_chat(
    graph: Graph, checkpointer: Checkpointer = None
) -> CompiledStateGraph[ChatInput, Any, ChatInput, Chat]:
    """A graph over `messages`. The full result is in the reply's `response_metadata["aurora"]`."""

    def answer(chat: ChatInput, config: RunnableConfig) -> Any:
        reply = _Reply(chat)
        return reply.finish(graph.invoke(_question(chat), reply.listening(config)))

    async def answer_async(chat: ChatInput, config: RunnableConfig) -> Any:
        reply = _Reply(chat)
        return reply.finish(await graph.ainvoke(_question(chat), reply.listening(config)))

    chat = StateGraph(ChatInput, graph.context_schema, output_schema=Chat)
    chat.add_node("aurora", RunnableLambda(answer, afunc=answer_async))
    chat.add_conditional_edges(START, _at_start, ["aurora"])
    return chat.add_edge("aurora", END).compile(checkpointer)


def _at_start(given: Mapping[str, Any], config: RunnableConfig) -> str | Send:
    if not (unknown := unknown_keys(given, ChatInput.__annotations__, config)):
        return "aurora"
    inputs = {"messages": given["messages"], **_hosts_inputs(given)}
    return Send("aurora", inputs | {"unknown_keys": unknown})


def question_from(messages: Sequence[BaseMessage]) -> Question:
    """The last user message, the turns before it, and the system messages as instructions."""
    # One turn more than is read, so that the graph can tell that some were left out.
    spoken = list(islice((m for m in reversed(messages) if m.type in _ROLES), MAX_TURNS + 2))
    if not spoken or spoken[0].type != "human":
        raise InputError("The messages must end with a question from the user.")
    last, *earlier = spoken
    if any(block["type"] != "text" for block in last.content_blocks):
        raise InputError("Only text can be answered; leave out images, audio and files.")
    turns = [Turn(role=_ROLES[m.type], content=_text(m)) for m in reversed(earlier) if _text(m)]
    question = Question(question=_text(last), earlier_turns=turns)
    # A chat with a memory may be sent the same system message with every turn.
    if system := dict.fromkeys(m.text for m in messages if m.type == "system"):
        question["answer_instructions"] = "\n\n".join(system)
    return question


def readable(result: Result) -> str:
    """The reply, and under it one line on how far to trust it, if there was a vote or a check."""
    answer, cast = result["answer"], sum(result["votes"].values())
    is_bare_call = cast == 1 and not result["answer_claims"]
    if answer is None or (is_bare_call and result["reply"].startswith(answer)):
        return result["reply"]
    if result.get("answered_by") == "reviewer":
        return f"{result['reply']}\n\nCorrected by a reviewer."
    trust = f"Confidence {result['confidence']:.0%}"
    if result.get("answered_by") == "escalation":
        trust += ", from the stronger model"
    elif cast > 1 and (won := max(result["votes"].values())):
        trust += f", from {won} of {cast} votes{' in a tie' if result['tie'] else ''}"
    if not result["calibrated"]:
        trust += f". This is {basis(result)}"
    return f"{result['reply']}\n\n{trust}."


class _Reply:
    """A chat's one reply, which goes out in pieces where the graph knows them to be final."""

    def __init__(self, chat: ChatInput) -> None:
        self._warnings = list(unknown_key_warnings(chat, ChatInput.__annotations__))
        self._id = uuid.uuid4().hex
        self._context = copy_context()  # so that the pieces come from the chat's own node
        self._pieces = ReplyPieces()

    def listening(self, config: RunnableConfig) -> RunnableConfig:
        return patch_config(config, configurable={REPLY_SINK: self._hear})

    def finish(self, result: Any) -> Chat:
        result = result | {"warnings": self._warnings + result["warnings"]}
        text = readable(result)
        details: dict[str, Any] = {"id": self._id, "response_metadata": {"aurora": result}}
        read, written = result["usage"]["input_tokens"], result["usage"]["output_tokens"]
        if read is not None and written is not None:
            details["usage_metadata"] = UsageMetadata(
                input_tokens=read, output_tokens=written, total_tokens=read + written
            )
        if self._pieces.sent:
            rest = self._pieces.rest_of(text)
            self._push(AIMessageChunk(content=rest, chunk_position="last", **details))
        return {"messages": [AIMessage(text, **details)]}

    def _hear(self, event: Mapping[str, Any]) -> None:
        if rest := self._pieces.after_event(event):
            self._push(AIMessageChunk(content=rest, id=self._id))

    def _push(self, chunk: AIMessageChunk) -> None:
        self._context.copy().run(push_message, chunk, state_key=None)


def _text(message: BaseMessage) -> str:
    return "\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def _hosts_inputs(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: given[key] for key in _HOSTS_INPUTS if given.get(key) is not None}


def _question(chat: ChatInput) -> Any:
    question, inputs = question_from(chat["messages"]), _hosts_inputs(chat)
    if "answer_instructions" in question and "answer_instructions" in inputs:
        inputs["answer_instructions"] += f"\n\n{question['answer_instructions']}"
    return {**question, **inputs}


def _for_an_agent(result: Any) -> tuple[str, Any]:
    return readable(result), result
