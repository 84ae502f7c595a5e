import pytest

from aurora_cot.web.page import files
from tests.web.page.visitor import Visitor, page_app

FEES = b"# Fees\n\nThe deposit for a kayak is 40 euros.\n"


async def read(ann, name="fees.md", content=FEES):
    return (await ann.web.post("/page/files", params={"name": name}, content=content)).json()


async def test_a_file_serves_its_question_and_follow_up_and_no_other(ann, puppet):
    puppet.script(sample="The deposit for a kayak is 40 euros [1].")
    puppet.script(identify="open", restate="What is the kayak deposit?")
    await ann.ask("What is the deposit for a kayak?", preset="auto", files=[await read(ann)])
    assert "40 euros" in await ann.sees(".reply .supported")
    assert "fees.md" in await ann.sees("#source-1")
    assert "baseline" not in puppet.asked
    assert (await ann.press("follow-up", question="Really?")).result["knowledge"]["passages"]

    other = await ann.ask("What is the deposit for a kayak?", preset="auto")
    assert other.result["knowledge"]["passages"] == []


async def test_a_stored_run_keeps_its_files_for_a_follow_up(ann, engines, store):
    await ann.ask(files=[await read(ann)], keep=True)
    again = await Visitor.arrive(page_app(engines, store), ann.web.cookies)
    again.id = ann.id
    assert await again.sees("#given") == "fees.md"
    assert (await again.press("follow-up", question="And then?")).asked.files == ann.run.asked.files


async def test_two_files_of_one_name_and_a_follow_ups_own_are_all_read(ann, puppet):
    puppet.script(restate="What are the fees?")
    first, second, third = [await read(ann, content=f"Fee {n}.".encode()) for n in (1, 2, 3)]
    await ann.ask(files=[first, second])
    run = await ann.press("follow-up", question="And now?", files=[third])
    read_from = {p["file"]: p["text"] for p in run.result["knowledge"]["passages"]}
    assert read_from == {"fees.md": "Fee 1.", "fees (2).md": "Fee 2.", "fees (3).md": "Fee 3."}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("empty.txt", b"", "it is empty"),
        ("tool.exe", b"MZ", "this format is not read"),
        ("long.txt", b"A few words here. " * 10, "may hold 100"),
    ],
)
async def test_a_file_that_cannot_be_used_says_why(ann, monkeypatch, name, content, words):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 100)
    problem = (await read(ann, name, content))["problem"]
    assert name in problem and words in problem


async def test_the_limits_hold_for_a_questions_files_together(ann, monkeypatch):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 100)
    file = await read(ann)
    assert "may hold 100" in await ann.start(status=400, files=[file] * 4)
    assert "10 files" in await ann.start(status=400, files=[file] * 11)


async def test_an_answer_is_checked_against_a_file_with_no_question(ann):
    answer = "The deposit for a kayak is 40 euros. Every paddler gets a complimentary helicopter."
    assert "add files" in await ann.start("", status=400, answer_to_check=answer)
    assert "Paste the answer" in await ann.start(status=400, answer_to_check=" ")
    await ann.ask("", preset="auto", answer_to_check=answer, files=[await read(ann)])
    assert (await ann.sees(".headline")).startswith("1 of 2 claims is supported")
    assert "fees.md" in await ann.sees(".supported blockquote")
