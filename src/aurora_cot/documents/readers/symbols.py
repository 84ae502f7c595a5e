"""Fonts such as Wingdings and Symbol, in which the code of a letter draws something else."""

from functools import lru_cache

_PRIVATE = 0xF000
_LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
# Codes, and what they draw. Of the pictures, only those that mean something in a form or a list.
_FONTS = {
    "Symbol": (_LATIN + "-@£¥¬®³´¶·¸¹º»ÆÎÖ×Þåò¢µ", _GREEK + "−≅≤∞←→≥×∂•÷≠≡≈∅∈√⋅⇒∑∫′∝"),
    "Wingdings2": ("£*OPQRST", "☐☐✗✓☒☑☒☒"),
    "Wingdings": ("o¨pqrxýþûüln§Øàèß", "☐☐□❑❒☒☒☑✗✓●■▪➢→→←"),
    "Webdings": ("acr", "✓☐✗"),
    "ZapfDingbats": ("345678lnopqr", "✓✔✕✖✗✘●■❏❐❑❒"),
}


def as_drawn(text: str, font: str, *, letters: bool = True) -> str:
    """Without `letters`, only the codes that Unicode leaves to private use are changed."""
    return text.translate(_table(font, letters))


@lru_cache(maxsize=256)
def _table(font: str, letters: bool) -> dict[int, str]:
    family = font.rpartition("+")[2].replace(" ", "").removesuffix("MT").removesuffix("-Regular")
    if family not in _FONTS:
        return {}
    drawn = {ord(code): shown for code, shown in zip(*_FONTS[family], strict=True)}
    private = {_PRIVATE + code: drawn.get(code, chr(code)) for code in range(32, 256)}
    if family != "Symbol":
        private = {_PRIVATE + code: drawn.get(code, "•") for code in range(33, 256)}
    return private | drawn if letters else private
