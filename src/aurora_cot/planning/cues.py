"""What a question's wording shows about how best to answer it, whatever its type."""

import re

from aurora_cot.answers import offered_options, parse_choices
from aurora_cot.text.numerals import in_digits

_EDGE = 1500  # what is asked stands near the start or the end, around any pasted material
_POOL_WORDS, _POOL_NUMBERS = 40, 3

_QUANTITY = re.compile(
    r"\b(?:how (?:many|much|long|far|old|fast)|calculate|compute|evaluate|solve|total|sum|product"
    r"|average|remainder|percent(?:age)?|what (?:is the )?(?:date|day|time))\b"
    r"|\d ?[+*/×÷^=] ?[-(\d]|\d - [-(\d]",
    re.IGNORECASE,
)
_UNKNOWN = re.compile(r"\$[a-zA-Z]\$|(?<![a-zA-Z\\'’])[a-z](?:\^|\([a-z\d]\)| ?[+=] )")
# Work that a model does badly in its head, and a program does exactly.
_MECHANICAL = re.compile(
    r"\b(?:sort|alphabeti[sz]e|reverse|count)\b[^.?]{0,60}\b(?:words?|letters?|list|numbers|these"
    r"|following|string)\b|\bhow many (?:times does|letters|words|characters|vowels|digits|\w's)\b"
    r"|\bhow many (?:days|weeks)\b[^.?]{0,30}\b(?:between|from|until)\b[^?]*\d"
    r"|\bday of the week\b[^?]*\d"
    r"|\b(?:true|false) (?:and|or) (?:not )?\(? ?(?:true|false) (?:is|and|or)"
    r"|\d[\d,.]{2,} ?[*/×÷^] ?\d{2}|(?:[-+*] \(*-?\d+\)* ){4}",
    re.IGNORECASE,
)
# One quantity given by way of another, or mathematical notation.
_MANY_STEPS = re.compile(
    r"\b(?:twice|half|times) (?:as|the|of|more|that)\b|\d ?(?:%|percent\b)|\d/\d|\\[a-z]|\^"
    r"|\d \w* ?(?:more|less|fewer|older|younger)\b[^.?]{0,20}\bthan\b",
    re.IGNORECASE,
)
_POINTS_AT_TEXT = re.compile(
    r"\b(?:this|these|the following|below|above)\b[^.?:]{0,60}:\s*\S.{15}|```", re.I | re.DOTALL
)
_ORDER_THEN_TEXT = re.compile(r"(?i)\s*[^\n?]{0,100}\b(?:this|these|following|below)\b.*\n\s*\S")
_ONE_QUESTION = re.compile(r'(?i)(?:wh|how|is |are |do|can |should )[^.?!\n"“]{1,200}\?')
_MAKES_SOMETHING = re.compile(
    r"(?:^|[.?!] )(?:please |(?:can|could|would) you (?:please )?)?(?:(?:re)?write(?! down)|compose"
    r"|draft|invent|imagine|pretend|brainstorm|translate|rephrase|proofread|implement|refactor"
    r"|debug|tell me an? (?:joke|story)|schreibe?|übersetze?|escribe|traduce)\b"
    r"|^请?(?:帮我)?(?:写|翻译)",
    re.IGNORECASE,
)
_ENGLISH = re.compile(
    r"the|is|are|were|of|and|how|what|who|when|where|which|why|to|it|for|with|does|did|this|that"
    r"|you|can|if|from|by|not|many|much|have|find|than|there|would|could"
)


def gives_operands(question: str) -> bool:
    return _count_numbers(question) > 1


def is_calculation(question: str) -> bool:
    """Algebra is not one: the sandbox has no library for it."""
    asked = _edges(question)
    return bool(_QUANTITY.search(asked)) and not _UNKNOWN.search(asked) and gives_operands(question)


def is_mechanical(question: str) -> bool:
    """Sorting, counting, spans of days, long sums and the like."""
    return bool(_MECHANICAL.search(_edges(question)))


def is_involved(question: str) -> bool:
    """Whether it needs more than the sentence or two of reasoning that a built-in pool shows."""
    if len(question.split()) > _POOL_WORDS or _MANY_STEPS.search(question):
        return True
    return _count_numbers(question) > _POOL_NUMBERS


def carries_context(question: str) -> bool:
    """Whether it holds the text that it asks about, such as a pasted email or a ticket to label."""
    stem, choices = parse_choices(question)
    pasted = len(stem) > 80 and (stem.strip().count("\n") > 1 or len(stem) > 600)
    if not choices and offered_options(question):
        # "Which is older: Rome or Athens?" has options, but nothing to put them on.
        return not _ONE_QUESTION.fullmatch(stem.strip())
    return bool(pasted or _POINTS_AT_TEXT.search(_edges(stem)))


def holds_its_text(question: str) -> bool:
    """Also when the text is one short line, under an order such as "Log this request."."""
    return carries_context(question) or bool(_ORDER_THEN_TEXT.match(question))


def sets_a_scene(question: str) -> bool:
    """One remark and a question, as "I am ill. Whom do I call?": too little to be a puzzle."""
    *remarks, asked = re.split(r"(?<=[.!])\s+", question.strip())
    premises = sum(len(remark.split()) > 2 for remark in remarks)
    to_work_on = (
        is_involved(question)
        or is_mechanical(question)
        or _UNKNOWN.search(question)
        or _count_numbers(question) + bool(_QUANTITY.search(asked)) > 1
    )
    return bool(remarks) and premises <= 1 and asked.endswith("?") and not to_work_on


def asks_to_make(question: str) -> bool:
    """A poem, a translation or a program is in no source."""
    # "Debug logs are kept for how long?" opens like an order, but ends as a question.
    order = _MAKES_SOMETHING.search(_edges(question))
    return order is not None and ("you" in order[0].lower() or not question.rstrip().endswith("?"))


def is_foreign(question: str) -> bool:
    """Whether it seems not to be in English. Erring costs only a sentence more of prompt."""
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"\\[a-z]+", " ", _edges(question).lower()))
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    accented = any(not word.isascii() for word in words)
    return (accented or len(words) > 5) and english <= 0.04 * len(words)


def _count_numbers(question: str) -> int:
    """Those in codes such as X200 or XK-204 do not count."""
    return len(re.findall(r"(?<![\w.,])(?<![^\W\d]-)\d", in_digits(question)))


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
