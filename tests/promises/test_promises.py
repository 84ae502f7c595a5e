"""What was written against a release, or left unfinished by it, goes on working."""

import shutil

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from aurora_cot.testing import ScriptedModel
from tests.promises import pausing
from tests.promises.record import HERE

# The calls that a thread paused before each of the first release's nodes has still to make.
SAMPLED = ["refine", "revise", "revise"]
UNSAMPLED = ["baseline", "retrieve", "sample", "sample", *SAMPLED]
CALLS_LEFT = {
    "identify": ["restate", "identify", *UNSAMPLED],
    **dict.fromkeys(("confirm", "construct", "sample", "baseline", "retrieve"), UNSAMPLED),
    **dict.fromkeys(("tally", "refine"), SAMPLED),
    "revise": ["revise", "revise"],
    "vote": [],
}


@pytest.mark.parametrize("node", CALLS_LEFT)
def test_a_thread_that_the_release_paused_goes_on_without_paying_again(node, tmp_path):
    model, thread = ScriptedModel(**pausing.REPLIES), {"configurable": {"thread_id": node}}
    model.script(identify=[pausing.REPLIES["restate"], "open"])  # there one node made both calls
    with SqliteSaver.from_conn_string(shutil.copy(HERE / "paused-0.1.sqlite", tmp_path)) as saver:
        graph = pausing.build(model, saver, baseline=True)
        assert node in graph.get_state(thread).next
        result = graph.invoke(Command(resume=True) if node == "confirm" else None, thread)

    assert result["question"] == pausing.REPLIES["restate"]
    assert (result["votes"], result["baseline_answer"]) == ({"45 days": 2}, "45 days")
    assert (result["answer"], result["grounded"], result["degraded"]) == ("45 days", True, False)
    assert len(model.calls) == len(CALLS_LEFT[node])
    assert result["usage"]["calls"] == len(CALLS_LEFT["identify"])
    assert result.keys() == graph.get_output_jsonschema()["properties"].keys()
