import pytest
from langchain_core.language_models import FakeListChatModel
from pydantic import BaseModel

from aurora_cot.core.errors import InputError
from aurora_cot.models import Model
from tests.models.calls import ask, served
from tests.support.scripted import Raw, completion, error


class Pet(BaseModel):
    legs: int


class Owner(BaseModel):
    pets: list[Pet]
    name: str = ""


PET = Pet.model_json_schema()


def described(server):
    return server.requests[-1]["response_format"]["json_schema"]


def saying(text):
    return Model(FakeListChatModel(responses=[text]))


async def test_a_schema_is_sent_closed_and_the_reply_is_parsed(server):
    server.respond = lambda prompt: '{"legs": 4}'
    reply = await ask(served(server), schema=PET)
    assert reply.value == {"legs": 4}
    assert described(server)["schema"] == PET | {"additionalProperties": False}
    assert described(server)["strict"] is True
    assert Pet.model_json_schema() == PET


async def test_a_schema_with_an_optional_field_is_not_called_strict(server):
    await ask(served(server), schema=Owner.model_json_schema())
    assert described(server)["strict"] is False


async def test_a_list_travels_inside_an_object_with_its_definitions_at_the_root(server):
    server.respond = lambda prompt: '{"answer": [{"legs": 2}]}'
    schema = {"type": "array", "items": {"$ref": "#/$defs/Pet"}, "$defs": {"Pet": PET}}
    reply = await ask(served(server), schema=schema)
    assert (reply.text, reply.value) == ('[{"legs": 2}]', [{"legs": 2}])
    assert described(server)["schema"]["type"] == "object"
    assert "Pet" in described(server)["schema"]["$defs"]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "'response_format' of type 'json_schema' is not supported with this model."),
        error(500, "Structured outputs are not supported"),
        Raw(400, "Bad Request"),
    ],
)
async def test_a_server_that_refuses_a_schema_is_asked_in_words_from_then_on(server, refusal):
    server.fault = lambda call: refusal if "response_format" in call.body else None
    server.respond = lambda prompt: '{"legs": 4}' if '"legs"' in prompt else "Four."
    model = served(server)
    replies = [await ask(model, schema=PET) for _ in range(2)]
    assert [reply.value for reply in replies] == [{"legs": 4}] * 2
    assert server.count == 3


async def test_one_refused_schema_does_not_cost_the_next_its_enforcement(server):
    refusal = error(400, "Invalid schema for response_format 'reply': 'oneOf' is not permitted.")
    server.fault = lambda call: refusal if call.number == 1 else completion('{"legs": 4}')
    model = served(server)
    assert [(await ask(model, schema=PET)).value for _ in range(2)] == [{"legs": 4}] * 2
    assert ["response_format" in body for body in server.requests] == [True, False, True]


async def test_a_server_that_ignores_the_schema_still_gives_its_value(server):
    server.respond = lambda prompt: 'Here [1] it is:\n```json\n{"legs": 4}\n```'
    reply = await ask(served(server), schema=PET)
    assert (reply.text, reply.value) == ('{"legs": 4}', {"legs": 4})


async def test_half_a_surrogate_pair_spelled_out_in_json_does_not_reach_the_text():
    reply = await ask(saying(r'So: ["a\ud83d"]'), schema={"type": "array"}, logprobs=True)
    assert reply.text == '["a\ufffd"]'


async def test_json_that_is_cut_off_is_an_unfinished_reply(server):
    server.fault = lambda call: completion('{"legs": ', finish_reason="length")
    reply = await ask(served(server, max_tokens=5), schema=PET)
    assert (reply.value, reply.finished) == (None, False)


@pytest.mark.parametrize(
    "text",
    ['{"legs": "four"}', '{"legs": 4, "x": NaN}', '{"of": {"legs": 4}, ', "Four.", "[" * 10**5],
    ids=lambda text: text[:20],
)
async def test_what_does_not_fit_the_schema_has_no_value(text):
    reply = await ask(saying(text), schema=PET)
    assert (reply.text, reply.value) == (text.strip(), None)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("**Supported.**", "supported"),
        ('"unsure"', "unsure"),
        ("1", "1"),
        ("It is not supported.", None),
    ],
)
async def test_a_label_in_words_is_taken_only_when_it_is_the_whole_reply(text, label):
    reply = await ask(saying(text), labels=["supported", "unsure", "1"])
    assert reply.value == label


async def test_a_schema_that_is_not_one_is_refused_before_any_call(server):
    with pytest.raises(InputError, match=r"not valid at \$\.type"):
        await ask(served(server), schema={"type": "thing"})
    assert server.count == 0


async def test_a_reference_outside_the_schema_is_refused_and_not_fetched(server):
    with pytest.raises(InputError, match=r"put it in \$defs"):
        await ask(saying("{}"), schema={"$ref": f"{server.url}/pet.json"})


@pytest.mark.parametrize(("kind", "told"), [("object", False), ("array", True)])
async def test_a_schema_that_the_prompt_describes_is_told_only_if_we_changed_it(server, kind, told):
    await ask(served(server), "Fill it in.", schema={"type": kind}, described=True)
    assert (server.prompts != ["Fill it in."]) == told
    assert "response_format" in server.requests[0]
