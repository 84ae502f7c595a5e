import json
from datetime import date

import pytest
from langchain_core.documents import Document

from aurora_cot.core.errors import InputError
from aurora_cot.knowledge import given, read_question_documents


def test_strings_dicts_and_documents_keep_their_ids_and_metadata():
    passages = read_question_documents(
        [
            "Open at noon.",
            {"text": "Shut on Sundays.", "id": 7, "title": "Hours", "author": "Ann"},
            Document("Soup daily.", id="m1", metadata={"source": "a/menu.pdf", "page": 2}),
            Document("Tea.", id="m2", metadata={"on": date(2027, 3, 5)}).model_dump(),
        ]
    )

    assert passages[0] == {
        "text": "Open at noon.",
        "title": "document 1",
        "source": "document 1",
        "own": True,
    }
    assert [passage.get("id") for passage in passages] == [None, "7", "m1", "m2"]
    assert (passages[1]["title"], passages[1]["metadata"]) == ("Hours", {"author": "Ann"})
    assert (passages[2]["title"], passages[2]["location"]) == ("menu.pdf", "page 2")
    assert json.loads(json.dumps(passages[3]))["metadata"]["on"] == "2027-03-05"


def test_every_passage_of_a_long_document_has_its_id():
    text = " ".join(f"Locker {n} needs a coin." for n in range(100))

    passages = read_question_documents({"text": text, "id": "lockers"})

    assert len(passages) > 1
    assert {passage["id"] for passage in passages} == {"lockers"}
    assert " ".join(passage["text"] for passage in passages) == text


@pytest.mark.parametrize("nothing", [None, []])
def test_no_documents_are_no_passages(nothing):
    assert read_question_documents(nothing) == []


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (7, "must be a list, not int"),
        (["Fine.", 7], "document 2 cannot be of type int"),
        ([{"content": "Open."}], "document 1 has no string as its text"),
        ([{"text": "Open.", "metadata": "x"}], "must be a mapping"),
        ([{"text": "Open.", "vector": [0.5] * 9000}], "most is 20,000"),
        ([" ", ""], "no text"),
        (["a"] * (given.MOST_DOCUMENTS + 1), "most is 10,000"),
        (["a" * (given.MOST_CHARACTERS + 1)], "most is 2,000,000"),
    ],
    ids=range(8),
)
def test_bad_documents_are_refused_with_the_cause(documents, cause):
    with pytest.raises(InputError, match=cause):
        read_question_documents(documents)


@pytest.mark.parametrize(
    ("metadata", "page"),
    [
        ({"page": 0, "total_pages": 3}, 1),
        ({"page": 2, "total_pages": 3}, 3),
        ({"page": 1, "page_label": "2"}, 2),
        ({"page": 0}, 1),
        ({"page": 2}, 2),
    ],
)
def test_the_pages_of_langchains_pdf_loaders_are_counted_from_one(metadata, page):
    [passage] = read_question_documents([Document("Rent is due.", metadata=metadata)])

    assert (passage["page"], passage["location"]) == (page, f"page {page}")
