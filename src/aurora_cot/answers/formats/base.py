"""What the built-in formats share: find where a reply gives its answer, and read it there."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping

from aurora_cot.answers import declining, languages, markup, prose
from aurora_cot.answers.formats.protocol import AnswerFormat


class Reader(ABC):
    """Reads one question's answers from short passages of plain prose.

    A reading method returns the normalised answer, or None when the passage holds none and the
    search may go on. It raises `prose.Unclear` to end the search with no vote.
    """

    strict = False
    """A reply that states an answer of another kind casts no vote, whatever its working holds."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.language = languages.language_of(question)

    @property
    def options(self) -> Mapping[str, str]:
        """The text of each answer on offer, for formats that list them."""
        return {}

    @abstractmethod
    def stated(self, passage: str) -> str | None:
        """Read what follows "the answer is"."""

    @abstractmethod
    def leading(self, opening: str) -> str | None:
        """Read a reply that opens with its answer."""

    @abstractmethod
    def concluded(self, ending: list[str]) -> str | None:
        """Read the last sentences, the latest first, of a reply that never states its answer."""

    def announced(self, reply: str) -> str | None:
        """Read a reply whose first sentence gives the answer, and whose others only explain it."""
        return None

    def value(self, value: str) -> str | None:
        """Read a bare value."""
        return self.stated(value)

    def is_whole(self, statement: prose.Statement) -> bool:
        """Whether a statement in a reply that was cut off is complete."""
        return statement.closed

    def reply(self, text: str, finished: bool) -> str | None:
        reply = prose.standing_part(markup.plain(text + "\n" if finished else text))
        reply = prose.without_placeholder(reply, self.question)
        self.language = languages.language_of(reply, self.question)
        reply = languages.without_doubt(reply, self.language)
        statements = prose.statements(reply)
        opening = prose.opening(reply)
        if declining.gives_up(reply, statements):
            return self._declining_option(statements[0].text if statements else opening)
        for statement in statements:
            if not (finished or self.is_whole(statement)) or declining.cannot_tell(statement.text):
                return None
            if answer := self.stated(statement.text):
                return answer
        if not finished:
            return self.leading(opening) if prose.is_closed(opening) else None
        if self.strict and any(map(_names_something, statements)):
            return self.leading(opening)
        highlight = markup.highlight(text)
        return (
            self.leading(opening)
            or (self.stated(highlight) if highlight and highlight in reply else None)
            or self.concluded(prose.ending(reply))
            or self.announced(reply)
        )

    def _declining_option(self, passage: str) -> str | None:
        """Saying that it cannot be told is an answer where the question offers it as one."""
        offered = [answer for answer, text in self.options.items() if declining.cannot_tell(text)]
        if not offered:
            return None
        return offered[0] if len(offered) == 1 else self.stated(passage)


def _names_something(statement: prose.Statement) -> bool:
    sentence = prose.first_sentence(statement.text)
    is_short = 0 < len(re.findall(r"\w+", sentence)) <= 6
    return is_short and not prose.is_a_comment(sentence) and not sentence.endswith(":")


class ProseFormat(AnswerFormat):
    """A format whose answers a `Reader` finds in prose."""

    @abstractmethod
    def reader(self, question: str) -> Reader: ...

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        try:
            return self.reader(question).reply(reply, finished)
        except prose.Unclear:
            return None

    def normalise(self, value: str, question: str = "") -> str | None:
        # After a cue, a ">" or a "-" that opens the value is not taken for Markdown.
        value = re.sub(r"^(?:\W{0,2}Answer:\s*)+", "", markup.plain(f"Answer: {value}")).strip()
        if len(value) > prose.MAX_PASSAGE:
            return None
        reader = self.reader(question)
        try:
            return reader.value(languages.without_doubt(value, reader.language, bare=True))
        except prose.Unclear:
            return None
