"""All that shapes a graph's answers, as data, so that a stored run can tell when it has changed."""

from typing import Any

from aurora_cot.nodes.run import Dependencies, Inquiry
from aurora_cot.planning.plan import identification


def describe(deps: Dependencies) -> dict[str, Any]:
    """It leaves out prompts that cannot be reached, and blocks while it reads the pools."""
    settings = deps.settings
    plans = {name: Inquiry.of_type(name, deps).plan for name in deps.types}
    reached = {"identify"}.union(*(v.prompts() for p in plans.values() for v in p.variants()))
    if settings.baseline:
        reached.add("baseline")
    consulted = any(plan.evidence != "never" for plan in plans.values())
    return {
        "model": deps.model.identity,
        "max_tokens": deps.options.max_tokens,
        "extra_body": deps.options.extra_body,
        "sources": deps.sources.names if consulted else [],
        "settings": settings.model_dump(exclude_defaults=True)
        | {"preset": settings.preset, "identification": identification(settings)},
        "plans": {name: plan.described() for name, plan in plans.items()},
        "types": {
            name: [kind.description, kind.format.name, *kind.labels]
            for name, kind in deps.types.items()
        },
        "prompts": {name: text for name, text in deps.prompts.items() if name in reached},
        "pools": {name: deps.demos.pool_digest(name) for name in deps.types},
        **({"response_format": deps.response_format.schema} if deps.response_format else {}),
        **({"escalate_to": deps.escalation.identity} if deps.escalation else {}),
    }
