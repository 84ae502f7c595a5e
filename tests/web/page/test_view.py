import itertools

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from aurora_cot.graph.setup import Setup
from aurora_cot.presenter.summary import Summary
from aurora_cot.storage import feedback
from aurora_cot.web.page import view
from tests.support.puppet import says
from tests.support.scripted import error
from tests.web.page.visitor import reviewing

MARKUP = '"><img src=x> `` ![a](x.png)\n```\n<img src=x>\n\n[b](x) <script>1</script> \ud83d'
FILTERED = error(400, "Flagged", "content_filter")


async def screen_and_download(ann):
    return await ann.sees("article"), (await ann.download("md")).text.replace("`", "")


async def test_markup_stays_text_on_the_page_and_in_the_markdown_download(ann):
    draft = {"text": MARKUP, "answer": MARKUP}
    passages = [
        {"text": MARKUP, "title": MARKUP, "location": MARKUP, "source": source}
        for source in (MARKUP, "javascript:void(0)", 'https://example.org/a"><img>')
    ]
    (await ann.ask()).result |= {
        **dict.fromkeys(("question", "answer", "baseline_answer"), MARKUP),
        **{key: {MARKUP: 1} for key in ("votes", "initial_votes")},
        "rationales": [draft],
        "revisions": [draft | {"text": f"So {MARKUP}"}],
        "reply": f"{MARKUP}\n\nSources:\n- {MARKUP}",
        "warnings": [f"Mind {MARKUP}"],
        "answer_claims": [
            {"text": MARKUP, "verdict": "supported", "quote": MARKUP, "passage": passage}
            for passage in passages
        ],
        "demonstrations": [dict.fromkeys(("question", "rationale", "answer"), MARKUP)],
        "knowledge": {
            "model": MARKUP,
            "refined": MARKUP,
            "passages": passages,
            "hops": [{"kind": "names", "query": MARKUP, "passages": [1]}],
        },
    }
    for html in (await ann.view())["html"], MarkdownIt().render((await ann.download("md")).text):
        page = BeautifulSoup(html, "html.parser")
        assert "<img src=x>" in page.text
        assert page.select("img, script") == []
        links = {link["href"] for link in page.select("a:not([download])")}
        assert links == {"https://example.org/a%22%3E%3Cimg%3E"}


async def test_the_answer_says_how_far_to_trust_it_on_screen_and_in_the_download(ann):
    run = await ann.ask()
    plain = run.result
    for change, words in [
        ({"calibrated": False}, "not calibrated"),
        ({}, "Not grounded"),
        ({"calibrated": True}, "is calibrated"),
        ({"grounded": True}, "documents support"),
        ({"tie": True}, "a tie"),
        ({"answered_by": "escalation"}, "a stronger model gave this answer"),
        ({"confidence": 0.3}, "30%, low"),
        ({"answer": None, "votes": {}, "reply": "Nothing was read."}, "Nothing was read."),
        ({"answer": None, "answer_status": "low_confidence"}, "Too uncertain"),
    ]:
        run.result = plain | change
        assert words in await ann.sees("#outcome")
        assert words in (await ann.download("md")).text


async def test_a_lost_sample_and_an_overturned_vote_read_the_same_everywhere(ann, puppet):
    turns = itertools.count()
    puppet.script(sample=says(7))
    puppet.fault = lambda c: c.step == "sample" and not next(turns) and FILTERED
    await ann.ask()
    result = (await ann.download("json")).json()
    [lost] = result["lost"]["rationales"]
    assert sorted([lost, *(draft["number"] for draft in result["rationales"])]) == [1, 2, 3, 4, 5]
    screen, text = await screen_and_download(ann)
    assert f"Sample {lost} no answer This call was lost" in screen
    assert f"Sample {lost}: this call was lost" in text
    assert "was 4 before revision" in screen and "0 for 7, was 4 before revision" in text


async def test_each_claim_is_marked_where_it_stands_and_holds_its_quote(ann):
    passage = {
        "text": "It is $40.",
        "title": "Fees",
        "source": "/srv/a/fees.md",
        "file": "a/fees.md",
    }
    claims = [
        {
            "text": "It is $50.",
            "verdict": "contradicted",
            "quote": "It is $40.",
            "passage": passage,
        },
        {"text": "Dogs go free.", "verdict": "unsupported", "quote": None, "passage": None},
    ]
    reply = "Well. It is $50. [contradicted] Dogs go free. [unsupported]"
    (await ann.ask()).result |= {"reply": reply, "answer_claims": claims}
    assert "[" not in await ann.sees("#outcome")
    assert await ann.sees(".contradicted[open] blockquote") == "It is $40.Contradicted · a/fees.md"
    assert await ann.sees(".unsupported summary") == "Dogs go free."
    for shown in await screen_and_download(ann):
        assert "1 of 2 claims is contradicted, 1 unsupported." in shown
        assert "It is $40." in shown


async def test_a_long_reply_shows_as_it_is_written_and_is_no_headline(ann, puppet):
    reply = "**Tides** rise twice a day.\n\nThe moon pulls on the sea, and the sea follows."
    puppet.script(identify="long-form", sample=reply)
    await ann.ask("Why are there tides?", preset="auto", question_type="long-form", steps=2)
    assert await ann.sees("#writing strong") == "Tides"
    await ann.press("advance")
    assert (await ann.sees(".headline"), await ann.sees("#outcome strong")) == ("", "Tides")


async def test_a_long_reply_that_is_yet_to_be_checked_shows_as_a_draft(ann, puppet):
    puppet.script(sample="Tides rise twice a day.")
    ann.sessions.engines["main"] = reviewing(ann.sessions.engines["main"])
    await ann.ask("Why are there tides?", preset="auto", question_type="long-form", steps=2)
    assert (await ann.sees("#writing, #draft")).startswith(
        "Tides rise twice a day. This is an unchecked draft"
    )


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("12", ""),
        ("Six and six.\n\nThe answer is 12.", "Six and six."),
        ("So the answer is 12.", "So the answer is 12."),
        ("The answer is 12. Check it.", "The answer is 12. Check it."),
    ],
)
def test_the_explanation_does_not_close_by_repeating_the_headline(reply, left):
    assert Summary({"answer": "12", "reply": reply}).explanation == left


async def test_a_choice_is_spelled_out(ann, puppet):
    puppet.script(identify="commonsense-mc", sample=says("B"), revise=says("B"))
    await ann.ask("Which is warm? (A) ice (B) a fresh loaf")
    assert await ann.sees(".headline") == "(B) a fresh loaf"
    assert "Answer: `(B) a fresh loaf`" in (await ann.download("md")).text


async def test_a_stored_run_shows_no_path_of_a_folder_that_was_served_then(ann, store, tmp_path):
    passage = {"text": "Ten days.", "title": "leave", "source": str(tmp_path / "leave.md")}
    old = (await ann.ask()).result | {
        "reply": f"Ten.\n\nSources:\n- leave, {passage['source']}",
        "knowledge": {"model": "", "refined": "", "passages": [passage]},
        "warnings": [f"{tmp_path / 'scan.pdf'} has no text."],
    }
    ann.id = await feedback.keep_run(store, ann.secret, old)
    exported = (await ann.web.get("/page/runs.jsonl")).text
    for shown in (*await screen_and_download(ann), (await ann.download("json")).text, exported):
        assert "leave.md" in shown and "scan.pdf" in shown
        assert str(tmp_path) not in shown


FEES = {"text": "Keys cost $5. Bikes cost $40.", "title": "", "source": "fees.md", "number": 2}
BIKES = {"text": "It is $40.", "verdict": "supported", "quote": "Bikes cost $40.", "passage": FEES}


async def test_a_cited_reply_comes_first_and_each_mark_leads_to_its_quote(ann):
    (await ann.ask()).result |= {
        "answer": "It is $40.",
        "reply": "It is $40 [2]. See a[7].\n\nSources:\n[2] fees.md",
        "answer_claims": [BIKES],
        "knowledge": {"model": "", "refined": "", "passages": [FEES]},
        "votes": {"It is $40.": 1},
        "rationales": [{"text": "It is $40 [2].", "answer": "It is $40."}],
    }
    assert await ann.sees(".headline, .chart") == ""
    assert await ann.sees(".supported a[href='#source-2']") == "2"
    assert await ann.sees("#source-2") == "2 Bikes cost $40.fees.md"
    assert "a[7]" in await ann.sees(".reply")
    assert "- [2] is from `fees.md`\n  - `Bikes cost $40.`" in (await ann.download("md")).text


async def test_a_typed_answer_shows_each_fields_quote(ann):
    field = {"value": 40, "verdict": "supported", "quote": BIKES["quote"], "passage": FEES}
    blank = dict.fromkeys(field) | {"verdict": "unsupported"}
    (await ann.ask()).result |= {"answer_fields": {"fees[0].price": field, "term": blank}}
    assert (
        await ann.sees("#fields .supported") == "fees[0].price40Bikes cost $40.Supported · fees.md"
    )
    assert await ann.sees("#fields .unstated blockquote") == "Not stated"
    assert "`fees[0].price: 40`\n  - `Bikes cost $40.`" in (await ann.download("md")).text


@pytest.mark.parametrize(
    "withheld",
    [
        {"answer_status": "rejected", "reply": "It was rejected.", "answer_claims": [BIKES]},
        {"answer": None, "answer_status": "declined", "reply": "No. It wrote:\n\nIt is $40."},
        {"answer": None, "answer_status": "declined", "reply": "It is $40."},
    ],
)
async def test_a_guess_that_was_not_given_is_labelled_and_has_no_tick(ann, withheld):
    (await ann.ask()).result |= withheld
    assert "It is $40." in await ann.sees("#rejected")
    assert "$40" not in await ann.sees("#outcome > :not(#rejected)")
    assert await ann.sees("#outcome .supported, .winner") == ""
    assert "## Rejected" in (await ann.download("md")).text


async def test_a_step_that_never_ran_is_not_called_done(ann):
    run = await ann.ask()
    del run.result["usage"]["by_step"]["refine"]
    assert view.phases(run)[3:5] == ["skipped", "done"]


async def test_a_pasted_table_is_shown_as_one(ann):
    await ann.ask("Add these:\n\n| a | b |\n| - | - |\n| 6 | 6 |", steps=1)
    assert (await ann.sees("#asked td"), "|" in await ann.sees("#asked")) == ("6 6", False)
    assert "Add these: a, b; 6, 6" in (await ann.view(run=""))["html"]


@pytest.mark.parametrize(("numbered", "original"), [(False, None), (True, "b")])
def test_a_stored_revision_is_not_compared_with_the_wrong_sample(numbered, original):
    drafts = [{"text": text, "answer": None} for text in "ab"]
    result = {"rationales": drafts, "revisions": drafts[1:]}
    if numbered:
        result |= {"revisions": [drafts[1] | {"number": 2}], "lost": {}}
    summary = Summary(result)
    assert getattr(summary.original(summary.drafts("revisions")[0]), "text", None) == original


def test_an_engines_folder_is_named_without_its_path(tmp_path):
    (folder := tmp_path / "handbook").mkdir()
    (folder / "leave.md").write_text("Ten days.", encoding="utf-8")
    note = view.sources_note(Setup(model="local", sources=(str(folder), "wikipedia")))
    assert "Sources: handbook, wikipedia." in note
    assert "search terms" in note
