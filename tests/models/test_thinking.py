import json

import pytest

from aurora_cot.models.thinking import part
from tests.models.calls import ask, served

VALUES = [
    "Wrap it in <think> and </think> tags",
    "It ends with </think>",
    "It opens with <think>",
    'He wrote "</thinking>" twice\\',
    "[THINK] and <|channel|>final<|message|> and <|end|>",
]


@pytest.mark.parametrize("thought", ["", '<think>A 5" nail, "<think>".</think>', "So.\n</think>\n"])
@pytest.mark.parametrize("value", VALUES)
def test_marks_inside_a_json_string_are_text(value, thought):
    for indent in (None, 2):
        written = json.dumps({"note": value, "more": [value]}, indent=indent)
        assert part(thought + written).text == written


@pytest.mark.parametrize(
    ("raw", "parted"),
    [
        ("Use `<think>` and `</think>`.", ("Use `<think>` and `</think>`.", False, False)),
        ("a<thinking>b</thinking>c<THINK>d</THINK>e", ("ace", True, False)),
        ("a <think>b", ("a", True, False)),
        ("a</think>b", ("b", True, True)),
        ('<think>It says "x </think>", so.\n</think>b', ("b", True, False)),
        ("<think>\n\n</think>b", ("b", False, False)),
    ],
)
def test_thinking_is_told_from_text(raw, parted):
    assert part(raw) == parted


async def test_a_value_that_holds_marks_arrives_whole_and_lifts_no_limit(server):
    server.respond = lambda prompt: json.dumps({"note": VALUES[0]})
    model = served(server)
    assert (await ask(model, schema={"type": "object"})).value == {"note": VALUES[0]}
    await ask(model, brief=32)
    assert server.requests[-1]["max_tokens"] == 32
