r"""LaTeX as readable text that means the same: \frac{\sqrt{3}}{2x} becomes √3/(2x).

Every repeat in these patterns is bounded, which keeps their time linear.
"""

import re

_MAX_NESTING = 8

_SYMBOLS = {
    **{"times": "×", "cdot": "×", "div": "÷", "pm": "±", "mp": "∓", "approx": "≈", "infty": "∞"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">"},
    **{"cup": "∪", "cap": "∩", "in": "∈", "emptyset": "∅", "varnothing": "∅", "euro": "€"},
    **{"pi": "π", "theta": "θ", "alpha": "α", "beta": "β", "lambda": "λ", "phi": "φ", "mu": "μ"},
    **{"omega": "ω", "degree": "°", "lvert": "|", "rvert": "|", "langle": "(", "rangle": ")"},
    **dict.fromkeys(("quad", "qquad"), " "),
    **dict.fromkeys(("dots", "ldots", "cdots"), "…"),
    **dict.fromkeys(("left", "right", "displaystyle", "big", "bigl", "bigr", "Big"), ""),
    **{name: f" {name}" for name in ("sin", "cos", "tan", "cot", "sec", "csc", "log", "ln", "exp")},
    **{name: f" {name}" for name in ("arcsin", "arccos", "arctan")},
}
_COMMAND = re.compile(r"\b[A-Z]:\\\S{0,260}|\\([a-zA-Z]{2,12})")  # a Windows path holds none
_DEGREES = re.compile(r"\^ ?(?:\\circ|\{\\circ\})")
# A comma in a number, a space, and marks that leave nothing
_SPACING = re.compile(r"(\{,\}|,\\! ?)|(?<=\d)\\,(?=\d{3})|(\\[ ,;:])|\\[()\[\]!]|\$\$")
_ARGUMENT = r" ?(\{[^{}]{0,200}\}|[^\s{}\\\[])"
_MATRIX = re.compile(r"\\begin\{[pb]?matrix\}(.{0,600}?)\\end\{[pb]?matrix\}", re.DOTALL)
_STYLE = re.compile(
    r"\\(?:(?:text|math|operatorname)[a-z]{0,6}|mbox|boldsymbol) ?\{([^{}]{0,400})\}"
)
_FRACTION = re.compile(rf"\\[cdt]?frac{_ARGUMENT}{_ARGUMENT}")
_ROOT = re.compile(rf"\\sqrt(?:\[(\w{{1,3}})\])?{_ARGUMENT}")
_SCRIPT = re.compile(r"([\^_]) ?\{([^{}]{1,200})\}")
_ATOM = re.compile(r"√?(?:\d[\d.,]*|[^\W\d])|\([^()]*\)")

_BOX = r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,80}\}){0,500})\}"
_BETWEEN_BOXES = (
    r"(?:(?=[^\n]{0,30}?(?:[,;，、或和]|\b(?:or|and|oder|und|[oy])\b))[^.:\n{}]{1,40}?"
    r"|[\s$]{0,9}(?:or|and|\([b-e]\))[\s$]{0,9}(?:[a-z] ?= ?)?)"
)
_BOXES = re.compile(rf"(\b[a-zA-Z] ?= ?|\(a\) )?{_BOX}((?:{_BETWEEN_BOXES}{_BOX}){{0,9}})")
_GOES_ON = re.compile(r"\b(?:so|thus|therefore|hence|then|which|answer|is|gives?|get)\b")


def as_text(text: str) -> str:
    r"""What \boxed holds becomes a line "Answer: ..."."""
    if "\\" not in text and "{" not in text:
        return text
    text = _MATRIX.sub(_matrix, text)
    text = _COMMAND.sub(lambda name: _SYMBOLS.get(name[1], name[0]), _DEGREES.sub("°", text))
    text = _SPACING.sub(lambda mark: "," if mark[1] else " " * bool(mark[2]), text)
    # A set's braces are hidden while those that group are worked through, from the inside out.
    text = text.replace(r"\{", "⦃").replace(r"\}", "⦄")
    for _ in range(_MAX_NESTING):
        before = text
        text = _SCRIPT.sub(_script, _ROOT.sub(_root, _STYLE.sub(_unstyled, text)))
        text = _FRACTION.sub(_fraction, text)
        if text == before:
            break
    return _BOXES.sub(_answer_line, text).replace("⦃", "{").replace("⦄", "}")


def _matrix(matrix: re.Match[str]) -> str:
    rows = [row.split("&") for row in matrix[1].split("\\\\") if row.strip()]
    lines = [", ".join(cell.strip() for cell in row) for row in rows]
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return f"({', '.join(lines)})"
    return f"[{', '.join(f'[{line}]' for line in lines)}]"


def _unstyled(styled: re.Match[str]) -> str:
    follows_a_group = styled.string.endswith("}", 0, styled.start())
    return " " * follows_a_group + styled[1]


def _inside(argument: str) -> str:
    return argument.removeprefix("{").removesuffix("}").strip()


def _bracketed(term: str) -> str:
    return term if _ATOM.fullmatch(term) else f"({term})"


def _root(root: re.Match[str]) -> str:
    radicand = _bracketed(_inside(root[2]))
    return f"({radicand}^(1/{root[1]}))" if root[1] else f"√{radicand}"


def _script(script: re.Match[str]) -> str:
    term = script[2].strip()
    return script[1] + (term if term.removeprefix("-").isdigit() else _bracketed(term))


def _fraction(fraction: re.Match[str]) -> str:
    above, below = _inside(fraction[1]), _inside(fraction[2])
    if set(above.removeprefix("-")) & set("-+±/ "):
        above = _bracketed(above)
    text = f"{above}/{_bracketed(below)}"
    before = fraction.string[max(fraction.start() - 2, 0) : fraction.start()]
    after = fraction.string[fraction.end() : fraction.end() + 1]
    if (
        before.rstrip().endswith(("^", "/", "÷"))
        or after.islower()
        or after.isupper()
        or after in ("(", "√", "^")
    ):
        return f"({text})"
    return f" {text}" if before[-1:].isalnum() else text


def _answer_line(boxes: re.Match[str]) -> str:
    """Boxes that one sentence joins are the parts of one answer."""
    name, first, others = boxes[1] or "", boxes[2], boxes[3]
    pieces = re.split(_BOX, others)
    contents = [first, *pieces[1::2]]
    if len(set(contents)) == 1 or _GOES_ON.search(" ".join(pieces[::2])):
        before, answer = name, contents[-1]
    else:
        pieces[::2] = [between.replace("$", "").removesuffix("\\") for between in pieces[::2]]
        before, answer = "", name + first + "".join(pieces)
    answer = " ".join(answer.split())
    # The full stop shows that the mark before it is a factorial's.
    return f"{before}\nAnswer: {answer}{'.' * answer.endswith('!')}\n"
