"""The formats that are read.

To add one, write a function from a file's bytes to its `Contents` in `readers/`, and give it a line
in `FORMATS`. If it is not text, give it a kind that `_kind_of` can tell from its bytes. Folders,
the command line and the page all take their formats from there.
"""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath
from typing import NamedTuple

from aurora_cot.core.errors import MissingExtra
from aurora_cot.documents import limits
from aurora_cot.documents.blocks import Contents
from aurora_cot.documents.limits import Unreadable

TEXT, PDF, PICTURE = "text", "a PDF", "a picture"
WORD, EXCEL, SLIDES = "a Word file", "an Excel workbook", "a PowerPoint file"


class Format(NamedTuple):
    suffixes: str
    reader: str
    """A function in `readers`. It is imported when a file first needs it."""
    kind: str = TEXT
    """What `_kind_of` must say of the file's bytes."""
    largest: int = limits.LARGEST_FILE


FORMATS = [
    Format(".txt .rst", "plain.read_text", largest=limits.LARGEST_TEXT),
    Format(".md .markdown .mdx", "markdown.read_markdown", largest=limits.LARGEST_TEXT),
    Format(".html .htm", "html.read_html", largest=limits.LARGEST_TEXT),
    Format(".csv .tsv", "delimited.read_csv", largest=limits.LARGEST_TEXT),
    Format(".json .jsonl .ndjson", "records.read_json", largest=limits.LARGEST_TEXT),
    Format(".eml", "mail.read_email"),
    Format(".xlsx .xlsm", "excel.read_excel", EXCEL),
    Format(".docx", "word.read_word", WORD),
    Format(".pptx", "slides.read_slides", SLIDES),
    Format(".pdf", "pdf.read_pdf", PDF),
    Format(".png .jpg .jpeg .tif .tiff .webp .bmp", "pdf.read_picture", PICTURE),
]

_BY_SUFFIX = {suffix: known for known in FORMATS for suffix in known.suffixes.split()}
SUFFIXES = tuple(_BY_SUFFIX)
NOT_READ = "this format is not read; save it as PDF, docx, xlsx, pptx, HTML or text"
LOCKED = "it is protected by a password; save a copy without one"
CUT_OFF = "it is cut off before its end; copy or download it again"

_ZIP = b"PK\3\4"
_OFFICE = {"word": WORD, "xl": EXCEL, "ppt": SLIDES}
_OLD_OFFICE = "an Office file of the old kind (.doc, .xls or .ppt)"
_SIGNATURES = {
    (b"\xff\xd8\xff", b"\x89PNG", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): PICTURE,
    (b"\xd0\xcf\x11\xe0",): _OLD_OFFICE,
    (b"{\\rtf",): "an RTF file",
    (b"%PDF-",): PDF,
}


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def format_of(name: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    if suffix not in _BY_SUFFIX:
        raise Unreadable(NOT_READ)
    if (known := _BY_SUFFIX[suffix]).kind == PICTURE and not has_ocr():
        raise MissingExtra("Reading a picture", "ocr")
    return known


def parse(known: Format, content: bytes) -> Contents:
    """The blocks as their reader gives them. Raises Unreadable, with the true cause."""
    limits.check_size(len(content), known.largest)
    module, function = known.reader.split(".")
    reader = getattr(import_module(f"{__package__}.readers.{module}"), function)
    with true_causes():
        check_kind(content, known.kind)
        if content.startswith(_ZIP):
            limits.check_unpacked(content, limits.LARGEST_FILE)
            limits.check_markup(limits.xml_in(content))
        contents: Contents = reader(content)
    return contents


@contextmanager
def true_causes() -> Iterator[None]:
    """Words whatever a library raises on a file as Unreadable."""
    try:
        yield
    except (Unreadable, MissingExtra):
        raise
    except RecursionError as error:
        raise Unreadable("it is nested too deeply; flatten it") from error
    except MemoryError as error:
        raise Unreadable("there is too little memory to read it; split it") from error
    except Exception as error:  # parsers raise all kinds on a broken file
        raise Unreadable("it is damaged; save it again from the program that made it") from error


def check_kind(content: bytes, wanted: str) -> None:
    """Refuses a file that is empty, cut off, locked or not what its name says."""
    if not content:
        raise Unreadable("it is empty")
    kind = _kind_of(content)
    if kind == _OLD_OFFICE and "EncryptedPackage".encode("utf-16-le") in content:
        raise Unreadable(LOCKED)
    if kind == wanted or (wanted == PDF and b"%PDF-" in content[:1024]):
        return
    if kind != TEXT:
        raise Unreadable(f"it is {kind}, not {wanted}; rename it, or save it as {wanted}")
    if b"<html" in content[:1024].lower():
        raise Unreadable(f"it is a web page, not {wanted}; download it again, or rename it")
    if content[:1024].decode(errors="replace").translate({9: "", 10: "", 13: ""}).isprintable():
        raise Unreadable(f"it holds only text, so it is damaged or is not {wanted}")
    raise Unreadable(f"it is damaged, or is not {wanted}")


def _kind_of(content: bytes) -> str:
    if content.startswith(_ZIP):
        if not zipfile.is_zipfile(io.BytesIO(content)):
            raise Unreadable(CUT_OFF)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            folders = {name.partition("/")[0] for name in archive.namelist()}
        return next((_OFFICE[name] for name in _OFFICE if name in folders), "a zip archive")
    if content[8:12] == b"WEBP" or (content[:2], content[6:10]) == (b"BM", bytes(4)):
        return PICTURE
    return next((kind for starts, kind in _SIGNATURES.items() if content.startswith(starts)), TEXT)
