import json
import sys
from functools import cache

import pytest

from aurora_cot.demo_store import classifier
from aurora_cot.demo_store.classifier import EXAMPLES, TypeClassifier
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.demo_store.store import DemoStore
from aurora_cot.evaluation.splits import text_key
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from benchmarks import type_classifier
from tests.support import parts

GENERAL = {"open", "reasoning"}


@cache
def classify():
    return DemoStore(BUILT_IN_TYPES).classifier.classify


@pytest.mark.parametrize(
    "question",
    [
        "who won the 2017 under 21 hockey cup",
        "Go 4 steps left, then 4 steps right. Are you back? Options: - Yes - No",
        "not False and True is",
        "How would you explain this to a friend? Did he mean it?\nOptions:\n- Yes\n- No",
        "What drove the decrease in receivables?",
        "Hi Jo,\nThe 2 crates are packed and go out on 9 May.\nThanks, Al\n\nWhen is the shipment?",
        "Classify this ticket as refund, outage or other: I was charged 2 times.",
        "Is a whale a fish or a mammal?",
        "Can you tell me who built the Taj Mahal?",
        "A pen holds 12 animals with 34 legs. How many hens and how many goats are there?",
        "What is the area of a circle of radius 3?",
        "The bus leaves at 9:15 and takes 50 minutes. What time does it arrive?",
        "What are the terms of the letter of intent?",
        "What device lifts water from a canal to a field?",
        "Paper Moons featured which Irish singer?",
        "For each dish, name a wine.\n1. Trout\n2. Lamb",
        "List the first 4 squares above 30",
        "the office season 2 episode 12",
        "Do Not Wake Me is a song by a band that formed in which Dutch city?",
        "Will Harte was a jockey who rode for which stable?",
        "Ana Roig, a Catalan cellist, was born in what year?",
        "The firm, which makes bells, is known for what dispute with the town of Ely?",
        "In how many ways can $3$ cats and $2$ dogs be lined up? (Each animal is different.)",
        "The mill, built in 1820, is now owned by whom?",
        "What did the first transatlantic cable connect",
        "Whose designs influenced the town hall?",
        "What are two examples of flightless parrots?",
        "What were windmills used for in the fens?",
        "What is the difference in price between the gold plan and the silver plan?",
        "What towns had tram lines in the 1890s and 1900s?",
        "Wer schrieb den Faust?",
        "¿Cuál es la capital de Bolivia?",
        "日本的首都是哪里？",
    ],
)
def test_a_question_outside_the_special_types_gets_a_general_one(question):
    assert classify()(question) in GENERAL


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Hello there", "small-talk"),
        ("many thanks!", "small-talk"),
        ("Summarise the parking rules", "long-form"),
        ("Can you write a haiku about 3 crows?", "long-form"),
        ("How do I get wine out of a carpet?", "long-form"),
        ("Write a Rust function that returns the 10 largest files.", "long-form"),
        ("What steps should I take to start a bakery?", "long-form"),
        ("Is it fair to tax sugar? Consider both sides.", "long-form"),
        ("Erkläre den Treibhauseffekt.", "long-form"),
        ("写一个关于猫的故事。", "long-form"),
        ("Tim hat 14 Murmeln und verliert 5. Wie viele hat er noch?", "arithmetic"),
        ("小王有14个苹果，吃了5个。还剩多少个？", "arithmetic"),
        ("What is 6 + 6?", "arithmetic"),
        ("what is 12 times 14", "arithmetic"),
        ("What was the total revenue in 2016 and 2017?", "open"),
        ("What were the sales in the third quarter and the fourth quarter?", "open"),
        ("When was Acme Inc. founded?", "open"),
        ("Which Welsh club that won three cups and five titles did Ivor Penn play for?", "open"),
        ("Does the lease cover repairs? If not, who pays?", "open"),
        ("What were the main causes and effects of the Dust Bowl?", "long-form"),
        ("What is the difference between Python 2 and Python 3?", "long-form"),
        ("What are three ways to save on heating?", "long-form"),
        ("Is the city in which Mozart died a capital?", "commonsense-verify"),
        ("Would a vegan object to what bees make?", "commonsense-verify"),
        ("Did Newton know what gravity was?", "commonsense-verify"),
        ("When Ivor Penn was a boy, would he have seen a tram?", "commonsense-verify"),
        ("Was Will Hay a comedian who flew planes?", "commonsense-verify"),
        ("Debug logs are kept for how long?", "open"),
        ("Did the U.S. Army ever use camels?", "commonsense-verify"),
        ("Напиши стихотворение о зиме", "long-form"),
    ],
)
def test_a_request_is_told_from_a_question(question, name):
    assert classify()(question) == name


@pytest.mark.parametrize(
    "question",
    [
        "Are you open on Sundays?",
        "What are your opening hours?",
        "Hi, do you deliver?",
        "Can you freeze cooked rice?",
        "Sorry, I lost my key",
        "Hola, ¿aceptan tarjetas?",
        "你好，你们几点关门？",
    ],
)
def test_a_question_that_sounds_like_chat_gets_a_type_that_reads_the_sources(question):
    assert BUILT_IN_TYPES[classify()(question)].factual


def test_pleasantries_stay_small_talk():
    examples = json.loads(EXAMPLES.read_text(encoding="utf-8"))["questions"]["small-talk"]
    assert [text for text in examples if classify()(text) != "small-talk"] == []


@pytest.mark.parametrize(
    "question", ["", "?", "🙂", "a " * 10_000, "(" * 20_000, "1," * 10_000], ids=len
)
def test_any_text_gets_a_type(question):
    assert classify()(question) in BUILT_IN_TYPES


def test_a_users_type_is_learnt_from_its_pool_or_left_to_the_model():
    drugs = "aspirin ibuprofen codeine insulin warfarin digoxin lithium heparin statins morphine"
    doses = [
        PoolEntry(question=f"Usual adult dose of {name}?", answer="1") for name in drugs.split()
    ]
    pools = DemoStore(BUILT_IN_TYPES).pools
    learnt = TypeClassifier(pools | {"dose": doses})
    assert learnt.classify("Usual adult dose of naproxen?") == "dose"
    assert learnt.classify("Who painted the Night Watch?") == "open"
    assert TypeClassifier(pools | {"dose": doses[:3]}).classify("Who is it?") is None


def test_weights_that_were_fitted_once_need_no_scikit_learn(monkeypatch):
    pools = {"open": [], "small-talk": [], "long-form": []}
    assert TypeClassifier(pools).classify("Hello") == "small-talk"
    classifier._weights.cache_clear()
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    assert TypeClassifier(pools).classify("Hello") == "small-talk"


@cache
def public_questions():
    return list(type_classifier.questions(parts.shared("data")))


def test_public_questions_get_forms_that_hold_their_answers():
    sample = public_questions()[::20]
    rows = [(asked, BUILT_IN_TYPES[classify()(asked.question)]) for asked in sample]
    held = [asked.fits(kind) for asked, kind in rows if not asked.question_type]
    kept = [kind.name == asked.question_type for asked, kind in rows if asked.question_type]
    assert sum(held) >= 0.99 * len(held) > 0
    assert sum(kept) >= 0.98 * len(kept) > 0


def test_no_example_is_a_public_question():
    examples = json.loads(EXAMPLES.read_text(encoding="utf-8"))["questions"]
    ours = {text_key(text) for texts in examples.values() for text in texts}
    public = {text_key(each.question) for each in public_questions()}
    assert not ours & public
