"""Small PDF and Word files, built in memory."""

import io
import zipfile

from pypdf import PdfReader, PdfWriter

from aurora_cot.documents import read_document

_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)


def lines(name, content):
    """The lines of all of a file's passages."""
    document = read_document(name, content.encode() if isinstance(content, str) else content)
    return [line for passage in document.passages for line in passage["text"].splitlines()]


def text(x, y, words, size=10, bold=False):
    """Courier, so that each character is 0.6 of the size wide. `y` is from the page's top."""
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{'B' if bold else 'F'} {size} Tf {x} {800 - y} Td ({escaped}) Tj ET "


def column(x, y, *texts, **style):
    return "".join(text(x, y + 12 * n, words, **style) for n, words in enumerate(texts))


def rule(x, y, to_x, to_y):
    return f"{x} {800 - y} m {to_x} {800 - to_y} l S "


def table(y, rows, *, ruled=False, height=30):
    """A cell is 150 wide, and a line break in it wraps."""
    drawn = "".join(
        column(55 + 150 * across, y + height * down + 12, *cell.split("\n"))
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
    )
    xs = [50 + 150 * n for n in range(len(rows[0]) + 1)]
    ys = [y + height * n for n in range(len(rows) + 1)]
    grid = [rule(x, y, x, ys[-1]) for x in xs] + [rule(50, at, xs[-1], at) for at in ys]
    return drawn + "".join(grid) * ruled


def box(x, y, width, height, colour="1 g"):
    return f"q {colour} {x} {800 - y - height} {width} {height} re f Q "


def picture(x, y, width, height, shades="a"):
    """Upright stripes, each as light as its character's code."""
    image = f"BI /W {len(shades)} /H 1 /BPC 8 /CS /G ID {shades} EI"
    return f"q {width} 0 0 {height} {x} {800 - y - height} cm {image} Q "


def pdf(*pages, annotations="", letters="", **encryption):
    """Each page is what is drawn on it. The codes from "A" on stand for `letters`."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"
    if letters:
        font = font.replace(">>", f"/ToUnicode {3 + 2 * len(pages)} 0 R>>")
    fonts = f"/Font<</F{font.format('Courier')}/B{font.format('Courier-Bold')}>>"
    resources = f"<<{fonts}/ExtGState<</Half<</ca 0.4>>/Clear<</ca 0>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for drawn in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{resources}"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    pairs = " ".join(f"<{65 + n:02X}> <{ord(letter):04X}>" for n, letter in enumerate(letters))
    mapping = f"{len(letters)} beginbfchar {pairs} endbfchar"
    objects.append(f"<</Length {len(mapping)}>>\nstream\n{mapping}\nendstream")
    body, places = "%PDF-1.4\n", ""
    for number, written in enumerate(objects, start=1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{written}\nendobj\n"
    content = (
        f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{places}"
        f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    ).encode("cp1252")
    if not encryption:
        return content
    writer, locked = PdfWriter(clone_from=PdfReader(io.BytesIO(content))), io.BytesIO()
    writer.encrypt(**encryption)
    writer.write(locked)
    return locked.getvalue()


def write_pdf(path, *pages, password=None):
    encryption = {"user_password": password} if password else {}
    path.write_bytes(pdf(*(text(50, 200, words) for words in pages), **encryption))


def run(words, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(content, properties=""):
    """Of some words, or of runs."""
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def word_table(rows):
    cells = ["".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows]
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def docx(body, **parts):
    """A part's id is its name."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>")
    return packed.getvalue()


def write_docx(path, heading, words, rows=()):
    title = paragraph(heading, '<w:pStyle w:val="Heading1"/>')
    path.write_bytes(docx(title + paragraph(words) + word_table(rows)))
