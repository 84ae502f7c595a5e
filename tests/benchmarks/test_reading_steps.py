import json

from click.testing import CliRunner

from aurora_cot.evaluation.examples import GENERAL_FORMAT, Example
from aurora_cot.evaluation.saved import Manifest, Sample, open_run
from benchmarks import reading_steps


def result(answer, samples=(), votes=(), **found):
    passages = [{"number": n, "source": f"/{file}"} for n, file in enumerate(found.values(), 1)]
    hops = [{"kind": kind, "passages": [n]} for n, kind in enumerate(found, 1)]
    return {
        "answer": answer,
        "rationales": [{"answer": each, "text": ""} for each in samples],
        "votes": dict.fromkeys(votes, 1),
        "knowledge": {"passages": passages, "hops": hops},
    }


def test_each_step_is_credited_with_what_it_had(tmp_path):
    about = {"gold": "Lima", "answer_format": GENERAL_FORMAT, "supporting": ("a", "b")}
    examples = [Example(number=n, question=f"Where is {n}?", **about) for n in (1, 2, 3, 4)]
    calculated = result("Lima", ["Quito", "Lima"], ["Lima", "Quito"], search="a", missing="b")
    calculated["knowledge"]["calculation"] = {}
    results = {
        "plain": [result("Quito", search="a")] * 4,
        "auto": [
            result("Lima", ["Lima"], ["Lima"], search="a", names="b"),
            calculated,
            result(None, ["Quito", "Lima"], ["Lima", "Quito"], search="a"),
            {"error": "The model is down."},
        ],
    }
    manifest = Manifest(sample=Sample(dataset="Towns"), types={}, examples=examples)
    with open_run(tmp_path / "run", manifest, overwrite=False) as run:
        for label, rows in results.items():
            lines = (json.dumps({"row": n, **row}) + "\n" for n, row in enumerate(rows, 1))
            run.output(label).write_text("".join(lines), encoding="utf-8")

    outcome = CliRunner().invoke(reading_steps.main, [str(run.folder)])

    cells = [line.split(" | ")[1].removesuffix(" |") for line in outcome.stdout.splitlines()[2:]]
    found, right, where_calculated = cells[:3], cells[3:7], cells[7:]
    assert found == ["0 of 3", "1 of 3", "2 of 3"]
    assert right == ["0 of 3", "1 of 3", "3 of 3", "2 of 3"]
    assert where_calculated == ["0 of 1", "1 of 1"]


def test_a_folder_that_is_no_run_is_named(tmp_path):
    outcome = CliRunner().invoke(reading_steps.main, [str(tmp_path)])

    assert outcome.exit_code == 1
    assert "is not a saved run" in outcome.output
