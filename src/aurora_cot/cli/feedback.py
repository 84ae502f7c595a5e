"""`aurora feedback`."""

from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import print_json, say
from aurora_cot.presenter import count
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage


async def stored_runs() -> list[feedback.StoredRun]:
    async with open_storage() as storage:
        return await feedback.list_all_runs(storage.store)


def print_feedback() -> None:
    examples = feedback.as_examples(run(stored_runs()))
    for example in examples:
        print_json(example)
    say(f"{count(len(examples), 'example')}.")
    if rejected := sum("answer" not in example for example in examples):
        say(
            f"{rejected:,} have only a rejected_answer; with no answer added, each counts as wrong."
        )
