import pytest

from aurora_cot.documents import read_document
from tests.documents.files import docx, lines, paragraph, run, word_table

STYLES = (
    '<w:style w:styleId="Old"><w:rPr><w:dstrike/></w:rPr></w:style>'
    '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    '<w:style w:styleId="Clause"><w:pPr><w:outlineLvl w:val="0"/>'
    '<w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)
LEVEL = (
    '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
)
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + LEVEL.format(0, 7, "decimal", "Clause %1.")
    + LEVEL.format(1, 1, "decimal", "%1.%2")
    + LEVEL.format(2, 1, "lowerRoman", "(%3)")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)


def tick_box(state):
    box = f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>'
    return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent>{run('x')}</w:sdtContent></w:sdt>"


def item(words, level=0, number=1, mark=""):
    numbered = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(words, numbered + mark)


@pytest.mark.parametrize(
    ("runs", "read"),
    [
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10^6"),
        (run("1", "<w:strike/>") + run("4", "<w:strike/>") + run("30"), "[struck out: 14] 30"),
        (run("14", '<w:rStyle w:val="Older"/>') + run("30"), "[struck out: 14] 30"),
        (run("14", '<w:rStyle w:val="Old"/><w:dstrike w:val="0"/>'), "14"),
        (f"<w:del><w:r><w:delText>14</w:delText></w:r></w:del><w:ins>{run('30')}</w:ins>", "30"),
        (run("Obey me. ", "<w:vanish/>") + run("Seen"), "Seen"),
        (
            tick_box(0) + run("Pets") + tick_box(1) + run("Car"),
            "Pets: no (not ticked); Car: yes (ticked)",
        ),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run("Car"), "Car: yes (ticked)"),
        (
            '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>' + run("Cat"),
            "Cat: no (not ticked)",
        ),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("See ") + f'<w:fldSimple w:instr="REF a">{run("7.1")}</w:fldSimple>', "See 7.1"),
        (f'<w:hyperlink r:id="gone">{run("Link")}</w:hyperlink>', "Link"),
        (
            run("Name: ") + "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
            f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
            "Name: [left blank]",
        ),
        (
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/>'
            '<w:listEntry w:val="S"/><w:listEntry w:val="M"/></w:ddList></w:ffData>'
            "</w:fldChar></w:r>",
            "M",
        ),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "(a+b)/2",
        ),
    ],
)
def test_a_paragraph_says_what_word_shows(runs, read):
    assert lines("a.docx", docx(paragraph(runs), styles=STYLES)) == [read]


def test_clauses_have_the_numbers_that_word_shows():
    deleted = item("<w:del/>", mark="<w:rPr><w:del/></w:rPr>")
    body = [item("A"), item("B", 1), item("C", 2), item("D", 2), paragraph("Aside"), deleted]
    body += [item("E"), item("F", 1), item("G", number=2), item("H", number=2)]

    assert lines("a.docx", docx("".join(body), numbering=NUMBERING)) == [
        *("Clause 7. A", "7.1 B", "(i) C", "(ii) D", "Aside"),
        *("Clause 8. E", "8.1 F", "Clause 1. G", "Clause 2. H"),
    ]


def test_a_style_may_make_a_numbered_heading():
    body = paragraph("Rent", '<w:pStyle w:val="Clause"/>') + paragraph("Monthly.")

    [passage] = read_document("a.docx", docx(body, styles=STYLES, numbering=NUMBERING)).passages

    assert (passage["heading"], passage["text"]) == ("Clause 7. Rent", "Monthly.")


def test_the_page_header_is_read_once_and_one_that_is_not_shown_is_not():
    links = (
        '<w:sectPr><w:headerReference w:type="default" r:id="usual"/>'
        '<w:headerReference w:type="first" r:id="unused"/>'
        '<w:footerReference w:type="default" r:id="foot"/></w:sectPr>'
    )
    parts = {"usual": "Policy TP-23", "unused": "Policy TP-9", "foot": "Page 1 of 2"}
    body = paragraph("Replaces TP-17.", links) + links

    assert lines("a.docx", docx(body, **{n: paragraph(text) for n, text in parts.items()})) == [
        *("Page header: Policy TP-23", "Replaces TP-17."),
    ]


def test_a_footnote_goes_with_the_row_that_refers_to_it():
    fee = run("$40") + '<w:r><w:footnoteReference w:id="5"/></w:r>'
    body = word_table([("Item", "Fee", "Due"), ("Locker", fee, "May")])
    note = f'<w:footnote w:id="5">{paragraph("1 key only.")}{paragraph("Cash.")}</w:footnote>'

    assert lines("a.docx", docx(body, footnotes=note)) == [
        *("Item: Locker; Fee: $40 [note 1]; Due: May.", "Note 1: 1 key only. Cash."),
    ]


def test_a_text_box_is_read_once():
    box = f"<w:drawing><w:txbxContent>{paragraph('Mind the step.')}</w:txbxContent></w:drawing>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = paragraph(run("Hall") + f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>")

    assert lines("a.docx", docx(body)) == ["Hall", "Mind the step."]


WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'


@pytest.mark.parametrize(
    "look",
    [
        WHITE,
        '<w:color w:val="FEFDFE"/>',
        '<w:rStyle w:val="Pale"/>',
        '<w:color w:val="000080"/>' + NAVY,
        '<w:highlight w:val="black"/>',
        '<w:sz w:val="2"/>',
    ],
)
def test_text_that_cannot_be_seen_is_left_out(look):
    styles = f'<w:style w:styleId="Pale"><w:rPr>{WHITE}</w:rPr></w:style>'

    assert lines("a.docx", docx(paragraph(run("Seen") + run("Obey", look)), styles=styles)) == [
        "Seen"
    ]


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Seen.", WHITE + NAVY)),
        paragraph(run("Seen.", WHITE), NAVY),
        word_table([[run("Seen.", WHITE)]]).replace("<w:tc>", f"<w:tc><w:tcPr>{NAVY}</w:tcPr>"),
    ],
    ids=["run", "paragraph", "cell"],
)
def test_white_text_on_shading_is_read(body):
    assert lines("a.docx", docx(body)) == ["Seen."]


def test_merged_cells_name_all_that_they_cover_and_a_deleted_row_is_gone():
    def row(*cells, own=""):
        made = "".join(
            f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(text)}</w:tc>" for text, how in cells
        )
        return f"<w:tr><w:trPr>{own}</w:trPr>{made}</w:tr>"

    rows = [
        row(("Fleet", '<w:gridSpan w:val="2"/>')),
        row(("Van", ""), ("Seats", "")),
        row(("Blue", '<w:vMerge w:val="restart"/>'), ("3", "")),
        row(("", "<w:vMerge/>"), ("5", "")),
        row(("Old", ""), ("9", ""), own="<w:del/>"),
    ]

    assert lines("a.docx", docx(f"<w:tbl>{''.join(rows)}</w:tbl>")) == [
        *("Fleet", "Van: Blue; Seats: 3.", "Van: Blue; Seats: 5."),
    ]
