import io

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Inches

from aurora_cot.documents import read_document
from tests.documents.files import lines


def at(left, top):
    return Inches(left), Inches(top), Inches(3), Inches(1)


@pytest.fixture(scope="module")
def slides():
    """The lines of each slide that is shown, by its number and title."""
    deck = pptx.Presentation()
    made = [deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(5)]
    for slide, title in zip(made, ["Plans", "Draft", "Terms", "Fleet", "Sales"], strict=True):
        slide.shapes.title.text = title
    plans, draft, terms, fleet, sales = made
    for words, place in {"$9": (5, 3), "Basic": (1, 2), "Pro": (5, 1.9), "$5": (1, 3)}.items():
        plans.shapes.add_textbox(*at(*place)).text = words
    plans.notes_slide.notes_text_frame.text = "Smile."
    draft.element.set("show", "0")

    box = terms.shapes.add_group_shape().shapes.add_textbox(*at(1, 2))
    box.text = "Rated 10\nFor "
    looks = [("6", "baseline", "30000"), ("14", "strike", "sngStrike")]
    for line, (words, *look) in zip(box.text_frame.paragraphs, looks, strict=True):
        added = line.add_run()
        added.text = words
        added.font._element.set(*look)
        rules = line._p.get_or_add_pPr()
        rules.append(rules.makeelement(qn("a:buAutoNum"), type="alphaLcParenR", startAt="3"))

    table = fleet.shapes.add_table(3, 2, *at(1, 2)).table
    for cell, words in zip(
        table.iter_cells(), ["Van", "Day", "Blue", "Mon", "", "Tue"], strict=True
    ):
        cell.text = words
    table.cell(1, 0).merge(table.cell(2, 0))

    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Growth", [0.15, 0.2])
    sales.shapes.add_chart(XL_CHART_TYPE.PIE, *at(1, 2), data)

    deck.save(packed := io.BytesIO())
    passages = read_document("a.pptx", packed.getvalue()).passages
    return {(p["slide"], p["heading"]): p["text"].splitlines()[1:] for p in passages}


def test_a_hidden_slide_is_left_out_and_the_rest_keep_their_numbers(slides):
    assert list(slides) == [(1, "Plans"), (3, "Terms"), (4, "Fleet"), (5, "Sales")]


def test_boxes_are_read_by_their_places_and_then_the_notes(slides):
    assert slides[1, "Plans"] == ["Basic", "$5", "Pro", "$9", "Speaker's notes: Smile."]


def test_numbers_superscripts_and_strikes_are_read_within_a_group(slides):
    assert slides[3, "Terms"] == ["c) Rated 10^6", "d) For [struck out: 14]"]


def test_a_merged_cell_names_each_of_its_rows(slides):
    assert slides[4, "Fleet"] == ["Van: Blue; Day: Mon.", "Van: Blue; Day: Tue."]


def test_a_chart_gives_its_figures(slides):
    assert slides[5, "Sales"] == ["Chart", "North; Growth: 15%.", "South; Growth: 20%."]


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    return deck


def read(deck):
    deck.save(packed := io.BytesIO())
    return lines("a.pptx", packed.getvalue())


@pytest.mark.parametrize("in_table", [False, True], ids=["text box", "table"])
def test_a_shape_that_holds_an_equation_is_read(deck, in_table):
    shapes = deck.slides[0].shapes
    shape = shapes.add_table(1, 1, *at(1, 1)) if in_table else shapes.add_textbox(*at(1, 1))
    frame = (shape.table.cell(0, 0) if in_table else shape).text_frame
    frame.text = "Area: "
    power = "<sSup><e><r><t>\U0001d45f</t></r></e><sup><r><t>2</t></r></sup></sSup>"
    frame.paragraphs[0]._p.append(
        parse_xml(f'<m xmlns="urn:m"><oMath><r><t>π</t></r>{power}</oMath></m>')
    )
    both = parse_xml('<AlternateContent xmlns="urn:mc"><Choice/><Fallback/></AlternateContent>')
    shape.element.addprevious(both)
    both[0].append(shape.element)

    assert read(deck) == ["Area: πr^2" + "." * in_table]


def test_white_text_is_read_only_on_a_fill_and_nothing_beside_the_slide_is(deck):
    shapes = deck.slides[0].shapes
    shapes.add_textbox(*at(-5, 1)).text = "Beside"
    for words, top in ("Obey", 1), ("Seen", 4):
        box = shapes.add_textbox(*at(1, top))
        box.text = words
        box.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    box.fill.solid()
    box.fill.fore_color.rgb = RGBColor(0, 0, 128)

    assert read(deck) == ["Seen"]
