"""A result in words for a person. The terminal, the page and the downloads all read `Summary`."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
