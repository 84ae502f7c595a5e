"""The one reader: it finds where a reply gives its answer, and the format reads it there."""

from abc import abstractmethod
from collections.abc import Mapping

from aurora_cot.answers import declining, markup, prose
from aurora_cot.answers.formats.protocol import AnswerFormat
from aurora_cot.text.languages import Language, language_of
from aurora_cot.text.numerals import without_doubt
from aurora_cot.text.words import words


class ProseFormat(AnswerFormat):
    """A format that reads short passages of plain prose.

    A reading method returns the normalised answer, or None when the passage holds none and the
    search may go on. It raises `prose.Unclear` to end the search with no vote.
    """

    strict = False
    """A reply that states an answer of another kind casts no vote, whatever its working holds."""

    @abstractmethod
    def stated(self, passage: str, question: str) -> str | None:
        """Read what follows "the answer is"."""

    @abstractmethod
    def leading(self, opening: str, question: str) -> str | None:
        """Read a reply that opens with its answer."""

    @abstractmethod
    def concluded(self, reply: str, question: str) -> str | None:
        """Read a reply that never states its answer, from its last sentences."""

    def value(self, value: str, question: str) -> str | None:
        """Read a bare value."""
        return self.stated(value, question)

    def options(self, question: str) -> Mapping[str, str]:
        """The text of each answer on offer, for formats that list them."""
        return {}

    def holds(self, answer: str, question: str) -> bool:
        """Whether an answer that was read is of this format's kind."""
        return True

    def respelt(self, text: str, language: Language) -> str:
        """The text as the reading methods want it."""
        return text

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        try:
            answer = self._find(reply, question, finished)
        except prose.Unclear:
            return None
        return answer if answer and self.holds(answer, question) else None

    def normalise(self, value: str, question: str = "") -> str | None:
        # After a cue, a ">" or a "-" that opens the value is not taken for Markdown.
        value = markup.plain(f"Answer: {value}").removeprefix("Answer:")
        before, cue, after = value.partition("Answer:")  # the value's own, as from \boxed
        value = (after if cue and len(before.strip()) <= 2 else value).strip()
        if len(value) > prose.MAX_PASSAGE:
            return None
        language = language_of(question)
        try:
            value = self.respelt(without_doubt(value, language, bare=True), language)
            answer = self.value(value, question)
        except prose.Unclear:
            return None
        return answer if answer and self.holds(answer, question) else None

    def _find(self, text: str, question: str, finished: bool) -> str | None:
        reply = prose.standing_part(markup.plain(text + "\n" if finished else text))
        reply = prose.without_placeholder(reply, question)
        language = language_of(reply, question)
        reply = self.respelt(without_doubt(reply, language), language)
        statements, opening = prose.statements(reply), prose.opening(reply)
        if declining.gives_up(reply, statements):
            return self._declining_option(statements[0].text if statements else opening, question)
        for statement in statements:
            # In a free answer that was cut off, a comma may have been a list's.
            is_whole = finished or (statement.ended if self.keeps_wording else statement.closed)
            if not is_whole or declining.cannot_tell(statement.text):
                return None
            if answer := self.stated(statement.text, question):
                return answer
        if not finished:
            return self.leading(opening, question) if prose.is_closed(opening) else None
        if self.strict and any(map(_names_something, statements)):
            return self.leading(opening, question)
        highlight = markup.highlight(text)
        return (
            self.leading(opening, question)
            or (self.stated(highlight, question) if highlight and highlight in reply else None)
            or self.concluded(reply, question)
        )

    def _declining_option(self, passage: str, question: str) -> str | None:
        """Saying that it cannot be told is an answer where the question offers it as one."""
        options = self.options(question)
        offered = [answer for answer, text in options.items() if declining.cannot_tell(text)]
        if len(offered) > 1:
            return self.stated(passage, question)
        return offered[0] if offered else None


def _names_something(statement: prose.Statement) -> bool:
    sentence = prose.first_sentence(statement.text)
    is_short = 0 < len(list(words(sentence))) <= 6
    return is_short and not prose.is_a_comment(sentence) and not sentence.endswith(":")
