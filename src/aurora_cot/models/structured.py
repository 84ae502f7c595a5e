"""Structured output: what to ask for a JSON schema or a list of labels, and how to read it back."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.models.messages import Request
from aurora_cot.runtime.concurrency import in_thread

ENVELOPE_TOKENS = 16
"""Room for the quotes and the object around a short value."""

_FIELD = "answer"
_MOST_OPENINGS = 50  # brackets in a reply's prose from which JSON is tried
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_NESTED_SCHEMAS = ("items", "prefixItems", "anyOf", "oneOf", "additionalProperties")


async def output_format(request: Request, any_root: bool) -> tuple[Request, "OutputFormat | None"]:
    """The request with its format told in words, since a model cannot see a server's grammar.

    Unless the server takes `any_root`, a value that is no object is asked for inside one.
    """
    if request.labels:
        output: OutputFormat = _Labels(request.labels, any_root)
    elif (schema := request.schema) is not None:
        output = await in_thread(lambda: _Json(schema, any_root))  # the validator reads files
    else:
        return request, None
    # The prompt cannot have described an object that we put around the value.
    if request.described and not output.enveloped:
        return request, output
    *earlier, last = request.messages
    told = last.model_copy(update={"content": f"{last.text}\n\n{output.instruction}"})
    return replace(request, messages=[*earlier, told]), output


def response_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    """In OpenAI's form. Its strict mode needs every object closed, with no optional field."""
    strict = all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in _parts(schema)
        if part.get("type") == "object"
    )
    described = {"name": "reply", "schema": schema, "strict": strict}
    return {"type": "json_schema", "json_schema": described}


def has_open_object(schema: Mapping[str, Any]) -> bool:
    """Whether the model is to choose some object's keys."""
    objects = (part for part in _parts(schema) if part.get("type") == "object")
    return any(part.get("additionalProperties") is not False for part in objects)


class _Labels:
    def __init__(self, labels: Sequence[str], any_root: bool) -> None:
        self._labels = list(labels)
        self.schema: Mapping[str, Any] = {"type": "string", "enum": self._labels}
        self.enveloped = not any_root
        if self.enveloped:
            self.schema = _enveloped(self.schema)
        listed = json.dumps(self._labels, ensure_ascii=False)[1:-1]
        self.instruction = f"Reply with exactly one of these, and nothing else: {listed}"

    def parse(self, text: str) -> tuple[str, Any] | None:
        for value, _ in json_in(text):
            value = value.get(_FIELD) if isinstance(value, dict) else value
            if value in self._labels:
                return value, value
        # A label inside a sentence is not taken: "not supported" holds "supported".
        alike = [label for label in self._labels if _bare(label) == _bare(text)]
        alike = [text] if text in alike else alike
        return (alike[0], alike[0]) if len(alike) == 1 else None


class _Json:
    def __init__(self, schema: Mapping[str, Any], any_root: bool) -> None:
        import jsonschema  # type: ignore[import-untyped]
        from referencing import Registry

        own = json.loads(json.dumps(dict(schema)))
        kind = jsonschema.validators.validator_for(own)
        try:
            kind.check_schema(own)
        except jsonschema.SchemaError as error:
            raise InputError(
                f"The JSON schema is not valid at {error.json_path}: {error.message}."
            ) from None
        self._validator = kind(own, registry=Registry())  # an empty one fetches no remote $ref
        self.enveloped = not any_root and own.get("type") != "object"
        shown = _enveloped(own) if self.enveloped else own
        written = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        self.instruction = f"Reply with only JSON that fits this JSON schema: {written}"
        self.schema: Mapping[str, Any] = json.loads(written)
        for part in _parts(self.schema):
            if "properties" in part and not part.keys() & {"allOf", "anyOf", "oneOf", "$ref"}:
                part.setdefault("additionalProperties", False)

    def parse(self, text: str) -> tuple[str, Any] | None:
        for value, whole in json_in(text):
            inside = self.enveloped and isinstance(value, dict) and value.keys() == {_FIELD}
            value = value[_FIELD] if inside else value
            if self._fits(value):
                alone = text if whole and not inside else json.dumps(value, ensure_ascii=False)
                return alone, value
        return None

    def _fits(self, value: object) -> bool:
        from referencing.exceptions import Unresolvable

        try:
            return bool(self._validator.is_valid(value))
        except RecursionError:
            return False
        except Unresolvable as error:
            raise InputError(
                f"The JSON schema refers to {error.ref}, which it does not hold; put it in $defs."
            ) from None


OutputFormat = _Labels | _Json
"""Its `parse` gives the text and the value of a reply that fits."""


def _enveloped(schema: Mapping[str, Any]) -> dict[str, Any]:
    # References start from the root, so what they point to stays there.
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    inner = {key: value for key, value in schema.items() if key not in shared}
    closed = {"required": [_FIELD], "additionalProperties": False}
    return {"type": "object", "properties": {_FIELD: inner}, **closed, **shared}


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    """A schema and those inside it."""
    if isinstance(schema, list):
        for each in schema:
            yield from _parts(each)
    elif isinstance(schema, dict):
        yield schema
        yield from _parts([schema.get(key) for key in _NESTED_SCHEMAS])
        yield from _parts([list(schema.get(key, {}).values()) for key in _NAMED_SCHEMAS])


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def json_in(text: str) -> Iterator[tuple[Any, bool]]:
    """The reply as JSON, or else each object or list in it; and whether that is all of it."""
    decoder = json.JSONDecoder(parse_constant=_refuse)
    unfenced = re.sub(r"\A```\w*\s*|```\Z", "", text)
    with suppress(ValueError, RecursionError):
        yield decoder.decode(unfenced), unfenced == text
        return
    end = 0
    for _, opening in zip(range(_MOST_OPENINGS), re.finditer(r"[{\[]", text), strict=False):
        if opening.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            end = error.pos  # a piece of broken JSON is not the answer
        except (ValueError, RecursionError):
            return
        else:
            yield value, False


def _bare(label: str) -> str:
    return label.strip(" \n\"'`*.").casefold()
