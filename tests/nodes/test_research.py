import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from aurora_cot.core.errors import CallFailed
from aurora_cot.models import embedder
from tests.knowledge.fakes import BagOfWords

QUESTION = "Which river runs through the birthplace of the director of Salt Harbour?"
DOCUMENTS = [
    {"id": "film", "title": "Salt Harbour", "text": "Its director was Ines Varga."},
    {"id": "life", "title": "Ines Varga", "text": "She grew up in Szeged."},
    {"id": "town", "title": "Szeged", "text": "The town stands on the Tisza.", "shelf": 4},
    *(f"A river runs past lighthouse {n}, cold and wet and very far from home." for n in range(6)),
]
ACCOUNTS = {"title": "Accounts", "text": "| | 2027 | 2026 |\n|-|-|-|\n| Sales | $1,500 | $1,200 |"}
GROWTH = "What was the percentage change in sales from 2026 to 2027?"


@pytest.fixture
def ask(model, monkeypatch):
    monkeypatch.setattr(embedder, "embed", BagOfWords())

    def ask(question, documents, **settings):
        graph = model.graph(**{"preset": "auto", "samples": 1, **settings})
        asked = {"question": question, "question_type": "open", "question_documents": documents}
        return graph.invoke(asked)

    return ask


class Verbatim:
    async def verify(self, claims, passages, ask):
        found = [next((p for p in passages if c.text in p["text"]), None) for c in claims]
        return [{"verdict": "supported" if p else "unsupported", "passage": p} for p in found]


def lacks(fact):
    return f"The passages do not say {fact}. The answer is unknown."


def kinds(result):
    return [hop["kind"] for hop in result["knowledge"]["hops"]]


def test_research_follows_a_name_then_searches_for_what_a_failed_reply_says(model, ask):
    replies = ["Ines Varga grew up in Szeged, by the Danube.", "The town stands on the Tisza."]
    model.script(sample=replies, judge="unknown")

    result = ask(QUESTION, DOCUMENTS, top_k=2, bind={"verifier": Verbatim()})

    assert result["knowledge"]["hops"][:2] == [
        {"kind": "search", "query": QUESTION, "passages": [1]},
        {"kind": "names", "query": "Ines Varga", "passages": [2]},
    ]
    assert result["knowledge"]["hops"][2]["query"] == f"{QUESTION} {replies[0]}"
    assert ["Tisza" in prompt for prompt in model.prompts("sample")] == [False, True]
    assert {each["id"]: each for each in result["grounded_in"]}["town"]["metadata"] == {"shelf": 4}
    assert "- Szeged, town: “The town stands on the Tisza.”" in result["reply"]


@pytest.mark.parametrize(
    ("settings", "hops"),
    [
        ({"hops": 0}, ["search"]),
        ({}, ["search", "names", "missing"]),
        ({"hops": 2}, ["search", "names", "missing", "missing"]),
        ({"token_budget": 1}, ["search", "names"]),
        ({"preset": "paper"}, ["search"]),
    ],
)
def test_research_keeps_within_its_budget(model, ask, settings, hops):
    model.script(sample=lacks("which river it is"))

    assert kinds(ask(QUESTION, DOCUMENTS, top_k=2, **settings)) == hops


def test_a_program_works_out_a_figure_that_failed_and_the_reply_shows_its_parts(model, ask):
    model.script(
        calculate="new = 1,500\nold = 1,200\nresult = (new - old) / old * 100 = 30",
        sample=["Sales grew by 31%.", "The answer is 25%."],
    )

    result = ask(GROWTH, [ACCOUNTS])

    assert "(1500 - 1200) / 1200 * 100 = 25" in model.prompts("sample")[1]
    assert (result["answer"], result["grounded"]) == ("25%", True)
    assert [f["passage"] for f in result["knowledge"]["calculation"]["figures"]] == [1, 1]
    assert (
        "Calculated: (1500 - 1200) / 1200 * 100 = 25%\n- new = 1500, from Accounts"
        in result["reply"]
    )


@pytest.mark.parametrize(
    ("reply", "warning"),
    [("result = 1999 - 1200", "1999 is in no passage"), (CallFailed("down"), "call failed")],
)
def test_a_calculation_that_fails_is_a_warning_and_the_run_goes_on(model, ask, reply, warning):
    model.script(calculate=reply, sample="Sales grew by 31%.")

    result = ask(GROWTH, [ACCOUNTS])

    assert "calculation" not in result["knowledge"]
    assert any(warning in each for each in result["warnings"])
    assert len(model.prompts("sample")) == 2


@pytest.mark.parametrize(
    ("reply", "settings"), [(lacks("why"), {}), ("Sales grew by 31%.", {"programs": False})]
)
def test_nothing_is_calculated_without_a_figure_to_doubt_or_leave(model, ask, reply, settings):
    model.script(sample=reply)

    ask(GROWTH, [ACCOUNTS], **settings)

    assert model.prompts("calculate") == []


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("$1,500", "$1,500 thousand"),
        ("1,500 (2027)", "1,500 thousand (2027)"),
        ("$1.5 million", "$1.5 million"),
        ("2027", "2027"),
    ],
)
def test_an_amount_from_a_table_keeps_the_tables_scale(model, ask, written, answer):
    model.script(sample=f"The answer is {written}.")
    note = {"title": ACCOUNTS["title"], "text": "All amounts are in thousands."}

    result = ask("What were the highest sales?", [note, ACCOUNTS])

    assert result["rationales"][0]["text"] == f"The answer is {answer}."


@pytest.mark.slow
@pytest.mark.usefixtures("real_entailment")
def test_where_two_documents_disagree_the_reply_shows_both(model, ask):
    model.script(sample="The deposit is $40. The answer is $40.")
    documents = [
        {"id": "old", "text": "The deposit is $40."},
        {"id": "new", "text": "The deposit is $55."},
    ]

    reply = ask("How much is the deposit?", documents)["reply"]

    assert "disagrees:\n- new: “The deposit is $55.”\n\nSources:\n- old: “The deposit" in reply


def test_a_threads_next_question_inherits_no_passages_and_no_cost(model):
    graph = model.graph(checkpointer=InMemorySaver(), preset="auto", samples=1)
    thread = {"configurable": {"thread_id": "1"}}

    for text in "The deposit is $40.", "The deposit is $55.":
        model.script(sample=text)
        asked = {"question": "The deposit?", "question_type": "open", "question_documents": [text]}
        result = asyncio.run(graph.ainvoke(asked, thread))

    assert [passage["text"] for passage in result["knowledge"]["passages"]] == [text]
    assert result["usage"]["by_step"]["sample"]["calls"] == 1


def test_a_share_between_two_amounts_takes_the_scale_from_neither(model, ask):
    model.script(sample="The answer is $7,100 and $6,400.")
    table = "(Dollars in thousands)\nRepairs; 2027: $7,100; 41%; 2026: $6,400; 38%."

    result = ask("What did repairs bring in 2027 and 2026 respectively?", [table])

    assert result["answer"] == "$7,100 thousand and $6,400 thousand"
