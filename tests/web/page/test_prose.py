import pytest

from aurora_cot.web.page.prose import changes, formatted, laid_out


def with_claims(text, claims):
    [block], unplaced = laid_out(text, claims)
    return block.pieces, unplaced


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("```python\nprint(2**3)\n```\nIt prints 8.", [("program", "print(2**3)")]),
        ("Cut off:\n```\nx = 1", [("program", "x = 1")]),
        (
            "### Sum\nUse `len`, **not** this.",
            [("heading", "Sum"), ("code", "len"), ("strong", "not")],
        ),
        ("2**3 + 4**5 = 2*3*4 + a_b_c", []),
    ],
)
def test_code_and_emphasis_are_marked_but_arithmetic_is_not(text, marked):
    assert [stretch for stretch in formatted(text) if stretch[0] != "plain"] == marked


def test_a_claim_is_placed_neither_in_a_program_nor_in_a_longer_number():
    text = "```\n40\n```\nNot 140 or 40.5 but 40."
    pieces, unplaced = with_claims(text, [{"text": "Elsewhere."}, {"text": "40"}])
    assert (pieces, unplaced) == ([(text[:-3], None), ("40", 1), (".", None)], [0])


def test_a_sentence_and_its_opening_verdict_are_each_marked_once():
    pieces, unplaced = with_claims("Yes, it is. Go.", [{"text": "Yes"}, {"text": "Yes, it is."}])
    assert (pieces, unplaced) == ([("Yes", 0), (", it is. ", 1), ("Go.", None)], [])


def test_a_claim_is_found_around_its_citations_and_bold_type():
    text = "It is **$9** [1]. Pets may stay. [2]"
    pieces, unplaced = with_claims(text, [{"text": "It is $9."}, {"text": "Pets may stay."}])
    assert (pieces, unplaced) == ([("It is **$9** [1]. ", 0), ("Pets may stay. [2]", 1)], [])


@pytest.mark.parametrize("claim", ["| Wren | $65 |", "Bike: Wren; Deposit: $65."])
def test_a_table_is_set_as_one_with_a_rows_claim_at_its_end(claim):
    text = "Fees:\n| Bike | Deposit |\n|---|---|\n| Wren | $65 |\nThat is all."
    (before, table, after), unplaced = laid_out(text, [{"text": claim}])
    assert (before.pieces, after.pieces) == ([("Fees:", None)], [("That is all.", None)])
    assert (table.rows[1], unplaced) == ([[("Wren", None)], [("$65", None), ("", 0)]], [])


def test_a_revision_is_marked_word_by_word():
    marked = changes("It is green. The answer is no.", "It is red. The answer is yes.")
    assert [(mark, words.strip()) for mark, words in marked] == [
        *(("kept", "It is"), ("removed", "green."), ("added", "red.")),
        *(("kept", "The answer is"), ("removed", "no."), ("added", "yes.")),
    ]


def test_a_very_long_revision_loses_no_word():
    before, after = (" ".join(f"w{n % period}" for n in range(3000)) for period in (700, 900))
    marked = list(changes(before, after))
    assert "".join(words for mark, words in marked if mark != "added").strip() == before
    assert "".join(words for mark, words in marked if mark != "removed").strip() == after
