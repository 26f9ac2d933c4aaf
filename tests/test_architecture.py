"""Imports run one way, and only the parts that need a heavy extra import one."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WEB = ("fastapi", "starlette", "uvicorn")
DATABASE = ("sqlalchemy", "sqlmodel", "alembic")
BELOW_FILES = ("app.store", "app.study", "analysis", "stimuli")

MAY_IMPORT = {
    "stimuli": ("stimuli",),
    "analysis": ("analysis", "stimuli"),
    "analysis.models": ("analysis.models", "stimuli.errors", "stimuli.listing", "stimuli.progress"),
    "app.study": ("app.study", "analysis", "stimuli"),
    "app.store": ("app.store", "app.study", "analysis.listeners", "stimuli"),
    "app.exchange": ("app.exchange", "app.workspace", *BELOW_FILES),
    "app.workspace": ("app.workspace", "app.exchange", *BELOW_FILES),
    "app.speech": ("app.speech", "app.workspace", "app.exchange", *BELOW_FILES),
    "app.web": ("app.web", "app.workspace", "app.exchange", *BELOW_FILES),
}
ONLY_IN = {
    **dict.fromkeys(WEB, ("app.web",)),
    **dict.fromkeys(DATABASE, ("app.store",)),
    **dict.fromkeys(("torch", "transformers"), ("analysis.acoustics", "stimuli.accent")),
    **dict.fromkeys(("rpy2", "pymer4"), ("analysis.report",)),
    "typer": ("app.cli",),
}


def within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


@pytest.fixture(scope="module")
def imports():
    """Every (importing module, imported name), without the `soundalike.` in front."""
    found = []
    for path in (path for top in ("app", "analysis", "stimuli") for path in (ROOT / top).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name(
                    "." * node.level + (node.module or ""), ".".join(["soundalike", *parts[:-1]])
                )
                names = [f"{base}.{alias.name}" for alias in node.names]
            found += [(".".join(parts), name.removeprefix("soundalike.")) for name in names]
    return found


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(imports, layer):
    own = [
        (module, name)
        for module, name in imports
        if within(module, layer) and within(name, "app", "analysis", "stimuli")
    ]
    assert own
    assert [(module, name) for module, name in own if not within(name, *MAY_IMPORT[layer])] == []


@pytest.mark.parametrize("library", ONLY_IN)
def test_a_library_stays_in_its_layer(imports, library):
    users = {module for module, name in imports if within(name, library)}
    assert users
    assert {module for module in users if not within(module, *ONLY_IN[library])} == set()


def test_the_models_import_each_other_in_no_circle_not_even_for_types(imports):
    modules = {module for module, _ in imports if within(module, "analysis.models")}
    needs = {module: set() for module in modules}
    for module, name in imports:
        if module in modules:
            needs[module] |= {name, name.rpartition(".")[0]} & modules
    order = list(TopologicalSorter(needs).static_order())  # Raises CycleError, naming the circle.
    assert order.index("analysis.models.estimates") < order.index("analysis.models.fit")
    assert "analysis.models.estimates" in needs["analysis.models.fit"]


def test_no_two_classes_share_a_name_except_those_that_the_manual_shows():
    sources = (path for top in ("app", "analysis", "stimuli") for path in (ROOT / top).rglob("*.py"))
    names = Counter(
        name for path in sources for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.M)
    )
    assert [name for name, count in names.items() if count > 1] == ["Question"]
