"""Old forms that the recorded samples in tests/promises happen not to hold."""

import pytest

from aurora_cot.batch.identity import changes, conflicts
from aurora_cot.storage.migrations.choices import upgraded_choices
from aurora_cot.storage.migrations.results import upgraded_result

OLD = {"settings": {"preset": "paper"}, "sources": []}
WIKIPEDIA = {"sources": ["wikipedia"]}
NOW = OLD | {"version": 2, "documents": {}}


@pytest.mark.parametrize(
    ("earlier", "now", "goes_on"),
    [
        (OLD | WIKIPEDIA, NOW, True),
        (NOW | WIKIPEDIA, NOW, False),
        (OLD, NOW | WIKIPEDIA, False),
        (OLD | {"--document": "a"}, NOW | WIKIPEDIA | {"--document": "a"}, True),
        (OLD | {"settings": {"preset": "paper", "appraise": True}}, NOW, True),
        (
            OLD | {"server": "s"},
            {**OLD, "server": "s", "settings": {"preset": "paper", "new": 1}},
            True,
        ),
        (OLD | {"server": "s"}, {**OLD, "server": "s", "settings": {"preset": "auto"}}, False),
    ],
)
def test_a_batch_is_held_only_to_what_its_user_chose(earlier, now, goes_on):
    assert (not conflicts(earlier, now)) is goes_on


def test_a_batch_that_goes_on_without_the_old_default_source_says_so():
    assert changes(OLD | WIKIPEDIA, NOW) == ["the sources"]


def test_a_choice_that_is_gone_is_named_and_the_rest_are_kept(caplog):
    prompts = {"correct": "Mend it.", "calculate": "{question}{rule}"}
    kept = upgraded_choices({"settings": {"appraise": True, "k": 2}, "prompts": prompts}, "It")
    assert kept == {"settings": {"k": 2}, "prompts": {"calculate": "{question}"}}
    assert "the setting appraise and the prompt correct" in caplog.text


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("The answer is withheld: its confidence, 0.50, is below", "low_confidence"),
        ("Your sources do not answer this question, and guessing is off.", "not_in_sources"),
        ("No sample gave an answer that could be read.", "unreadable"),
    ],
)
def test_the_first_releases_refusals_get_their_status(reply, status):
    old = {"answer": None, "reply": reply, "votes": {}, "usage": {"calls": 2}}
    assert upgraded_result(old)["answer_status"] == status
