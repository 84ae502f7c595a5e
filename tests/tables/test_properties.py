import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aurora_cot.core.errors import InputError
from aurora_cot.tables import read_rows

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

words = st.sampled_from(
    ["Who", "sells", "the", "café", "3.5", "naïve", "a,b", "c;d", '"so"', "it's", "x|y", "=1", "€2"]
)
sentences = st.lists(st.tuples(words, st.sampled_from([" ", " ", "\t", "\n"])), min_size=1).map(
    lambda parts: "".join(word + gap for word, gap in parts) + "then?"
)
tables = st.lists(st.tuples(sentences, words), min_size=1, max_size=6)
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["question", "stem", "choices", "text", "label", "answer", "A", "B"]),
            inner,
        )
    ),
    max_leaves=12,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(name, content):
        (folder / name).write_bytes(content)
        return list(read_rows(folder / name))

    return read


@seeded
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["Questions"], []], [["Quiz 3", "May"]]]),
    st.sampled_from([1, -1]),
)
def test_any_way_of_saving_a_table_gives_back_its_cells(
    read, table, delimiter, encoding, quoting, titles, order
):
    text = io.StringIO()
    rows = [row[::order] for row in [("Question", "note"), *table]]
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(titles + rows)
    found = read("q.csv", text.getvalue().encode(encoding))
    assert [(row.question, row.columns["note"]) for row in found] == table


@seeded
@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1))
def test_json_lines_in_any_script_give_back_their_questions(read, questions):
    lines = "\n".join(json.dumps({"question": text}, ensure_ascii=False) for text in questions)
    assert [row.question for row in read("q.jsonl", lines.encode())] == questions


@seeded
@given(
    st.sampled_from(["q.csv", "q.tsv", "q.txt", "q.json", "q.xlsx"]),
    st.sampled_from([b"", b"question\n", b"question,choices\n", b"\xff\xfe", b'[{"question":']),
    st.binary() | st.text(',;\t"\r\n[]{}():Aa\x00 ').map(str.encode),
)
def test_any_bytes_give_numbered_rows_or_a_clear_refusal(read, name, start, rest):
    with suppress(InputError):
        rows = read(name, start + rest)
        assert [row.number for row in rows] == list(range(1, max(len(rows), 1) + 1))


@seeded
@given(json_values)
def test_any_json_gives_rows_that_json_can_hold_or_a_clear_refusal(read, value):
    with suppress(InputError):
        for row in read("q.json", json.dumps(value).encode()):
            assert json.loads(json.dumps(vars(row), allow_nan=False)) == vars(row)
