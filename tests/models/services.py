"""Hosted services on loopback. Each refuses what its documentation says that it refuses."""

import json

from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI

from tests.models.calls import KEY
from tests.support.scripted import Raw, completion, error

THOUGHT = 300
"""The hidden tokens that a model spends first, if it reasons."""


class Service:
    """`refusals` holds each broken rule, and `starved` counts the replies that thinking used up."""

    def __init__(self, server, name, *, reasons):
        self.server, self.name, self.reasons = server, name, reasons
        self.root = server.url.removesuffix("/v1")
        self.refusals, self.starved = [], 0
        server.fault = self.serve

    def serve(self, call):
        if broken := [rule for rule, is_broken in self.rules(call.body).items() if is_broken]:
            self.refusals += broken
            return self.error(400, broken[0])
        starved = self.reasons and self.limit(call.body) <= THOUGHT
        self.starved += starved
        return self.reply("" if starved else self.server.respond(call.prompt), cut=starved)

    def error(self, status, message="No"):
        return error(status, message)


class OpenAIChat(Service):
    def chat(self, **fields):
        return ChatOpenAI(model=self.name, base_url=self.server.url, api_key=KEY, **fields)

    def rules(self, body):
        refused = ["max_tokens", "stop", "n"] + ["temperature", "logprobs"] * self.reasons
        return {f"Unsupported parameter: '{name}'": name in body for name in refused} | {
            "Unknown parameter: 'store'": body.get("store"),
            "'stream_options' needs a stream": "stream_options" in body and not body["stream"],
        }

    def limit(self, body):
        return body["max_completion_tokens"]

    def schema(self, body):
        return body["response_format"]["json_schema"]["schema"]

    def reply(self, text, cut):
        return completion(text, finish_reason="length" if cut else "stop", usage=(11, 3))


class OpenAIResponses(OpenAIChat):
    def chat(self, **fields):
        return super().chat(use_responses_api=True, **fields)

    def rules(self, body):
        known = {"model", "input", "max_output_tokens", "store", "stream", "text", "reasoning"}
        known |= set() if self.reasons else {"temperature"}
        return {f"Unknown parameter: '{name}'": name not in known for name in body} | {
            "Invalid 'max_output_tokens': expected a value >= 16": self.limit(body) < 16,
            "The prompt would be kept for 30 days": body.get("store", True),
        }

    def limit(self, body):
        return body.get("max_output_tokens", 0)

    def schema(self, body):
        return body["text"]["format"]["schema"]

    def reply(self, text, cut):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        body = {"id": "r", "model": self.name, "status": "incomplete" if cut else "completed"}
        body["incomplete_details"] = {"reason": "max_output_tokens"} if cut else None
        body["output"] = [{"id": "m", "type": "message", "role": "assistant", "content": content}]
        return Raw(200, body | {"usage": {"input_tokens": 11, "output_tokens": 3}})


class Claude(Service):
    def chat(self, **fields):
        return ChatAnthropic(model=self.name, base_url=self.root, api_key=KEY, **fields)

    def rules(self, body):
        most = 64000 if "haiku-4" in self.name else 128000
        blank = not all(map(str.strip, body.get("stop_sequences", ())))
        return {
            "stop_sequences: each stop sequence must contain non-whitespace": blank,
            "`temperature` is deprecated for this model": self.reasons and "temperature" in body,
            "temperature: range: 0..1": body.get("temperature", 0) > 1,
            f"max_tokens: the maximum is {most}": body["max_tokens"] > most,
            "Extra inputs are not permitted": body.keys() & {"n", "seed", "logprobs"},
        }

    def limit(self, body):
        return body["max_tokens"]

    def schema(self, body):
        return body["output_config"]["format"]["schema"]

    def reply(self, text, cut):
        body = {"id": "m", "type": "message", "role": "assistant", "model": self.name}
        body["content"] = [{"type": "text", "text": text}]
        body["stop_reason"] = "max_tokens" if cut else "end_turn"
        return Raw(200, body | {"usage": {"input_tokens": 11, "output_tokens": 3}})

    def error(self, status, message="No"):
        kind = "overloaded_error" if status == 529 else "api_error"
        return Raw(status, {"type": "error", "error": {"type": kind, "message": message}})


class Gemini(Service):
    def chat(self, **fields):
        return ChatGoogleGenerativeAI(model=self.name, base_url=self.root, api_key=KEY, **fields)

    def rules(self, body):
        config = body["generationConfig"]
        loops = not self.name.startswith("gemini-2") and config.get("temperature", 1) < 1
        unnamed = "responseJsonSchema" in config and "responseMimeType" not in config
        return {
            "A temperature below 1 may cause looping": loops,
            "A schema needs the type application/json": unnamed,
            "Only one candidate can be specified": config.get("candidateCount", 1) > 1,
            "maxOutputTokens must be below 65537": self.limit(body) > 65536,
        }

    def limit(self, body):
        return body["generationConfig"]["maxOutputTokens"]

    def schema(self, body):
        return body["generationConfig"]["responseJsonSchema"]

    def reply(self, text, cut, ending="STOP"):
        content = {"role": "model", "parts": [{"text": text}]}
        usage = {"promptTokenCount": 11, "candidatesTokenCount": 3, "totalTokenCount": 14}
        candidate = {"content": content, "finishReason": "MAX_TOKENS" if cut else ending}
        return Raw(200, {"candidates": [candidate], "usageMetadata": usage})

    def error(self, status, message="No", *details):
        name = {429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}.get(status, "INVALID_ARGUMENT")
        said = {"code": status, "message": message, "status": name, "details": details}
        return Raw(status, json.dumps({"error": said}), {"Content-Type": "application/json"})
