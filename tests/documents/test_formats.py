"""Encodings, and the causes for which a file is not read."""

import io
import zipfile

import openpyxl
import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.documents import limits, read_document
from tests.documents.files import docx, lines, paragraph, pdf, text

PDF, WORD = pdf(text(50, 200, "Fine.")), docx(paragraph("Fine."))
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gb18030", "押金是九百元，退房后三十天内退还。"),
        ("big5", "押金是九百元，退房後三十天內退還。"),
        ("euc-kr", "보증금은 퇴실 후 30일 안에 돌려드립니다."),
        ("shift_jis", "敷金は退去から三十日以内に返金されます。"),
        ("cp1250", "Záloha činí 900 Kč a vrací se do třiceti dnů."),
        ("cp1251", "Залог составляет 900 рублей и возвращается через месяц."),
        ("koi8-r", "Залог составляет 900 рублей и возвращается через месяц."),
        ("cp1252", "Price: £5"),
        ("cp1252", "Staff get a ½ day off on Friday. The office closes at noon on that day."),
        ("cp1252", "The deposit of £900 is returned when the keys are handed back to the office."),
        ("utf-8", "€2"),
    ],
)
def test_a_legacy_encoding_is_read(encoding, words):
    assert lines("a.txt", words.encode(encoding)) == [words]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    assert lines("a.html", "<meta charset=iso-8859-2><p>Łódź".encode("iso-8859-2")) == ["Łódź"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"a.{kind}", b"", "it is empty") for kind in ("pdf", "docx", "xlsx", "md")),
        ("a.pdf", PDF[:90], "cut off"),
        ("a.docx", WORD[:-40], "cut off"),
        ("a.pdf", pdf(text(50, 200, "Fine."), user_password="x"), "password"),
        ("a.xlsx", OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.docx", OLE, "the old kind"),
        ("a.pdf", b"\xff\xd8\xff\xe0" + bytes(99), "a picture, not a PDF"),
        ("a.pdf", b"<!doctype html><html>Sign in", "a web page, not a PDF"),
        ("a.xlsx", WORD, "a Word file, not an Excel workbook"),
        ("a.txt", PDF, "a PDF, not text"),
        ("a.docx", docx("<w:p>"), "damaged"),
        ("a.txt", bytes(range(256)), "damaged"),
        ("a.json", b'{"a":\n1,}', "line 2 is not valid JSON"),
        ("a.json", b"[" * 5000, "nested too deeply"),
    ],
    ids=lambda given: "" if isinstance(given, bytes) else given,
)
def test_a_file_that_cannot_be_read_gets_its_one_true_cause(name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_document(name, content)

    assert sum(word in str(refusal.value) for word in ("password", "damaged", "cut off")) <= 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", docx("<w:p><w:r><w:t>a</w:t></w:r></w:p>" * 11 + "<torn")),
        ("a.html", b"<p>a</p>" * 11),
        ("a.md", b"a\n\n" * 11),
        ("a.txt", b"a\n\n" * 11),
        ("a.csv", b"a,1\n" * 11),
        ("a.json", b'{"a":1}' * 11),
    ],
    ids=lambda given: "" if isinstance(given, bytes) else given,
)
def test_too_many_paragraphs_are_refused(name, content, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BLOCKS", 10)

    with pytest.raises(InputError, match="limit of 10 paragraphs"):
        read_document(name, content)


def test_a_cell_merged_over_a_whole_sheet_is_refused_before_it_is_unfolded():
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.merge_cells("A1:B2")
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:B2", b"A1:XFD999999"))

    with pytest.raises(InputError, match="2,000,000 cells"):
        read_document("a.xlsx", changed.getvalue())
