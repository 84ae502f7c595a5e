"""The channel behind `question_type`, which is both an input and an output.

A plain channel would hand one question's type to the thread's next as if it had been given. An
ephemeral one would lose a person's edit at the next step. This one keeps its value, and marks it
once it has outlived the step that wrote it.
"""

from collections.abc import Sequence
from typing import Any, Self

from langgraph.channels import EphemeralValue


class Stale(str):
    """A value that an earlier step left, and the last step did not write."""


class AgeingValue(EphemeralValue[Any]):
    def update(self, values: Sequence[Any]) -> bool:
        if values:
            self.value = str(values[-1]) if isinstance(values[-1], str) else values[-1]
        elif type(self.value) is str:
            self.value = Stale(self.value)
        else:
            return False
        return True

    def checkpoint(self) -> Any:
        return {"carried": str(self.value)} if isinstance(self.value, Stale) else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        carried = isinstance(checkpoint, dict) and checkpoint.get("carried")
        return super().from_checkpoint(Stale(carried) if carried else checkpoint)
