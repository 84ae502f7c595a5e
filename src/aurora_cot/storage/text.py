"""Text from outside, made safe to store and send on."""

import re

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Without NULs, which Postgres refuses, or lone surrogates, which UTF-8 cannot carry."""
    return _UNSTORABLE.sub("\ufffd", text)
