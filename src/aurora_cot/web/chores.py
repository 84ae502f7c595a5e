"""Tells a chat front end's own requests, for a title or tags of the chat, from its user's."""

import re

from aurora_cot.core.state import Question

_READ = 4000  # characters at each end of a message, where its instructions stand
_LONGEST_SYSTEM = 2000

# "The chat policy" and "the conversation between the tenants" are not this chat.
_CHAT = (
    r"(?:chat|conversation|dialogue|chat history)s?\b"
    r"(?![ -](?:policy|log|transcript|app|bot|feature|room|between|in the|with (?!the user))\b)"
)
_THIS_CHAT = rf"(?:chat history|(?:this|the|our|following|above) {_CHAT})"
_WRITE = r"(?:generat\w+|give|write|creat\w+|suggest|provide|propose|come up with|reply with)"
_NEAR = r"[^.?\n]{0,120}"
_TITLE = rf"\b{_WRITE}\b(?={_NEAR}\btitles?\b){_NEAR}\b{_CHAT}|\b(?:title|name) {_THIS_CHAT}"
_OTHERS = r"(?:name|tags?|emoji|summary|follow-up|search quer(?:y|ies))"

# An app's instructions may speak of titles too, but a titler's are short and unconditional.
_IN_SYSTEM = re.compile(
    rf"(?:^|[.!?])(?![^.?\n]*\b(?:when|if|after|end|always|also)\b){_NEAR}(?:{_TITLE})",
    re.IGNORECASE | re.MULTILINE,
)
_IN_MESSAGE = re.compile(
    rf"{_TITLE}|\b{_WRITE}\b(?={_NEAR}\b{_OTHERS}\b){_NEAR}\b{_THIS_CHAT}"
    rf"|\b(?:tag|summari[sz]e) {_THIS_CHAT}"
    rf"|\banaly[sz]e {_THIS_CHAT}(?s:.{{0,200}})\btitle\b"  # LibreChat
    r"|\A### Task:(?s:.*)<chat_history>",  # Open WebUI
    re.IGNORECASE,
)


def is_chore(question: Question) -> bool:
    system = question.get("answer_instructions") or ""
    titler = len(system) < _LONGEST_SYSTEM and _IN_SYSTEM.search(system)
    return bool(titler or _IN_MESSAGE.search(ends(question["question"])))


def ends(text: str) -> str:
    return text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"
