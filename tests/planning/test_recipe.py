import pytest

from aurora_cot import InputError, QuestionType, Recipe, Settings, build_graph
from tests.support.puppet import Shelf
from tests.support.usual_model import UsualModel

TRIAGE = QuestionType(
    name="triage", description="a ticket", answer_format="label", labels=("a", "b")
)
SUM = {"question": "What is 6 + 6?", "question_type": "arithmetic"}
FACT = {"question": "How many are in a dozen?", "question_type": "open"}
DOZEN = ["A dozen is 12."]


def fingerprint(question=SUM, retrievers=None, bind=None, **settings):
    graph = UsualModel().graph(retrievers, bind=bind, **{"preset": "auto", **settings})
    return graph.invoke(question)["recipe"]


def test_a_saved_recipe_builds_the_same_graph(tmp_path):
    graph = build_graph(
        settings=Settings(samples=3), question_types=[TRIAGE], prompts={"revise": "Ö {question}"}
    )
    Recipe.of(graph).save(tmp_path / "recipe.json")
    again = build_graph(recipe=tmp_path / "recipe.json").with_config(tags=["mine"])
    assert Recipe.of(again) == Recipe.of(graph)
    assert Recipe.of(again).prompts["revise"] == "Ö {question}"


def test_a_comparison_names_each_place_that_differs():
    recipe = Recipe(settings=Settings(samples=3, preset="paper"), question_types=(TRIAGE,))
    before = Recipe.of(build_graph(recipe=recipe))
    wider = TRIAGE.model_copy(update={"k": 2})
    after = build_graph(recipe=recipe, settings=Settings(samples=7), question_types=[wider])
    assert before.compare(Recipe.of(after)) == {
        "settings.samples": (3, 7),
        "question_types.triage.k": (8, 2),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "JSON"), ('{"version": 2}', "version"), ('{"settings": {"k": -1}}', "settings.k")],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "recipe.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        Recipe.load(tmp_path / "recipe.json")


def test_only_our_graphs_have_a_recipe():
    with pytest.raises(InputError, match="build_graph"):
        Recipe.of(object())


def test_the_fingerprint_ignores_what_a_run_does_not_use():
    unused = {"prompts": {"restate": "{question}", "revise": "{question}"}}
    assert fingerprint(bind=unused | {"question_types": [TRIAGE]}, baseline=True) == fingerprint()


def test_the_fingerprint_covers_what_a_run_does_use():
    shelf, other = Shelf(texts=DOZEN), Shelf(texts=DOZEN, name="other")
    prints = [
        fingerprint(),
        fingerprint(temperature=0.3),
        fingerprint(bind={"prompts": {"construct": "{question}"}}),
        fingerprint(FACT, [shelf], guess=True),
        fingerprint(FACT, [shelf], guess=False),
        fingerprint(FACT, [other], guess=False),
    ]
    assert len(set(prints)) == len(prints)
