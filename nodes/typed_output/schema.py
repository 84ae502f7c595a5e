"""A user's schema as an answer format: the answer is JSON that fits it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, JsonValue, PydanticUserError, ValidationError

from aurora_cot.answers import AnswerFormat, fields
from aurora_cot.core.errors import InputError
from aurora_cot.models.structured import json_in as json_in
from aurora_cot.nodes.typed_output.outline import outline
from aurora_cot.nodes.typed_output.tidying import (
    alternatives,
    conformed,
    labels,
    types,
)

ResponseFormat = type[BaseModel] | Mapping[str, Any]

MAX_SCHEMA_CHARACTERS = 50_000

_FEW = 5
_CUE = re.compile(r"(?i)\banswer(?: is\b:?|:)\**\s*")
_OPENINGS = ("{", "[", "`")
_CLOSED = re.compile(r'"(?:enum|const|pattern|format)":|"(?:integer|number|boolean)"')


class Meaning(NamedTuple):
    """What a schema says of one value."""

    name: str
    description: str
    labels: list[JsonValue]
    nullable: bool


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
        named = self.schema.get("properties", {})
        others = self.schema.get("additionalProperties") or self.schema.get("patternProperties")
        self.required: list[str] = self.schema.get("required", [])
        others = others or {*self.required} - {*named}
        self._is_record = bool(named) and not others
        self.fields: dict[str, Any] = named if self._is_record else {"": self.schema}
        """Those that can be asked for alone. Any value but a plain record is one, with no name."""
        self.lists = [name for name, rules in self.fields.items() if self._is_list(rules)]
        """The fields that hold a list of any length."""
        self._known = {*self.fields}
        self._parts: dict[tuple[object, ...], Schema] = {(*self.fields, False): self}

    def part(self, names: Sequence[str], *, of_a_piece: bool = False) -> "Schema":
        """The schema of these fields alone. A piece of a text may hold none of a list's items."""
        if (key := (*names, of_a_piece)) not in self._parts:
            rules = {name: self.fields[name] for name in names}
            if of_a_piece:
                rules = {n: {k: r[k] for k in r if k != "minItems"} for n, r in rules.items()}
            shared = {k: v for k, v in self.schema.items() if k in ("$defs", "definitions")}
            required = [name for name in self.required if name in names]
            record = {"type": "object", "properties": rules, "required": required, **shared}
            self._parts[key] = Schema(record if self._is_record else rules[""])
            self._parts[key]._known = self._known
        return self._parts[key]

    @property
    def with_every_field(self) -> dict[str, Any]:
        """For a server to enforce: a small model leaves out what it may, and never says null."""
        if not self._is_record:
            return self.schema
        optional = self.fields.keys() - {*self.required}
        return or_null(self.schema, optional) | {"required": [*self.fields]}

    def split(self, value: Any) -> dict[str, Any]:
        """A value, by field."""
        return {n: value[n] for n in self.fields if n in value} if self._is_record else {"": value}

    def join(self, values: dict[str, Any]) -> Any:
        return values if self._is_record else values.get("")

    def meaning(self, path: fields.Path) -> Meaning:
        """An item of a list that has no description has the list's."""
        rules, name, description = [*alternatives(self.fields[str(path[0])], self.schema)], "", ""
        for depth, step in enumerate(path):
            if depth:
                inner = (r.get("items" if isinstance(step, int) else "properties") for r in rules)
                chosen = (
                    r if isinstance(step, int) else r.get(step) for r in inner if type(r) is dict
                )
                rules = [each for r in chosen for each in alternatives(r, self.schema)]
            if isinstance(step, str):
                name, description = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", step).lower(), ""
            description = next((r["description"] for r in rules if "description" in r), description)
        options: list[JsonValue] = [label for label in labels(rules) if label is not None]
        return Meaning(name, description.strip().rstrip("."), options, "null" in types(rules))

    def about(self, name: str) -> str:
        """The words to look for a field by."""
        return ": ".join(filter(None, self.meaning([name])[:2]))

    def _is_list(self, rules: object, depth: int = 4) -> bool:
        return bool(depth) and any(
            ("array" in types([each]) and each.get("maxItems", _FEW + 1) > _FEW)
            or any(self._is_list(inner, depth - 1) for inner in each.get("properties", {}).values())
            for each in alternatives(rules, self.schema)
        )

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        # In a reply that was cut off, whole JSON with no cue before it may be a draft.
        if finished or _CUE.search(reply) or reply.lstrip().startswith(_OPENINGS):
            for value in self._values_in(reply):
                for form in (conformed(value, self.schema), value):
                    if not (self._misnamed(form) or self.fault(form)):
                        return self.text_of(form)
        return None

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
        values = (conformed(value, self.schema) for value in self._values_in(reply))
        faults = (self._misnamed(value) or self.fault(value) for value in values)
        return next(filter(None, faults), "it holds no whole JSON")

    def _values_in(self, reply: str) -> Iterator[JsonValue]:
        """The JSON that a reply states as its answer, and then the last that it holds."""
        stated = []
        for cue in list(_CUE.finditer(reply))[-1:]:
            stated = [value for value, _ in json_in(reply[cue.end() :].removesuffix("."))][:1]
        held = [value for value, _ in json_in(reply)]
        if self._is_record:  # an object with none of the fields is a stray, or only their wrapper
            stated, held = ([*map(self._unwrapped, values)] for values in (stated, held))
            stated, held = [*filter(self._count, stated)], [*filter(self._count, held)] or held
        yield from (*stated, *held[-1:])

    def _unwrapped(self, value: Any) -> Any:
        inner = value.values() if isinstance(value, dict) else ()
        wrapped = (
            each for each in inner if isinstance(each, dict) and each not in self._own(value)
        )
        return max([value, *wrapped], key=self._count)

    def _own(self, value: Any) -> list[Any]:
        """What it holds under the names of the fields."""
        return [*self.split(conformed(value, self.schema)).values()] if type(value) is dict else []

    def _count(self, value: Any) -> int:
        return len(self._own(value))

    def _misnamed(self, value: Any) -> str | None:
        """Optional fields would let values under any other names pass, as nulls."""
        if self._is_record and isinstance(value, dict) and value.keys() - self._known:
            missing = [name for name in self.fields if name not in value]
            return f"it lacks the key {missing[0]!r}" if missing else None
        return None


def or_null(schema: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """A record of which these fields may be null."""
    properties = dict(schema["properties"])
    for name in names:
        if "null" not in types(alternatives(rules := properties[name], schema)):
            notes = {
                k: rules[k] for k in ("description",) if isinstance(rules, dict) and k in rules
            }
            properties[name] = {"anyOf": [rules, {"type": "null"}], **notes}
    return {**schema, "properties": properties}


def reasoning_in(reply: str) -> str:
    """A reply without the JSON that it ends with."""
    cues = [cue for cue in _CUE.finditer(reply) if reply.startswith(_OPENINGS, cue.end())]
    before = reply[: cues[-1].start()] if cues else re.split(r"(?m)^ *(?:```|[{\[])", reply)[0]
    if before == reply and (stated := _CUE.search(reply)):
        before = reply[: stated.start()]
    return re.sub(r"(?i)\b(?:so,? )?(?:the|final|the final) ?\Z", "", before).strip("*# \n")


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
