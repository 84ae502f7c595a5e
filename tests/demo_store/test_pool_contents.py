"""What code can check in the built-in pools, worked out without their rationales."""

import json
import operator
import re
from collections import Counter, defaultdict
from fractions import Fraction
from statistics import multimode
from string import ascii_lowercase, ascii_uppercase

import pytest

from aurora_cot.answers import parse_choices
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from tests.support import parts

VOWELS = "aeiou"
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
NUMBER = r"(-?\d+(?:\.\d+)?)"
EQUATION = re.compile(rf"{NUMBER} ([-+*/]) {NUMBER} = {NUMBER}")
NORMAL_ANSWER = {
    "number": NUMBER,
    "choice": r"[A-E1-5]",
    "yes-no": r"yes|no",
    "letters": r"[a-z]+",
    "any": r"\S+( \S+){0,3}",
}

POOLED = [name for name, kind in BUILT_IN_TYPES.items() if kind.k]
every_pool = pytest.mark.parametrize("name", POOLED)


def entries(name):
    path = parts.ROOT / "demo_store" / "pools" / f"{name}.json"
    return json.loads(path.read_text(encoding="utf-8"))["entries"]


def words(text):
    return re.findall(r"\w+", text.lower())


# Keyed by a question's opening words: the starting state, the moves, and the state asked about.
# "~" toggles between 0 and 1, "-" does nothing, "=x" sets x, and "a/b" swaps a with b.
STORIES = {
    "A penny lies": "0 ~ ~ 0",
    "The hall light": "0 ~ - ~ 1",
    "A card lies": "0 ~ ~ ~ 1",
    "I put down": "1 ~ ~ ~ ~ ~ 1",
    "A pea is": "left left/middle middle/right right",
    "The gate was": "0 =1 - =0 1",
    "Heads is showing": "1 - - 1",
    "Ada has the": "Ada Ada/Bo Ada/Bo Bo",
    "my mic was": "0 ~ ~ ~ 1",
    "Start: coin on": "0 ~ - ~ ~ 0",
    "A mug stands": "1 ~ - ~ 1",
    "The shop sign": "1 =0 - 1",
    "Grandpa's silver dollar": "0 - - ~ 1",
    "A safe is": "0 =1 =0 - 1",
    "Each clap toggles": "1 ~ ~ ~ ~ 1",
    "The referee lays": "1 ~ ~ 0",
    "Eli holds the": "Eli Eli/Fay Fay/Gus - Gus",
    "A pancake is": "1 ~ - ~ ~ 1",
    "If a dime": "0 ~ ~ ~ ~ ~ ~ ~ ~ ~ ~ 0",
    "Dark mode is": "1 ~ - 1",
    "The window is": "0 =1 - 1",
    "Two coins both": "1 - ~ - 1",
    "A robot faces": "1 ~ - ~ 1",
    "A ring is": "1 1/3 2/3 3",
    "A magician shows": "1 - ~ 0",
    "Caps Lock is": "0 ~ ~ - 1",
    "A sock is": "0 ~ - - 1",
    "Nobody but Wen": "0 ~ ~ 1",
    "A bit is": "0 ~ - ~ ~ 1",
    "The valve starts": "1 =0 =1 =0 1",
    "Whatever side a": "0 =1 ~ - 0",
    "An Othello disc": "1 ~ ~ ~ 1",
    "Mia sits by": "window window/aisle window/aisle window/aisle aisle",
    "coin shows heads": "1 ~ ~ ~ 1",
    "The blinds are": "0 - - 0",
    "A ferry is": "1 ~ - ~ 0",
    "Four pupils pass": "0 ~ ~ ~ ~ 0",
    "An hourglass has": "1 ~ - 1",
    "A checkbox is": "0 ~ - ~ ~ 1",
    "On Monday a": "1 ~ - 1",
    "The queen is": "middle left/right left/right middle",
    "A radio is": "1 ~ ~ ~ ~ ~ ~ ~ 1",
    "Isla slides a": "0 - ~ 1",
    "The drawbridge is": "1 =0 - =1 0",
    "Two switches each": "0 ~ ~ ~ 1",
    "A coin showing": "0 ~ ~ ~ 0",
    "Abe dances with": "Abe Abe/Dan - Dan",
    "A mattress has": "1 ~ - ~ 0",
    "Suppose a nickel": "1 - ~ ~ - 1",
    "The alarm is": "1 =0 - 1",
    "A lever points": "1 ~ - - 0",
    "You find a": "0 ~ ~ 1",
    "A coin is": "left left/right left/right left/right right",
    "Three glasses stand": "1 ~ ~ 0",
    "A video is": "0 ~ - 1",
    "A token has": "1 - ~ ~ 0",
    "The fridge door": "1 =0 =1 =0 0",
    "A novel is": "top top/bottom top",
    "Before lunch a": "0 ~ ~ ~ 1",
    "A reversible jacket": "1 ~ ~ 0",
    "A photo lies": "1 ~ - ~ 1",
    "Will a coin": "1 ~ ~ ~ ~ ~ ~ 0",
    "The heater is": "0 =1 =1 1",
    "Ivy has the": "Ivy Jay/Kit Ivy/Kit Jay",
}


def ends_as_asked(story):
    state, *moves, asked = story.split()
    for move in moves:
        if move.startswith("="):
            state = move[1:]
        elif move != "-":
            one, other = move.replace("~", "0/1").split("/")
            state = {one: other, other: one}.get(state, state)
    return state == asked


def each(position):
    return lambda text: [word[position] for word in text.split()]


def only(letters):
    return lambda text: re.sub(f"[^ {letters}]", "", text)


def without(letters):
    return lambda text: re.sub(f"[{letters}]", "", text)


def shift(places):
    return lambda text: [ascii_lowercase[(ascii_lowercase.index(c) + places) % 26] for c in text]


def rotate(places):
    return lambda text: text[places:] + text[:places]


def middles(text):
    return [word[len(word) // 2] for word in text.split()]


# Keyed by the words that a question works on: the steps that turn them into its answer.
PUZZLES = {
    "quiet amber river": [each(0)],
    "planet": [reversed],
    "harbour": [without(VOWELS)],
    "Nadia Elise Okafor": [each(0)],
    "flute": [sorted],
    "kingdom": [each(3)],
    "small green apple": [each(1)],
    "lemon": [middles],
    "portable network graphics": [each(0)],
    "umbrella": [each(slice(-3, None))],
    "education": [only(VOWELS)],
    "march": [lambda text: text[-1] + text[1:-1] + text[0]],
    "Oliver Maya Kenji": [each(2)],
    "cat": [shift(1)],
    "picture": [each(slice(None, None, 2))],
    "rhythm": [each(-1)],
    "Hugo Lindqvist": [each(slice(2))],
    "scissors": [without("s")],
    "Tobias": [reversed],
    "stone": [rotate(1)],
    "fox tiger owl": [middles],
    "banana": [lambda text: text.replace("a", "o")],
    "balloon": [dict.fromkeys],
    "have every lamp polished": [each(0)],
    "journey": [each(-2)],
    "hop": [lambda text: [letter * 2 for letter in text]],
    "brick": [sorted, reversed],
    "planks": [each(slice(1, -1))],
    "red bus": [each(slice(None, None, -1))],
    "Lisbon Madrid": [each(slice(3))],
    "violet": [without(VOWELS)],
    "eph": [shift(-1)],
    "blanket": [lambda text: text[0] + text[-1]],
    "Clara Beatriz Mendes": [each(0), reversed],
    "pepper": [multimode],
    "sun sky": [lambda text: map(operator.add, *text.split())],
    "chocolate": [each(5)],
    "frequently asked questions": [each(0)],
    "angle": [rotate(-1)],
    "monster": [each(slice(1, 4))],
    "bread milk plum": [only(VOWELS), each(0)],
    "drawer": [reversed],
    "Zoe Marco Dmitri": [each(0), sorted],
    "good night": [without(VOWELS)],
    "notebook": [each(slice(4))],
    "bag": [shift(13)],
    "wolves": [min],
    "cloud train spoon chair": [each(3)],
    "garden": [each(slice(1, None, 2))],
    "crane north": [lambda text: only(text.split()[1])(text.split()[0])],
    "train glove": [each(slice(1, None))],
    "twitter": [lambda text: text.replace("t", "d")],
    "we ate nine dumplings": [each(0)],
    "window": [reversed, each(slice(3))],
    "Kowalski": [each(slice(-2, None))],
    "deLtaForCe": [only(ascii_uppercase)],
    "Simon": [str.lower, sorted],
    "Ingrid Pavel": [each(1)],
    "fig": [shift(3)],
    "to be fair": [reversed],
    "wonderful": [each(slice(2, None, 3))],
    "desk lamp": [each(-2)],
    "teapot": [rotate(3)],
    "Amelia Stone": [str.lower, only(VOWELS)],
}


@every_pool
def test_a_pool_is_large_and_its_entries_are_short(name):
    assert len(entries(name)) >= 64
    for entry in entries(name):
        assert len(entry["question"].split()) <= 40, entry
        assert 10 <= len(entry["rationale"].split()) <= 45, entry


@every_pool
def test_answers_are_normalised(name):
    pattern = NORMAL_ANSWER[BUILT_IN_TYPES[name].answer_format]
    assert [entry for entry in entries(name) if not re.fullmatch(pattern, entry["answer"])] == []


@every_pool
def test_rationales_reason_first_and_leave_the_answer_line_to_the_prompt(name):
    for entry in entries(name):
        opening = rf"\(?{re.escape(entry['answer'])}[).,:]|(yes|no)[.,]"
        assert not re.match(opening, entry["rationale"], re.IGNORECASE), entry
        assert "answer is" not in entry["rationale"].lower(), entry


def test_no_question_appears_twice():
    asked = Counter(
        " ".join(words(entry["question"])) for name in POOLED for entry in entries(name)
    )
    assert [question for question, count in asked.items() if count > 1] == []


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("commonsense-mc", list("ABCDE")),
        ("commonsense-verify", ["yes", "no"]),
        ("symbolic-coin", ["yes", "no"]),
    ],
)
def test_no_answer_is_favoured(name, labels):
    counts = Counter(entry["answer"] for entry in entries(name))
    shares = [counts[label] for label in labels]
    assert max(shares) - min(shares) <= 3, counts


def test_every_equation_holds_and_the_last_gives_the_answer():
    for entry in entries("arithmetic"):
        steps = EQUATION.findall(entry["rationale"])
        assert len(steps) == entry["rationale"].count("=") > 0, entry
        for left, sign, right, result in steps:
            assert OPERATORS[sign](Fraction(left), Fraction(right)) == Fraction(result), entry
        assert steps[-1][-1] == entry["answer"], entry


def test_a_rationale_ends_on_the_choice_that_the_answer_names():
    for entry in entries("commonsense-mc"):
        _, choices = parse_choices(entry["question"])
        assert 3 <= len(choices) <= 5, entry
        assert entry["answer"] in choices, entry
        chosen = words(choices[entry["answer"]])
        assert " ".join(chosen) in " ".join(words(entry["rationale"])[-len(chosen) - 3 :]), entry


def test_state_answers_match_a_replay_of_the_moves():
    for entry in entries("symbolic-coin"):
        (story,) = [STORIES[key] for key in STORIES if entry["question"].startswith(key)]
        assert entry["answer"] == ("yes" if ends_as_asked(story) else "no"), entry


def test_letter_answers_match_a_recomputation():
    for entry in entries("symbolic-letter"):
        asked = set(words(entry["question"]))
        text = max((key for key in PUZZLES if asked.issuperset(words(key))), key=len)
        for step in PUZZLES[text]:
            text = "".join(step(text))
        assert entry["answer"] == text.replace(" ", "").lower(), entry


def benchmark_questions(file):
    text = parts.shared(f"data/benchmarks/{file}").read_text(encoding="utf-8")
    if file.endswith(".jsonl"):
        return [json.loads(line)["question"]["stem"] for line in text.splitlines()]
    data = json.loads(text)
    rows = data["examples"] if isinstance(data, dict) else data
    return [row.get("sQuestion") or row.get("question") or row["input"] for row in rows]


def trigrams(text):
    # Changing the numbers does not make a word problem new.
    tokens = words(re.sub(r"\d+(\.\d+)?", "0", text))
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


def near_duplicates(ours, theirs):
    """Those of our questions that have half of their word trigrams in one of theirs."""
    rows = defaultdict(list)
    for row, question in enumerate(theirs):
        for trigram in trigrams(question):
            rows[trigram].append(row)
    found = []
    for question in ours:
        own = trigrams(question)
        overlaps = Counter(row for trigram in own for row in rows[trigram])
        # One or two trigrams in common are a stock phrase, such as "what is the".
        if max(overlaps.values(), default=0) >= max(3, len(own) / 2):
            found.append(question)
    return found


def test_a_question_with_new_names_and_numbers_counts_as_a_near_duplicate():
    original = "Ida rows 4 km up the canal and 3 km back. How far does she row?"
    copy = "Una rows 9 km up the river and 2.5 km back. How far does she row?"
    assert near_duplicates([copy, "How far does light go in a year?"], [original]) == [copy]


@pytest.mark.parametrize(
    "file",
    [
        "arc_challenge.jsonl",
        "arc_challenge_dev.jsonl",
        "coin_flip.json",
        "commonsenseqa.jsonl",
        "last_letters.json",
        "multiarith.json",
        "singleeq.json",
        "strategyqa.json",
    ],
)
def test_no_question_is_close_to_a_benchmark_question(file):
    ours = [parse_choices(entry["question"])[0] for name in POOLED for entry in entries(name)]
    # Kept out of the assertion, so that a failure prints none of the benchmark's text.
    too_close = near_duplicates(ours, benchmark_questions(file))
    assert too_close == []
