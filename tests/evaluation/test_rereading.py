from aurora_cot.evaluation.rereading import reread
from aurora_cot.planning.question_types import BUILT_IN_TYPES


def again(*samples, revisions=(), **fields):
    result = {"question": "How many?", "question_type": "arithmetic", "confidence": 0.5}
    result |= {"answer": "7", "votes": {"7": 1}, "initial_votes": {"7": 1}}
    for key, drafts in (("rationales", samples), ("revisions", revisions)):
        result[key] = [{"text": text, "answer": answer} for text, answer in drafts]
    return reread(result | fields, BUILT_IN_TYPES)


MISREAD = ("The answer is 4.", "7")


def test_a_changed_reading_changes_the_vote_and_drops_its_confidence():
    result = again(MISREAD, ("The answer is 4.", None), ("The answer is 7.", "7"))
    assert (result["answer"], result["votes"], result["confidence"]) == (
        "4",
        {"4": 2, "7": 1},
        None,
    )


def test_revisions_outvote_samples_unless_they_are_unreadable():
    assert again(MISREAD, revisions=[("The answer is 9.", "7")])["answer"] == "9"
    assert again(MISREAD, revisions=[("Hmm.", None)])["answer"] == "4"


def test_a_cut_off_reply_and_a_failed_program_gain_no_vote():
    program = "```python\nx = 1 / 0\n```\nThe program fails: error on line 1."
    result = again(("The answer is 7.", "7"), ("So 12 x 4 = 48, then", None), (program, None))
    assert (result["votes"], result["confidence"]) == ({"7": 1}, 0.5)


def test_a_tie_that_an_arbiter_settled_is_not_reversed():
    samples = [("The answer is 4.", "4"), ("The answer is 9.", "9"), ("The answer is 6.", "7")]
    result = again(*samples, answer="9", votes={"9": 1, "4": 1, "7": 1}, tie=True)
    assert (result["answer"], list(result["votes"])) == ("9", ["9", "4", "6"])


def test_a_withheld_answer_stays_withheld():
    assert again(MISREAD, answer=None)["answer"] is None
