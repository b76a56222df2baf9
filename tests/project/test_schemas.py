"""The JSON Schemas and the reference pages name what the loaders take."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import ValidationError, validate
from sqlgen.matching.project import KEYS as MATCH_KEYS

from sqlgen.project.stage import ENGINE_KEYS, SHARED_KEYS, VIEW_KEYS
from sqlgen.specs.model import KEYS as SPEC_KEYS
from sqlgen.sql.functions import FUNCTIONS
from sqlgen.sql.macros import builtin_library

CHECKOUT = Path(__file__).parents[2]
SPEC, PROJECT, MATCH = (
    json.loads((CHECKOUT / f"sqlgen/schemas/{name}.json").read_text())
    for name in ("column_spec", "project", "match")
)


def test_the_schemas_have_the_loaders_keys():
    keys = {name: set(part["properties"]) for name, part in PROJECT["$defs"].items()}
    assert keys["reading"] | keys["view"] == set(VIEW_KEYS)
    assert keys["reading"] | keys["shared"] == set(SHARED_KEYS)
    assert keys["stage"] == {"engine"}.union(*ENGINE_KEYS.values())
    assert set(SPEC["additionalProperties"]["properties"]) == set(SPEC_KEYS)
    assert set(MATCH["properties"]) == set(MATCH_KEYS)


@pytest.mark.parametrize(
    ("schema", "path", "key"),
    [(PROJECT, "sqlgen.yaml", "region"), (SPEC, "config/shop/customers.yaml", "default")],
)
def test_the_example_is_valid_and_a_misspelt_key_is_not(schema, path, key):
    text = (CHECKOUT / path).read_text()
    validate(yaml.safe_load(text), schema)
    with pytest.raises(ValidationError):
        validate(yaml.safe_load(text.replace(f"{key}:", f"{key}s:")), schema)


def test_every_function_and_action_is_documented():
    def named_in(page):
        return set(re.findall(r"`(\w+)`", (CHECKOUT / "docs" / page).read_text()))

    public = {
        name for name, found in FUNCTIONS.items() if not name.startswith("_") and not found.is_aggregate
    }
    assert public - named_in("macros.md") == set()
    assert set(builtin_library().actions) - named_in("column-specs.md") == set()
