import pytest

from aurora_cot.verifiers.chat import verdict_in, verdicts_in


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


@pytest.mark.parametrize(
    ("reply", "verdicts"),
    [
        ("1. true\n2. **False**", ["true", "false"]),
        ("Here you are:\n\n2: unknown\n1: True - it says so", ["true", "unknown"]),
        ("true\nfalse", ["true", "false"]),
        ("Yes", ["yes", "yes"]),
        ("1. true\n2. Whether this is true", ["true", None]),
        ("True, for the first one only.", [None, None]),
    ],
)
def test_each_statement_gets_its_own_verdict(reply, verdicts):
    assert verdicts_in(reply, 2) == verdicts
