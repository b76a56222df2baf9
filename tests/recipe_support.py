"""Recipe cases: rows in, one step, rows out. A case is written once and runs on both engines."""

import importlib.util
import json
import uuid
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from sql_support import same

from sqlgen import recipe
from sqlgen.engines.duckdb import DuckDB
from sqlgen.io.reader import read
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Condition, Recipe, RecipeStep
from sqlgen.sql import types
from sqlgen.sql.relation import Relation

_TYPES = {
    bool: types.BOOLEAN,
    float: types.DOUBLE,
    str: types.VARCHAR,
    date: types.DATE,
    datetime: types.TIMESTAMP,
    Decimal: types.decimal(38, 18),
}


def _type_of(values):
    known = [value for value in values if value is not None]
    if not known:
        return types.VARCHAR
    if isinstance(known[0], list):
        return types.array_of(_type_of([item for value in known for item in value]))
    if isinstance(known[0], dict):
        return types.row_of({key: _type_of([value.get(key) for value in known]) for key in known[0]})
    if type(known[0]) is int:
        return types.BIGINT if max(map(abs, known)) >= 2**31 else types.INTEGER
    return _TYPES[type(known[0])]


def table(columns, schema=None):
    """A relation from {name: values}. Types follow the values unless `schema` gives them, as Athena's."""
    given = {name: types.parse_type(text) for name, text in (schema or {}).items()}
    schema = {name: given.get(name) or _type_of(values) for name, values in columns.items()}
    return Relation.values(schema, list(zip(*columns.values(), strict=True)))


def step(operation, where=(), /, **parameters):
    """Parameters that are not text are written as JSON. `where` holds (condition, column, value)."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in parameters.items()}
    return RecipeStep(operation, texts, [Condition(*condition) for condition in where])


@dataclass
class Case:
    step: RecipeStep
    given: dict  # {column: values}
    expected: dict  # the whole result, in order; `...` stands for a column of `given`, unchanged
    schema: dict = field(default_factory=dict)
    others: dict = field(default_factory=dict)  # second inputs: {name: {column: values}}
    context: dict = field(default_factory=dict)
    local_only: bool = False


def run_steps(engine, steps, given, schema=None, others=None, **context):
    """The result as {column: values}, after checking that the engine gives the predicted types."""
    context = Context(engine, second_input=lambda name, _: table(others[name]), **context)
    relation = compile_recipe(Recipe(steps), table(given, schema), context)
    result = engine.query(relation.sql_for(engine))
    assert [type_ for _, type_ in result.columns] == list(relation.schema.values())
    return {name: [row[index] for row in result.rows] for index, name in enumerate(relation.columns)}


def check(engine, case):
    if case.local_only and engine.dialect == "athena":
        with pytest.raises(Exception, match="DuckDB only"):
            run_steps(engine, [case.step], case.given, case.schema, case.others, **case.context)
        return
    got = run_steps(engine, [case.step], case.given, case.schema, case.others, **case.context)
    expected = {name: case.given[name] if values is ... else values for name, values in case.expected.items()}
    assert list(got) == list(expected)
    assert same(list(got.values()), list(expected.values())), f"{got} != {expected}"


def each(cases):
    """Decorates `def test_x(engine, case): check(engine, case)`."""
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.step.operation)


def check_athena_sql(trino, steps, source, inputs=None):
    """The SQL for Athena, over tables that hold the files' text, gives the rows of a local run."""
    paths = {None: source, **(inputs or {})}
    tables = {name: f"memory.default.recipe_{uuid.uuid4().hex[:12]}" for name in paths}
    with ExitStack() as cleanup, DuckDB() as duck:
        for name, path in paths.items():
            data = read(duck, path, infer_types=False)
            stored = Relation.values(data.schema, duck.query(data.select_sql).rows)
            trino.query(f"CREATE TABLE {tables[name]} AS {stored.sql('athena', ordered=False)}")
            cleanup.callback(trino.query, f"DROP TABLE {tables[name]}")
            if name is None:
                order = [column for column, type_ in data.schema.items() if not type_.children]
        settings = {"inputs": inputs or {}, "order_by": order, "seed": 1}
        local = recipe.run(steps, source, **settings)
        plain = {name: table.removeprefix("memory.") for name, table in tables.items()}
        select = recipe.sql(steps, source, table=plain.pop(None), input_tables=plain, **settings)
        remote = trino.query(select.replace('"default"."recipe_', 'memory."default"."recipe_'))
    assert remote.names == local.column_names
    expected = [list(row.values()) for row in local.to_pylist()]
    if inputs:  # their tables have no order
        assert same(sorted(map(list, remote.rows), key=repr), sorted(expected, key=repr))
    else:
        assert same(remote.rows, expected), f"{remote.rows} != {expected}"


def all_cases():
    """The cases of every test file."""
    for path in sorted(Path(__file__).parent.rglob("test_*.py")):
        text = path.read_text("utf-8")
        if "\nfrom recipe_support " in text and "\nCASES" in text:
            spec = importlib.util.spec_from_file_location(f"cases_of_{path.stem}", path)
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            yield from module.CASES
