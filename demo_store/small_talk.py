"""Tells pleasantries from a short question that only sounds like one."""

import re

from aurora_cot.text.words import HAN, keywords

_PLEASANTRIES = frozenset(
    """hello hi hey howdy yo greetings good morning afternoon evening night day today tomorrow
    weekend later soon now again thanks thank thx cheers appreciate appreciated welcome lot ok okay
    got great perfect nice cool awesome brilliant excellent lovely fine well funny lol bye goodbye
    see take care sorry mistake never mind test testing going meet help helps helped helpful name
    real person human robot bot ai still hear question feeling bit tired makes sense
    hallo guten gute morgen tag abend nacht danke dank vielen schön tschüss wie geht es dir ihnen
    wer bist du hola buenos buenas días tardes noches muchas gracias adiós cómo estás qué tal quién
    eres bonjour bonsoir salut merci beaucoup ciao""".split()  # noqa: SIM905
)
_IN_CHINESE = re.compile("[你您]们?|谢|好|再见|[早晚]上|是谁|[吗呀啊]")


def has_a_subject(text: str) -> bool:
    """Whether it names something that a source might speak of, as "Are you open on Sundays?"."""
    spaced = re.sub(f"([{HAN}])", r" \1 ", _IN_CHINESE.sub(" ", text))
    return not _PLEASANTRIES.issuperset(keywords(spaced))
