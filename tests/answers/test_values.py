import time

import pytest

from aurora_cot.answers import read_value, same_answer
from aurora_cot.planning.question_types import QuestionType

ANY = QuestionType(name="any", description="anything", answer_format="any")


def same(a, b, question=""):
    a, b = read_value(a, ANY, question), read_value(b, ANY, question)
    verdict = same_answer(a, b, ANY, question)
    assert same_answer(b, a, ANY, question) is verdict
    return verdict


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (r"\frac{1}{\sqrt{2}}", r"\dfrac{\sqrt2}2"),
        (r"2\sqrt{3}", "3.46"),
        (r"\frac{3\pi}{4}", "3*pi/4"),
        (r"\frac{1}{2}x", "x/2"),
        (r"2\frac{1}{2}", "2.5"),
        ("(x+1)^2", "x**2 + 2*x + 1"),
        (r"\tan x", r"\frac{\sin x}{\cos x}"),
        ("4 - 3i", "-3i + 4"),
        ("x = 7", "7"),
        ("y = 3x + 1", "3x - y + 1 = 0"),
        ("x > 2", "2 < x"),
        (r"1 \pm \sqrt{5}", r"1 - \sqrt{5}, 1 + \sqrt{5}"),
        ("x = 2 or x = 9", "9, 2"),
        ("(1,100)", "(1, 100)"),
        (r"(-\infty, 1) \cup (4, \infty)", r"(4,\infty)\cup(-\infty,1)"),
        (r"\{1, 2\}", r"\{2, 1\}"),
        (r"\begin{pmatrix} 1/2 \\ 3 \end{pmatrix}", "(0.5, 3)"),
        (r"9\pi \text{ cm}^2", r"9\pi"),
        (r"45^\circ", "45 degrees"),
        ("1 1/2, or 3/2", "1.5"),
        ("6 * 7 = 42", "42"),
        ("$1.2M", "1,200,000 dollars"),
        ("USD 40", "$40.00"),
        ("1.5 hours", "1 h 30 min"),
        ("two weeks", "14 days"),
        ("25%", "0.25"),
        ("$18 per day", "$18"),
        ("4-6 days", "4 to 6 days"),
        ("2027-03-05", "Friday, March 5th, 2027"),
        ("25/12/2030", "12/25/2030"),
        ("5. März 2027", "5 de marzo de 2027"),
        ("2027年3月5日", "05.03.2027"),
        ("3:45 p.m.", "15:45"),
        ("8 hens and 5 goats", "5 goats, 8 hens"),
        ("Hens: 8, Goats: 5", "8 hens and 5 goats"),
        ("['ash', 'elm']", "ash, elm"),
        ("ash elm oak", "ash, elm, oak"),
        ("True", "yes, it is"),
        ("Mercury (the planet)", "Mercury"),
    ],
)
def test_two_spellings_of_one_value_are_the_same(a, b):
    assert same(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("2x - 1", "2x - 7"),
        ("x + 1", "x / 1"),
        ("x + 1", "x - 1"),
        (r"\frac{1}{2x}", r"\frac{1}{2}x"),
        ("2^{2k}", "2^2 k"),
        ("|x|", "x"),
        ("3k", "3000"),
        ("3k", "3"),
        ("3i", "3"),
        ("33/100", "1/3"),
        (r"\pm 17", "17"),
        ("x = 2", "y = 2"),
        ("x = 2, y = 9", "x = 9, y = 2"),
        ("x > 2", "x < 2"),
        ("(1, 2)", "(2, 1)"),
        ("(1, 2]", "(1, 2)"),
        ("[1, 2]", "(1, 2)"),
        ("4-6", "5-7"),
        ("A1", "1A"),
        ("$40", "€40"),
        ("5 kg", "5 lb"),
        ("5 cats", "5 dogs"),
        ("5 days", "5 working days"),
        ("$18 per day", "$18 per week"),
        ("500 BC", "500"),
        ("5 or more", "5"),
        ("the 1990s", "1990"),
        ("03/05/2027", "05/03/2027"),
        ("3:45 am", "3:45 pm"),
        ("8 hens and 5 goats", "5 hens and 8 goats"),
        ("Hens: 5, Goats: 8", "8 hens and 5 goats"),
        ("the fee is $5 and the fine is $9", "the fee is $9 and the fine is $5"),
        ("the fee is $5 and the fine is $9", "the fine is $5 and the fee is $9"),
        ("red, white", "red, white, blue"),
        ("tea or coffee", "tea and coffee"),
        ("York", "New York"),
        ("Ana pays 5 and Ben pays 3", "Ana pays 3 and Ben pays 5"),
        ("the manager, in 5 days", "the director, in 5 days"),
        ("it rose 5%, to $40", "it fell 5%, to $40"),
        ("yes, within 30 days", "yes, within 60 days"),
        ("] )", ") ]"),
        ("both yes and no", "no"),
    ],
)
def test_answers_that_only_look_alike_are_not(a, b):
    assert not same(a, b)


def test_the_question_says_which_comes_first_in_a_date():
    assert same("03/05/2027", "March 5, 2027")
    assert same("03/05/2027", "May 3, 2027", "Give the date as DD/MM/YYYY.")


def test_an_alternative_that_the_question_names_is_no_mere_wording():
    question = "Is the tram or the bus faster, and by how much?"
    assert not same("the tram is faster by 5 minutes", "the bus is faster by 5 minutes", question)


@pytest.mark.parametrize("text", ["9^9^9^9^9", "(10^9)!", "(" * 140 + "1" + ")" * 140, "1/(x-x)"])
def test_no_expression_takes_long(text):
    start = time.process_time()
    assert not same(text, "x + 1")
    assert time.process_time() - start < 1
