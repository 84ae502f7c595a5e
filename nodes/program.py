"""Programs as rationales (PAL), with one repair from the interpreter's error (CRITIC)."""

import re

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Draft, Program, RepairTask, Update
from aurora_cot.nodes.literals import prints_a_literal
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.run import Run
from aurora_cot.runtime import sandbox
from aurora_cot.runtime.concurrency import in_thread

PROGRAM = Prompt(
    "program",
    """Write a short Python program that works out the answer to the question and prints only \
that answer, which is {form}. Copy the data from the question exactly, and let the code do all \
the work. Reply with one ```python block, with no comments and no explanation.

Question: {question}""",
)

# It names no form: asked for an option's label, a model works the answer out in its head.
COMPUTE = Prompt(
    "compute",
    """{question}

Write a short Python program that works this out, and prints only the answer itself. Copy the \
data exactly, and let the code do all the work. It may import only math, itertools, collections, \
datetime and re. Reply with one ```python block, with no comments and no explanation.""",
)

REPAIR = Prompt(
    "repair",
    """This program should print the answer to the question, but it fails. Reply with the \
corrected program alone, in one ```python block.

Question: {question}

```python
{program}```

Error: {error}""",
)

_CAPTION = re.compile(r"^[A-Z][A-Za-z ]{2,60}: (?=\S)")
_LIST_OF_TEXTS = re.compile(r"\[('[^',]+'(?:, '[^',]+')+)\]")


async def execute(index: int, code: str, run: Run, *, repaired: bool = False) -> Draft:
    """A program votes for what it prints. One that fails waits for its one repair."""
    try:
        if prints_a_literal(code):
            raise sandbox.ProgramFailed("It only prints a fixed answer; let the code work it out.")
        output = await in_thread(lambda: sandbox.run_program(code))
    except sandbox.ProgramFailed as error:
        failed = _draft(index, code, f"The program fails: {error}", None)
        return failed if repaired else {**failed, "program": Program(code=code, error=str(error))}
    answer = run.kind.format.normalise(_as_prose(output), run.context["question"])
    closing = f" The answer is {answer}." if answer else ""
    return _draft(index, code, f"The program prints {output!r}.{closing}", answer)


async def repair(task: RepairTask, run: Run) -> Update:
    code, error = task["program"]["code"], task["program"]["error"]
    try:
        reply = await run.ask(
            run.fill(REPAIR, question=task["question"], program=code, error=error)
        )
    except CallFailed as failure:
        return {"sampled": [run.lose(task["index"], failure)]}
    mended = sandbox.find_program(reply.text) or code
    return {"sampled": [await execute(task["index"], mended, run, repaired=True)]}


def _as_prose(output: str) -> str:
    """What was printed, without a caption or the brackets and quotes of a list of words."""
    value = _CAPTION.sub("", output)
    return listed[1].replace("'", "") if (listed := _LIST_OF_TEXTS.fullmatch(value)) else value


def _draft(index: int, code: str, outcome: str, answer: str | None) -> Draft:
    text = f"```python\n{code}```\n{outcome}"
    return Draft(
        index=index,
        text=text,
        answer=answer,
        declined=False,
        lost=False,
        demonstrated=False,
        computed=True,
    )
