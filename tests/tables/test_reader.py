import json
import re
import zipfile
from datetime import datetime

import openpyxl
import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.tables import Row, TableOptions, as_list, read_rows, reader, workbook

FIRST = "Zoë has 3 pens, and buys 4. How many now?"
SECOND = "Is the café open?"
CLEAN = f'id,question,answer\na1,"{FIRST}",7\na2,{SECOND},yes\n'
EXPECTED = [(1, FIRST, "7"), (2, SECOND, "yes")]
RECORDS = [{"question": FIRST, "answer": 7}, {"question": SECOND, "answer": "yes"}]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, TableOptions(**options)))

    return read


def essentials(rows):
    return [(row.number, row.question, row.answer) for row in rows]


def test_a_row_keeps_the_other_columns_under_their_own_headings(read):
    (row,) = read("q.csv", "ID,Question,Question Type,Gold,Rationale\n007,Why?,Open,So,As\n")
    columns = {"ID": "007", "Question Type": "Open", "Gold": "So", "Rationale": "As"}
    assert row == Row(1, "Why?", "open", "So", columns)
    assert row.column("rationale") == "As"


SAVED = {
    "semicolons": ("q.csv", f"id;question;answer\na1;{FIRST};7\na2;{SECOND};yes"),
    "tabs": ("q.tsv", f"id\tquestion\tanswer\na1\t{FIRST}\t7\na2\t{SECOND}\tyes\n"),
    "tabs in text": ("q.txt", f"Quiz\n\nquestion\tanswer\n{FIRST}\t7\n{SECOND}\tyes\n"),
    "commas in text": ("q.txt", CLEAN),
    "utf-16": ("q.csv", CLEAN.encode("utf-16")),
    "cp1252": ("q.csv", CLEAN.encode("cp1252")),
    "byte order mark": ("Q.CSV", CLEAN.encode("utf-8-sig")),
    "windows lines": ("q.csv", CLEAN.replace("\n", "\r\n")),
    "old mac lines": ("q.csv", CLEAN.replace("\n", "\r")),
    "letter case": ("q.csv", CLEAN.replace("question,answer", " QUESTION , Answer")),
    "titles": ("q.csv", f"Questions,,\nQuery,week 3,\n\n{CLEAN}"),
    "empty rows": ("q.csv", CLEAN.replace("\n", "\n,,\n\n")),
    "excel's separator line": ("q.csv", f"sep=,\n{CLEAN}"),
    "joined files": ("q.csv", CLEAN.replace("a2,", "id,question,answer\na2,")),
    "pasted from a chat": ("q.csv", f"```csv\n{CLEAN}```\n".replace("3 pens", "3\xa0pens")),
    "terminal colours": ("q.csv", CLEAN.replace(SECOND, f"\x1b[32m{SECOND}\x1b[0m\x00")),
    "json": ("q.json", json.dumps(RECORDS, indent=2)),
    "json lines": ("q.jsonl", f"\n{LINES}\n"),
    "json lines named json": ("q.json", LINES),
    "json named json lines": ("q.jsonl", json.dumps(RECORDS, indent=2)),
    "fenced json": ("q.json", f"```json\n{json.dumps(RECORDS, indent=2)}\n```"),
    "wrapped json": ("q.json", json.dumps({"name": "quiz", "examples": RECORDS})),
    "wrapped as questions": ("q.json", json.dumps({"questions": RECORDS})),
    "json columns": ("q.json", json.dumps({"question": [FIRST, SECOND], "answer": [7, "yes"]})),
    "pandas columns": (
        "q.json",
        json.dumps({"question": {"0": FIRST, "1": SECOND}, "answer": {"0": 7, "1": "yes"}}),
    ),
    "workbook": (
        "q.xlsx",
        {
            "Notes": [["Made in May"]],
            "Quiz": [["Questions"], [], [None, "Question", "Answer"], [1, FIRST, 7.0, "x"], [],
                     [None, SECOND, "yes"]],
        },
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_files_rows(read, kind):
    assert essentials(read(*SAVED[kind])) == essentials(read("clean.csv", CLEAN)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "header"), [("q.txt", ""), ("q.txt", "Questions\n"), ("q.csv", "question\n")]
)
def test_with_one_question_a_line_commas_tabs_and_quotes_are_text(read, name, header):
    questions = ["If so, what is left?", '"Ahoy" means what?', "a\tb; c?", '"Unclosed']
    assert [row.question for row in read(name, header + "\n\n".join(questions))] == questions


def test_a_line_of_text_that_starts_like_a_header_is_a_question(read):
    assert read("q.txt", "Question, then: what is left?")[0].question.endswith("left?")


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx"])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("word", ["question", "Questions", "text"])
@pytest.mark.parametrize(
    "layout",
    [
        ("prompt,kind", "{asked},{kind}"),
        ("kind,text", "{kind},{asked}"),
        (",prompt,kind", "0,{asked},{kind}"),
        ("prompt,kind,", "{asked},{kind},unheaded"),
        ("prompt,kind,marked", "{asked},{kind},correct"),
        ("Week 3\n\nprompt,kind", "{asked},{kind}"),
        ("prompt,kind", "\n{asked},{kind}"),
    ],
)
def test_a_record_that_says_question_is_not_taken_for_the_header(read, name, place, word, layout):
    header, record = layout
    asked = ["Say hello", "Add 2 and 3", "Name a tree"]
    kinds = [word if n == place else "task" for n in range(3)]
    lines = [header, *(record.format(asked=a, kind=k) for a, k in zip(asked, kinds, strict=True))]
    text = "\n".join(lines)
    content = text if name == "q.csv" else {"A": [line.split(",") for line in text.split("\n")]}
    assert [row.question for row in read(name, content)] == asked


@pytest.mark.parametrize("above", ["", "Questions\n\n", "Quiz,May\n"])
@pytest.mark.parametrize("asked", ["Say hello", "Read this.\nWho wrote it?"])
def test_a_title_hides_no_header_whatever_the_questions_look_like(read, above, asked):
    rows = read("q.csv", f'{above}Question,"my\nnote"\n"{asked}",x\n')
    assert [(row.question, row.columns) for row in rows] == [(asked, {"my\nnote": "x"})]


@pytest.mark.parametrize("odd", ["question", "Next, question", "Next\tquestion"])
def test_a_question_that_looks_like_a_header_hides_none_above_it(read, odd):
    rows = read("q.csv", f"prompt\nSay hello\n{odd}\nName a tree\n")
    assert [row.question for row in rows] == ["Say hello", odd, "Name a tree"]


@pytest.mark.parametrize(
    "content",
    [
        "Frage,Art\nHi,x\nHo,question\nHa,y",
        'Frage,Art\n"Hi\nyou",x\nHo,question\nIt will not start,bug report',
        "Frage\nWhy?\ntext\nHo",
    ],
)
def test_under_unknown_headings_a_record_is_not_taken_for_the_header_either(read, content):
    with pytest.raises(InputError, match="--question-column"):
        read("q.csv", content)
    assert len(read("q.csv", content, question_column="Frage")) == 3


@pytest.mark.parametrize(
    "above",
    ["Author,Ann\n\n", "Questions\n", "Questions\nAuthor,Ann\n\n", "A long title\n", "Quiz,May\n"],
)
def test_titles_and_notes_above_a_header_are_passed_over_with_a_word(read, above, caplog):
    rows = read("q.csv", f"{above}id,question\n1,Why?\n2,How?")
    assert [row.question for row in rows] == ["Why?", "How?"]
    assert f"Line {len(above.splitlines()) + 1} is read as the header" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "question,A,B,C,answer\nWhich?,oak,elm,,B"),
        ("q.csv", "Option B,question,Option A,answer\nelm,Which?,oak,B"),
        ("q.csv", "question,choice_1,choice_2,answer\nWhich?,oak,elm,2"),
        ("q.csv", "question,choices,answer\nWhich?,A) oak B) elm,B"),
        ("q.csv", "question,options,answer\nWhich?,oak | elm,B"),
        ("q.csv", "question,choices,answer\nWhich?,\"['oak', 'elm']\",B"),
        ("q.csv", "question,A,B,answer\nWhich? Answer Choices: (A) oak (B) elm,oak,elm,B"),
        ("q.json", '{"question": "Which?", "options": ["A. oak", "B. elm"], "answer": "B"}'),
        ("q.json", '{"question": "Which?", "choices": {"a": "oak", "b": "elm"}, "answer": "b"}'),
        (
            "q.json",
            '{"question": "Which?", "answerKey": "2", '
            '"choices": {"text": ["oak", "elm"], "label": ["1", "2"]}}',
        ),
        (
            "q.json",
            '{"answerKey": "B", "question": {"stem": "Which?", "choices": '
            '[{"label": "A", "text": "oak"}, {"label": "B", "text": "elm"}]}}',
        ),
    ],
)
def test_choices_kept_apart_are_folded_into_the_question(read, name, content):
    assert essentials(read(name, content)) == [(1, "Which? Answer Choices: (A) oak (B) elm", "B")]


def test_a_type_column_of_the_users_own_categories_names_no_question_type(read):
    rows = read("q.csv", "question,type\nWhy?,billing\nHow?,Commonsense MC\n")
    assert [row.question_type for row in rows] == [None, "commonsense-mc"]
    assert read("q.csv", "question,question_type\nWhy?,billing\n")[0].question_type == "billing"


def test_a_record_without_its_question_keeps_its_place(read):
    assert read("q.csv", "id,question\n1,Why?\n2,\n")[1] == Row(2, "", columns={"id": "2"})
    assert read("q.jsonl", '{"question": "Why?"}\n{"id": 2}')[1] == Row(2, "", columns={"id": 2})


def test_repeated_and_missing_headings_lose_no_cell(read):
    (row,) = read("q.csv", ",question,note,note,\n0,Why?,x,y,\n")
    assert row.columns == {"(column 1)": "0", "note": "x", "note_4": "y"}


def test_json_values_that_json_cannot_hold_become_null(read):
    (row,) = read("q.jsonl", '{"question": "Why?", "answer": NaN, "size": 1e999}')
    assert (row.answer, row.columns) == (None, {"answer": None, "size": None})


def test_a_workbooks_cells_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer", "day", "sum", "seen"])
    book.active.append(["What share?", 0.07, datetime(2024, 2, 1), 0.1 + 0.2, True])
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "q.xlsx")
    (row,) = read_rows(tmp_path / "q.xlsx")
    assert row.columns == {"answer": "7%", "day": "2024-02-01", "sum": "0.3", "seen": "TRUE"}


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (15, '0"%"', "15%"),
        (15.5, "0.0\\%", "15.5%"),
        (15, '0" %";-0" %"', "15%"),
        (15, "0_%", "15"),
        (0.15, '[Blue]0%" off"', "15%"),
        ("one_x000D_\ntwo_x000d_three", "@", "one\ntwo\nthree"),
        ("a_x0009_b _xD83D__xDE00_ max_x_y", "@", "a\tb \U0001f600 max_x_y"),
    ],
)
def test_a_workbooks_formats_and_escapes_change_no_value(tmp_path, value, number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer"])
    book.active.append(["Why?", value])
    book.active["B2"].number_format = number_format
    book.save(tmp_path / "q.xlsx")
    assert next(read_rows(tmp_path / "q.xlsx")).answer == shown


@pytest.mark.parametrize(
    ("name", "content", "option", "value"),
    [
        ("q.csv", "Frage,Art\nWhy?,text\n", "question_column", "frage"),
        ("q.csv", "prompt,query\nWhy?,How?\n", "question_column", "prompt"),
        ("q.json", '[{"Frage": "Why?"}]', "question_column", "Frage"),
        ("q.csv", "question,expected,target\nWhy?,a,b\n", "answer_column", "target"),
        ("q.csv", "id~question\n1~Why?\n", "delimiter", "~"),
        ("q.csv", b"question,by\nWhy?,\x81\x82\x83\x84\x01\n", "encoding", "cp437"),
        ("q.xlsx", {"A": [["question"], ["How?"]], "B": [["question"], ["Why?"]]}, "sheet", "b"),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(read, name, content, option, value):
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')}"):
        read(name, content)
    assert [row.question for row in read(name, content, **{option: value})] == ["Why?"]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("q.csv", "", {}, "it is empty"),
        ("q.csv", "id,question\n", {}, "no questions"),
        ("q.csv", "id,question\n1,Why?\n2,If so, why?\n", {}, "line 3 has 3 cells"),
        ("q.csv", 'id,question\n1,"Why?\n2,How?\n', {}, "line 2 has a stray quote"),
        ("q.csv", CLEAN, {"answer_column": "key"}, "no 'key'"),
        ("q.csv", CLEAN, {"encoding": "klingon"}, "'klingon' is unknown"),
        ("q.csv", CLEAN, {"encoding": "ascii"}, "not ascii text"),
        ("q.csv", CLEAN, {"delimiter": "::"}, "one character"),
        ("q.jsonl", LINES + '{"question": "Wh', {}, "line 3 is not valid JSON"),
        ("q.json", "[1, 2]", {}, "record 1 is neither"),
        ("q.json", '{"question": "a", "question": "b"}', {}, "two values"),
        ("q.json", json.dumps({"train": RECORDS, "test": RECORDS}), {}, "'train', 'test'"),
        ("q.json", '[{"question": ["a", "b"]}]', {}, "is not text"),
        ("q.xlsx", "not a workbook", {}, "damaged"),
        ("q.xlsx", {"Quiz": [["question"]]}, {"sheet": "Other"}, "one of 'Quiz'"),
        ("q.xls", "old", {}, "save it as"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(read, name, content, options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(name, content, **options)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"No such file|cannot find"):
        list(read_rows(tmp_path / "absent.csv"))
    with pytest.raises(InputError, match="folder"):
        list(read_rows(tmp_path))


@pytest.mark.parametrize("depth", [60, 200_000])
def test_deep_nesting_is_refused(read, depth):
    with pytest.raises(InputError, match="nested more than 50"):
        read("q.json", '{"question": "Why?", "x": ' + "[" * depth + "]" * depth + "}")


def test_an_overlong_cell_is_refused(read):
    with pytest.raises(InputError, match=r"line 2 .* overlong cell"):
        read("q.csv", "id,question\n1," + "word " * 30_000)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "q.csv").open("wb") as file:
        file.truncate(reader.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        next(read_rows(tmp_path / "q.csv"))


def test_a_workbook_that_unpacks_hugely_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "q.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * (10**6 + 1))
    with pytest.raises(InputError, match="unpacks to over the limit of 1 MB"):
        next(read_rows(tmp_path / "q.xlsx"))


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ('["a", "b"]', ["a", "b"]),
        ("['a', \"it's\"]", ["a", "it's"]),
        ("['a \"x\" \"y\"' 'b'\n 'c']", ['a "x" "y"', "b", "c"]),
        ("[{'text': 'a', 'page': None}]", [{"text": "a", "page": None}]),
        ("[1] The hall seats 90.", None),
        ("{1, 2}", None),
    ],
)
def test_a_list_in_a_cell_is_read_as_json_python_or_numpy_wrote_it(cell, found):
    assert as_list(cell) == found


def test_questions_in_a_legacy_encoding_need_no_flag(read):
    question = "会議室は何階にありますか。利用料金はいくらですか。"

    assert read("q.csv", f"question\n{question}".encode("shift_jis"))[0].question == question
