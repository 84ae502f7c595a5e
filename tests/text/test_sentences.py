import pytest

from aurora_cot.text.sentences import LONGEST, sentence_spans, sentences
from aurora_cot.text.words import keywords, terms


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Ng met J. R. Hale in St. Ives.", "They paid 3.50 for tea."],
        ["Take plan B.", "It is cheaper."],
        ["Acme Inc. Europe left the U.S.", "The rest stayed."],
        ["See No. 5 on p. 4, e.g. The Wren.", "It is 20 °C.", "Boil it."],
        ["It seats 40. [1]", "It opens at 9.[^2]", "No dogs.【4:0†a.pdf】", "Ask us."],
        ['He said "Go."', "She went!", "Why?"],
        ["Es beginnt am 5. März.", "Dann endet es."],
        ["कमरे में ४० कुर्सियाँ हैं।", "क्या आप आएँगे?"],
        ["هل هو مفتوح؟", "نعم."],
        ["Это стоит 5 тыс. рублей.", "Это много."],
    ],
)
def test_sentences_end_at_stops_and_not_at_abbreviations(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_stop_needs_no_space_in_a_script_without_spaces():
    assert sentences("水很冷。「去吗？」好！") == ["水很冷。", "「去吗？」", "好！"]


@pytest.mark.parametrize(
    "text",
    [
        "Rules:\n- Be kind.\n- Pay 5.",
        "Rules:\n**1.** Be kind.\n**2.** Pay 5.",
        "Rules: 1. Be kind. 2. Pay 5.",
        "Rules:\n1) Be kind. 2) Pay 5.",
    ],
)
def test_an_item_is_given_without_its_bullet_or_number(text):
    assert sentences(text) == ["Rules:", "Be kind.", "Pay 5."]


def test_a_wrapped_line_is_one_sentence_and_keeps_its_place():
    assert list(sentence_spans("  It is a\nlong way. Go.")) == [(2, 19), (20, 23)]


def test_text_with_no_stops_is_cut_and_none_is_lost():
    parts = sentences("word " * 999)
    assert max(map(len, parts)) <= LONGEST
    assert " ".join(parts).split() == ["word"] * 999


def test_terms_are_stems_in_any_script_and_keywords_are_as_spelt():
    assert terms("The cafés aren't opening") == terms("cafe opens") == ["cafe", "open"]
    assert terms("कुर्सियाँ हैं। 水冷") == ["कुर्सियाँ", "हैं", "水", "冷"]
    assert keywords("Where is Ana's XK-204/B, Ana?") == ["ana", "xk-204/b"]
