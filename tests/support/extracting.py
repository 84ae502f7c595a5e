"""Runs typed output on a text."""

from dataclasses import replace

from aurora_cot import build_graph
from aurora_cot.graph.builder import dependencies_of
from aurora_cot.knowledge import read_question_documents
from aurora_cot.nodes.extract import PROMPTS, extract_graph
from aurora_cot.nodes.run import Inquiry, blank_question


def record(**fields):
    return {"type": "object", "properties": fields}


def extracted(
    model,
    schema,
    text=None,
    question="Extract the key terms.",
    instructions="",
    sources=None,
    **bound,
):
    deps = dependencies_of(build_graph(model, sources, response_format=schema, **bound))
    deps = replace(deps, prompts={**deps.prompts, **{p.name: p.template for p in PROMPTS}})
    state = blank_question("open", deps) | {"question": question, "instructions": instructions}
    state["documents"] = read_question_documents(text)
    result = extract_graph(deps).invoke(
        {**Inquiry(deps, state).context, "documents": state["documents"]}
    )
    winner, refusal = result["candidate"], result["refusal"]
    return result | {
        "answer_status": refusal["status"] if refusal else "answered",
        "answer_value": None if refusal else winner["value"],
        "reply": refusal["reason"] if refusal else winner["text"],
        "warnings": [text for entry in result["ledger"] for text in entry["warnings"]],
    }
