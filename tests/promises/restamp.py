"""Carries fits over to today's names for their recipes, where the model is asked just as it was.

python -m tests.promises.restamp [TYPE...]

Run it when the fingerprint has changed. It rewrites the shipped fit, and the table by which users'
fits are renamed. A shipped fit whose requests have changed is named and left: it needs measuring.
Name the types whose shipped fit has just been measured, to record today's requests as theirs.
"""

import json
import sys
import tarfile

from aurora_cot import Settings
from aurora_cot.confidence import calibration
from aurora_cot.confidence.fits import MIN_SPLIT_VOTES
from aurora_cot.graph.setup import Setup
from aurora_cot.nodes.fingerprint import fingerprints
from aurora_cot.nodes.run import Inquiry
from aurora_cot.storage.migrations.results import RENAMED_RECIPES
from benchmarks.held_out import default_recipes
from tests.promises.probing import probe
from tests.promises.record import HERE, RELEASES

MEASURED_WITH = HERE / "measured_with.json"
"""By type, the probe of the requests that its shipped fit was measured with."""


def probed_by(release):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        return json.load(archive.extractfile("./recipes.json"))


def renamed_recipes(today):
    names = {}
    for release in RELEASES:
        for recipe, then in probed_by(release).items():
            if all(then[vote] == today[recipe][vote] for vote in ("unanimous", "split")):
                preset, kind = recipe.split()
                names[then["recipe"]] = today[recipe]["recipe"]
                deps = Setup(model="local", settings=Settings(preset=preset)).deps()
                # No release let a sure call stand alone, which a scripted model does not show.
                if not Inquiry.of_type(kind, deps).plan.alone_if_sure:
                    for deps.model.weights, name in then["builds"].items():
                        names[name] = fingerprints(deps)[kind]
    return {old: new for old, new in names.items() if old != new}


def still_holds(fit, today):
    """A fit that saw too few split votes is in force only for unanimous ones."""
    then = json.loads(MEASURED_WITH.read_bytes())[fit.question_type]
    votes = ["unanimous", "split"] if fit.split_votes >= MIN_SPLIT_VOTES else ["unanimous"]
    return all(then[vote] == today[f"auto {fit.question_type}"][vote] for vote in votes)


if __name__ == "__main__":
    today = probe()
    measured = json.loads(MEASURED_WITH.read_bytes())
    for kind in sys.argv[1:]:
        measured[kind] = {vote: today[f"auto {kind}"][vote] for vote in ("unanimous", "split")}
    MEASURED_WITH.write_text(json.dumps(measured, indent=2) + "\n", "utf-8")
    RENAMED_RECIPES.write_text(json.dumps(renamed_recipes(today), indent=2) + "\n", "utf-8")
    fits = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    for fit in fits:
        if still_holds(fit, today):
            fit.recipe = default_recipes()[fit.question_type]
        else:
            print(f"{fit.question_type} is no longer asked as it was measured; fit it again.")
    calibration.SHIPPED.write_bytes(calibration.FITS.dump_json(fits, indent=2) + b"\n")
