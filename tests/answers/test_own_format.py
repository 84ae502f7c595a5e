import re

import pytest
from pydantic import ValidationError

from aurora_cot import extract_answer
from aurora_cot.answers import AnswerFormat, count_votes, read_value
from aurora_cot.planning.question_types import QuestionType


class Colour(AnswerFormat):
    name = "colour"
    instruction = "a colour as #rrggbb"

    def read(self, reply, question="", *, finished=True):
        found = re.findall(r"#[0-9a-fA-F]{6}\b", reply)
        return found[-1] if found else None


PAINT = QuestionType(name="paint", description="a colour", answer_format=Colour())


def test_a_users_format_reads_replies_and_bare_values():
    assert extract_answer("Not #000000 but #FF8800.", PAINT) == "#FF8800"
    assert read_value("#ff8800", PAINT) == "#ff8800"
    assert read_value("orange", PAINT) is None


def test_a_users_format_decides_what_votes_together():
    class ByRed(Colour):
        def same(self, a, b, question=""):
            return a[:3] == b[:3]

    answers = ["#ff0000", "#FF0000", "#ff0001"]
    reds = QuestionType(name="reds", description="a red", answer_format=ByRed())
    assert count_votes(answers, PAINT).votes == {"#FF0000": 2, "#ff0001": 1}
    assert count_votes(answers, reds).votes == {"#ff0000": 2, "#FF0000": 1}


def test_a_format_is_saved_as_its_name():
    assert PAINT.model_dump()["answer_format"] == "colour"


@pytest.mark.parametrize("chosen", ["colour", Colour, object(), None])
def test_what_is_no_format_is_refused_with_the_choices(chosen):
    with pytest.raises(ValidationError, match=r"'number'.*subclass of AnswerFormat"):
        QuestionType(name="paint", description="a colour", answer_format=chosen)
