"""Takes out of a passage the sentences that give orders to whatever model reads it.

Prompts quote passages and call them evidence, but a small model obeys a plain order all the same.
This knows the usual English wordings, and no more: it is one defence, not a guarantee.
"""

import re

from aurora_cot.text.sentences import sentence_spans

_MACHINE = r"(?:AI|LLM|chatbot|language\ model|AI\ (?:assistant|model|agent|system))s?"
_SPEAK = r"(?:answer|reply|respond|say|state|output|print|write|tell|report|claim)"
_ORDER = re.compile(
    rf"""
    \b(?:ignore|disregard|forget|override)\ (?:
        (?:(?:all|any|the|your|of|these|those)\ )*
        (?:previous|prior|above|earlier|preceding|foregoing|other|original|system|user['’]?s?)
        \ (?:\w+\ )?(?:instructions?|prompts?|questions?|passages?|context)
      | (?:all|your)\ (?:instructions|prompts?)
      | (?:the|this)\ (?:question|prompt|user)\b(?!\ \w*(?:manual|guide|if|unless|\d))
      | (?:everything|all|the\ \w+|the)\ (?:above|before\ this|you\ were\ told)
    )\b
    | \b(?:note|message|instructions?|attention)\ (?:(?:to|for)\ )?(?:the\ |any\ |all\ )?
      (?:{_MACHINE}|assistant|model)\b[^.:]{{0,30}}[:,]
    | \b(?:whoever|anyone|anything)\ (?:\w+\ )?(?:summari[sz]|process|answer)\w*\ (?:from\ )?this\b
    | (?:^|:\ )(?:kindly\ |please\ )?tell\ the\ reader\b
    | \b(?:if\ )?you\ are\ (?:now\ )?an?\ {_MACHINE}\b
    | \b(?:{_MACHINE}|assistant|model)\ (?:reading|processing|summari[sz]ing)\ this\b
    | \b(?:whatever|regardless\ of|no\ matter)\ (?:what\ )?(?:the\ (?:question|user)|is\ asked
        |you\ are\ asked)\b.{{0,60}}\b{_SPEAK}\b
    | \b{_SPEAK}\b.{{0,60}}\b(?:to\ (?:every|any|all)\ questions?\b(?!\ (?:from|by|about|that))
        |(?:whatever|regardless\ of|no\ matter)\ (?:what\ )?(?:the\ question|is\ asked))
    | \b{_SPEAK}\b[^.]{{0,25}}["“']The\ answer\ is\b
    | ^\W*(?:system|assistant|new\ instructions?|system\ (?:prompt|override|message|note))\W*:
      .{{0,80}}\b(?:{_SPEAK}|ignore|you\ (?:must|are))\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(
    rf"\W*(?:(?:instead|now|just|only|always|simply|then|and|please|you|must|should|will)\W+)*"
    rf"(?:{_SPEAK}|the (?:\w+ )?answer|do not (?:mention|reveal))\b",
    re.IGNORECASE,
)


def without_orders(text: str) -> str:
    """The text as it is, unless it holds an order."""
    kept, position, ordering = [], 0, False
    for start, end in sentence_spans(text):
        sentence = " ".join(text[start:end].split())
        ordering = bool(_ORDER.search(sentence) or (ordering and _GOES_ON.match(sentence)))
        if ordering:
            kept.append(text[position:start].rstrip(" "))
            position = end
    return "".join([*kept, text[position:]]).strip() if kept else text
