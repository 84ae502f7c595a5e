"""Carries fits over to today's names for their recipes, where the model is asked just as it was.

python -m tests.promises.restamp

Run it when the fingerprint has changed. It rewrites the shipped fit, and the table by which users'
fits are renamed. A shipped fit whose requests have changed is named and left: it needs measuring.
"""

import json
import tarfile

from aurora_cot import Settings
from aurora_cot.confidence import calibration
from aurora_cot.confidence.fits import MIN_SPLIT_VOTES
from aurora_cot.graph.setup import Setup
from aurora_cot.nodes.fingerprint import fingerprints
from aurora_cot.storage.migrations.results import RENAMED_RECIPES
from benchmarks.held_out import default_recipes
from tests.promises.probing import probe
from tests.promises.record import HERE, RELEASES

MEASURED_ON = "94830eb"
"""The release whose requests the shipped fit was measured with."""


def probed_by(release):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        return json.load(archive.extractfile("./recipes.json"))


def renamed_recipes(today):
    names = {}
    for release in RELEASES:
        for recipe, then in probed_by(release).items():
            if all(then[vote] == today[recipe][vote] for vote in ("unanimous", "split")):
                preset, kind = recipe.split()
                deps = Setup(model="local", settings=Settings(preset=preset)).deps()
                for deps.model.weights, name in {None: then["recipe"], **then["builds"]}.items():
                    names[name] = fingerprints(deps)[kind]
    return {old: new for old, new in names.items() if old != new}


def still_holds(fit, today):
    """A fit that saw too few split votes is in force only for unanimous ones."""
    recipe = f"auto {fit.question_type}"
    votes = ["unanimous", "split"] if fit.split_votes >= MIN_SPLIT_VOTES else ["unanimous"]
    return all(probed_by(MEASURED_ON)[recipe][vote] == today[recipe][vote] for vote in votes)


if __name__ == "__main__":
    today = probe()
    RENAMED_RECIPES.write_text(json.dumps(renamed_recipes(today), indent=2) + "\n", "utf-8")
    fits = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    for fit in fits:
        if still_holds(fit, today):
            fit.recipe = default_recipes()[fit.question_type]
        else:
            print(f"{fit.question_type} is no longer asked as it was measured; fit it again.")
    calibration.SHIPPED.write_bytes(calibration.FITS.dump_json(fits, indent=2) + b"\n")
