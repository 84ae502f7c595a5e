import pytest

from aurora_cot.knowledge.citations import cite, place

TEXT = "Book ahead. Refunds take nine days. We pay no cash."


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        (
            {"source": "/srv/a/leave.pdf", "file": "a/leave.pdf", "location": "page 3"},
            "a/leave.pdf, page 3",
        ),
        ({"source": "https://w.example/Otter", "title": "Otter"}, "Otter, https://w.example/Otter"),
        ({"source": "/srv/secret/leave.pdf", "title": "leave.pdf"}, "leave.pdf"),
        ({"source": "C:\\secret\\leave.pdf", "title": "Leave"}, "Leave, leave.pdf"),
        ({"source": "doc-7", "title": "doc-7"}, "doc-7"),
    ],
)
def test_a_place_is_relative_and_says_nothing_twice(fields, shown):
    assert place({"text": TEXT, "title": "leave", **fields}) == shown


def test_a_citation_quotes_the_checked_sentence_or_else_the_closest():
    passage = {"text": TEXT, "title": "rules", "source": "rules"}

    assert cite([passage], "A refund takes 9 days.") == ["rules: “Refunds take nine days.”"]
    assert cite([{**passage, "quote": "Book ahead."}], "9 days") == ["rules: “Book ahead.”"]
    assert cite([passage], "Otters swim.") == ["rules"]
