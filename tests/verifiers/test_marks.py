import pytest

from aurora_cot.verifiers.marks import mark, plain, without_citations


@pytest.mark.parametrize(
    ("citation", "numbers"),
    [
        (" [2]", [2]),
        ("[3][1]", [3, 1]),
        (" [1, 4-6]", [1, 4, 5, 6]),
        ("[^1]", [1]),
        (" [doc1]", [1]),
        (" (Passages 2 and 3)", [2, 3]),
        (" [1](https://example.org/a)", [1]),
        ("【4:0†hall.pdf】", []),
        (" (hall.pdf, p. 4)", []),
        (" [Source: the lease]", []),
    ],
)
def test_a_citation_is_taken_out_and_gives_its_numbers(citation, numbers):
    assert without_citations(f"Rent is $5{citation}.") == ("Rent is $5.", numbers)


def test_other_brackets_stay():
    text = "The policy (2026) gives thirty (30) days [sic]."
    assert without_citations(text) == (text, [])


def test_emphasis_goes_and_a_product_stays():
    assert plain("## It is *about* **3 * 4** = `12`") == "It is about 3 * 4 = 12"


def test_a_mark_stays_visible_in_a_table_and_outside_a_fence():
    assert mark("| Rent | $5 |", "contradicted") == "| Rent | $5 [contradicted] |"
    assert mark("```\n{}\n```", "unsupported") == "```\n{}\n```\n[unsupported]"
