"""What the type classifier sees of a question, and the evidence that each special type needs."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise

from aurora_cot.answers import offered_options, parse_choices
from aurora_cot.text.words import HAN

_EDGE = 1500  # what is asked stands near the start or the end, around any pasted material

_AUXILIARY = (
    r"(?:am|are|can|could|did|do|does|had|has|have|is|may|might|must|shall|should|was|were|will"
    r"|would)(?:n?'t)?"
)
_WH = r"(?:who|whom|whose|what|when|where|which|why|how)"
_POLITELY = (
    r"(?:(?:please|now|then|also|bitte|por favor),? |(?:can|could|would|will) you (?:please )?)*"
)


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_WRITE = _cue(
    rf"^{_POLITELY}(?:(?:re)?write|draft|compose|craft|create|generate|produce|design|develop|build"
    r"|implement|construct|devise|invent|outline|plan|propose|suggest|recommend|brainstorm|explain"
    r"|describe|discuss|elaborate|summari[sz]e|compare|contrast|analy[sz]e|assess|critique|review"
    r"|argue|justify|prove|teach|help|advise|translate|rephrase|paraphrase|edit|proofread|improve"
    r"|refactor|debug|fix|share|provide|pretend|imagine|act as|play|tell me (?:about|a|how|why)"
    r"|walk me|weigh up|consider both|give (?:me )?(?:an? |some )?(?:examples?|reasons|overview)"
    r"|(?:schreib|erklär|beschreib|übersetz|vergleich|erstell|verfass|erzähl|fass)e?|escribe"
    r"|explica\w*|explícame|resume|redacta|traduce|compara|crea)\b"
    r"|^请?(?:帮我|给我|为我)?(?:写|解释|总结|介绍|比较|翻译|描述|分析|设计)"
    r"|^\w+(?: on)? the (?:role|persona|part|character|voice) of\b"
)
_QUANTITY = _cue(
    r"\bhow (?:many|much|long|far|old|fast|tall|high|heavy|wide|deep|big)\b|\bwie ?viel|\bcuánt"
    r"|\bwie (?:lange?|weit|alt|hoch|groß|schnell|oft)\b|多少|几(?!点|号)|多[远长久大高重]"
    r"|\b(?:calculate|compute|work out|the total|berechne|anzahl|calcul[ae]|qué cantidad)\b|计算"
)
_HOW_MANY_WAYS = _cue(r"\b(?:how many|number of) (?:\w+ )?(?:ways|steps|examples)\b")
_LOOK_UP = _cue(
    r"(?:who|when (?:did|was|is|does)|where (?:did|was|is|does)|(?:what|which) (?:year|age|time)"
    r"|how (?:many|much|old)|what was|what.*\b(?:(?:19|20)\d\d|percentage|ratio)"
    r"|(?!how|why|what|which|if|given|in what).*\b(?:by|for|from|in|to|of) (?:which|what))"
    r"\b(?!.*\b(?:why|how|explain|describe)\b)"
)
# "Which river ...", "... starred which actor?" and the like ask for a name.
_NAMES_A_THING = _cue(
    rf"(?:^(?:\w+ )?(?:what|which)|(?<!,) (?:which|what)(?=[^,]*\?)) (?!{_AUXILIARY}\b)"
    r"(?!if|about|makes|happen|(?:exactly|else|i|you|we|it|to|an?|the)\b)\w"
)
_WANTS_MORE = _cue(
    r"\b(?:why|how|should|would|could|factors|lessons|effects|role (?:do|does|did|has)|and what)\b"
)
# "What did it connect?", "Whose is it?", "It is known as what?" and "What are two kinds ...?"
_ASKS_FOR_A_FACT = _cue(
    r"(?:^|, (?:but )?)(?:whose|where|what (?:\w+ ){0,3}?(?:did|were"
    r"|(?:is|are) (?:the )?(?:one|two|three|four|an example)))\b|(?<!,) wh(?:at|ich|om?)\?$"
    r"|\bdifference\b.*\b(?:amounts?|prices?|[A-Z]+\d\d|20\d\d)\b.*\band\b"
)
_INVITES_MORE = _cue(
    r"\b(?:why|how|should|i|we|you|my|our|main|key|best|causes|reasons|consequences|effects|lessons"
    r"|views|think|believe|argue|mean|like|ways|tips|pros|advantages|differences|and what)\b"
)
# What is asked for may be named late: "It was sold to which firm?", "..., was born in what year?"
_ASKS_LATE = _cue(
    rf"[,:;] {_AUXILIARY}\b.*?(?:\b(?:about|as|at|by|for|from|in|of|on|to|under|with) wh(?:at|ich)"
    r" (?!(?:an?|the|this|that|his|her|its|their|my|our|your|i|you|he|she|it|we|they|one|most|many"
    rf"|some|people|{_AUXILIARY})\b)| wh(?:at|om?|ich)\?$)"
)
# A title such as "Do Not Disturb" or "Will Hay" is followed by a verb of its own.
_OPENS_WITH_A_NAME = re.compile(
    rf"(?i:{_AUXILIARY})(?: (?:[A-Z\d]\S*|an?|the|of|to|in|on|and))* [A-Z\d]\S*"
    r" (?:is|was|are|were) "
)
_ALGEBRA = _cue(
    r"\\[a-z]{2,}|\^|\$[a-z(\\-][^$]*\$|\$\d[^$ ]*\$|\b\d*[b-z] ?[=<>+] ?[-\d(a-z]|\bin terms of\b"
    r"|\b(?:exact|simplest|radical|pi|coordinates|polynomial|equation|base \d+|ratio of"
    r"|radius|diameter|circumference|hypotenuse|diagonal|probability)\b"
)
_NOT_ONE_NUMBER = _cue(
    r"\b(?:of each|does each get|respectively|and (?:how|what|why|who|when|which|by how)"
    r"|what (?:time|day|date)|what are|explain|why|und (?:wie|wann|was))\b|\by ¿?(?:cuánt|qué)|各"
    r"|\bhow many \w+ and \w+\b(?!.*\b(?:total|together|altogether|in all|combined)\b)"
    r"|^(?:list|name|who|when|where|which|wer|wann|¿quién|¿cuándo)\b(?!.*\b(?:how|what|wie)\b)"
)
_NUMBER = _cue(
    r"\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|twenty"
    r"|thirty|forty|fifty|hundred|dozen|half|twice|double|triple|third|quarter|zwei|drei|vier|fünf"
    r"|doppelt|hälfte|dos|tres|cuatro|cinco|doble|mitad)\b|[两二三四五六七八九十半]"
)
# Years, dates, ordinals, codes and versions are nothing to calculate with.
_NO_OPERAND = re.compile(
    r"(?<![$€£\d.,])\b(?:19|20)\d\d\b(?![.,]\d| [a-z]+s\b| ?[-+*/x] )|\b\d+(?:st|nd|rd|th)\b"
    r"|\b(?:(?:Jan|Febr)uary|March|April|May|June|July|August|[A-Z][a-z]+ber) \d\d?\b"
    r"|\b[A-Z]+[-.]?\d+|\b(?:first|second|third|fourth)(?: and \w+)? quarter|\b\d+0s\b"
    r"|\b([A-Za-z]{4,}) \d[\d.]* (?:and|or|vs\.?|versus) \1 \d[\d.]*"
)
_OPERATION = _cue(
    r"[-+*/×÷%=$€£]|\b(?:x|plus|minus|times|divided?|multipl\w+|add|subtract|sum|product|average"
    r"|mean|percent\w*|half|squared?|root|round|difference|cost|price|speed|area|mal|por|más)\b"
)
_ON_LETTERS = _cue(
    r"\b(?:first|second|third|fourth|fifth|last|final|middle|end\w*|start\w*|begin\w*|open\w*"
    r"|clos\w+|each|every|join\w*|concatenat\w+|remov\w+|drop|delete|replac\w+|swap|sort|spell\w*"
    r"|backwards?|revers\w+|initials?|vowels?|consonants?|alphabet\w*)\b"
)
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff\u3040-\u30ff\uac00-\ud7af]{2}")
_HOW_TO_REPLY = _cue(r"(?:please )?(?:answer|reply|respond|be brief|keep it|thanks?|hi|hello)\b")
_TURNS = _cue(r"\b(?:flip|turn|toggl|switch|swap|press|tap|click|revers|heads|tails)")
_CHAT = _cue(
    r"\b(?:hello|hi|hey|howdy|yo|greetings|good|morning|thanks?|thx|cheers|ok|okay|great|perfect"
    r"|nice|cool|bye|goodbye|sorry|mind|lol|test|going|up|there|you|your|i|hallo|guten|danke"
    r"|tschüss|du|dir|hola|buen[oa]s|gracias|adiós|eres|estás|bonjour|salut|merci|ciao)\b"
    r"|[你您谢]|再见|上好"
)
_CUES: Mapping[str, re.Pattern[str]] = {
    "algebra": _ALGEBRA,
    "code": _cue(r"```|\b(?:function|script|program|python|javascript|sql|html|regex|algorithm)\b"),
    "layout": _cue(
        r"\b(?:json|csv|yaml|markdown|table|format|bullet|paragraphs?|essay|words or)\b"
    ),
    "role": _cue(r"\b(?:role|persona|character|pretend|yourself|(?:you are|you're|as) an? )"),
    "open-ended": _cue(
        r"\b(?:explain|examples?|ways|tips|advice|ideas|steps|pros|differences?|implications"
        r"|influenced?|impact|strategies|approach|in detail|benefits|drawbacks|advantages"
        r"|and why|what should (?:i|we)|wrong with|wie funktionier\w+|cómo funciona\w*"
        r"|how (?:do|does|can|should|would|might|ha[sv]e?))\b"
    ),
    "task": _cue(
        r"^(?:complete|finish|sort|order|arrange|count|convert|solve|find|compute|simplify|reverse"
        r"|fill|classify|label|decode|pick|choose|select|determine|name)\b"
    ),
    "letter": _cue(r"\b(?:dear|regards|subject:|from:|hi \w+,|thanks,)"),
}


class Question:
    def __init__(self, text: str) -> None:
        text = text.strip()
        self.text = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
        pieces = re.split(
            r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!Inc\.)\s+|(?<=[。？！])|\n", self.text
        )
        self.sentences = [piece.strip() for piece in pieces if piece.strip()] or [""]
        self.questions = [each for each in self.sentences if each.endswith(("?", "？"))]
        self.asking = (self.questions or self.sentences)[-1]
        self.numbers = len(_NUMBER.findall(_NO_OPERAND.sub("", self.text)))

    @cached_property
    def has_options(self) -> bool:
        return bool(offered_options(self.text))

    @cached_property
    def asks_for_writing(self) -> bool:
        return any(_WRITE.match(sentence) for sentence in self.sentences)

    def asks_for_a_choice(self) -> bool:
        """Not so a list of tasks, of parts to answer, or of texts to work on."""
        stem, choices = parse_choices(self.text)
        if not choices or re.search(
            r"(?i)all that apply|^for each\b|(?:select|choose) (?:two|three|all)", stem
        ):
            return False
        if re.search(r"(?i)\b(?:choices|options):", self.text):
            return True
        tasks = sum(bool(re.match(rf"(?i){_WH}\b.*\?|find ", text)) for text in choices.values())
        has_parts = tasks > 1 and not re.search(r"(?i)\bwhich\b", stem)
        wants_more = _CUES["layout"].search(stem) or re.search(
            r" and (?:provide|give|explain)", stem
        )
        return not (has_parts or wants_more or self.asks_for_writing)

    def may_want_a_long_answer(self) -> bool:
        """Unless it asks for writing, a choice, a sum or a fact to look up does not."""
        is_a_sum = self.asks_for_a_number() and self.numbers > 1 and _QUANTITY.search(self.asking)
        has_a_heading = re.search(r"(?i)\b(?:choices|options):", self.text)
        if self.has_options and has_a_heading:
            return False
        if is_a_sum and self.asking == self.sentences[-1] and not _WRITE.match(self.sentences[0]):
            return bool(_WRITE.match(self.asking))
        wants_more = _WANTS_MORE.search(self.text) or _CUES["open-ended"].search(self.text)
        wants_a_name = _NAMES_A_THING.search(self.text) and not wants_more
        wants_a_fact = _ASKS_FOR_A_FACT.search(self.text) and not _INVITES_MORE.search(self.text)
        is_a_look_up = len(self.sentences) == 1 and (
            _LOOK_UP.match(self.text) or wants_a_name or wants_a_fact
        )
        counts = len(self.questions) == 1 and self.numbers > 1 and _HOW_MANY_WAYS.search(self.text)
        is_short = is_a_sum or counts or is_a_look_up or self.asks_for_a_choice()
        return self.asks_for_writing or not is_short

    def asks_whether(self) -> bool:
        """A question that a yes or a no answers in full."""
        asking = self.asking.lower()
        polar = re.search(rf"^(?:true or false|{_AUXILIARY})\b|[,:;] {_AUXILIARY}\b", asking)
        wants_more = re.search(
            rf"(?:^|, |\band ){_WH}\b(?![^,]*, {_AUXILIARY}\b)|\bif so\b|\b(?:name|word|term) for\b"
            r"|\byou (?:please|tell|know)\b|\b(?:me|us|my)\b.*\b(?:list|name|example)"
            r"|^\w+ you (?:give|list|name|show|work)\b",
            asking,
        )
        either = re.search(r"(?<!\byes)(?<!\btrue) or (?!not\b|more\b|less\b)", asking)
        is_alone = len(self.questions) <= 1 and not (self.has_options or self.asks_for_writing)
        is_a_wh = _ASKS_LATE.search(self.asking) or (
            _OPENS_WITH_A_NAME.match(self.asking) and re.search(rf"\b{_WH}\b", asking)
        )
        return bool(polar) and is_alone and not (wants_more or either or is_a_wh)

    def asks_for_a_number(self) -> bool:
        """One number, to be worked out from those that the question gives."""
        is_alone = len(self.questions) <= 1 and not self.has_options
        is_plain = not (_ALGEBRA.search(self.text) or _NOT_ONE_NUMBER.search(self.asking))
        wants_a_name = re.search(
            r"(?i)\b(?:which|who|name)\b|^what (?![wi]|d[io]|perc|fra|num)", self.asking
        )
        if wants_a_name and not _QUANTITY.search(self.asking):
            return False
        is_a_query = len(self.sentences) == 1 and self.text.isascii() and self.text.islower()
        if is_a_query and not (_QUANTITY.search(self.text) or _OPERATION.search(self.text)):
            return False
        is_a_story = len(self.sentences) > 1 and _QUANTITY.search(self.asking)
        return is_alone and is_plain and self.numbers >= (1 if is_a_story else 2)

    def asks_for_letters(self) -> bool:
        about_letters = re.search(
            r"(?<![-\w])(?:letters?|characters?|initials?|vowels?|consonants?|[Ss]pell\w*"
            r"|backwards?|[Rr]evers\w+)\b",
            self.text,
        )
        is_other = re.search(
            r"(?i)\b(?:how many|count|who|when|where|why)\b(?![^\"]*\" )", self.asking
        )
        is_a_puzzle = about_letters and _ON_LETTERS.search(self.text)
        return bool(is_a_puzzle) and not (is_other or self.has_options or len(self.text) > 400)

    def follows_changes(self) -> bool:
        is_a_letter = _CUES["letter"].search(self.text)
        return self.asks_whether() and bool(_TURNS.search(self.text)) and not is_a_letter

    def gives_material(self) -> bool:
        """Questions alone, with nothing to work on, ask for what must be known or looked up."""
        has_a_name = len(self.sentences) == 1 and re.search(r"[a-z] [A-Z][a-z]", self.text)
        to_work_on = re.search(r"""(?i)\bif\b|[\d:"=+*^$\\]""", _NO_OPERAND.sub("", self.text))
        is_a_puzzle = re.search(r"\b(?:days?|date|weeks|letters?|words?)\b|\b\w's\b", self.text)
        if has_a_name and self.questions and not (to_work_on or is_a_puzzle):
            return False
        told = [s for s in self.sentences if s not in self.questions and not _HOW_TO_REPLY.match(s)]
        shows = re.search(r"""[:"“=+*/^$\\(]|\s'\w|\b(?:letters?|words?)\b(?!\W*$)""", self.text)
        return bool(told or shows or self.numbers or len(self.asking) > 120)

    def is_small_talk(self) -> bool:
        return len(_words(self.text)) <= 12 and not self.numbers and bool(_CHAT.search(self.text))

    def features(self) -> dict[str, float]:
        """The form of a question says more about its type than its topic does."""
        first, asking = _words(self.sentences[0]), _words(self.asking)
        shape = {
            "choice": self.asks_for_a_choice(),
            "options": self.has_options,
            "symbols": len(re.findall(r"[^\w\s.,'’\"?!:;-]", self.text)) > len(self.text) / 25,
            "whether": self.asks_whether(),
            "number": self.asks_for_a_number(),
            "quantity": _QUANTITY.search(self.asking),
            "sum": self.asks_for_a_number() and _QUANTITY.search(self.asking),
            "writing": self.asks_for_writing,
            "query": self.text.islower() and not self.questions and len(first) > 3,
            "wh": re.search(rf"(?i)\b{_WH}\b", self.asking),
            f"foreign, questions {bool(self.questions)}": _OTHER_SCRIPT.search(self.asking),
            f"questions {min(len(self.questions), 2)}": True,
            f"numbers {min(self.numbers, 2)}": True,
            f"sentences {min(len(self.sentences), 3)}": True,
            f"length {min(int(math.log(len(_words(self.text)) + 1, 2.5)), 3)}": True,
            **{f"cue {name}": cue.search(self.text) for name, cue in _CUES.items()},
        }
        openings = [
            " ".join(["opens", *words[:n]]) for words in (first, asking) for n in range(1, 4)
        ]
        return {
            **{f"is {name}": 0.5 for name, present in shape.items() if present},
            **_unit_length(openings, 0.7),
            **_unit_length([f"asks {word}" for word in asking], 0.7),
            **_unit_length(_words_and_pairs(self.text), 1),
        }


EVIDENCE: Mapping[str, Callable[[Question], bool]] = {
    "arithmetic": Question.asks_for_a_number,
    "commonsense-mc": Question.asks_for_a_choice,
    "commonsense-verify": Question.asks_whether,
    "symbolic-coin": Question.follows_changes,
    "symbolic-letter": Question.asks_for_letters,
    "reasoning": Question.gives_material,
    "long-form": Question.may_want_a_long_answer,
    "small-talk": Question.is_small_talk,
}
"""Whatever the classifier says, a question gets one of these types only if it passes the test."""


def likeness(a: str, b: str) -> float:
    """How alike two questions are in form and wording: the cosine of their features."""
    ours, theirs = _direction(a), _direction(b)
    return math.fsum(value * theirs.get(feature, 0) for feature, value in ours.items())


@lru_cache(maxsize=1024)
def _direction(text: str) -> dict[str, float]:
    features = Question(text).features()
    length = math.hypot(*features.values())
    return {feature: value / length for feature, value in features.items()}


def _words(text: str) -> list[str]:
    return re.findall(rf"[{HAN}]|[^\W{HAN}]+", re.sub(r"\d[\d.,]*", "0", text.lower()))


def _words_and_pairs(text: str) -> list[str]:
    words = _words(text)
    return [f"has {term}" for term in (*words, *map(" ".join, pairwise(words)))]


def _unit_length(terms: list[str], scale: float) -> dict[str, float]:
    weights = {term: 1 + math.log(count) for term, count in Counter(terms).items()}
    length = math.hypot(*weights.values())
    return {term: scale * weight / length for term, weight in weights.items()}
