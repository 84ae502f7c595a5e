"""Answers from the user's own sources under `auto`, with the real reranker and verifier."""

from unittest.mock import AsyncMock

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from aurora_cot import Settings, build_graph
from aurora_cot.models import Model
from aurora_cot.nodes.cited.natural import short_answer, tidied
from aurora_cot.nodes.refusals import NOT_COVERED
from aurora_cot.nodes.respond import OWN_WORK
from aurora_cot.testing import ScriptedModel
from aurora_cot.verifiers.local import LocalVerifier
from tests.support.scripted import ScriptedServer, completion

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_entailment")]

FILES = {
    "lease.md": "# Lease\n\n## Money\n\nThe deposit is $900. The rent is $1,200 a month.\n\n"
    "## Pets\n\nDogs are not allowed. Guide dogs are allowed with the landlord's consent.\n\n"
    "## Ending\n\nA tenant must give 8 weeks' notice to leave.",
    "garden.md": "# Garden\n\n## Tools\n\nThe mower is kept in the north shed. Its key hangs by "
    "the door.\n\n## Water\n\nHoses may be used before 9 am.",
    "parking-2024.md": "# Parking rules (2024)\n\nEffective 1 March 2024.\n\n## Fees\n\n"
    "A parking permit costs $40 a year.",
    "parking-2026.md": "# Parking rules (2026)\n\nEffective 1 March 2026. These rules replace the "
    "parking rules of 2024.\n\n## Fees\n\nA parking permit costs $65 a year.",
    "desks.md": "# Furniture\n\n## Prices\n\nThe oak desk costs $420.",
}
PERMIT = "How much does a parking permit cost?"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "house").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def ask(source, question, reply, inputs=None, **settings):
    model = ScriptedModel(sample=reply, judge="unknown", verify="no", default="None.")
    graph = build_graph(model, [source], settings=Settings(**settings))
    return graph.invoke({"question": question, **(inputs or {})}), model


def returning(*documents):
    return RunnableLambda(lambda query: list(documents))


def test_a_supported_reply_goes_out_as_written_after_one_call_on_few_sentences(folder):
    reply = "You must give 8 weeks' notice [1]."
    result, model = ask(folder, "How much notice must I give to leave?", reply)

    assert (result["answer"], result["grounded"]) == ("8 weeks' notice", True)
    assert result["answer_value"]["value"] == 8
    assert result["reply"].startswith(f"{reply}\n\nSources:\n- [1] lease.md, Lease > Ending: “")
    assert [call.step for call in model.calls] == ["sample"]
    assert "mower" not in model.calls[0].prompt
    assert "The answer is" not in model.calls[0].prompt


def test_a_no_keeps_its_condition_and_needs_no_citation(folder):
    reply = "No. Guide dogs are allowed with the landlord's consent."
    result, _ = ask(folder, "Are dogs allowed?", reply)

    assert (result["answer"], result["answer_value"], result["grounded"]) == (reply, False, True)


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("What is the deposit?", "The deposit is $900 [2].", "$900"),
        (
            "Who runs the mill?",
            "[1] The mill is run by Ida Brandt.",
            "The mill is run by Ida Brandt",
        ),
        ("Who is the miller?", "The miller is Ida Brandt.", "Ida Brandt"),
        ("How long may I stay?", "You may stay up to 20 days.", "up to 20 days"),
        ("Since when has Ida run it?", "Since 2003, Ida has run it.", "Since 2003, Ida has run it"),
        ("Which costs less, tea or milk?", "Tea costs $2.", "Tea costs $2"),
        ("Are pets allowed?", "Pets are not allowed.", "Pets are not allowed"),
        ("Is the fee not $5?", "The fee is not $5.", "The fee is not $5"),
        ("How much notice?", "**8 weeks.** You are past probation [1].", "8 weeks"),
        ("How much?", "You are in tier 2. It pays $190.", "You are in tier 2. It pays $190."),
    ],
)
def test_the_answer_loses_only_what_repeats_the_question(question, reply, answer):
    assert short_answer(reply, question) == answer


def test_a_sentence_that_only_shares_a_word_with_the_question_is_not_cited():
    documents = [
        "We lubricate chains with paraffin wax, since oil stains clothes.",
        "Anyone may put a tag on, but only the lead mechanic may take one off.",
    ]
    model = ScriptedModel(sample="We put paraffin wax on the chains.")
    given = {"question": "What do we put on the chains?", "question_documents": documents}

    assert [each["quote"] for each in build_graph(model).invoke(given)["grounded_in"]] == documents[
        :1
    ]


def test_paraphrases_vote_together(folder):
    replies = [
        "The deposit is $900.",
        "You pay a deposit of $900 [1].",
        "The lease sets the deposit at nine hundred dollars.",
        "A $900 deposit is due.",
    ]
    result, _ = ask(folder, "What is the deposit?", replies, samples=4, stop_early=False)

    assert (list(result["votes"].values()), result["tie"]) == ([4], False)


def test_replies_with_other_figures_do_not(folder):
    replies = ["The deposit is $900.", "The deposit is $900.", "The deposit is $1,200."]
    result, _ = ask(folder, "What is the deposit?", replies, samples=3, stop_early=False)

    assert result["votes"] == {"$900": 2, "$1,200": 1}


def test_a_reply_that_fails_the_check_gets_a_second_look_at_more(folder):
    replies = ["The deposit is $250.", "The deposit is $900 [1]. The answer is $900."]
    result, model = ask(folder, "What is the deposit?", replies)

    assert (result["answer"], result["grounded"], result["votes"]) == ("$900", True, {"$900": 1})
    assert result["reply"].startswith("$900. The deposit is $900 [1].\n")
    assert [hop["kind"] for hop in result["knowledge"]["hops"]][-1] == "missing"
    assert len(result["rationales"]) == len(model.prompts("sample")) == 2


@pytest.mark.parametrize("settings", [{"hops": 0}, {"token_budget": 1}])
def test_no_second_look_is_bought_beyond_the_limits(folder, settings):
    result, model = ask(folder, "What is the deposit?", "The deposit is $250.", **settings)

    assert (result["answer"], len(model.prompts("sample"))) == (None, 1)


def test_it_looks_wider_once_before_it_declines_in_the_model_s_own_words(folder):
    reply = "The documents do not say whether cats are allowed. Please write to let@flats.example."
    told = {
        "answer_instructions": "If you cannot answer, please say to write to let@flats.example."
    }
    result, model = ask(folder, "Are cats allowed?", reply, told)

    assert (result["answer_status"], result["reply"]) == ("not_in_sources", reply)
    assert len(model.prompts("sample")) == 2


def test_a_curt_refusal_is_put_in_words_for_a_customer(folder):
    result, _ = ask(folder, "Are cats allowed?", "Not stated.")

    assert (result["answer_status"], result["reply"]) == ("not_in_sources", NOT_COVERED)


@pytest.mark.usefixtures("embedded")
@pytest.mark.parametrize(("end", "status"), [("stop", "answered"), ("length", "not_in_sources")])
def test_a_second_look_that_wanders_until_it_is_cut_off_gives_no_answer(folder, end, status):
    wandering = completion("The deposit is $900. The rent is $1,200 a month.", finish_reason=end)
    with ScriptedServer(
        lambda prompt: "Not stated.", fault=lambda call: wandering if call.number > 1 else None
    ) as server:
        graph = build_graph("openai:scripted", [folder], base_url=server.url)
        result = graph.invoke({"question": "What is the deposit?"})

    assert result["answer_status"] == status


def test_a_refusal_after_a_word_on_the_asker_s_circumstances_is_a_refusal(folder):
    reply = "A tenant must give 8 weeks' notice to leave. The documents do not say what the fee is."
    result, _ = ask(folder, "If I leave early, what is the fee?", reply)

    assert result["answer_status"] == "not_in_sources"


def test_a_refusal_followed_by_other_facts_is_a_refusal(folder):
    result, _ = ask(
        folder, "Is the deposit refunded?", "The documents do not say. The deposit is $900."
    )

    assert result["answer_status"] == "not_in_sources"


def test_an_answer_to_one_part_of_a_question_is_no_refusal(folder):
    reply = "The deposit is $900. The documents do not say whether it is refunded."
    result, _ = ask(folder, "What is the deposit and is it refunded?", reply)

    assert result["reply"].startswith(reply)


@pytest.mark.parametrize(("word", "status"), [("true", "answered"), ("false", "contradicted")])
def test_the_model_settles_how_a_supported_rule_applies_to_a_case(word, status):
    rules = "A doctor's note is needed from the sixth day of an absence."
    model = ScriptedModel(sample=f"Not yet. {rules}", judge=word, verify=word)
    question = "I've been off sick for four days. Do I need a doctor's note?"
    result = build_graph(model).invoke({"question": question, "question_documents": [rules]})

    assert result["answer_status"] == status


def test_a_name_from_nowhere_does_not_rest_on_a_supported_rule_beside_it():
    rules = "Staff who are ill must telephone Omar before their shift."
    model = ScriptedModel(sample=f"Dana. {rules}", judge="true", verify="yes")
    given = {"question": "I am ill. Whom do I call?", "question_documents": [rules]}

    assert not build_graph(model).invoke(given)["grounded"]


@pytest.fixture
def embedded(monkeypatch):
    """The scripted model is treated as the embedded one is."""
    monkeypatch.setattr(Model, "is_embedded", property(lambda _: True, lambda *_: None), False)
    monkeypatch.setattr(Model, "learn_weights", AsyncMock())


@pytest.mark.usefixtures("embedded")
def test_the_embedded_model_s_citations_are_the_check_s(folder):
    result, _ = ask(folder, "What is the deposit?", "[4] The deposit is $900.")

    assert result["reply"].startswith("The deposit is $900. [1]\n\nSources:\n- [1] lease.md")
    assert "[4]" not in result["reply"]


@pytest.mark.usefixtures("embedded")
def test_the_embedded_model_s_second_look_reads_a_little_more_and_not_everything(tmp_path):
    (tmp_path / "fees.md").write_text("A mooring costs $30 a night.")
    for n in range(4):
        filler = (f"Boat {n}{day} left its mooring early on a calm, grey day." for day in range(8))
        (tmp_path / f"log{n}.md").write_text(" ".join(filler))
    result, model = ask(tmp_path, "What does a mooring cost?", "The documents do not say.")

    first, second = (prompt.count("Boat") for prompt in model.prompts("sample"))
    assert first < second < sum(p["text"].count("Boat") for p in result["knowledge"]["passages"])


def test_of_a_table_only_the_rows_that_matter_are_read(tmp_path):
    rows = ["Part,Bin", "bell,A3", "saddle,C7", "kickstand,F1", "inner tube,B4"]
    (tmp_path / "parts.csv").write_text("\n".join(rows))
    _, model = ask(tmp_path, "Where is the kickstand?", "It is in bin F1.")

    assert [row[-2:] for row in rows[1:] if row[-2:] in model.prompts("sample")[0]] == ["F1"]


@pytest.mark.parametrize("is_embedded", [False, True])
def test_only_a_served_model_gives_a_second_opinion_on_its_own_reply(
    folder, monkeypatch, request, is_embedded
):
    def in_doubt(verifier, claims, passages):
        return [{"verdict": "unsupported", "score": 0.45} for _ in claims]

    monkeypatch.setattr(LocalVerifier, "check", in_doubt)
    if is_embedded:
        request.getfixturevalue("embedded")
    model = ScriptedModel(sample="Tenants do not get a bicycle shed.", judge="true")
    result = build_graph(model, [folder]).invoke({"question": "Is there a shed for bicycles?"})

    assert (result["answer"] is None) == is_embedded


def test_a_refusal_carries_no_guess(folder):
    reply = "The documents do not say what a second key costs. It is usually $15."
    result, _ = ask(folder, "What does a second key cost?", reply)

    assert result["answer"] is None
    assert "15" not in result["reply"]


def test_a_refusal_names_the_files_that_were_not_read_every_time(folder):
    (folder / "insurance.pdf").write_bytes(b"%PDF-1.7 cut off")
    for _ in range(2):
        result, _ = ask(folder, "Who insures the roof?", "The documents do not say.")
        assert "insurance.pdf (" in result["reply"]
        assert str(folder) not in result["reply"]


@pytest.mark.parametrize("preset", ["auto", "paper"])
@pytest.mark.parametrize("found", [[], [Document("The canteen opens at noon.")]])
def test_a_retriever_is_held_to_as_a_folder_is(found, preset):
    model = ScriptedModel(identify="open", judge="unknown", default="The answer is $250.")
    settings = Settings(preset=preset, demonstrations="none")
    result = build_graph(model, [returning(*found)], settings=settings).invoke(
        {"question": "What is the deposit?"}
    )

    assert (result["answer_status"], result["reply"]) == ("not_in_sources", NOT_COVERED)


@pytest.mark.parametrize(
    "question",
    [
        "What is the deposit for 2 adults and 3 children?",
        "Write access to the flat needs what deposit?",
        "Debug logs are kept for how long?",
        "Draft a note that tells me the deposit.",
        "I have 2 cats and 3 dogs. I am moving in May. What is the deposit?",
        "Read this: I want to rent the flat and have to budget for it. What is the deposit?",
    ],
)
def test_no_wording_lets_an_unsupported_fact_through(folder, question):
    result, _ = ask(folder, question, "The deposit is $250. The answer is 250.")

    assert result["answer"] is None
    assert "250" not in result["reply"]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Write a haiku about snow.", "Snow covers the hill. The crows have flown far away."),
        ("Ann has 3 apples and picks 4 more. How many has she?", "She has 7. The answer is 7."),
    ],
)
def test_what_no_source_could_hold_is_answered_and_marked(folder, question, reply):
    result, model = ask(folder, question, reply)

    assert (result["answer_status"], result["grounded"]) == ("answered", False)
    assert result["reply"] == f"{reply}\n\n{OWN_WORK}"
    assert "documents" not in model.prompts("sample")[0]


def test_documents_that_come_with_a_request_to_make_something_are_read():
    model = ScriptedModel(default="Chère Madame, merci pour les fleurs.", judge="unknown")
    given = {"question_documents": ["Dear Madam, thank you for the flowers."]}
    result = build_graph(model).invoke({"question": "Translate it into French.", **given})

    assert "flowers" in model.prompts("sample")[0]
    assert result["answer"].startswith("Chère Madame")


def test_small_talk_needs_no_mark(folder):
    result, _ = ask(folder, "Thanks!", "You're welcome!")

    assert result["reply"] == "You're welcome!"


def test_guess_lets_the_model_answer_what_the_sources_do_not(folder):
    result, _ = ask(folder, "What is the capital of Peru?", "The answer is Lima.", guess=True)

    assert (result["answer"], result["grounded"]) == ("Lima", False)


def test_the_document_in_force_decides_and_the_other_is_mentioned(folder):
    def by_the_first_fee(call):
        return f"A parking permit costs {'$40' if '$40' in call.prompt else '$65'} a year."

    result, model = ask(folder, PERMIT, by_the_first_fee)

    assert "out of date: follow Parking rules (2026)" in model.prompts("sample")[0]
    assert (result["answer"], result["grounded"]) == ("$65 a year", True)
    assert "An earlier version said:\n- parking-2024.md" in result["reply"]


def test_a_figure_from_a_replaced_document_is_never_grounded(folder):
    result, _ = ask(folder, PERMIT, "A parking permit costs $40 a year.")

    assert (result["answer_status"], result["grounded"]) == ("contradicted", False)
    assert "$65" in result["reply"]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What did a parking permit cost in 2024?", "A parking permit cost $40 a year in 2024."),
        (PERMIT, "A parking permit costs $65 a year. In 2024 a permit cost $40 a year."),
    ],
)
def test_a_replaced_document_still_bears_out_history(folder, question, reply):
    result, _ = ask(folder, question, reply)

    assert result["grounded"]


def test_a_retriever_s_metadata_reaches_the_model_and_tells_which_is_in_force():
    old = Document("A parking permit costs $40.", metadata={"source": "a", "status": "superseded"})
    new = Document("A parking permit costs $65.", metadata={"source": "b", "status": "current"})
    result, model = ask(returning(old, new), PERMIT, "A parking permit costs $40.")

    assert "status: superseded" in model.prompts("sample")[0]
    assert result["answer"] is None


def test_each_topic_of_a_question_is_looked_for(folder):
    question = "Summarise the rent, dogs, hoses, the mower and the desk prices."
    _, model = ask(folder, question, "The rent is $1,200 a month.", top_k=2)

    read = model.prompts("sample")[0]
    assert not [
        fact for fact in ("1,200", "Dogs", "9 am", "north shed", "$420") if fact not in read
    ]


def test_a_given_type_keeps_its_bare_value(folder):
    reply = "A tenant must give 8 weeks' notice. The answer is 8."
    result, _ = ask(folder, "How many weeks' notice?", reply, {"question_type": "arithmetic"})

    assert (result["answer"], result["answer_value"]["value"]) == ("8", 8)


def test_a_sentence_that_is_wrapped_is_read_once_and_no_part_of_another(tmp_path):
    text = "The gym opens at six on weekdays and\nat nine on Sundays. Towels cost $2 each."
    (tmp_path / "gym.txt").write_text(text)
    (tmp_path / "shop.txt").write_text("Towels are sold at the shop, where\nthey cost $9 each.")
    _, model = ask(tmp_path, "What do towels cost?", "Towels cost $2 each.")

    prompt = model.prompts("sample")[0]
    assert prompt.count("Towels are sold") == 1
    assert prompt.count("The gym opens") == prompt.count("at nine on Sundays")


@pytest.mark.usefixtures("embedded")
def test_a_second_look_opens_with_all_that_the_first_read(folder):
    _, model = ask(folder, "Are cats allowed?", "Not stated.")

    first, second = model.prompts("sample")
    assert second.startswith(first.partition("\n\nQuestion:")[0])


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("The deposit is $900 [2].", "The deposit is $900."),
        ("[2] The deposit is $900.", "The deposit is $900."),
        (
            "No. [1] is from Texas, while [2] is British [2].",
            "No. [1] is from Texas, while [2] is British.",
        ),
        ('It is called \\"The Mill\\".', 'It is called "The Mill".'),
        ("It is $900, as stated in document [1].", "It is $900, as stated in document [1]."),
        ("Are they allowed? No [1].", "Are they allowed? No."),
        ("It is $2,400, as $1,200 + $900 = $2,400.", "It is $2,100, as $1,200 + $900 = $2,100."),
        ("$12 + $9 = $24, and $24 * 2 = $48.", "$12 + $9 = $21, and $21 * 2 = $42."),
        ("((70 - 94) / 94) * 100 = -22.1%", "((70 - 94) / 94) * 100 = -25.53%"),
        ("2 x $30 = $50, for 50 minutes.", "2 x $30 = $60, for 50 minutes."),
        ("1995 + 24 = 2018", "1995 + 24 = 2019"),
        ("3 / 80 = 0.03", "3 / 80 = 0.0375"),
        ("67 - 46 = -11", "67 - 46 = -11"),
    ],
)
def test_the_embedded_model_loses_its_guesses_at_citations_and_sums(reply, kept):
    assert tidied(reply) == kept


@pytest.mark.parametrize("is_embedded", [False, True])
def test_only_a_served_model_is_asked_to_cite(folder, request, is_embedded):
    if is_embedded:
        request.getfixturevalue("embedded")
    _, model = ask(folder, "What is the deposit?", "The deposit is $900.")

    assert ("like [1]" in model.prompts("sample")[0]) != is_embedded


def test_a_passage_copied_out_before_a_refusal_is_no_answer(folder):
    result, _ = ask(folder, "What is the deposit for a garage?", "The deposit is $900. Not stated.")

    assert result["answer_status"] == "not_in_sources"


@pytest.mark.parametrize(("source", "scale"), [("accounts", " thousand"), ("elsewhere", "")])
@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What were the sales of sails in 2025?", "Sales of sails in 2025 were 9,750"),
        ("By how much did sales of sails rise?", "Sales of sails rose by 9,750 - 1,250 = 8,500"),
        ("What were the average sales of sails?", "The average is (9,750 + 1,250) / 2 = 5,500"),
    ],
)
def test_a_table_has_the_scale_that_its_own_source_states(question, reply, source, scale):
    table = "| Sales | 2025 | 2024 |\n|-|-|-|\n| Sails | 9,750 | 1,250 |"
    documents = [
        {"text": "The table shows sales (in thousands).", "source": source},
        {"text": table, "source": "accounts"},
    ]
    graph = build_graph(ScriptedModel(sample=f"{reply}."), settings=Settings(judge=False))
    result = graph.invoke({"question": question, "question_documents": documents})

    assert result["grounded"]
    assert result["reply"].startswith(f"{reply}{scale}.")


def test_a_price_need_not_have_the_scale_of_another_table():
    texts = ["Revenue is in thousands.", "| Item | Price |\n|-|-|\n| Oak desk | 420 |"]
    documents = [{"text": text, "source": "report"} for text in texts]
    model = ScriptedModel(sample="The oak desk costs $420.")
    given = {"question": "What does the oak desk cost?", "question_documents": documents}

    assert build_graph(model).invoke(given)["answer"] == "$420"


def test_no_formula_makes_good_a_figure_that_was_invented(folder):
    replies = ["Of the $900, a second key costs $15.", "A second key costs $835."]
    model = ScriptedModel(sample=replies, calculate="result = 900 - 65", judge="unknown")
    result = build_graph(model, [folder]).invoke({"question": "What does a second key cost?"})

    assert model.prompts("calculate")
    assert (result["answer"], "calculation" in result["knowledge"]) == (None, False)


@pytest.mark.parametrize("is_embedded", [False, True])
def test_only_the_embedded_model_is_spared_the_rest_of_a_few_short_documents(request, is_embedded):
    if is_embedded:
        request.getfixturevalue("embedded")
    model = ScriptedModel(sample="The deposit is $900.")
    given = {"question": "What is the deposit?", "question_documents": list(FILES.values())}

    assert build_graph(model).invoke(given)["grounded"]
    assert ("mower" in model.prompts("sample")[0]) != is_embedded


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("Together they come to $1,200 + $900 = $2,400.", ["sample", "sample"]),
        ("Together they come to $2,400.", ["sample", "calculate", "sample"]),
    ],
)
def test_a_wrong_sum_is_worked_out_from_the_reply_s_own_formula_if_it_has_one(folder, reply, steps):
    model = ScriptedModel(sample=[reply, "$2,100"], calculate="result = 1200 + 900")
    question = "How much are the deposit and the first month's rent together?"
    result = build_graph(model, [folder], settings=Settings(judge=False)).invoke(
        {"question": question}
    )

    assert (result["answer"], result["grounded"]) == ("$2,100", True)
    assert [call.step for call in model.calls] == steps


@pytest.mark.parametrize(
    "question", ["Wie hoch ist die Kaution für die Wohnung?", "押金是多少钱？"]
)
def test_a_question_in_another_language_is_translated_for_the_search(folder, question):
    model = ScriptedModel(translate="How much is the deposit?", sample="$900 [1].", verify="yes")
    result = build_graph(model, [folder]).invoke({"question": question})

    assert (result["answer"], result["usage"]["by_step"]["translate"]["calls"]) == ("$900", 1)
    assert question in model.prompts("sample")[0]


def test_a_question_in_the_language_of_the_documents_is_not_translated(tmp_path):
    (tmp_path / "miete.md").write_text("Die Kaution für die Wohnung beträgt 900 Euro.", "utf-8")
    reply = "Die Kaution für die Wohnung beträgt 900 Euro."
    result, model = ask(tmp_path, "Wie hoch ist die Kaution für die Wohnung?", reply)

    assert (result["grounded"], [call.step for call in model.calls]) == (True, ["sample"])


def test_a_lost_translation_is_not_taken_for_the_documents_silence(folder):
    model = ScriptedModel(translate=TimeoutError(), sample="Not stated.")
    result = build_graph(model, [folder]).invoke({"question": "押金是多少钱？"})

    assert (result["answer_status"], result["degraded"]) == ("source_failed", True)
