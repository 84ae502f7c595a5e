"""The XML parts of a Word file, and the properties that an element has through its style."""

import posixpath
from zipfile import ZipFile

from lxml import etree

from aurora_cot.documents.readers.office import Element, settle_alternatives

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W,
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R,
}
_DEEPEST_STYLE = 20


def value(element: Element | None, path: str, default: str = "") -> str:
    """Of a child, or of one further down, as "numPr/numId"."""
    found = None if element is None else element.find(W + path.replace("/", "/" + W))
    return default if found is None else str(found.get(W + "val", "true"))


def inherited(owners: list[Element], path: str) -> str:
    """The value in the first of these properties to have one: an element's, then its styles'."""
    return next(filter(None, (value(owner, path) for owner in owners)), "")


def is_on(setting: str) -> bool:
    return setting not in ("", "0", "false", "off")


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        main = self._relations("").get("officeDocument", "word/document.xml")
        self._paths = self._relations("") | self._relations(main)
        self.document = self._parse(main)
        self.styles = {s.get(W + "styleId"): s for s in self.part("styles").iter(W + "style")}

    def part(self, name: str) -> Element:
        """By its kind, such as "numbering", or by its id in the document. It may be empty."""
        return self._parse(self._paths.get(name, f"word/{name}.xml"))

    def lineage(self, style: str) -> list[Element]:
        """A style, then those that it is based on."""
        found: list[Element] = []
        while style in self.styles and len(found) < _DEEPEST_STYLE:
            found.append(self.styles[style])
            style = value(found[-1], "basedOn")
        return found

    def _parse(self, path: str) -> Element:
        xml = self._archive.read(path) if path in self._archive.NameToInfo else b"<absent/>"
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict, usual.strip("{}").encode())
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True))
        settle_alternatives(root)
        return root

    def _relations(self, path: str) -> dict[str, str]:
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in self._parse(listing)
            for key in (link.get("Id"), link.get("Type", "").rpartition("/")[2])
        }
