"""A chat completion's request, as OpenVINO's server understands it. Other fields are ignored."""

import json
import secrets
from typing import Any, Literal

import openvino_genai as genai
from pydantic import AliasChoices, BaseModel, Field


class Part(BaseModel):
    text: str


class Message(BaseModel):
    role: str
    content: str | list[Part]

    @property
    def text(self) -> str:
        parts = self.content
        return parts if isinstance(parts, str) else "\n".join(part.text for part in parts)


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: dict[str, Any] = {}


class Request(BaseModel):
    """The sampling defaults and the names beyond OpenAI's are llama.cpp's."""

    messages: list[Message] = Field(min_length=1)
    n: int = Field(1, ge=1)
    max_tokens: int | None = Field(
        None, ge=1, validation_alias=AliasChoices("max_completion_tokens", "max_tokens")
    )
    temperature: float = Field(0.8, ge=0)
    top_p: float = Field(0.95, gt=0, le=1)
    top_k: int = Field(40, ge=0)
    min_p: float = Field(0.05, ge=0, lt=1)
    repeat_penalty: float = Field(1, gt=0)
    presence_penalty: float = Field(0, ge=-2, le=2)
    frequency_penalty: float = Field(0, ge=-2, le=2)
    seed: int | None = None
    stop: str | list[str] | None = None
    ignore_eos: bool = False
    logprobs: bool | None = None
    response_format: ResponseFormat = ResponseFormat()
    chat_template_kwargs: dict[str, Any] = {}
    stream: bool = False

    @property
    def stops(self) -> list[str]:
        return [self.stop] if isinstance(self.stop, str) else self.stop or []

    @property
    def grammar(self) -> str | None:
        if self.response_format.type == "text":
            return None
        return json.dumps(self.response_format.json_schema.get("schema", {"type": "object"}))

    def config(self, choice: int, room: int) -> genai.GenerationConfig:
        config = genai.GenerationConfig()
        config.max_new_tokens = min(self.max_tokens or room, room)
        config.ignore_eos = self.ignore_eos
        config.logprobs = int(bool(self.logprobs))
        config.repetition_penalty = self.repeat_penalty
        config.presence_penalty = self.presence_penalty
        config.frequency_penalty = self.frequency_penalty
        if self.temperature:
            config.do_sample = True
            config.temperature = self.temperature
            config.top_p, config.top_k, config.min_p = self.top_p, self.top_k, self.min_p
            # Left alone, every reply has the same seed, and so samples would agree.
            seed = secrets.randbits(32) if self.seed is None else self.seed + choice
            config.rng_seed = seed % 2**32
        if self.grammar:
            config.structured_output_config = genai.StructuredOutputConfig(json_schema=self.grammar)
        return config
