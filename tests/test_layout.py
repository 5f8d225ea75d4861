"""The rules of docs/development.md that a reader relies on."""

import ast
import graphlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "splinelab"
MAY_IMPORT = {
    "inputs": set(),
    "csr": {"inputs"},
    "spaces": {"inputs", "csr"},
    "operators": {"inputs"},
    "solvers": {"inputs", "csr", "devices"},
    "plots": {"inputs", "spaces"},
    "core": {"inputs", "solvers", "plots"},
    "models": {"inputs", "csr", "solvers", "spaces", "core", "plots"},
}


def imports(path):
    """The files of the package that this one imports anywhere, inside functions and for type checking too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                places = [base / f"{name.name}.py", base / name.name / "__init__.py"] if not node.module else []
                yield next(p for p in [*places, base.with_suffix(".py"), base / "__init__.py"] if p.exists())


GRAPH = {path: set(imports(path)) for path in PACKAGE.rglob("*.py")}


def layer(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_form_no_circle():
    assert len(list(graphlib.TopologicalSorter(GRAPH).static_order())) == len(GRAPH) > 50


def test_imports_go_one_way():
    wrong = [
        (path, other)
        for path, others in GRAPH.items()
        for other in others
        if layer(path) in MAY_IMPORT and layer(other) not in {layer(path), *MAY_IMPORT[layer(path)]}
    ]
    assert wrong == []


def test_models_hold_no_linear_algebra_and_no_tolerance():
    for path in PACKAGE.glob("models/*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        words = [getattr(node, "attr", None) or getattr(node, "module", None) or "" for node in nodes]
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        tiny = [value for value in constants if isinstance(value, float) and 0 < value < 1e-3]
        assert not tiny and "tol" not in constants and not any("linalg" in word for word in words), path
