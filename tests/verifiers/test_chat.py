import pytest

from aurora_cot.verifiers.chat import verdict_in


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("True", "true"),
        ("**False**. The passage says $900.", "false"),
        ('"unknown"', "unknown"),
        ("No, it gives the load limit", "no"),
        ("The statement is not true.", "false"),
        ("To decide whether the statement is true, I need", None),
        ("True or false is hard to", None),
        ("", None),
    ],
)
def test_a_verdict_is_read_only_where_one_was_given(reply, verdict):
    assert verdict_in(reply) == verdict
