"""Bytes into text."""

import re

from aurora_cot.documents.limits import Unreadable

_SURE_ENOUGH = 0.05
_STRAY_BYTES = 3
_DEBRIS = re.compile(r"\x1b\[[\d;]*m|[\x00\ufeff\u200b]|\A\s*```\w*$|^```\s*\Z", re.MULTILINE)


def decode(content: bytes, encoding: str | None = None) -> str:
    """With "\\n" for every line end. Raises Unreadable."""
    text = content.decode(encoding or _encoding(content), errors="replace")
    flaws = text.count("\0") + text.count("\ufffd") - content.count("\ufffd".encode())
    if flaws > (0 if encoding else min(_STRAY_BYTES, len(text) // 10)):
        raise Unreadable(f"it is damaged, or is not {encoding or 'plain'} text; save it as UTF-8")
    return text.removeprefix("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def without_debris(text: str) -> str:
    """Removes what copying from a page, a chat or a terminal leaves in a file."""
    return _DEBRIS.sub("", text).replace("\xa0", " ")


def _encoding(content: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(
        content,
        encoding_era=era,
        prefer_superset=True,
        max_bytes=len(content) or 1,
        exclude_encodings=["iso8859-15"],  # or the ½ of Windows would read as œ
    )
    # A lone £ or é tells no language, and the guess would then be a toss of a coin.
    return (found["encoding"] or "utf-8") if found["confidence"] >= _SURE_ENOUGH else "cp1252"
