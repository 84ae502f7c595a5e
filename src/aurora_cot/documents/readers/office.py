"""What the XML of Word and PowerPoint files has in common: alternatives and equations."""

import unicodedata
from typing import Any

Element = Any

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
}
_TERMS = ("num", "den", "e", "sup", "sub", "deg", "fName", "lim")
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; "}


def name_of(element: Element) -> str:
    """Its tag, without the namespace."""
    return str(element.tag).rpartition("}")[2]


def settle_alternatives(root: Element) -> None:
    """Newer content, such as an equation, comes with a poorer copy for older programs."""
    for both in reversed(list(root.iter("{*}AlternateContent"))):
        for child in list(both[0]) if len(both) else []:
            both.addprevious(child)
        both.getparent().remove(both)


def equation(element: Element) -> str:
    """In one line, as (a+b)/2 or x^2."""
    kind = name_of(element)
    if kind == "t":  # PowerPoint writes a variable as a mathematical italic, which nobody types
        letters = element.text or ""
        return "".join(unicodedata.normalize("NFKC", c) if c.isalpha() else c for c in letters)
    parts = [(name_of(child), equation(child)) for child in element if name_of(child) != "del"]
    parts = [(name, text) for name, text in parts if not name.endswith("Pr")]
    signs = {name_of(e): "".join(e.attrib.values()) for e in element.iterfind(f"{{*}}{kind}Pr/*")}
    terms = dict.fromkeys(_TERMS, "") | {name: _grouped(text) for name, text in parts}
    texts = [text for _, text in parts]
    if kind in _FORMS:
        form = _FORMS[kind].format_map(terms)
        beside = element.getnext() is not None and equation(element.getnext())[:1].isalnum()
        return f"({form})" if kind == "f" and beside else form + " " * beside
    if kind == "d":
        inner = signs.get("sepChr", ", ").join(texts)
        return f"{signs.get('begChr', '(')}{inner}{signs.get('endChr', ')')}"
    if kind == "nary":
        limits = "".join(sign + terms[n] for sign, n in (("_", "sub"), ("^", "sup")) if terms[n])
        return f"{signs.get('chr', '∫')}{limits} {terms['e']}"
    accent = {"acc": signs.get("chr", "\u0302"), "bar": "\u0305"}.get(kind, "")
    return _SEPARATORS.get(kind, "").join(texts) + accent


def _grouped(text: str) -> str:
    single = len(text) < 2 or text.isalpha() or text.replace(".", "").isdecimal()
    bracketed = text[:1] == "(" and text.find(")") == len(text) - 1
    return text if single or bracketed else f"({text})"
