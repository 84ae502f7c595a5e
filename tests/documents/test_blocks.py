import json

import pytest

from aurora_cot.documents import blocks_of, passages_of, read_document


def test_each_block_knows_its_kind_its_lead_and_its_headings():
    text = (
        "# Hall\n## Rules\nBe kind.\n\nNot allowed:\n- Pets:\n  - dogs\n- Smoking\n\n"
        "Prices\n\n| Room | Fee |\n|-|-|\n| Annex | $9 |"
    )

    blocks = read_document("a.md", text.encode()).blocks

    assert {block.heading for block in blocks[1:]} == {"Hall > Rules"}
    assert [(block.kind, block.lead, block.text) for block in blocks[2:]] == [
        ("paragraph", "", "Be kind."),
        ("paragraph", "", "Not allowed:"),
        ("item", "Not allowed:", "- Pets:"),
        ("item", "Not allowed:\n- Pets:", "- dogs"),
        ("item", "Not allowed:", "- Smoking"),
        ("paragraph", "", "Prices"),
        ("row", "Prices", "Room: Annex; Fee: $9."),
    ]
    assert blocks[-1].cells == (("Room", "Annex"), ("Fee", "$9"))


def test_a_passages_items_and_rows_come_back_as_blocks():
    text = "Not allowed:\n- Pets\nAllowed:\n1. Bikes\nVan: Blue; Seats: 3.\nVan: Red; Seats: 5."

    [passage] = passages_of(blocks := blocks_of(text))

    assert passage.text == text
    assert [block.in_full for block in blocks if block.kind == "item"] == [
        *("Not allowed:\n- Pets", "Allowed:\n1. Bikes"),
    ]
    assert blocks[-1].cells == (("Van", "Red"), ("Seats", "5"))


def test_a_wrapped_line_that_opens_with_a_number_is_no_item():
    text = "The tenant gives notice in writing, as is laid down in clause\n12. Rent is due."

    assert [block.text for block in blocks_of(text)] == [text]


def test_a_string_with_markdown_headings_keeps_them_as_places():
    passages = passages_of(blocks_of("# Rules 2022\nNo pets.\n# Rules 2025\nCats only."))

    assert [passage.location for passage in passages] == ["Rules 2022", "Rules 2025"]


def test_a_json_record_says_what_it_belongs_to():
    order = {"order": "A1", "items": [{"sku": "oar", "gift": False}], "holds": [], "tags": [1, 2]}

    assert [(b.kind, b.text) for b in blocks_of(json.dumps(order))] == [
        ("record", "order: A1; holds: none (empty); tags: 1, 2."),
        ("record", "order: A1; items; sku: oar; gift: false."),
    ]


def test_json_lines_are_records_and_numbers_stay_as_written():
    blocks = read_document("a.jsonl", b'{"version": 1.10}\n{"version": null}\n').blocks

    assert [b.cells for b in blocks] == [(("version", "1.10"),), (("version", "null"),)]


def test_a_string_that_only_opens_like_json_is_text():
    assert [block.text for block in blocks_of("[1] The hall seats 90.")] == [
        "[1] The hall seats 90."
    ]


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Leave\nstatus: superseded\n---",
        '+++\ntitle = "Leave"\nstatus = "superseded"\n+++',
    ],
)
def test_every_passage_carries_what_the_front_matter_states(front):
    passages = read_document("a.md", f"{front}\n# Days\n23 a year.".encode()).passages

    assert passages[-1]["metadata"] == {"document_title": "Leave", "status": "superseded"}
