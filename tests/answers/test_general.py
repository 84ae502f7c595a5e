"""Format `any`, the formats that narrow it, and long answers."""

import pytest

from aurora_cot.answers import count_votes, misfit, offered_options, read_answer, read_value
from aurora_cot.planning.question_types import QuestionType


def kind(name):
    return QuestionType(name="any", description="anything", answer_format=name)


ANY, NUMBER = kind("any"), kind("number")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"\boxed{(12,-7)}", "(12,-7)"),
        (r"So we get $\boxed{-11x+4}$.", "-11x+4"),
        (r"\boxed{3k}", "3k"),
        (r"\boxed{2m^3k}", "2m^3k"),
        (r"\boxed{5g^{2}h}", "5g^2h"),
        (r"\boxed{3s^2}", "3s^2"),
        (r"\boxed{2m^2 n}", "2m^2 n"),
        (r"\boxed{2m(m+1)}", "2m(m+1)"),
        (r"\boxed{\pm 19}", "± 19"),
        (r"It has 2 foci: $\boxed{\text{hyperbola}}$.", "hyperbola"),
        (r"$x = \boxed{3}$ or $x = \boxed{8}$", "x = 3 or x = 8"),
        (r"There are \boxed{6} ducks and \boxed{4} pigs.", "6 ducks and 4"),
        (r"\boxed{\frac{\sqrt{7}}{2x}}", "√7/(2x)"),
        ("$$\\boxed{3}\n\\text{and}\n\\boxed{8}$$", "3 and 8"),
        ("(a) \\boxed{5}\n\n(b) \\boxed{6}", "(a) 5 (b) 6"),
        (r"The answer is $ \dfrac{x+1}{x-1} $.", "(x+1)/(x-1)"),
        (r"\boxed{2^{n+1}}", "2^(n+1)"),
        (r"\boxed{12!}", "12!"),
        (r"\boxed{2x - y + 4 = 0}", "2x - y + 4 = 0"),
        ("\\boxed{2n}\nLet us check our answer: 2 × 3 = 6.", "2n"),
        (r"\boxed{\log_2 3}", "log_2 3"),
        (r"\boxed{\binom{n}{2}}", r"\binom{n}{2}"),
        (r"\boxed{[2, 9]}", "[2, 9]"),
        (r"\boxed{\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}}", "[[1, 2], [3, 4]]"),
        ("The answer is 6 ducks and 4 pigs.", "6 ducks and 4 pigs"),
        ("The answer is 6 ducks, 4 pigs.", "6 ducks, 4 pigs"),
        ("Answer:\n- Ducks: 6\n- Pigs: 4", "Ducks: 6, Pigs: 4"),
        ("The answer is:\nx = 2\ny = 9", "x = 2, y = 9"),
        ("The answer is Apollo 11.", "Apollo 11"),
        ("The answer is 7 a.m. to 5 pm.", "7 a.m. to 5 pm"),
        ("The answer is x^2 - 4.", "x^2 - 4"),
        ("The answer is Jan. 5, 2031.", "Jan. 5, 2031"),
    ],
)
def test_what_is_more_than_a_number_is_read_whole_or_casts_no_vote(reply, answer):
    reply = f"First, 50 + 49 = 99.\n{reply}"
    assert read_answer(reply, ANY) == answer
    assert read_answer(reply, NUMBER) is None


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Bern; Riga; Lima", "Bern; Riga; Lima"),
        ("The answer is Bern; Riga; Lima.", "Bern; Riga; Lima"),
        ("The answer is:\n1. Bern\n2. Riga\n3. Lima", "Bern, Riga, Lima"),
        ("These three qualify:\n- Bern\n- Riga\n- Lima", "Bern; Riga; Lima"),
        ("The answer is\n\n**Bern**\n**Riga**\n\nBoth are old.", "Bern, Riga"),
        (r"The answer is C:\left\in.txt.", r"C:\left\in.txt"),
        ("Bern\nRiga\nLima", "Bern; Riga; Lima"),
        ("The answer is Ana, who signs it, and 5 days.", "Ana, who signs it, and 5 days"),
        ("The answer is yes, but only with a receipt.", "yes, but only with a receipt"),
        ("The answer is Lima - it is the capital.", "Lima"),
        ("The answer is X = Lima, not Cusco.", "Lima"),
        ("The answer is ) > ].", ") > ]"),
        ("The answer is " + "lantern, " * 80 + "and oil.", None),
    ],
)
def test_a_list_or_a_qualified_answer_keeps_every_part(reply, answer):
    assert read_answer(reply, ANY) == answer


def test_a_letter_of_the_question_is_no_unit():
    assert read_answer(r"\boxed{2m^3}", NUMBER, "Simplify m^3 + m^3.") is None
    assert read_answer(r"\boxed{2m^3}", NUMBER, "What is the volume of a 2 m tank?") == "2"


def test_a_list_that_was_cut_off_casts_no_vote():
    assert read_answer("The answer is Bern, Riga, Li", ANY, finished=False) is None


def test_the_last_line_of_a_longer_text_is_not_taken_for_its_answer():
    reply = "A soft rain falls all day. Rivers swell. Fields drink. {} I hope this helps!"
    assert read_answer(reply.format("Frogs sing."), ANY, "What is spring like?") is None
    assert read_answer(reply.format("Spring is wet."), ANY, "What is spring like?") == "wet"


def test_a_reason_is_the_answer_to_a_question_that_asks_for_one():
    reply = "The answer is that stock rose because sales slowed."
    assert read_answer(reply, ANY, "Why did stock change?") == "stock rose because sales slowed"
    assert read_answer(reply, ANY, "What did stock do?") == "stock rose"


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Are you back?\nOptions:\n- Yes\n- No", ["Yes", "No"]),
        ("Is it sound? Options: - valid - invalid", ["valid", "invalid"]),
        (
            "Classify this ticket as refund, outage or other: it is down",
            ["refund", "outage", "other"],
        ),
        ("Pick one of: low, very high. The roof leaks.", ["low", "very high"]),
        ("Which is a fish? (i) cod (ii) cow", ["i", "ii"]),
        ("哪个是鱼？A、鳕鱼 B、牛", ["A", "B"]),
        ("Is tea or coffee older?", []),
        ("Summarise:\n- sales rose\n- costs fell", []),
    ],
)
def test_options_are_found_however_they_are_listed(question, options):
    assert list(offered_options(question)) == options


@pytest.mark.parametrize(
    ("question", "stated", "answer"),
    [
        ("Which is a fish? (A) cod (B) cow", "(a) cod", "A"),
        ("Which is a fish? (A) cod (B) cow", "the cod", "A"),
        ("Which is a fish? (i) cod (ii) cow", "option (ii)", "ii"),
        ("Are you back?\nOptions:\n- Yes\n- No", "no, we are not", "No"),
        ("Classify as refund, outage or other: it is down", "an OUTAGE ticket", "outage"),
        ("Find (a) the sum (b) the product of 2 and 3.", "(a) 5; (b) 6", "(a) 5; (b) 6"),
    ],
)
def test_an_option_is_given_by_its_label(question, stated, answer):
    assert read_answer(f"The answer is {stated}.", ANY, question) == answer


def test_a_stray_dollar_sign_does_not_hide_a_choice():
    assert read_answer("Answer: $B", kind("choice"), "Which? (A) cod (B) cow") == "B"


@pytest.mark.parametrize(
    ("name", "answer", "value"),
    [
        ("any", "$1,250.50", {"value": 1250.5, "unit": "$"}),
        ("any", "12 square metres", {"value": 12, "unit": "m²"}),
        ("any", "18 eggs", {"value": 18, "unit": "eggs"}),
        ("any", "7", {"value": 7, "unit": None}),
        ("any", "Friday, 5 March 2027 at 3:45 pm", "2027-03-05T15:45"),
        ("any", "Bern; Riga", ["Bern", "Riga"]),
        ("any", "x = 2 or x = 9", [2, 9]),
        ("any", "Lima, Peru", "Lima, Peru"),
        ("any", "12 Angry Men", "12 Angry Men"),
        ("any", "4-6", "4-6"),
        ("any", "False", False),
        ("any", "2x - 1", "2x - 1"),
        ("quantity", "2 h 30 min", {"value": 150, "unit": "min"}),
        ("date", "March 2027", "2027-03"),
        ("list", "Bern", ["Bern"]),
        ("parts", "Ana; 5 days", ["Ana", {"value": 5, "unit": "day"}]),
        ("yes-no", "no", False),
        ("number", "0.5", {"value": 0.5, "unit": None}),
    ],
)
def test_an_answer_has_a_typed_value(name, answer, value):
    assert kind(name).format.to_json(answer) == value


def test_a_numbers_value_takes_its_unit_from_the_reply():
    assert NUMBER.format.to_json("40", reply="The answer is €40.") == {"value": 40, "unit": "€"}
    assert NUMBER.format.to_json("40", reply="The answer is €41.") == {"value": 40, "unit": None}


@pytest.mark.parametrize(
    ("name", "fits", "does_not"),
    [
        ("expression", "x^2 + 1", "a parabola"),
        ("quantity", "5 kg", "heavy"),
        ("date", "9 May", "9"),
    ],
)
def test_a_narrow_format_takes_only_its_own_kind(name, fits, does_not):
    assert read_answer(f"The answer is {fits}.", kind(name)) == read_value(fits, kind(name)) == fits
    assert read_answer(f"The answer is {does_not}.", kind(name)) is None


def test_order_counts_in_a_list_and_where_the_question_asks_for_it():
    answers = ["ash, elm, oak", "oak; elm; ash"]
    assert len(count_votes(answers, kind("list")).votes) == 2
    assert len(count_votes(answers, kind("set")).votes) == 1
    assert len(count_votes(answers, ANY, question="Name three trees.").votes) == 1
    assert len(count_votes(answers, ANY, question="Sort these trees.").votes) == 2


def test_paraphrases_of_a_two_part_answer_vote_together():
    answers = [
        "$40, refunded within 5 days",
        "The deposit is $40 and it is returned within 5 days",
        "$40; you get it back in five days",
        "a $40 deposit, paid back in 5 days",
        "within 5 days, and the deposit is $40",
        "40 dollars; 5 days",
        "$40, which is refunded in 5 days",
        "a deposit of $40 that comes back within five days",
        "$40, refunded within 5 weeks",
    ]
    tally = count_votes(answers, ANY, question="How much is the deposit, and when is it refunded?")
    assert list(tally.votes.values()) == [8, 1]


@pytest.mark.parametrize(
    ("name", "stated", "misfits"),
    [
        ("number", ["Brazil", "Brazil", "2019"], True),
        ("number", ["12", "12 eggs", "a dozen or so boxes of it"], False),
        ("number", ["unknown", "unknown", "12"], False),
        ("yes-no", ["5 March", "March 5"], True),
        ("letters", ["higher raw material costs"], True),
    ],
)
def test_answers_that_a_type_cannot_hold_are_signalled(name, stated, misfits):
    replies = [f"In 2019 it was so, yes. The answer is {answer}." for answer in stated]
    assert misfit(replies, kind(name), "What happened?") is misfits


def test_a_long_answer_is_the_whole_reply():
    reply = "Use this:\n```python\nprint(2 ** 3)\n```\nThe answer is **8**."
    assert read_answer(f"<think>hm</think>\n{reply}\n", kind("long")) == reply


def test_the_most_typical_long_answer_wins():
    answers = [
        "A wizard did it.",
        "Tides are caused by the Moon, whose gravity tugs on seawater around the globe.",
        "The gravity of the Moon pulls the oceans into bulges, which cause the tides.",
        "Oceans form two bulges under a lunar pull, and coasts rotate through them daily.",
    ]
    assert count_votes(answers, kind("long")).winner == answers[2]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is X, where X is Lima.", "Lima"),
        ("The answer is X (Lima).", "Lima"),
        ("The answer is Lima.\n\nThe answer is X.", "Lima"),
        ("So it is Lima. The answer is X.", "Lima"),
        ("Ten is written X. The answer is X.", "X"),
        ("The answer is X.", "X"),
        ('I end with "The answer is Lima."', "Lima"),
        ('The answer is 12".', '12"'),
    ],
)
def test_the_prompts_own_wording_is_not_taken_for_the_answer(reply, answer):
    assert read_answer(reply, ANY, "What is it?") == answer


def test_a_verdict_is_kept_with_the_words_that_follow_it():
    question = "Is it on?\nOptions:\n- Yes\n- No"
    assert read_answer("The answer is No, it is dark.", ANY, question) == "No"


def test_an_option_of_several_sentences_is_known_by_its_text():
    question = "Which is rude? (A) Thanks. That helped (B) Thanks. That helped nobody"
    assert read_answer("The answer is Thanks. That helped nobody.", ANY, question) == "B"


@pytest.mark.parametrize("question", ["Expand (x - a)(x - b) in full.", "Join (0,1) to (0,2) now."])
def test_the_end_of_a_bracket_is_no_label(question):
    assert offered_options(question) == {}


@pytest.mark.parametrize(
    ("question", "a", "b", "together"),
    [
        ("Who wrote it?", "Jane Austen", "Austen", True),
        ("who led them", "John F. Kennedy", "John Kennedy", True),
        ("Who wrote it?", "Anne Brontë", "Emily Brontë", False),
        ("Who wrote it?", "Anne Brontë", "Anne", False),
        ("Who won?", "South Korea", "Korea", False),
        ("Who signed?", "Ana Roy and Ben Lee", "Lee", False),
        ("Which river?", "Blue Nile", "Nile", False),
        ("Where is it?", "Lima, Peru", "Lima", True),
        ("Where is it?", "Lima, Peru", "Lima, Ohio", False),
        ("Where are the two depots?", "Lima, Quito", "Lima", False),
        ("How many orders?", "n!", "n", False),
    ],
)
def test_a_name_votes_with_its_short_form_only(question, a, b, together):
    assert (len(count_votes([a, b], ANY, question=question).votes) == 1) is together


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It is in Peru. (The answer is Lima)", "Lima"),
        ("It is in Peru. (The answer is Lima.) Enjoy the trip.", "Lima"),
        ("Add them up. [Answer: 310 kg]", "310 kg"),
        ("Both hold (so the answer is (0, 4]).", "(0, 4]"),
        ("On [0, 9) it rises. The answer is (0, 4].", "(0, 4]"),
    ],
)
def test_a_bracket_around_the_statement_is_no_part_of_the_answer(reply, answer):
    assert read_answer(reply, ANY) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("店里原来有 70 个苹果。卖了 25 个。因此，还剩 45 个。", "还剩 45 个"),
        ("利马。它位于秘鲁的海岸。", "利马"),
    ],
)
def test_a_sentence_without_spaces_does_not_pass_for_a_short_opening_answer(reply, answer):
    assert read_answer(reply, ANY) == answer
