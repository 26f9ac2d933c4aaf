import ast
from graphlib import TopologicalSorter
from pathlib import Path

import soundalike.analysis.models


def test_the_modules_import_each_other_in_no_circle_not_even_for_types():
    imports = {}
    for path in Path(soundalike.analysis.models.__file__).parent.glob("*.py"):
        imports[path.stem] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                imports[path.stem] |= {node.module} if node.module else {alias.name for alias in node.names}
    order = list(TopologicalSorter(imports).static_order())  # Raises CycleError, naming the circle.
    assert order.index("estimates") < order.index("summary") < order.index("fit") < order.index("resampling")
