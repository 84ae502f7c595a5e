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


def lacks(fact):
    return f"The passages do not say {fact}. The answer is unknown."


def kinds(result):
    return [hop["kind"] for hop in result["knowledge"]["hops"]]


def test_research_follows_a_name_then_searches_for_what_the_model_misses(model, ask):
    model.script(
        ask_missing=[lacks("what stands by Szeged"), "The answer is the Tisza."],
        sample="The town stands on the Tisza. The answer is the Tisza.",
    )

    result = ask(QUESTION, DOCUMENTS, top_k=2)

    assert result["knowledge"]["hops"][:2] == [
        {"kind": "search", "query": QUESTION, "passages": [1]},
        {"kind": "names", "query": "Ines Varga", "passages": [2]},
    ]
    assert result["knowledge"]["hops"][2]["query"] == "what stands by Szeged"
    cited = {passage["id"]: passage for passage in result["grounded_in"]}["town"]
    assert (cited["number"], cited["metadata"]) == (3, {"shelf": 4})
    assert "- Szeged, town: “The town stands on the Tisza.”" in result["reply"]
    assert result["usage"]["by_step"]["ask_missing"]["calls"] == 2
    first, second = (
        prompt.partition("\n\nQuestion:")[0] for prompt in model.prompts("ask_missing")
    )
    assert second.startswith(first)
    assert model.prompts("sample")[0].startswith(second)


@pytest.mark.parametrize(
    ("settings", "hops", "calls"),
    [
        ({"hops": 0}, ["search"], 0),
        ({"hops": 1}, ["search", "names", "missing"], 1),
        ({}, ["search", "names", "missing", "missing"], 2),
        ({"token_budget": 1}, ["search", "names", "missing"], 1),
        ({"preset": "paper"}, ["search"], 0),
    ],
)
def test_research_keeps_within_its_budget(model, ask, settings, hops, calls):
    model.script(ask_missing=[lacks(f"what is by lighthouse {n}") for n in range(5)])

    assert kinds(ask(QUESTION, DOCUMENTS, top_k=2, **settings)) == hops
    assert len(model.prompts("ask_missing")) == calls


@pytest.mark.parametrize(
    "reply", ["The answer is 7.", "They do not say when, but the answer is the Tisza.", ""]
)
def test_an_answer_ends_the_research(model, ask, reply):
    model.script(ask_missing=reply)

    assert kinds(ask(QUESTION, DOCUMENTS, top_k=2)) == ["search", "names"]


@pytest.mark.parametrize(
    ("reply", "query"),
    [
        ("The answer is unknown.", QUESTION),
        (lacks("which river Ines K. Varga knew"), "which river Ines K. Varga knew"),
        (
            "They don't give any details about the river, only a town. The answer is unknown.",
            "the river",
        ),
    ],
)
def test_what_the_model_lacks_is_searched_for_once(model, ask, reply, query):
    model.script(ask_missing=reply)

    hops = ask(QUESTION, DOCUMENTS, top_k=2)["knowledge"]["hops"]

    assert [hop["query"] for hop in hops if hop["kind"] == "missing"] == [query]


@pytest.mark.parametrize(
    ("question", "top_k"), [(QUESTION, None), ("Who directed Salt Harbour?", 2)]
)
def test_no_call_is_spent_when_all_is_read_or_one_passage_suffices(model, ask, question, top_k):
    ask(question, ["Ines Varga directed Salt Harbour.", *DOCUMENTS], top_k=top_k)

    assert model.prompts("ask_missing") == []


def test_a_refusal_says_what_was_looked_for(model, ask):
    model.script(ask_missing=lacks("where Varga was born"), sample="The answer is unknown.")

    result = ask(QUESTION, DOCUMENTS, top_k=2)

    assert result["answer_status"] == "not_in_sources"
    assert f"Looked for: “{QUESTION}”, “Ines Varga”, “where Varga was born”." in result["reply"]


def test_a_program_works_out_a_change_and_the_reply_shows_its_figures(model, ask):
    model.script(
        calculate="new = 1,500\nold = 1,200\nresult = (new - old) / old * 100 = 30",
        sample="Sales went from $1,200 to $1,500. The answer is 25%.",
    )

    result = ask(GROWTH, [ACCOUNTS])

    assert "(1500 - 1200) / 1200 * 100 = 25" in model.prompts("sample")[0]
    assert (result["answer_status"], result["grounded"]) == ("answered", True)
    assert [f["passage"] for f in result["knowledge"]["calculation"]["figures"]] == [1, 1]
    assert (
        "Calculated: (1500 - 1200) / 1200 * 100 = 25%\n- new = 1500, from Accounts"
        in result["reply"]
    )


@pytest.mark.parametrize(
    ("reply", "warning"),
    [("result = 1999 - 1200", "1999 is in no passage"), (CallFailed("down"), "call failed")],
)
def test_a_calculation_that_fails_is_a_warning_and_the_samples_go_on(model, ask, reply, warning):
    model.script(calculate=reply)

    result = ask(GROWTH, [ACCOUNTS])

    assert "calculation" not in result["knowledge"]
    assert warning in result["warnings"][0]
    assert len(model.prompts("sample")) == 1


@pytest.mark.parametrize(
    "question",
    [
        "What were sales in 2027?",
        "What were total sales in 2027?",
        "What was the reason for the increase in sales?",
        "In which year was the growth in sales larger?",
    ],
)
def test_what_is_only_looked_up_needs_no_calculation(model, ask, question):
    ask(question, [ACCOUNTS])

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

    result = ask("What were the highest sales?", ["All amounts are in thousands.", ACCOUNTS])

    assert result["rationales"][0]["text"] == f"The answer is {answer}."


def test_where_two_documents_disagree_the_reply_shows_both(model, ask):
    model.script(sample="The deposit is $40. The answer is $40.")
    documents = [
        {"id": "old", "text": "The deposit is $40."},
        {"id": "new", "text": "The deposit is $55."},
    ]

    reply = ask("How much is the deposit?", documents)["reply"]

    assert "disagree:\n- old: “The deposit is $40.”\n- new: “The deposit is $55.”" in reply


def test_a_threads_next_question_inherits_no_passages_and_no_cost(model):
    graph = model.graph(checkpointer=InMemorySaver(), preset="auto", samples=1)
    thread = {"configurable": {"thread_id": "1"}}

    for text in "The deposit is $40.", "The deposit is $55.":
        asked = {"question": "The deposit?", "question_type": "open", "question_documents": [text]}
        result = asyncio.run(graph.ainvoke(asked, thread))

    assert [passage["text"] for passage in result["knowledge"]["passages"]] == [text]
    assert result["usage"]["by_step"]["sample"]["calls"] == 1


@pytest.mark.parametrize(("question", "told"), [(GROWTH, True), ("What was the change?", False)])
def test_the_model_hears_of_percentages_only_when_one_is_asked_for(model, ask, question, told):
    ask(question, [ACCOUNTS])

    assert ("* 100" in model.prompts("calculate")[0]) == told


def test_a_refusal_over_documents_that_disagree_gives_that_as_its_reason(model, ask):
    model.script(sample="The answer is unknown.")

    result = ask("How much is the deposit?", ["The deposit is $40.", "The deposit is $55."])

    assert result["reply"].startswith("Your sources give more than one answer")


def test_every_step_that_reads_passages_opens_with_the_same_demonstrations(model, ask):
    model.script(calculate="result = 1500 - 1200", sample="The answer is 300.")

    ask(GROWTH, [ACCOUNTS, *DOCUMENTS], top_k=2, demonstrations=None)

    openings = {call.step: call.messages[:-1] for call in model.calls}
    assert openings["ask_missing"] == openings["calculate"] == openings["sample"] != []


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"demonstrations": "none"}, {}),
        ({"preset": "paper", "evidence": "first", "k": 0}, {}),
        ({"bind": {"prompts": {"grounded": "{passages} {question}"}}}, {}),
        ({}, {"answer_instructions": "Reply in verse."}),
        ({}, {"question": "Wer führte bei Salt Harbour Regie?"}),
        ({}, {"question_type": "long-form"}),
    ],
)
def test_none_are_shown_where_another_form_of_reply_is_wanted(model, options, asked):
    graph = model.graph(**{"preset": "auto", "demonstrations": None, **options})
    usual = {"question": "Who directed Salt Harbour?", "question_type": "open"}

    graph.invoke({**usual, "question_documents": DOCUMENTS[:1], **asked})

    roles = [{m.type for m in call.messages} for call in model.calls if call.step == "sample"]
    assert roles
    assert all("ai" not in each for each in roles)


def test_a_model_with_little_room_loses_the_demonstrations_but_not_the_calculation(model, ask):
    too_long = ValueError("This prompt exceeds the maximum context length.")
    model.script(calculate=lambda call: too_long if call.messages[1:] else "result = 1500 - 1200")

    result = ask(GROWTH, [ACCOUNTS], demonstrations=None)

    assert result["knowledge"]["calculation"]["value"] == "300"


def test_a_share_between_two_amounts_takes_the_scale_from_neither(model, ask):
    model.script(sample="The answer is $7,100 and $6,400.")
    table = "(Dollars in thousands)\nRepairs; 2027: $7,100; 41%; 2026: $6,400; 38%."

    result = ask("What did repairs bring in 2027 and 2026 respectively?", [table])

    assert result["answer"] == "$7,100 thousand and $6,400 thousand"
