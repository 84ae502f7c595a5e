import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.knowledge import Sources, retriever
from aurora_cot.models import embedder
from aurora_cot.runtime.concurrency import run_blocking
from tests.knowledge.fakes import ask, hits, page, titles

pytestmark = pytest.mark.usefixtures("bag_of_words")

QUESTION = "When is the canteen open?"


def returning(*texts, **metadata):
    return RunnableLambda(lambda _: [Document(t, metadata=metadata) for t in texts], name="Desk")


def test_names_say_what_kinds_of_source_there_are(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    sources = Sources(["none", "Wikipedia", "wikipedia", folder.name, folder, returning()])

    assert sources.names == ["wikipedia", str(folder), "Desk"]
    assert (sources.has_wiki, sources.has_own, sources.has_folder) == (True, True, True)
    only_own = Sources([returning()])
    assert (only_own.has_wiki, only_own.has_own, only_own.has_folder) == (False, True, False)
    assert not Sources(["none"])


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("wikpedia", "wikipedia-package"),
        ("", "no source or folder"),
        ("x" * 5000, "no source or folder"),
        (__file__, "give the folder"),
        ("https://", "not a valid URL"),
        ("http://wiki.example:port/", "not a valid URL"),
        ("https://ann:hunter2@wiki.example/", "password"),
        (7, "LangChain retriever"),
    ],
    ids=range(8),
)
def test_a_bad_source_is_refused_with_advice(given, advice):
    with pytest.raises(InputError, match=advice) as refusal:
        Sources([given])
    assert "hunter2" not in str(refusal.value)


def test_a_few_short_documents_keep_their_order_and_need_no_embedder(bag_of_words):
    desk = returning("Closed on Sundays.", "The canteen is open at noon.", source="a/b.pdf", page=2)

    findings = ask(Sources([desk]), QUESTION)

    cited = {"title": "b.pdf", "source": "a/b.pdf", "location": "page 2", "own": True}
    cited |= {"page": 2, "metadata": ANY}
    assert findings.passages == [
        {"text": "Closed on Sundays.", "number": 1, "id": ANY, **cited},
        {"text": "The canteen is open at noon.", "number": 2, "id": ANY, **cited},
    ]
    assert bag_of_words.seen == []


def test_a_long_document_gives_its_relevant_part():
    filler = " ".join(f"Locker {n} needs a coin." for n in range(2000))
    desk = returning(f"{filler}\n\nThe canteen is open at noon.")

    [passage] = ask(Sources([desk]), QUESTION, limit=1).passages

    assert passage["text"].endswith("The canteen is open at noon.")
    assert len(passage["text"].split()) <= 80


@pytest.mark.parametrize(("run", "method"), [(run_blocking, "sync"), (asyncio.run, "async")])
def test_a_retriever_gets_the_question_and_config_by_the_callers_kind_of_method(run, method):
    def plain(question, config):
        return [f"sync {question} {config['configurable']['tenant']}"]

    async def awaited(question, config):
        return [f"async {question} {config['configurable']['tenant']}"]

    sources = Sources([RunnableLambda(plain, afunc=awaited)])
    findings = run(sources.gather(QUESTION, ["x"], {"configurable": {"tenant": "north"}}, limit=2))

    assert findings.passages[0]["text"] == f"{method} {QUESTION} north"


def test_failing_retrievers_are_warnings_and_the_rest_go_on(monkeypatch):
    monkeypatch.setattr(retriever, "DEADLINE", 1.5)
    release = threading.Event()

    def broken(_):
        raise ConnectionError("postgres://ann:hunter2@db")

    failing = [broken, lambda _: release.wait(), lambda _: {"documents": []}]
    sources = Sources([*map(RunnableLambda, failing), returning("Open at noon.")])
    findings = run_blocking(sources.gather(QUESTION, [], {}, limit=3))
    release.set()

    assert [passage["text"] for passage in findings.passages] == ["Open at noon."]
    assert findings.lost
    causes = ["ConnectionError", "in time", "list of Documents"]
    assert all(cause in warning for cause, warning in zip(causes, findings.warnings, strict=True))
    assert "hunter2" not in str(findings)


@pytest.fixture
def canteen_wiki(scripted_wiki):
    text = "\n".join(f"Canteen open {'when ' * 20}{word}." for word in ("early", "late", "daily"))
    return scripted_wiki(lambda _: hits(page("Canteen", text)))


def test_a_wiki_does_not_crowd_out_the_users_passages(canteen_wiki):
    desk = returning("Our canteen serves soup at noon.", "Staff find the canteen open by the gate.")

    findings = ask(Sources([canteen_wiki.url, desk]), QUESTION, ["canteen"], limit=3)

    assert titles(findings) == ["Canteen", "Desk", "Desk"]


def test_one_long_article_does_not_take_every_place(scripted_wiki):
    otter = "\n".join(f"== Part {n} ==\nAn otter is long, like pup {n}." for n in range(9))
    pages = page("Otter", otter), page("Stoat", "A stoat measures thirty centimetres.")
    sources = Sources([scripted_wiki(lambda _: hits(*pages)).url])

    assert "Stoat" in titles(ask(sources, "Is an otter as long as a stoat?", ["otter"]))


def test_the_same_text_from_two_sources_is_cited_once_as_the_users(scripted_wiki):
    server = scripted_wiki(lambda _: hits(page("Canteen", "The canteen is open at noon.")))
    sources = Sources([server.url, returning("The canteen is  open at noon.")])

    assert titles(ask(sources, QUESTION, ["canteen"])) == ["Desk"]


def test_wikis_can_be_left_unasked(canteen_wiki):
    findings = ask(Sources([canteen_wiki.url, returning("At noon.")]), QUESTION, wikis=False)

    assert titles(findings) == ["Desk"]
    assert canteen_wiki.requests == []


def test_without_the_embedder_passages_are_ranked_by_words(monkeypatch):
    def absent(texts):
        raise AuroraError("Cannot download the embedding model.")

    monkeypatch.setattr(embedder, "embed", absent)

    findings = ask(Sources([returning("Park here.", "The canteen is open.")]), QUESTION, limit=1)

    assert findings.passages[0]["text"] == "The canteen is open."
    assert "Cannot download" in findings.warnings[0]


def test_threads_with_their_own_event_loops_share_one_set_of_sources(canteen_wiki, folder):
    (folder / "hours.txt").write_text("The canteen is open at noon.", encoding="utf-8")
    sources = Sources([canteen_wiki.url, folder])

    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda _: ask(sources, QUESTION, ["canteen"]), range(6)))

    assert set(titles(results[0])) == {"Canteen", "hours"}
    assert results == [results[0]] * 6
