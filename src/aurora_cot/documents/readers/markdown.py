"""Markdown, as the HTML that it stands for."""

import re
from collections import defaultdict

from markdown_it import MarkdownIt

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import BREAK, Block, Contents
from aurora_cot.documents.decoding import decode
from aurora_cot.documents.readers.html import html_contents
from aurora_cot.documents.readers.plain import lines_of

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n(\w[\w -]*[:=].*?)\n\1 *(?:\n|\Z)", re.DOTALL)
_CODE_OR_TAG = re.compile(
    r"^ *```(?s:.*?)(?:```|\Z)|`[^`\n]+`"
    r"|<(/?)([a-zA-Z][\w-]*)(?=[\s/>])([^<>\n]{0,200}/>)?|<!--|-->|<[?!]",
    re.MULTILINE,
)
_NEED_NO_END = {"br", "col", "dd", "div", "dt", "hr", "img", "input", "li", "ol", "option", "p"}
_NEED_NO_END |= {"table", "tbody", "td", "th", "thead", "tr", "ul", "wbr"}
_NEVER_EMPTY = {"iframe", "script", "style", "textarea", "title"}
_LESS_THAN = "\ufde4"
_NOTE = re.compile(r"(^)?\[\^([\w-]+)\](?(1):)", re.MULTILINE)


def read_markdown(content: bytes) -> Contents:
    text, front = "\n".join(lines_of(decode(content))), ""
    if found := _FRONT_MATTER.match(text):
        text, front = text[found.end() :], found[2]
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = markdown.render(_with_footnotes(_without_stray_tags(text))).replace(_LESS_THAN, "&lt;")
    for opening in "<li>", "<li>\n<p>":
        for box, mark in ("[ ] ", marks.UNTICKED), ("[x] ", marks.TICKED), ("[X] ", marks.TICKED):
            page = page.replace(opening + box, f"{opening}{mark} ")
    return Contents([Block(front), BREAK, *html_contents(page).blocks], about=_stated(front))


def _stated(front_matter: str) -> dict[str, str]:
    """Its plain values, in YAML or TOML."""
    stated = {}
    for line in front_matter.splitlines():
        name, _, value = line.partition(min(":=", key=lambda sign: (line + sign).index(sign)))
        if name[:1].isalnum() and value.strip() not in ("|", ">", "|-", ">-"):
            name = "document_title" if name.strip().lower() == "title" else name.strip()
            stated[name] = value.strip().strip("\"'")
    return stated


def _without_stray_tags(text: str) -> str:
    """A tag that is never closed is a word, such as <name>. As a tag, it might hide the rest."""
    unclosed: dict[str, list[int]] = defaultdict(list)
    for found in _CODE_OR_TAG.finditer(text):
        name = (found[2] or found[0]).lower().replace("-->", "<!--")
        if found[1] or found[0] == "-->":
            del unclosed[name][-1:]
        elif found[3] and name not in _NEVER_EMPTY:
            continue
        elif found[0][0] == "<" and name not in _NEED_NO_END:
            unclosed[name].append(found.start())
    letters = list(text)
    for at in (at for places in unclosed.values() for at in places):
        letters[at] = _LESS_THAN
    return "".join(letters)


def _with_footnotes(text: str) -> str:
    """Only a label that has a note is a reference, since [^a-z] is also a pattern in code."""
    labels = {found[2] for found in _NOTE.finditer(text) if found[1] is not None}

    def raised(found: re.Match[str]) -> str:
        if found[1] is not None:
            return "\n" + marks.styled(found[2], rise=1)
        return marks.styled(f"({found[2]})", rise=1) if found[2] in labels else found[0]

    return _NOTE.sub(raised, text)
