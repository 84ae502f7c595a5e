"""An email: its headers, the body that a mail program shows, and its attachments."""

import email
import email.policy
from collections.abc import Iterator
from typing import Any

from aurora_cot.core.errors import MissingExtra
from aurora_cot.documents.blocks import BREAK, Block, Contents
from aurora_cot.documents.decoding import decode
from aurora_cot.documents.formats import format_of, parse
from aurora_cot.documents.limits import Unreadable, check_text
from aurora_cot.documents.readers.html import html_contents
from aurora_cot.documents.readers.plain import plain_blocks

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ABOVE_ALL_HEADINGS = -10_000


def read_email(content: bytes) -> Contents:
    message = email.message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
    )
    stated = {name: str(message[name]) for name in _HEADERS if message[name]}
    blocks = [Block("\n".join(f"{name}: {value}" for name, value in stated.items()))]
    problems, size = [], 0
    for part in _shown(message):
        is_message = part.get_content_type() == "message/rfc822"
        name = part.get_filename() or ("message.eml" if is_message else "")
        try:
            found, problem, _ = _contents(part, name)
        except (Unreadable, MissingExtra) as error:
            found, problem = [], str(error).rstrip(".")
        if name and found:
            blocks.append(Block(f"Attachment {name}", "heading", _ABOVE_ALL_HEADINGS))
        blocks += [BREAK, *found]
        problems += [f"in {name or 'its body'}, {problem}"] * bool(problem)
        check_text(size := size + sum(len(block.text) for block in found))
    about = {name.lower(): value for name, value in stated.items()}
    return Contents(blocks, "; ".join(problems), about)


def _shown(part: Any) -> Iterator[Any]:
    kind = part.get_content_type()
    if kind in ("multipart/alternative", "multipart/related"):
        yield from filter(None, [part.get_body(("html", "plain"))])
        yield from (inner for inner in part.walk() if inner.is_attachment())
    elif kind.startswith("multipart/"):
        for inner in part.iter_parts():
            yield from _shown(inner)
    elif not kind.endswith("-signature") and not (
        kind.startswith("image/") and part["Content-ID"] and not part.is_attachment()
    ):
        yield part


def _contents(part: Any, name: str) -> Contents:
    if part.is_multipart():
        return read_email(part.get_payload(0).as_bytes())
    content = part.get_payload(decode=True)
    if name:
        return parse(format_of(name), content)
    try:
        text = decode(content, part.get_content_charset())
    except (LookupError, Unreadable):  # mail programs often name the wrong one
        text = decode(content)
    is_html = part.get_content_subtype() == "html"
    return html_contents(text) if is_html else Contents(plain_blocks(text))
