"""What is being asked: the one place that judges it from a question's wording.

`Wording` holds what code can tell exactly, which the type classifier learns from. The functions
below it steer the plan whatever the type, which may have been given.
"""

import re
from functools import cached_property, lru_cache

from aurora_cot.answers import offered_options, parse_choices
from aurora_cot.text.languages import language_of
from aurora_cot.text.numerals import in_digits
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import STOP_WORDS, term_set, words

AUXILIARIES = frozenset(
    """am are can could did do does had has have is may might must shall should was were will
    would""".split()  # noqa: SIM905
)
WH_WORDS = frozenset({"who", "whom", "whose", "what", "when", "where", "which", "why", "how"})

_EDGE = 1500  # what is asked stands near the start or the end, around any pasted material
_POOL_WORDS, _POOL_NUMBERS = 40, 3

_NUMBER = re.compile(r"(?<![\w.,])(?<![^\W\d]-)\d")  # not in a code such as X200 or XK-204
_YEAR_OR_ORDINAL = re.compile(
    r"(?<![$€£\d.,])\b(?:19|20)\d\d\b(?![.,]\d| [a-z]+s\b| ?[-+*/x] )|\b\d+(?:st|nd|rd|th|0s)\b"
)
_UNKNOWN = re.compile(r"\$[a-zA-Z]\$|(?<![a-zA-Z\\'’])[a-z](?:\^|\([a-z\d]\)| ?[+=] )")
_NOTATION = re.compile(r"\\[a-z]{2}|\^|\$[a-z(-][^$]*\$|\$\d[^$ ]*\$|\b\d*[b-z] ?[=<>+] ?[-\d(a-z]")
_EITHER = re.compile(r"(?i)(?<!\byes)(?<!\btrue) or (?!not\b|more\b|less\b)")

_QUANTITY = re.compile(
    r"\b(?:how (?:many|much|long|far|old|fast)|calculate|compute|evaluate|solve|total|sum|product"
    r"|average|remainder|percent(?:age)?|what (?:is the )?(?:date|day|time))\b"
    r"|\d ?[+*/×÷^=] ?[-(\d]|\d - [-(\d]",
    re.IGNORECASE,
)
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
_ON_WHOLE_TEXTS = re.compile(
    r"""\b(?:summar(?:i[sz]e|y|ies)|sum\ up|overview|outline|tl;?dr|gist|recap|synopsis
    | (?:key|main)\ (?:points?|ideas?|findings|takeaways|themes|topics)
    | compare|comparison|contrast|differ|differences?\ between|changed\ between
    | translate|proofread|(?:^|please\ )review)\b
    | ^what(?:'s|\ is|\ are)\ (?=.{1,80}\babout\W*$)""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTING = re.compile(
    r"\b(?:this|these|those|both|attached|uploaded|following)(?: (?:two|three|attached))? (\w+)",
    re.IGNORECASE,
)
_MANNER = re.compile(
    r"\b(?:in|into|as) (?:[\w-]+ ){0,3}(?:words|sentences?|paragraphs?|lines?|bullets?|points|list"
    r"|table|terms|English|French|German|Spanish|Italian|Chinese)\b",
    re.IGNORECASE,
)
_GENERIC = """give write make provide short brief briefly quick two three all everything whole
    entire attached document doc file folder text report article page paper version section
    chapter pdf docx md txt html xlsx pptx csv"""


class Wording:
    def __init__(self, question: str) -> None:
        text = question.strip()
        self.text = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
        self.sentences = sentences(self.text) or [self.text]
        self.questions = [each for each in self.sentences if each.endswith(("?", "？"))]
        self.asking = (self.questions or self.sentences)[-1]
        """The sentence that asks."""
        self.has_choices = bool(parse_choices(self.text)[1])
        self.has_options = self.has_choices or bool(offered_options(self.text))
        self.has_notation = bool(_NOTATION.search(self.text) or _UNKNOWN.search(self.text))
        in_figures = in_digits(self.text, language_of(self.text))
        self.numbers = len(_NUMBER.findall(in_figures))
        self.operands = len(_NUMBER.findall(_YEAR_OR_ORDINAL.sub("", in_figures)))
        self.operands += "twice" in in_figures
        """The numbers that may be there to calculate with."""

    @cached_property
    def is_polar(self) -> bool:
        """Whether it has the grammar of an English question that a yes or a no answers."""
        asking = self.asking.lower().replace("can't", "can").replace("n't", "")
        first, *later = (
            [word[0] for word in words(clause)] or [""] for clause in re.split("[,:;] ", asking)
        )
        # Not so "The mill, built in 1820, is now owned by whom?"
        goes_on = first[0] not in WH_WORDS - {"when"} and any(
            clause[0] in AUXILIARIES and {"what", "which", "whom"}.isdisjoint(clause)
            for clause in later
        )
        opens = first[0] in AUXILIARIES or asking.startswith("true or false")
        return (opens or goes_on) and not offers_a_choice(asking)


wording = lru_cache(maxsize=256)(Wording)


def offers_a_choice(question: str) -> bool:
    """As "tea or milk?" does, and "5 or more?" does not."""
    return bool(_EITHER.search(question))


def gives_operands(question: str) -> bool:
    return wording(question).numbers > 1


def is_calculation(question: str) -> bool:
    """Algebra is not one: the sandbox has no library for it."""
    asked = wording(question)
    return asked.numbers > 1 and bool(
        _QUANTITY.search(asked.text) and not _UNKNOWN.search(asked.text)
    )


def is_mechanical(question: str) -> bool:
    """Sorting, counting, spans of days, long sums and the like."""
    return bool(_MECHANICAL.search(wording(question).text))


def is_involved(question: str) -> bool:
    """Whether it needs more than the sentence or two of reasoning that a built-in pool shows."""
    if len(question.split()) > _POOL_WORDS or _MANY_STEPS.search(question):
        return True
    return wording(question).numbers > _POOL_NUMBERS


def carries_context(question: str) -> bool:
    """Whether it holds the text that it asks about, such as a pasted email or a ticket to label."""
    stem, choices = parse_choices(question)
    if not choices and offered_options(question):
        # "Which is older: Rome or Athens?" has options, but nothing to put them on.
        return not _ONE_QUESTION.fullmatch(stem)
    is_pasted = len(stem) > 600 or (len(stem) > 80 and stem.count("\n") > 1)
    return is_pasted or bool(_POINTS_AT_TEXT.search(stem))


def holds_its_text(question: str) -> bool:
    """Also when the text is one short line, under an order such as "Log this request."."""
    return carries_context(question) or bool(_ORDER_THEN_TEXT.match(question))


def sets_a_scene(question: str) -> bool:
    """One remark and a question, as "I am ill. Whom do I call?": too little to be a puzzle."""
    asked = wording(question)
    *remarks, last = asked.sentences
    premises = sum(len(remark.split()) > 2 for remark in remarks)
    to_work_on = (
        is_involved(question)
        or is_mechanical(question)
        or _UNKNOWN.search(question)
        or asked.numbers + bool(_QUANTITY.search(last)) > 1
    )
    return bool(remarks) and premises <= 1 and last.endswith("?") and not to_work_on


def asks_to_make(question: str) -> bool:
    """A poem, a translation or a program is in no source."""
    # "Debug logs are kept for how long?" opens like an order, but ends as a question.
    order = _MAKES_SOMETHING.search(wording(question).text)
    return order is not None and ("you" in order[0].lower() or not question.rstrip().endswith("?"))


def asks_for_whole(question: str) -> bool:
    """A summary, a comparison or the like, for which a few passages of a text will not do."""
    return bool(_ON_WHOLE_TEXTS.search(question))


def what_to_read(request: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms of such a request that may name a document, and those that surely name a topic."""
    named = term_set(_MANNER.sub(" ", _ON_WHOLE_TEXTS.sub(" ", request)))
    return named, named - term_set(" ".join([_GENERIC, *_POINTING.findall(request)]))


def is_foreign(question: str) -> bool:
    """Whether it seems not to be in English. Erring costs only a sentence more of prompt."""
    text = wording(question).text.lower()
    said = re.findall(r"(?<![\\\w])[^\W\d_]{2,}", text)
    # Most of the shortest words are other languages' too.
    english = sum(
        word in STOP_WORDS and (len(word) > 2 or word in ("is", "of", "to")) for word in said
    )
    shows_a_language = len(said) > 5 or not "".join(said).isascii()
    return shows_a_language and (english <= 0.04 * len(said) or language_of(text) == "de")
