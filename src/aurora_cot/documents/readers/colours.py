"""Whether text can be seen against what is behind it."""

Colour = tuple[int, ...] | None
"""Red, green and blue. None is one that cannot be told, such as a picture's."""

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
FAINTEST = 16
"""Of 255: colours that differ by no more than this look alike."""
SMALLEST_TYPE = 1.5
"""In points: text that is smaller is a speck."""


def from_hex(digits: str | None) -> Colour:
    try:
        return tuple(bytes.fromhex((digits or "")[-6:])) or None
    except ValueError:
        return None


def blends_in(text: Colour, behind: Colour) -> bool:
    if text is None or behind is None:
        return False
    return all(abs(a - b) <= FAINTEST for a, b in zip(text, behind, strict=False))
