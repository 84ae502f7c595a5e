import pytest

from aurora_cot.knowledge import read_question_documents
from aurora_cot.knowledge.formulas import BadFormula, calculate, shown_in
from aurora_cot.knowledge.scales import with_scales

PASSAGES = read_question_documents(
    [
        "| | 2027 | 2026 |\n|-|-|-|\n| Sales | $1,500.5 | $1,200.4 |\n| Profit | 30 | (10) |",
        "The lease began on 5 March 2027. It ended on April 4, 2027. Staff grew to 30.",
    ]
)


@pytest.mark.parametrize(
    ("written", "formula", "value"),
    [
        (
            "new = $1,500.5\nold = 1200.4\nresult = (new - old) / old * 100",
            "(1500.5 - 1200.4) / 1200.4 * 100",
            "25",
        ),
        (
            "- Sales 2027 = 1,500.5 million\n- Sales 2026 = 1,200.4\n"
            "Result = Sales 2027 − Sales 2026 = 999",
            "1500.5 - 1200.4",
            "300.1",
        ),
        (
            "```python\na = 30  # profit\nb = (10)\nsum = a + b\nresult = sum / 2\n```",
            "(30 + (-10)) / 2",
            "10",
        ),
        ("Profit: 30  \nLoss: (10)\n\nresult = Profit - Loss\nresult = 20", "30 - (-10)", "40"),
        ("Profit: 30\nLoss: 10\nresult = 30 - 10", "30 - (-10)", "40"),
        ("result = 30 / 1,500.5", "30 / 1500.5", "0.02"),
        (
            "start = 2027-03-05\nend = 2027-04-04\nresult = end - start",
            "2027-04-04 - 2027-03-05",
            "30",
        ),
        ("start = 2027-03-05\nresult = start + 45", "2027-03-05 + 45", "2027-04-19"),
    ],
)
def test_a_program_does_the_arithmetic(written, formula, value):
    worked = calculate(written, "What about 45 days on?", PASSAGES)

    assert (worked["formula"], worked["value"]) == (formula, value)


def test_each_figure_is_cited_by_the_sentence_that_its_name_fits():
    worked = calculate("profit = 30\nsales = 1500.5\nresult = profit / sales * 100", "", PASSAGES)

    profit, sales = worked["figures"]
    assert (profit["name"], profit["value"], profit["passage"]) == ("profit", "30", 1)
    assert "Profit" in profit["quote"]
    assert "$1,500.5" in sales["quote"]


@pytest.mark.parametrize("written", ["none", "result = 1500.5", "result = 2 + 2", ""])
def test_without_a_formula_over_the_passages_there_is_no_calculation(written):
    assert calculate(written, "", PASSAGES) is None


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("a = 99\nresult = a - 30", "99 is in no passage"),
        ("a = 7\nresult = a - 30", "7 is in no passage"),
        ("result = 2027-03-04 - 2027-03-05", "2027-03-04 is in no passage"),
        ("result = 30 / 0", "divides by zero"),
        ("result = 30 ** 30 ** 30", "not plain arithmetic"),
        ("result = open(30, 30)", "not plain arithmetic"),
        ("result = 2027-03-05 * 30", "not plain arithmetic"),
        ("a = 30 + 30\n" + "a = a + a\n" * 40, "too long"),
    ],
)
def test_a_figure_from_nowhere_or_a_formula_that_is_not_arithmetic_is_refused(written, cause):
    with pytest.raises(BadFormula, match=cause):
        calculate(written, "", PASSAGES)


@pytest.mark.parametrize(
    ("text", "formula", "unit"),
    [
        ("(In thousands)\nSales; 2027: $70; 2026: $50.", "70 - 50", "thousand"),
        ("Sales, £m: 70. Costs, £m: 50.", "(70 + 50) / 2", "million"),
        ("Sales, US$’000: 70. Costs: 50.", "70 + 50", "thousand"),
        ("(In thousands) Sales were $70 million and $50 million.", "70 - 50", "million"),
        ("(In thousands) Margins were 70% and 50%.", "70 - 50", "%"),
        ("(In thousands) Sales were 70 and 50.", "(70 - 50) / 50 * 100", "%"),
        ("(In thousands) Sales were 70 and 50.", "70 / 50", None),
        ("(In thousands)\nEarnings per share; 2027: 70; 2026: 50.", "70 - 50", None),
        (
            "(In thousands)\nSales; 2027: $70; 2026: $50.\nDays open; 2027: 40; 2026: 50.",
            "70 - 50",
            "thousand",
        ),
        ("(In thousands)\nWe run 70 shops and 50 vans.", "70 - 50", None),
        ("Sales were $70 and $50, and debts $2 million.", "70 - 50", None),
    ],
)
def test_a_result_keeps_the_scale_of_its_figures(text, formula, unit):
    worked = calculate(f"result = {formula}", "", read_question_documents([text]))

    assert worked.get("unit") == unit


@pytest.mark.parametrize(
    ("reply", "scaled"),
    [
        ("Sales were $1,520 in 2027 [1].", "Sales were $1,520 thousand in 2027 [1]."),
        ("It shows 1,520. The answer is $1,520.", "It shows 1,520. The answer is $1,520 thousand."),
        ("Sales were $1,520 thousand.", "Sales were $1,520 thousand."),
    ],
)
def test_a_bare_amount_gets_the_scale_of_its_table(reply, scaled):
    table = "(in thousands)\n\n| | 2027 |\n|-|-|\n| Sales | $1,520 |"
    assert with_scales(reply, read_question_documents([table])) == scaled


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("It is ($67,510 + $90,253) / 2 = $94,944.", "result = ($67,510 + $90,253) / 2"),
        ("They fell by 1,063 (6,760 - 4,697).", "result = (6,760 - 4,697)"),
        ("The rise / (fall) is 1,063 (6,760 - 4,697).", "result = (6,760 - 4,697)"),
        ("It is 3 nights × $40 + $20 = $150.", None),
        ("First 4 + 5 = 9, and then 9 * 2 = 20.", None),
        ("It is $200 + 10% = $230.", None),
        ("In 2018 - 2019 it was $7.", None),
    ],
)
def test_a_reply_s_own_sum_is_taken_only_whole(reply, line):
    assert shown_in(reply) == line
