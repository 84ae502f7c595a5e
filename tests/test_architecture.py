import ast

from tests.support.parts import ROOT

# A module may import from its own package and from the layers below it.
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"web"},
    {"evaluation"},
    {"batch"},
    {"graph"},
    {"nodes"},
    {"demo_store", "knowledge"},
    {"verifiers"},
    {"models"},
    {"engine"},
]
SHARED = len(LAYERS)


def depth(package):
    return next((n for n, layer in enumerate(LAYERS) if package in layer), SHARED)


def modules():
    for path in (ROOT / "src/aurora_cot").rglob("*.py"):
        yield path.relative_to(ROOT / "src/aurora_cot").with_suffix("").parts[0], path
    for package in ("graph", "nodes", "demo_store"):
        yield from ((package, path) for path in (ROOT / package).rglob("*.py"))


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
                if name.startswith("aurora_cot."):
                    yield name.split(".")[1]


def test_imports_run_one_way():
    edges = {(package, to) for package, path in modules() for to in imported_packages(path)}
    assert ("graph", "nodes") in edges
    backwards = {
        (package, to)
        for package, to in edges
        if package != to and depth(to) <= depth(package) and depth(to) != SHARED
    }
    assert not backwards
