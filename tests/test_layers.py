"""Imports run downwards through the layers of docs/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
# With --stage, a front end's input and output are a project's tables.
ENTRY_POINTS = {"recipes.api", "recipes.job", "recipes.preview", "profiling.job", "matching"}
STAGE_TABLES = {"stages.tables", "stages.landing"}
FOR_TYPES_ONLY = {("sql.relation", "engines.base")}


def layers():
    """Each package's distance from the top. Modules such as `errors` lie below all."""
    table = (ROOT / "docs/architecture.md").read_text("utf-8").partition("| Layer |")[2].partition("\n\n")[0]
    rows = [line.split("|")[2] for line in table.splitlines()[2:]]
    return {name: depth for depth, row in enumerate(rows) for name in re.findall(r"`(\w+)/?`", row)}


def imports():
    for path in (*ROOT.glob("sqlgen/**/*.py"), *ROOT.glob("matching/*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("sqlgen.")
        package = f"sqlgen.{module}".rpartition(".")[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                name = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"sqlgen.{alias.name}" for alias in node.names] if name == "sqlgen" else [name]
            yield from (
                (module, name.removeprefix("sqlgen.")) for name in names if name.startswith("sqlgen.")
            )


def reads_a_stage(module, imported):
    return imported in STAGE_TABLES and bool({module, module.partition(".")[0]} & ENTRY_POINTS)


def test_every_package_has_a_layer():
    packages = {path.parent.name for path in ROOT.glob("sqlgen/*/__init__.py")}
    assert packages | {"matching", "macros"} == set(layers())


def test_imports_run_downwards():
    depths = layers() | {"__init__": 0, "__main__": 0}

    def depth(module):
        return depths.get(module.partition(".")[0], len(depths))

    upwards = {pair for pair in imports() if depth(pair[1]) < depth(pair[0]) and not reads_a_stage(*pair)}
    assert upwards == FOR_TYPES_ONLY


def test_no_packages_import_each_other():
    """Also within a layer, through a third package, inside a function or for types alone."""
    graph = TopologicalSorter()
    for module, imported in set(imports()) - FOR_TYPES_ONLY:
        one, other = module.partition(".")[0], imported.partition(".")[0]
        if one != other and not reads_a_stage(module, imported):
            graph.add(one, other)
    graph.prepare()  # raises, and names the cycle
