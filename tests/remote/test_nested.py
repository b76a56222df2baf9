"""Structs in Hive tables, whose fields are in lower case and are pushed into the scan."""

import json

import pytest

import sqlgen

ITEM = "row(sku varchar, unitPrice double)"
UNNEST = [
    {"Action": {"Operation": operation, "Parameters": parameters | {"removeSourceColumn": "true"}}}
    for operation, parameters in [
        ("UNNEST_ARRAY", {"sourceColumn": "items", "targetColumn": "item"}),
        ("UNNEST_STRUCT", {"sourceColumn": "item"}),
    ]
]


@pytest.fixture
def events(project, trino):
    """Recorded from local JSON, with its capitals."""
    item = {"sku": "a-12", "unitPrice": 2.5}
    project.write(f"raw/{project.db}/events.jsonl", json.dumps({"first": item, "items": [item]}))
    trino.execute(f"CREATE SCHEMA {project.db}_raw")
    trino.execute(
        f"CREATE TABLE {project.db}_raw.events WITH (format = 'PARQUET') AS"
        f" SELECT first, ARRAY[first] AS items FROM (SELECT CAST(ROW('a-12', 2.5) AS {ITEM}) AS first)"
    )
    return project


def deployed_rows(project):
    sqlgen.run(folder=project.root)
    sqlgen.deploy("prod", folder=project.root)
    assert [found.is_same for found in sqlgen.verify("prod", folder=project.root)] == [True]
    return project.trino.query(f"SELECT * FROM {project.db}.events").rows


def test_patterns_apply_to_fields(events):
    events.write("macros/sku.sql", """{% macro sku(field) %}coalesce("first".sku, ''){% endmacro %}""")
    actions = ["sku", "keep_only_numbers"]
    events.view("events", {"first": {"type": "string"}, "items": {"type": "int", "clean_actions": actions}})
    assert deployed_rows(events) == [('{"sku":"a-12","unitPrice":2.5}', 12)]
    sqlgen.record("prod", folder=events.root)
    assert [change.action for change in sqlgen.plan("prod", folder=events.root).changes] == ["keep"]


def test_fields_with_capitals_are_unnested_and_kept(events):
    events.view("events", json.dumps(UNNEST), ending="recipe.json")
    assert deployed_rows(events) == [({"sku": "a-12", "unitPrice": 2.5}, "a-12", 2.5)]


def test_a_field_may_have_a_space(project):
    project.write(f"raw/{project.db}/events.csv", "Full Name,due date\nSample,x\n")
    project.raw("events", **{"Full Name": ["Sample"], "due date": ["x"]})
    nest = {"sourceColumns": '["Full Name", "due date"]', "targetColumn": "s", "removeSourceColumns": "true"}
    steps = [{"Action": {"Operation": "NEST_TO_STRUCT", "Parameters": nest}}]
    project.view("events", json.dumps(steps), ending="recipe.json")
    assert deployed_rows(project) == [({"Full Name": "Sample", "due date": "x"},)]
