"""What a visitor asked. A run never changes it, so an answer always stands with its question."""

from typing import Any, Self

from pydantic import BaseModel, field_validator

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Preset
from aurora_cot.core.state import Turn
from aurora_cot.nodes.begin import MAX_TEXT_CHARACTERS, MAX_TURNS, check_question
from aurora_cot.storage.feedback import StoredRun
from aurora_cot.web.page.files import File, check_files, named_apart
from aurora_cot.web.page.prose import in_one_line


class Asked(BaseModel):
    question: str
    engine: str
    preset: Preset
    earlier_turns: list[Turn] = []
    follows: list[str] = []
    """The ids of the runs that those turns are from."""
    understood: str | None = None
    """The visitor's own restatement of a follow-up, in place of the model's."""
    files: list[File] = []
    answer_to_check: str | None = None

    _named_apart = field_validator("files")(named_apart)

    @classmethod
    def of(cls, stored: StoredRun) -> Self:
        asked = {"engine": "", "preset": "paper", **stored.result, **stored.result.get("asked", {})}
        documents = stored.inputs.get("question_documents", ())
        asked["files"] = [
            file | {"passages": [each for each in documents if each["file"] == file["name"]]}
            for file in asked.get("files", ())
        ]
        return cls.model_validate(asked)

    @property
    def documents(self) -> dict[str, Any]:
        """The files as the graph's input, if there are any."""
        documents = [document for file in self.files for document in file.documents()]
        return {"question_documents": documents} if documents else {}

    @property
    def title(self) -> str:
        return in_one_line(self.question.strip() or self.answer_to_check or "")

    def followed_by(self, run_id: str, reply: str, question: str, files: list[File]) -> "Asked":
        exchange = [
            Turn(role="user", content=self.understood or self.question),
            Turn(role="assistant", content=reply),
        ]
        return Asked(
            question=question,
            engine=self.engine,
            preset=self.preset,
            earlier_turns=[*self.earlier_turns, *exchange][-MAX_TURNS:],
            follows=[*self.follows, run_id],
            files=[*self.files, *files],
        )

    def quotes(self, run_id: str, earlier: "Asked") -> bool:
        """Whether this follows on from that run. Earlier releases stored turns without ids."""
        without_ids = self.earlier_turns[: -2 * len(self.follows) or None]
        return run_id in self.follows or Turn(role="user", content=earlier.question) in without_ids

    def check(self) -> None:
        check_files(self.files)
        checking = self.answer_to_check is not None
        if checking and not (self.answer_to_check or "").strip():
            raise InputError("Paste the answer that you want checked.")
        if len(self.answer_to_check or "") > MAX_TEXT_CHARACTERS:
            raise InputError(f"The answer is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if self.question.strip():
            check_question(self.question if self.understood is None else self.understood)
        elif not checking:
            raise InputError("Type a question first, or pick an example.")
        elif not self.files:
            raise InputError("Type the question that it answers, or add files to check it against.")

    def graph_input(self) -> dict[str, Any]:
        return self.documents | {
            "question": (self.understood or self.question).strip(),
            "earlier_turns": [] if self.understood else self.earlier_turns,
            "answer_to_check": self.answer_to_check,
        }

    def record(self) -> dict[str, Any]:
        """What a result keeps of this: the files' names, and not their text."""
        asked = self.model_dump(exclude={"files": {"__all__": {"passages"}}})
        return {"engine": asked.pop("engine"), "preset": asked.pop("preset"), "asked": asked}
