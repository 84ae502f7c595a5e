import json
import sys
from pathlib import Path

import pytest

from aurora_cot.confidence import calibration
from aurora_cot.core.errors import AuroraError
from tests.confidence.results import MODEL, confidence, embed, fit, result

HALF_RIGHT = [({}, True), ({}, False)] * 10
HALF = pytest.approx(0.5, abs=0.01)
RAW = (0.8, False)


def stored(outcomes=HALF_RIGHT):
    return calibration.store(fit(outcomes))


def test_without_a_fit_the_confidence_is_not_calibrated_and_nothing_is_embedded():
    assert calibration.rescore(result(), "local", embed=None)[:2] == RAW


def test_a_fit_holds_only_for_its_model_type_and_recipe(caplog):
    stored()
    assert confidence(result()) == (HALF, True)
    assert confidence(result(), model="other") == RAW
    assert confidence(result(question_type="other")) == RAW
    assert not caplog.messages
    assert [confidence(result(recipe="other")) for _ in range(2)] == [RAW] * 2
    assert caplog.text.count("fit it again") == 1


def test_a_question_unlike_the_fitted_ones_is_not_calibrated_and_gains_nothing():
    unlike = result() | {"question": "Who painted that ceiling in Rome?"}
    stored([({}, True)] * 20)
    assert confidence(result(99))[1]
    assert confidence(unlike) == RAW
    stored()
    assert confidence(unlike) == (pytest.approx(0.5, abs=0.1), False)
    assert calibration.rescore(unlike, MODEL, embed).signals["similarity"] < 0.3


def test_a_fit_that_saw_no_split_votes_does_not_speak_for_one():
    value, calibrated = confidence(result(unanimous=0.0), fit([({}, True)] * 20))
    assert (value < 0.7, calibrated) == (True, False)
    with_splits = fit([({}, True)] * 20 + [({"unanimous": 0.0}, False)] * 5)
    value, calibrated = confidence(result(unanimous=0.0), with_splits)
    assert (value < 0.7, calibrated) == (True, True)


def test_a_users_fit_overrules_a_shipped_one(monkeypatch):
    shipped = fit([({}, True)] * 20)
    monkeypatch.setattr(calibration, "_shipped", lambda: [shipped])
    assert confidence(result()) == (pytest.approx(21 / 22, abs=0.001), True)
    stored()
    assert confidence(result()) == (HALF, True)


def test_a_users_fit_that_has_lapsed_is_named_and_gives_way_to_a_shipped_one(monkeypatch, caplog):
    shipped = fit([({}, True)] * 20)
    monkeypatch.setattr(calibration, "_shipped", lambda: [shipped])
    calibration.store(fit(HALF_RIGHT).model_copy(update={"recipe": "another"}))
    assert confidence(result()) == (pytest.approx(21 / 22, abs=0.001), True)
    assert "Your calibration is not used" in caplog.text


def test_a_fit_holds_no_text_of_its_questions():
    assert "double" not in stored().read_text(encoding="utf-8")


def test_a_fit_is_applied_without_scikit_learn(monkeypatch):
    stored()
    for name in [name for name in sys.modules if name.startswith(("sklearn", "scipy"))]:
        monkeypatch.setitem(sys.modules, name, None)
    assert confidence(result()) == (HALF, True)


def test_an_embedder_that_cannot_be_had_costs_only_the_calibration(caplog):
    def offline(texts):
        raise AuroraError("Cannot download the embedding model.")

    stored()
    assert calibration.rescore(result(), MODEL, offline)[:2] == RAW
    assert "Cannot download" in caplog.text


def edited(path, **fields):
    return json.dumps(json.loads(path.read_bytes()) | fields)


@pytest.mark.parametrize("damage", ["", "[1]", '{"version": 1}', '{"version": "x"}', None])
def test_a_damaged_fit_is_ignored_with_one_notice(damage, caplog):
    path = stored()
    if damage is None:
        damage = edited(path, domain={"centres": ["AAAA"], "least_similarity": 0})
    path.write_text(damage, encoding="utf-8")
    assert [confidence(result()) for _ in range(2)] == [RAW] * 2
    assert caplog.text.count("is damaged") == 1


def test_a_newer_fit_is_neither_used_nor_overwritten(caplog):
    path = stored()
    newer = edited(path, version=calibration.VERSION + 1)
    path.write_text(newer, encoding="utf-8")
    assert confidence(result()) == RAW
    assert "newer aurora-cot" in caplog.text
    with pytest.raises(AuroraError, match="newer aurora-cot"):
        stored()
    assert path.read_text(encoding="utf-8") == newer


@pytest.mark.parametrize(("version", "value"), [(1, 0.7311), (2, 0.7416)])
def test_each_version_of_a_fit_is_still_used(version, value):
    sample = Path(__file__).parents[1] / f"formats/calibration-v{version}.json"
    stored().write_bytes(sample.read_bytes())
    assert confidence(result(agreement=0.75)) == (value, True)
