"""The bodies that the API takes, and the graph's input that each stands for."""

from typing import Any, Literal, Self

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from aurora_cot.core.state import Documents, Question
from aurora_cot.graph.hosting import question_from
from aurora_cot.nodes.begin import MAX_TURNS
from aurora_cot.web.replies import Refusal

_ANY_OBJECT = {"type": "object"}

_DOCUMENTS = AliasChoices("documents", "question_documents")
_SPEAKERS = {"user": HumanMessage, "assistant": AIMessage}


class _Body(BaseModel):
    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "The body"
            why = problem["msg"].removeprefix("Value error, ")
            raise Refusal(400, "invalid_value", f"{place}: {why}.") from None


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""

    def blocks(self) -> list[str | dict[str, str]]:
        """All its text as one block, and the first part of any other kind."""
        parts = self.content if isinstance(self.content, list) else []
        others = [{"type": part.type} for part in parts if part.type != "text"]
        return [{"type": "text", "text": self.text}, *others[:1]]


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _JsonSchema(BaseModel):
    definition: dict[str, Any] = Field(default=_ANY_OBJECT, alias="schema")


class _ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _JsonSchema | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.type == "json_schema" and self.json_schema is None:
            raise ValueError("the type json_schema needs the field json_schema")
        return self


class _Extra(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question_type: str | None = None
    question_documents: Documents | None = None


class ChatRequest(_Body):
    """Sampling fields are ignored: a client's usual temperature of 0 would void the vote."""

    model: str
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: _ResponseFormat | None = None
    tool_choice: Any = None
    aurora: _Extra | None = None
    documents: Documents | None = Field(default=None, validation_alias=_DOCUMENTS)
    """Taken outside `aurora` too, or a slip would get an answer that never read them."""

    @field_validator("tool_choice")
    @classmethod
    def _is_free(cls, choice: Any) -> Any:
        if choice == "required" or (isinstance(choice, dict) and "function" in choice):
            raise ValueError("no tool is ever called; for typed output, use response_format")
        return choice

    @property
    def json_schema(self) -> dict[str, Any] | None:
        if (wanted := self.response_format) is None or wanted.type == "text":
            return None
        described = wanted.json_schema if wanted.type == "json_schema" else None
        return described.definition if described else _ANY_OBJECT

    def turns(self) -> list[tuple[str, str]]:
        """Each message that says something, as its role and text."""
        spoken = (m for m in self.messages if m.text and m.role not in ("tool", "function"))
        turns: list[tuple[str, str]] = [(message.role, message.text) for message in spoken]
        if not turns:
            raise Refusal(400, "invalid_value", "messages: none of them holds any text.")
        return turns

    def question(self) -> Question:
        """Only the turns that will be read are converted, so a huge body holds up nobody."""
        given = self.messages
        system = dict.fromkeys(m.text for m in given if m.role in ("system", "developer"))
        messages: list[BaseMessage] = [SystemMessage("\n\n".join(system))] if any(system) else []
        # An assistant's turn that only called a tool says nothing.
        spoken = [m for m in given if m.role == "user" or (m.role == "assistant" and m.text)]
        messages += [_SPEAKERS[m.role](m.blocks()) for m in spoken[-MAX_TURNS - 2 :]]
        extra = self.aurora or _Extra()
        return {
            **question_from(messages),
            "question_type": extra.question_type,
            "question_documents": extra.question_documents or self.documents,
        }


class CheckRequest(_Body):
    """The graph's own names for these inputs are taken too."""

    model_config = ConfigDict(extra="forbid")

    model: str = "aurora"
    answer: str = Field(validation_alias=AliasChoices("answer", "answer_to_check"))
    question: str = ""
    documents: Documents | None = Field(default=None, validation_alias=_DOCUMENTS)

    def as_input(self) -> Question:
        return {
            "question": self.question,
            "answer_to_check": self.answer,
            "question_documents": self.documents,
        }
