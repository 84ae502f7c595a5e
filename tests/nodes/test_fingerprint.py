from dataclasses import replace

import pytest

from aurora_cot import Settings
from aurora_cot.confidence import calibration
from aurora_cot.graph.setup import Setup
from aurora_cot.models.embedded.names import DEFAULT
from aurora_cot.nodes.fingerprint import describe, fingerprint
from aurora_cot.nodes.run import Inquiry, blank_question
from benchmarks.held_out import measured_build

SHIPPED = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
DOCUMENT = {"text": "The deposit is $900.", "title": "", "source": "", "own": True}


def covered(state=None, weights=None, **setup):
    """The types that the shipped fit is in force for."""
    deps = Setup(model="local", **setup).deps()
    deps.model.weights = weights or measured_build()
    asked = {name: blank_question(name, deps) | (state or {}) for name in deps.types}
    recipes = {name: fingerprint(Inquiry(deps, each)) for name, each in asked.items()}
    return [fit.question_type for fit in SHIPPED if fit.recipe == recipes[fit.question_type]]


@pytest.mark.parametrize(
    "question", ["How many legs have 3 cats?", "¿Cuántas patas tienen 3 gatos?"]
)
def test_the_shipped_fit_covers_the_default_run_however_it_is_worded(question):
    assert covered({"question": question}) == [fit.question_type for fit in SHIPPED]


@pytest.mark.parametrize(
    "change",
    [
        {"weights": DEFAULT.file},
        {"settings": Settings(preset="paper")},
        {"settings": Settings(temperature=0.3)},
        {"prompts": {"general": "{question}"}},
        {"state": {"instructions": "Be curt."}},
        {"state": {"documents": [DOCUMENT]}},
    ],
    ids=str,
)
def test_the_shipped_fit_covers_no_run_unlike_those_measured(change):
    assert covered(**change) == []


@pytest.mark.parametrize(("preset", "sources"), [("paper", ["wikipedia"]), ("auto", [])])
def test_a_description_names_wikipedia_where_the_preset_brings_it(preset, sources):
    deps = Setup(wikipedia_for_paper=True).deps()
    assert describe(replace(deps, settings=Settings(preset=preset)))["sources"] == sources
