"""A user's schema as an answer format: the answer is JSON that fits it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, JsonValue, PydanticUserError, ValidationError

from aurora_cot.answers import AnswerFormat, fields, strip_thinking
from aurora_cot.core.errors import InputError
from aurora_cot.models.structured import json_in as json_in
from aurora_cot.nodes.typed_output.outline import outline
from aurora_cot.nodes.typed_output.tidying import conformed, without_inventions

ResponseFormat = type[BaseModel] | Mapping[str, Any]

MAX_SCHEMA_CHARACTERS = 50_000

_CUE = re.compile(r"(?i)\banswer(?: is\b:?|:)\**\s*")
_OPENINGS = ("{", "[", "`")
_CLOSED = re.compile(r'"(?:enum|const|pattern|format)":|"(?:integer|number|boolean)"')


class Schema(AnswerFormat):
    name = "json"
    free_form = False

    def __init__(self, response_format: ResponseFormat) -> None:
        self._model = response_format if isinstance(response_format, type) else None
        written = _written(response_format)
        self.schema: dict[str, Any] = json.loads(written)
        self.is_free_text = not _CLOSED.search(written)
        """It has no label, number, date or flag for samples to agree on."""
        self._validator = _validator(self.schema)
        self.instruction = outline(self.schema)

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        # In a reply that was cut off, whole JSON with no cue before it may be a draft.
        if finished or _CUE.search(reply) or reply.lstrip().startswith(_OPENINGS):
            for value in _values_in(reply):
                for form in (conformed(value, self.schema), value):
                    if self.fault(form) is None:
                        return self.text_of(form)
        return None

    def kept_to(self, text: str, answer: str) -> str:
        """The answer without made-up values, where `text` is all that there is to go by."""
        value = without_inventions(json.loads(answer), self.schema, text)
        return answer if self.fault(value) else self.text_of(value)

    def same(self, a: str, b: str, question: str = "") -> bool:
        return fields.same(json.loads(a), json.loads(b))

    def claim(self, answer: str, question: str = "") -> str | None:
        return None

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        value: JsonValue = json.loads(answer)
        return value

    def text_of(self, value: JsonValue) -> str:
        """A value that fits, with a Pydantic class's defaults and conversions applied."""
        if self._model:
            filled = self._model.model_validate_json(json.dumps(value))
            dumped = filled.model_dump(mode="json", by_alias=True, round_trip=True)
            # A class may write what it would not read back, as with a serialization alias.
            value = dumped if self.fault(dumped) is None else value
        return json.dumps(value, ensure_ascii=False)

    def fault(self, value: JsonValue) -> str | None:
        """What keeps a value from fitting, if anything."""
        try:
            text = json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
            if self._model:
                self._model.model_validate_json(text)
                return None
            error = next(self._validator.iter_errors(value), None)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            return _at(first["loc"], first["msg"])
        except (ValueError, RecursionError):
            return "it is not valid JSON"
        return _at(error.absolute_path, error.message) if error else None

    def fault_in(self, reply: str) -> str:
        """Why a reply that could not be read does not fit."""
        values = (conformed(value, self.schema) for value in _values_in(reply))
        return next(filter(None, map(self.fault, values)), "it holds no whole JSON")


def reasoning_in(reply: str) -> str:
    """A reply without the JSON that it ends with."""
    cues = [cue for cue in _CUE.finditer(reply) if reply.startswith(_OPENINGS, cue.end())]
    before = reply[: cues[-1].start()] if cues else re.split(r"(?m)^ *(?:```|[{\[])", reply)[0]
    if before == reply and (stated := _CUE.search(reply)):
        before = reply[: stated.start()]
    return re.sub(r"(?i)\b(?:so,? )?(?:the|final|the final) ?\Z", "", before).strip("*# \n")


def _values_in(reply: str) -> Iterator[JsonValue]:
    """The JSON that a reply states as its answer, and then the last that it holds."""
    reply = strip_thinking(reply)
    for cue in list(_CUE.finditer(reply))[-1:]:
        yield from [value for value, _ in json_in(reply[cue.end() :].removesuffix("."))][:1]
    yield from [value for value, _ in json_in(reply)][-1:]


def _at(path: Any, message: str) -> str:
    place = ".".join(map(str, path))
    return f"{place}: {message[:200]}" if place else message[:200]


def _written(response_format: object) -> str:
    try:
        if isinstance(response_format, type) and issubclass(response_format, BaseModel):
            response_format = response_format.model_json_schema()
        if not isinstance(response_format, Mapping):
            raise TypeError(f"it is {response_format!r:.60}")
        text = json.dumps(dict(response_format), ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError, PydanticUserError) as error:
        raise InputError(
            f"response_format must be a Pydantic class or a JSON schema, but {error}."
        ) from error
    if len(text) > MAX_SCHEMA_CHARACTERS:
        raise InputError(
            f"The schema has {len(text):,} characters; the limit is {MAX_SCHEMA_CHARACTERS:,}."
        )
    return text


def _validator(schema: dict[str, Any]) -> Any:
    import jsonschema  # type: ignore[import-untyped]
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in re.findall(r'"\$ref": ("(?:[^"\\]|\\.)*")', json.dumps(schema)):
            resolver.lookup(json.loads(reference))
    except jsonschema.SchemaError as error:
        raise InputError(
            f"The JSON schema is not valid at {error.json_path}: {error.message}."
        ) from None
    except Unresolvable as error:
        raise InputError(
            f"The JSON schema refers to {error.ref}, which it does not hold; put it in $defs."
        ) from None
    if schema and not schema.keys() & kind.VALIDATORS.keys():
        raise InputError(
            'The JSON schema says nothing of the value; start with {"type": "object"}.'
        )
    # An empty registry fetches no remote $ref.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
