import pytest

from aurora_cot.text.passages import split


def test_passages_end_at_sentences_and_not_at_initials():
    text = "Dr. Ng met J. R. Hale in St. Ives. They paid 3.50 for tea. It rained."

    assert split(text, 9) == [
        "Dr. Ng met J. R. Hale in St. Ives.",
        "They paid 3.50 for tea. It rained.",
    ]


def test_a_short_paragraph_stays_with_the_next():
    answer = "Yes, " + "very " * 30 + "gladly."

    assert split(f"Dogs?\n\n{answer}\n\nCats?\n\n{answer}\n\nFish?\n\n{answer}", 80) == [
        f"{animal}?\n{answer}" for animal in ("Dogs", "Cats", "Fish")
    ]


@pytest.mark.parametrize(
    "text",
    ["word " * 999, "a " * 999, "x" * 9999, "row one 7\n" * 500, "水は冷たい。" * 900],
    ids=["words", "letters", "blob", "lines", "no spaces"],
)
def test_any_text_is_cut_short_and_none_is_lost(text):
    passages = split(text, 80)

    assert max(len(passage.split()) for passage in passages) <= 80
    assert max(map(len, passages)) <= 1000
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_a_row_of_several_sentences_is_not_parted_from_its_name():
    rows = [f"Van: {n}; Note: Book early. Return it clean. Fill the tank." for n in range(40)]

    assert [row for passage in split("\n".join(rows), 80) for row in passage.splitlines()] == rows


def test_control_characters_and_broken_unicode_are_dropped():
    assert split("\x1b[32mRing\x07 the\ud800 bell.\0", 80) == ["Ring the bell."]
