import pytest

from aurora_cot import extract_answer
from aurora_cot.answers import declines, read_value
from aurora_cot.planning.question_types import QuestionType, find_type

ANY = QuestionType(name="any", description="anything", answer_format="any")
GERMAN = "Wie viel kostet das Rad mit der Lampe?"
SPANISH = "¿Cuánto cuesta la bicicleta con el faro?"
CHINESE = "这辆自行车多少钱？"


@pytest.mark.parametrize(
    ("question", "reply", "number"),
    [
        (GERMAN, "Die Antwort ist 3,5. Das waren 2 Schritte.", "3.5"),
        (GERMAN, "Die Antwort lautet 1.250 Euro.", "1250"),
        (GERMAN, "Antwort: 1.250,75 €", "1250.75"),
        (GERMAN, "Die Antwort ist 0,125.", "0.125"),
        (GERMAN, "Die Antwort ist 2,5 Millionen.", "2500000"),
        (GERMAN, "Die Antwort ist einundzwanzig.", "21"),
        (GERMAN, "Das Rad kostet mit der Lampe 70,000 Dollar.", "70000"),
        (GERMAN, "It is the root of the sum. The answer is 3.142.", "3.142"),
        (SPANISH, "La respuesta es 12,75 euros.", "12.75"),
        (SPANISH, "La respuesta final es: $57.500", "57500"),
        (SPANISH, "La respuesta es 3 mil millones.", "3000000000"),
        (SPANISH, "Respuesta: cuarenta y dos", "42"),
        (CHINESE, "先算3加4。答案是18元。共2步。", "18"),
        (CHINESE, "答案：3.5万元", "35000"),
        (CHINESE, "答案是三百二十五。", "325"),
        (CHINESE, "答案是三分之一。", "0.333333333333"),
        (CHINESE, "答案是5千克。", "5"),
        (CHINESE, "所以她一共花了260元。", "260"),
    ],
)
def test_a_number_is_read_as_its_language_writes_it(question, reply, number):
    assert extract_answer(reply, "arithmetic", question) == number
    assert read_value(number, find_type("arithmetic"), question) == number


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Die Antwort ist nein.", "no"),
        ("Ja, das geht.", "yes"),
        ("La respuesta es sí.", "yes"),
        ("答案：不是。", "no"),
        ("是的，可以。", "yes"),
    ],
)
def test_a_verdict_is_read_in_each_language(reply, verdict):
    assert extract_answer(reply, "commonsense-verify") == verdict


@pytest.mark.parametrize(
    ("question", "reply", "answer", "value"),
    [
        (GERMAN, "Die Antwort ist der 5. März 2027.", "der 5. März 2027", "2027-03-05"),
        (GERMAN, "Die Antwort ist 12,50 Euro.", "12,50 Euro", {"value": 12.5, "unit": "€"}),
        (GERMAN, "Die Antwort ist 192.168.100.200.", "192.168.100.200", "192.168.100.200"),
        (SPANISH, "La respuesta es Quito, porque es la capital.", "Quito", "Quito"),
        (CHINESE, "答案是北京、上海、广州。", "北京、上海、广州", ["北京", "上海", "广州"]),
        (CHINESE, "答案是三百元。", "三百元", {"value": 300, "unit": "¥"}),
    ],
)
def test_a_free_answer_stays_in_its_language(question, reply, answer, value):
    assert extract_answer(reply, ANY, question) == answer
    assert ANY.format.to_json(answer, question) == value


@pytest.mark.parametrize(
    "reply", ["Die Antwort ist unbekannt.", "No se puede determinar.", "答案是无法确定。"]
)
def test_declining_is_recognised_in_each_language(reply):
    assert declines(reply)
