import csv
import datetime
import json
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from aurora_cot import AuroraError, InputError
from aurora_cot.extraction import extract
from aurora_cot.extraction.fields import schema_of
from aurora_cot.testing import ScriptedModel
from tests.support.command_line import aurora
from tests.support.parts import ROOT
from tests.support.scripted import ScriptedServer, error

FIELDS = ["tenant: the tenant", "rent (number): the rent", "start (date): the start"]


def reads(prompt):
    tenant = re.search(r"The tenant is (.+?)\.", prompt)
    rent = re.search(r"\$(\d+)", prompt)
    start = "2031-03-01" if "1 March 2031" in prompt else None
    return json.dumps(
        {"tenant": tenant and tenant[1], "rent": rent and int(rent[1]), "start": start}
    )


@pytest.fixture
def reader():
    return ScriptedModel(sample=lambda call: reads(call.prompt))


@pytest.fixture(autouse=True)
def leases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("leases").mkdir()
    Path("leases/a.txt").write_text(
        "The tenant is Ana Roy. The rent is $900. The start is 1 March 2031.", encoding="utf-8"
    )
    Path("leases/b.txt").write_text("The tenant is Bo Lund. The rent is $750.", encoding="utf-8")


def test_a_row_a_file_has_its_values_and_their_quotes(reader):
    first, second = extract("leases", fields=FIELDS, model=reader)
    assert (first["file"], first["answer_status"]) == ("leases/a.txt", "answered")
    assert second["answer_value"] == {"tenant": "Bo Lund", "rent": 750, "start": None}
    assert first["answer_fields"]["rent"]["quote"] == "The rent is $900."
    assert {call.step for call in reader.calls} == {"sample"}


def test_a_second_run_does_only_new_or_changed_files(reader):
    extract("leases", "leases/rows.jsonl", fields=FIELDS, model=reader)
    reader.calls.clear()
    Path("leases/a.txt").write_text("The tenant is Cy Holt.", encoding="utf-8")
    Path("leases/0.txt").write_text("The tenant is Di Marsh.", encoding="utf-8")
    rows = extract("leases", "leases/rows.jsonl", fields=FIELDS, model=reader)
    assert [row["answer_value"]["tenant"] for row in rows] == ["Di Marsh", "Cy Holt", "Bo Lund"]
    assert len(reader.calls) == 2
    assert [
        *map(json.loads, Path("leases/rows.jsonl").read_text(encoding="utf-8").splitlines())
    ] == rows


@pytest.mark.slow
def test_a_run_that_was_stopped_keeps_its_rows_and_goes_on():
    with ScriptedServer(reads) as server:
        given = {"model": "openai:scripted", "base_url": server.url, "concurrency": 1}
        server.fault = lambda call: error(401, "Bad key.") if "Bo" in str(call.body) else None
        with pytest.raises(AuroraError):
            extract("leases", "rows.csv", fields=FIELDS, **given)
        assert "Ana Roy" in Path("rows.csv").read_text(encoding="utf-8")
        server.fault, made = lambda call: None, len(server.requests)
        assert len(extract("leases", "rows.csv", fields=FIELDS, **given)) == 2
        assert len(server.requests) == made + 1


def test_a_bad_file_is_a_row_that_names_its_cause(reader):
    Path("leases/0.pdf").write_bytes(b"")
    bad, *rest = extract("leases", fields=FIELDS, model=reader)
    assert (bad["answer_status"], bad["answer_value"], len(rest)) == ("failed", None, 2)
    assert "empty" in bad["error"]


def test_a_reviewers_edits_are_never_written_over(reader):
    extract("leases", "rows.csv", fields=FIELDS, model=reader)
    Path("rows.csv").write_text("mended by hand", encoding="utf-8")
    with pytest.raises(InputError, match="rename it"):
        extract("leases", "rows.csv", fields=FIELDS, model=reader)
    assert Path("rows.csv").rename("mended.csv").read_text() == "mended by hand"
    assert len(extract("leases", "rows.csv", fields=FIELDS, model=reader)) == len(reader.calls) == 2


def test_other_fields_need_another_output_or_overwrite(reader):
    extract("leases", "rows.csv", fields=FIELDS, model=reader)
    with pytest.raises(InputError, match="other settings"):
        extract("leases", "rows.csv", fields=[*FIELDS, "term"], model=reader)
    assert extract("leases", "rows.csv", fields=[*FIELDS, "term"], model=reader, overwrite=True)


def test_a_required_field_that_a_file_lacks_is_null(reader):
    schema = schema_of(FIELDS, None)
    schema["properties"]["start"], schema["required"] = {"type": "string"}, ["start"]
    _, row = extract("leases", response_format=schema, model=reader)
    assert row["answer_value"] == {"tenant": "Bo Lund", "rent": 750, "start": None}


def test_a_workbook_has_typed_cells_their_quotes_and_a_colour_for_doubt(reader):
    class Doubts:
        async def verify(self, claims, passages, ask):
            return [{"verdict": "unsupported" if "750" in c.text else "supported"} for c in claims]

    extract("leases", "rows.xlsx", fields=FIELDS, model=reader, verifier=Doubts())
    book = openpyxl.load_workbook("rows.xlsx")
    values = book["Values"]
    assert [cell.value for cell in values[2][1:4]] == [
        "Ana Roy",
        900,
        datetime.datetime(2031, 3, 1),
    ]
    assert "The rent is $900." in values["C2"].comment.text
    assert (values["C2"].fill.fill_type, values["C3"].fill.fill_type) == (None, "solid")
    assert book["Quotes"]["F3"].value == "The rent is $900."
    page = Path("rows.xlsx.review.html").read_text(encoding="utf-8")
    assert page.index("<mark>$750</mark>") < page.index("<mark>$900</mark>")


@pytest.mark.parametrize("name", ["=SUM(A1) <b>Ltd", "@SUM(A1) <b>Ltd"])
def test_a_documents_text_stays_text(reader, name):
    Path("=a.txt").write_text(f"The tenant is {name}.", encoding="utf-8")
    for out in ("rows.xlsx", "rows.csv"):
        extract("=a.txt", out, fields=FIELDS, model=reader)
    book = openpyxl.load_workbook("rows.xlsx")
    assert book["Values"]["B2"].value == name
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]
    with Path("rows.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["answer.tenant"] == f"'{name}"
    assert "<b>" not in Path("rows.csv.review.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["leases", "-o", "rows.csv"], "Say what to extract"),
        (["leases", "-o", "rows.doc", "--field", "a"], "ends in .xlsx"),
        (["gone", "-o", "rows.csv", "--field", "a"], "no file or folder"),
        (["leases", "-o", "rows.csv", "--field", "a (colour): x"], "KIND is text"),
        (["leases", "-o", "rows.csv", "--field", "a", "--field", "a: x"], "twice"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, cause):
    assert cause in aurora("extract", *arguments, exit_code=2).stderr


@pytest.mark.slow
def test_the_command_reads_the_examples_pdfs():
    shutil.copytree(ROOT / "examples/leases/docs", "pdfs")

    def rent(prompt):
        return json.dumps({"rent": re.search(r"\$[\d,]*\d", prompt)[0]})

    with ScriptedServer(rent) as server:
        model = "--model", "openai:scripted", "--base-url", server.url
        said = aurora("extract", "pdfs", "-o", "rows.xlsx", "--field", "rent: the rent", *model)
    assert "3 of 3 files" in said.stderr
    rents = [cell.value for cell in openpyxl.load_workbook("rows.xlsx")["Values"]["B"]]
    assert rents == ["rent", 2450, 980, 6200]
