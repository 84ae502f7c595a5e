"""What a visitor asked. A run never changes it, so an answer always stands with its question."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Preset
from aurora_cot.core.state import Turn
from aurora_cot.nodes.begin import MAX_TEXT_CHARACTERS, check_question
from aurora_cot.storage.feedback import StoredRun
from aurora_cot.web.page.files import File, check_files


class Asked(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str
    engine: str
    preset: Preset
    earlier_turns: list[Turn] = []
    files: list[File] = []
    answer_to_check: str | None = None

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
        return self.question.strip() or self.answer_to_check or ""

    def check(self) -> None:
        check_files(self.files)
        checking = self.answer_to_check is not None
        if checking and not (self.answer_to_check or "").strip():
            raise InputError("Paste the answer that you want checked.")
        if len(self.answer_to_check or "") > MAX_TEXT_CHARACTERS:
            raise InputError(f"The answer is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if self.question.strip():
            check_question(self.question)
        elif not checking:
            raise InputError("Type a question first, or pick an example.")
        elif not self.files:
            raise InputError("Type the question that it answers, or add files to check it against.")

    def graph_input(self) -> dict[str, Any]:
        return self.documents | {
            "question": self.question.strip(),
            "earlier_turns": self.earlier_turns,
            "answer_to_check": self.answer_to_check,
        }

    def record(self) -> dict[str, Any]:
        """What a result keeps of this: the files' names, and not their text."""
        return self.model_dump(
            exclude={"engine": True, "preset": True, "files": {"__all__": {"passages"}}}
        )
