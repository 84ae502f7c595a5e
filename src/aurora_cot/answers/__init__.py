"""Reading answers out of replies, comparing them by value, and voting."""

from aurora_cot.answers.declining import declines
from aurora_cot.answers.formats import AnswerFormat
from aurora_cot.answers.formats.options import offered_options, parse_choices
from aurora_cot.answers.markup import strip_thinking
from aurora_cot.answers.reading import (
    misfit,
    read_answer,
    read_value,
    same_answer,
)
from aurora_cot.answers.voting import Tally, count_votes, settled

__all__ = [
    "AnswerFormat",
    "Tally",
    "count_votes",
    "declines",
    "misfit",
    "offered_options",
    "parse_choices",
    "read_answer",
    "read_value",
    "same_answer",
    "settled",
    "strip_thinking",
]
