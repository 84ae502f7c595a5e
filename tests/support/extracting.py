"""Runs typed output on a text."""

from aurora_cot import build_graph


def record(**fields):
    return {"type": "object", "properties": fields}


def extracted(
    model,
    schema,
    text=None,
    question="Extract the key terms.",
    instructions=None,
    sources=None,
    **bound,
):
    graph = build_graph(model, sources, response_format=schema, **bound)
    given = {"question_documents": text, "answer_instructions": instructions}
    return graph.invoke({"question": question, "question_type": "open", **given})
