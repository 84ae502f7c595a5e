import pytest

from aurora_cot import Settings, build_graph
from aurora_cot.cli.report import LiveReply, print_result
from aurora_cot.testing import ScriptedModel

ESSAY = "Bees dance to tell each other where the flowers are."


@pytest.fixture(scope="module")
def result():
    settings = Settings(demonstrations="none", samples=1)
    graph = build_graph(ScriptedModel(default="The answer is 4."), settings=settings)
    return graph.invoke({"question": "What is 2 + 2?", "question_type": "arithmetic"})


def test_each_claim_is_marked_with_its_quote_and_a_relative_name(result, capsys):
    passage = {"title": "Fees", "source": "/srv/a/fees.md", "file": "a/fees.md", "location": "Keys"}
    claims = [
        {
            "text": "It is\n4.",
            "verdict": "contradicted",
            "quote": "It is 5.\x1b",
            "passage": passage,
        },
        {"text": "Pay cash.", "verdict": "unsupported", "quote": None, "passage": None},
    ]
    print_result(result | {"answer_claims": claims})
    assert capsys.readouterr().out.splitlines()[4:8] == [
        "Status      answered",
        "Claims      [contradicted] It is 4.",
        r'              "It is 5.\x1b" (a/fees.md, Keys)',
        "            [unsupported] Pay cash.",
    ]


@pytest.mark.parametrize("answer", ["It is 4.", "4"])
def test_a_cited_reply_is_printed_first_with_no_vote(result, capsys, answer):
    reply = "It is 4 [1]. Pay cash."
    print_result(result | {"answer": answer, "reply": reply, "votes": {answer: 1}})
    out = capsys.readouterr().out
    assert out.startswith(reply) and "Votes" not in out


def test_a_typed_answer_is_printed_with_its_fields_quotes(result, capsys):
    passage = {"title": "Fees", "source": "fees.md"}
    field = {"value": 4, "verdict": "supported", "quote": "It is 4.", "passage": passage}
    print_result(result | {"answer_fields": {"price": field}})
    assert '[supported] price: 4\n              "It is 4." (fees.md)' in capsys.readouterr().out


def test_one_outage_is_one_warning(result, capsys):
    lost = [f"The call for sample {n} was lost: It is down." for n in range(1, 10)]
    print_result(result | {"warnings": lost})
    assert capsys.readouterr().out.count("It is down.") == 1


@pytest.mark.parametrize("pieces", [[], [(0, ESSAY[:9]), (9, ESSAY[9:])], [(0, "Oh"), (0, ESSAY)]])
def test_a_long_answer_is_printed_once_whether_or_not_it_was_streamed(
    result, capsys, monkeypatch, pieces
):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    live = LiveReply(wanted=True)
    for piece in pieces:
        live.write(*piece)
    reply = f"{ESSAY}\n\nSources:\n- Bees"
    print_result(result | {"answer": ESSAY, "reply": reply, "votes": {ESSAY: 1}}, live.shown)
    out = capsys.readouterr().out
    assert (out.count(ESSAY), reply in out) == (1, True)


def test_each_hop_is_listed_with_what_it_found(result, capsys):
    passages = [
        {"number": 1, "title": "Staff", "file": "hr/staff.md", "source": "/srv/hr/staff.md"},
        {"number": 2, "title": "Leeds", "source": "https://example.org/Leeds"},
    ]
    hops = [
        {"kind": "search", "query": "Where does\nAda work?", "passages": [1]},
        {"kind": "names", "query": "Leeds", "passages": [2]},
        {"kind": "missing", "query": "opening hours", "passages": []},
    ]
    print_result(result | {"knowledge": {"passages": passages, "hops": hops}})
    assert (
        'Research    Searched for "Where does Ada work?": hr/staff.md\n'
        '            Followed "Leeds": Leeds\n'
        '            Then sought "opening hours": nothing new\n'
    ) in capsys.readouterr().out
