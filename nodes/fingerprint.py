"""What shapes an answer, so that a fit, a batch or a thread can tell when that has changed.

Everything here blocks while it reads the pools.
"""

from typing import Any

from aurora_cot.demo_store.pools import added_pool_files
from aurora_cot.nodes.run import Dependencies, Inquiry
from aurora_cot.planning.plan import identification
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.storage.digest import digest

VERSION = 2

_ABOUT_PASSAGES = {"top_k", "hops", "check"}


def fingerprint(inquiry: Inquiry, *, documents: bool = False) -> str:
    """A result's `recipe`. It covers what a run of this type uses besides the model's name.

    `documents` says that the question brought its own.
    """
    deps, plan = inquiry.deps, inquiry.plan
    unused = set() if plan.has_wiki or plan.own_sources else _ABOUT_PASSAGES
    prompts = _prompts(inquiry)
    return digest(
        {
            "weights": deps.model.weights,
            "plan": {name: value for name, value in plan.described().items() if name not in unused},
            "instructions": inquiry.context["instructions"],
            "form": inquiry.kind.format.instruction,
            "prompts": prompts,
            # The prompt "sample" is the one that introduces demonstrations.
            "pool": "sample" in prompts and deps.demos.pool_digest(plan.demonstration_type),
            # One wiki is taken to be like another, but one's own sources are not.
            "sources": plan.own_sources and [deps.sources.identities, documents],
            "verifier": plan.own_sources and type(deps.verifier).__qualname__,
        }
    )


def fingerprints(deps: Dependencies) -> dict[str, str]:
    """Each type's, under the bound settings."""
    return {name: fingerprint(Inquiry.of_type(name, deps)) for name in deps.types}


def describe(deps: Dependencies) -> dict[str, Any]:
    """The same for all types at once, spelled out so that a difference can be named."""
    settings = deps.settings
    inquiries = {name: Inquiry.of_type(name, deps) for name in deps.types}
    consulted = (each.sources.names for each in inquiries.values() if each.plan.evidence != "never")
    reached = {"identify", *(name for each in inquiries.values() for name in _prompts(each))}
    if settings.baseline:
        reached.add("baseline")
    return {
        "version": VERSION,
        "model": deps.model.identity,
        "max_tokens": deps.options.max_tokens,
        "extra_body": deps.options.extra_body,
        "sources": next(consulted, []),
        "settings": settings.model_dump(exclude_defaults=True)
        | {"preset": settings.preset, "identification": identification(settings)},
        "plans": {name: inquiry.plan.described() for name, inquiry in inquiries.items()},
        "types": {
            name: [kind.description, kind.format.name, *kind.labels]
            for name, kind in deps.types.items()
        },
        "prompts": {name: text for name, text in deps.prompts.items() if name in reached},
        "pools": {name: deps.demos.pool_digest(name) for name in deps.types},
        "own": _own(deps),
        **({"response_format": deps.response_format.schema} if deps.response_format else {}),
        **({"escalate_to": deps.escalation.identity} if deps.escalation else {}),
    }


def _prompts(inquiry: Inquiry) -> dict[str, str]:
    used = inquiry.plan.prompts()
    return {name: text for name, text in inquiry.deps.prompts.items() if name in used}


def _own(deps: Dependencies) -> dict[str, dict[str, str]]:
    """The user's share of the prompts, types and pools, which no upgrade changes."""
    prompts = {n: text for n, text in deps.prompts.items() if text != deps.default_prompts[n]}
    types = {n: kind for n, kind in deps.types.items() if kind != BUILT_IN_TYPES.get(n)}
    pools = {
        name: [path.read_bytes().hex() for path in paths]
        for name, kind in deps.types.items()
        if (paths := [*filter(None, [kind.pool]), *added_pool_files(name)])
    }
    return {
        "prompts": {name: digest(text) for name, text in prompts.items()},
        "types": {
            name: digest(kind.model_dump(mode="json", exclude={"pool"}, exclude_defaults=True))
            for name, kind in types.items()
        },
        "pools": {name: digest(files) for name, files in pools.items()},
    }
