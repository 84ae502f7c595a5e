"""Whatever is asked, the user gets at least what one plain call would have said."""

import itertools

import pytest
from langchain_core.callbacks import BaseCallbackHandler

from aurora_cot import as_chat, as_tool
from tests.support.puppet import Shelf, says
from tests.support.scripted import completion

EMAIL = "Hi Sam,\n\nThe pallets leave Leeds on 3 March and reach you two days later.\n\nJo\n\n"
RULES = Shelf(texts=["Bikes are rented by the day.", "A deposit of $40 is held."])
POEM = "Rain on the tin roof,\nthe kettle answers it."


def auto(model, retrievers=None, **settings):
    return model.graph(retrievers, **{"preset": "auto", "demonstrations": None, **settings})


@pytest.mark.parametrize(
    ("question", "stated", "answer"),
    [
        ("who won the under 19 cricket cup in 2018", "India", "India"),
        ("not True and False is", "False", "False"),
        (
            "Take 3 steps. Turn around. Take 3 steps. Are you back? Options: - Yes - No",
            "Yes",
            "Yes",
        ),
        (f"{EMAIL}When is the delivery?", "5 March", "5 March"),
        ("Name three capitals in Europe.", "Paris; Rome; Oslo", "Paris; Rome; Oslo"),
    ],
)
def test_a_question_outside_the_types_keeps_its_own_answer(model, question, stated, answer):
    model.script(sample=says(stated))
    result = auto(model).invoke({"question": question})
    assert result["answer"].casefold() == answer.casefold()
    assert (len(model.calls), result["warnings"]) == (2, [])


def test_the_general_prompt_is_short(model):
    result = auto(model).invoke({"question": "Who built it?", "question_type": "open"})
    assert result["demonstrations"] == []
    assert len(model.prompts("sample")[0].split()) < 45


@pytest.mark.parametrize(
    ("kind", "samples", "brief"), [("open", None, 1), ("open", 1, 0), ("reasoning", None, 0)]
)
def test_only_a_fact_is_asked_for_briefly_and_never_in_the_plain_call(model, kind, samples, brief):
    auto(model, samples=samples).invoke({"question": "Who built it?", "question_type": kind})
    assert sum("briefly" in prompt for prompt in model.prompts("sample")) == brief


@pytest.mark.parametrize(("sentences", "warned"), [(6, False), (20, True)])
def test_a_sample_may_repeat_a_short_plain_call_word_for_word(model, sentences, warned):
    model.script(sample="Count on from six, one at a time. " * sentences + "The answer is 12.")
    result = auto(model).invoke({"question": "What is 6 + 6?", "question_type": "reasoning"})
    assert bool(result["warnings"]) is warned


def test_a_long_question_is_spared_the_pools_short_rationales_under_the_same_recipe(model):
    story = "A hen lays 6 eggs on a fine day in spring. " * 4
    results = [
        auto(model).invoke({"question": f"{told}What is 6 + 6?", "question_type": "arithmetic"})
        for told in ("", story)
    ]
    assert [len(result["demonstrations"]) for result in results] == [4, 0]
    assert results[0]["recipe"] == results[1]["recipe"]


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("A shelf holds 18 jars and 6 are sold. How many remain?", 4),
        ("Ann has 4 hens and Bo has twice as many. How many have both?", 0),
        ("A coat costs $80 after 20% off. What did it cost before?", 0),
        ("Pens cost $2 and pads $3. What do 5 pens and 4 pads cost?", 0),
    ],
)
def test_a_short_question_of_several_steps_gets_room_to_reason(model, question, shown):
    result = auto(model).invoke({"question": question, "question_type": "arithmetic"})
    assert len(result["demonstrations"]) == shown


@pytest.mark.parametrize(
    ("greedy", "sampled", "answer", "samples"),
    [
        ("Zola", ["Zola"], "Zola", 2),
        ("Zola", ["Balzac"], "Balzac", 4),
        ("Zola", ["Balzac", "Camus", "Dumas"], "Zola", 4),
        ("Zola", ["Balzac", "Zola"], "Zola", 6),
    ],
)
def test_the_plain_calls_answer_stands_until_it_is_outvoted(
    puppet, greedy, sampled, answer, samples
):
    others = itertools.cycle(says(*sampled))

    def by_temperature(call):
        return completion(next(others) if call.body["temperature"] else says(greedy)[0])

    puppet.fault = by_temperature
    result = auto(puppet).invoke({"question": "Who wrote Nana?", "question_type": "open"})
    assert (result["answer"], len(result["rationales"])) == (answer, samples)


@pytest.mark.parametrize("wrong_type", ["symbolic-coin", "arithmetic", "commonsense-mc"])
def test_a_type_that_the_rationales_do_not_fit_is_let_go_with_no_new_call(model, wrong_type):
    model.script(identify=wrong_type, sample=says("Northern Freight"))
    graph = auto(model, identification="model", demonstrations="none")
    result = graph.invoke({"question": f"{EMAIL}Who carries them?"})
    assert (result["answer"], len(model.prompts("sample"))) == ("Northern Freight", 2)
    assert result["question_type"] in ("open", "reasoning")
    assert repr(wrong_type) in result["warnings"][0]


def test_a_type_that_the_user_gave_stands(model):
    model.script(sample=says("Northern Freight"))
    asked = {"question": "Who carries them?", "question_type": "arithmetic"}
    result = auto(model, demonstrations="none").invoke(asked)
    assert (result["question_type"], result["answer_status"]) == ("arithmetic", "unreadable")
    assert "Northern Freight" in result["reply"]


def test_rationales_with_no_short_answer_are_given_whole(model):
    essay = "Stocks rose, " + "as the firm built up parts for a launch, and " * 12 + "it shows."
    model.script(identify="open", sample=essay)
    result = auto(model, identification="model").invoke({"question": "What drove the increase?"})
    assert (result["answer"], result["question_type"]) == (essay.strip(), "long-form")
    assert len(model.prompts("sample")) == 2


@pytest.mark.parametrize(
    "question", ["Hello", "Write a haiku about rain.", "Explain how tides work."]
)
def test_a_long_answer_is_one_plain_call(model, question):
    model.script(sample=POEM)
    result = auto(model, baseline=True).invoke({"question": question})
    assert [call.prompt for call in model.calls] == [question]
    assert (result["answer"], result["reply"], result["warnings"]) == (POEM, POEM, [])


@pytest.mark.parametrize(
    ("settings", "sent"), [({}, 0), ({"temperature": 1.1}, 1.1), ({"samples": 3}, 0.7)]
)
def test_a_lone_long_answer_is_greedy_unless_variety_is_asked_for(puppet, settings, sent):
    temperatures = set()

    def noted(call):
        temperatures.add(call.body["temperature"])
        return completion(POEM)

    puppet.fault = noted
    result = auto(puppet, **settings).invoke({"question": "Write a haiku about rain."})
    assert (result["answer"], temperatures) == (POEM, {sent})


def test_a_long_answer_goes_on_from_the_conversation_itself(model):
    model.script(sample=POEM)
    turns = [("user", "Write a poem about rain."), ("assistant", "A long poem.")]
    chat = as_chat(auto(model)).invoke({"messages": [*turns, ("user", "Rewrite it as a haiku.")]})
    [call] = model.calls
    assert [message.type for message in call.messages] == ["human", "ai", "human"]
    assert chat["messages"][-1].content == POEM


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (
            "Classify this ticket as billing, bug or other: I paid twice.",
            says("billing"),
            "billing",
        ),
        (f"{EMAIL}When is the delivery?", says("5 March"), "5 March"),
        ("Hello", "Hello! What can I do?", "Hello! What can I do?"),
        ("Write a haiku about rain.", POEM, POEM),
        ("Summarise the rental rules", *["Bikes are rented by the day."] * 2),
    ],
)
def test_sources_withhold_nothing_that_needs_none_or_that_they_hold(model, question, reply, answer):
    model.script(sample=reply)
    assert auto(model, [RULES], guess=False).invoke({"question": question})["answer"] == answer


@pytest.mark.parametrize("question", ["Who owns the shop?", "Explain the warranty on helmets."])
def test_sources_still_withhold_a_fact_that_they_lack(model, question):
    model.script(sample="Ada Quill covers everything for nine years. The answer is Ada Quill.")
    assert auto(model, [RULES], guess=False).invoke({"question": question})["answer"] is None


@pytest.mark.parametrize(
    ("question", "foreign"),
    [
        ("Ein Bus hat 6 Reihen mit je 2 Sitzen. Wie viele Sitze hat er?", True),
        ("¿Cuántos huevos hay en 2 cajas de 6?", True),
        ("两个盒子各有6个鸡蛋，一共有多少个？", True),
        ("How many éclairs are in 2 boxes of 6?", False),
    ],
)
def test_the_samples_keep_to_the_questions_language(model, question, foreign):
    auto(model, demonstrations=None if foreign else "none").invoke({"question": question})
    [message] = model.calls[0].messages
    assert ("Write in the language of the question" in message.text) is foreign


def program_or_prose(code, prose):
    replies = iter(prose * 8)
    return lambda call: f"```python\n{code}\n```" if "Python" in call.prompt else next(replies)


def test_a_program_votes_beside_prose_on_mechanical_work(model):
    model.script(sample=program_or_prose("print('bookkeeper'.count('e'))", says(2)))
    asked = {"question": "How many e's are in bookkeeper?", "question_type": "reasoning"}
    result = auto(model).invoke(asked)
    programs = [n for n, each in enumerate(result["rationales"]) if "prints" in each["text"]]
    assert (result["votes"], programs) == ({"3": 3, "2": 1}, [1, 2, 3])


@pytest.mark.parametrize(("prose", "programs"), [((12,), 0), ((12, 13, 14), 2)])
def test_a_word_problem_calls_programs_in_only_on_disagreement(model, prose, programs):
    model.script(sample=program_or_prose("print(2 * 6)", says(*prose)))
    asked = {"question": "How many eggs are in 2 boxes of 6?", "question_type": "arithmetic"}
    assert auto(model, demonstrations="none").invoke(asked)["answer"] == "12"
    assert sum("Python" in prompt for prompt in model.prompts("sample")) == programs


@pytest.mark.parametrize(
    "question", ["Solve 3x + 4 = 40.", "Find the total of $k$ if $k^2 = 144$."]
)
def test_algebra_is_left_to_prose(model, question):
    model.script(sample=says(12, 13, 12, 14))
    auto(model).invoke({"question": question, "question_type": "reasoning"})
    assert len(model.calls) > 4 and not any("Python" in call.prompt for call in model.calls)


class TestStreaming:
    ASKED = "Write a haiku about rain."

    @pytest.fixture
    def graph(self, puppet):
        puppet.script(sample=POEM)
        return puppet.graph(preset="auto")

    def test_a_reply_that_is_known_to_be_final_streams(self, graph):
        modes = ["messages", "custom"]
        events = list(graph.stream({"question": self.ASKED}, stream_mode=modes))
        tokens = [event[0].content for mode, event in events if mode == "messages"]
        pieces = [event["text"] for mode, event in events if mode == "custom" and "text" in event]
        assert "".join(tokens) == "".join(pieces) == POEM
        assert len(tokens) > 1

    def test_one_that_may_be_withheld_does_not(self, graph):
        asked, doubting = {"question": self.ASKED}, {"min_confidence": 0.9}
        assert not list(graph.stream(asked, context=doubting, stream_mode="messages"))

    @pytest.mark.parametrize("subgraphs", [False, True])
    async def test_a_chat_streams_it_once_and_then_the_result(self, graph, subgraphs):
        asked = {"messages": [("user", self.ASKED)]}
        stream = as_chat(graph).astream(asked, stream_mode="messages", subgraphs=subgraphs)
        chunks = [(event[1] if subgraphs else event)[0] async for event in stream]
        assert len(chunks) > 1 and "".join(chunk.content for chunk in chunks) == POEM
        assert chunks[-1].response_metadata["aurora"]["answer"] == POEM

    def test_a_tool_keeps_it_from_its_agents_customers(self, graph):
        tags = []
        spy = type("Spy", (BaseCallbackHandler,), {})()
        spy.on_chat_model_start = lambda *_, **details: tags.extend(details["tags"])
        as_tool(graph).invoke({"question": self.ASKED}, {"callbacks": [spy]})
        assert "nostream" in tags
