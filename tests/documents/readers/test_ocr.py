import io

import pypdfium2
import pytest

from aurora_cot.core.errors import MissingExtra
from aurora_cot.documents import read_document
from tests.documents.files import column, pdf

WORDS = ["The deposit is $900.", "Keys are left with the warden."]


def scanned(kind, angle=0):
    page = pypdfium2.PdfDocument(pdf(column(50, 60, *WORDS)))[0]
    image = (
        page.render(3, crop=(20, 690, 340, 20))
        .to_pil()
        .rotate(angle, expand=True, fillcolor="white")
    )
    image.save(packed := io.BytesIO(), kind)
    return packed.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "angle", "location"),
    [("a.pdf", "PDF", 2, "page 1"), ("a.jpg", "JPEG", 90, None)],
)
def test_a_scan_or_a_photo_is_read_though_it_leans_or_lies_on_its_side(name, kind, angle, location):
    [passage] = read_document(name, scanned(kind, angle)).passages

    assert (passage["text"].split(), passage.get("location")) == (" ".join(WORDS).split(), location)


@pytest.mark.parametrize(("name", "kind"), [("a.pdf", "PDF"), ("a.png", "PNG")])
def test_without_the_extra_the_message_names_it(without_ocr, name, kind):
    with pytest.raises(MissingExtra, match=r"\[ocr\]"):
        read_document(name, scanned(kind))
