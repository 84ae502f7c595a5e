"""If one of these fails, run `python -m tests.promises.restamp`."""

import json

import pytest

from aurora_cot.confidence import calibration
from aurora_cot.storage.migrations.results import RENAMED_RECIPES
from benchmarks.held_out import default_recipes
from tests.promises.probing import probe
from tests.promises.restamp import renamed_recipes, still_holds


@pytest.mark.slow
def test_a_fit_is_in_force_only_while_the_model_is_asked_as_when_it_was_measured():
    today, names = probe(), default_recipes()
    shipped = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    assert [fit.question_type for fit in shipped if not still_holds(fit, today)] == []
    assert [fit.question_type for fit in shipped if fit.recipe != names[fit.question_type]] == []
    assert json.loads(RENAMED_RECIPES.read_bytes()) == renamed_recipes(today)
