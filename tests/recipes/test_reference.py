from pathlib import Path

import yaml
from recipe_support import all_cases

from sqlgen.recipes.operations import CONSOLE_ONLY, all_operations, find_operation
from sqlgen.recipes.reference import reference_pages

CHECKOUT = Path(__file__).parents[2]


def test_every_listed_operation_has_cases_on_its_engines():
    cases, operations = list(all_cases()), all_operations()
    assert {find_operation(case.step.operation).name for case in cases} == set(operations)
    deployable = {name for name, operation in operations.items() if not operation.athena_lacks}
    assert {find_operation(case.step.operation).name for case in cases if not case.local_only} == deployable


def test_the_pages_are_current():
    stored = {path.name: path.read_text("utf-8") for path in (CHECKOUT / "docs/recipes").glob("*.md")}
    assert stored == reference_pages(), "run: python -m sqlgen.recipes.reference docs/recipes"


def test_every_operation_and_parameter_of_databrew_is_defined(shared):
    categories = yaml.load((shared / "databrew/actions.yaml").read_text("utf-8"), yaml.CSafeLoader)[
        "categories"
    ]
    documented = {
        name: entry for category in categories.values() for name, entry in category["operations"].items()
    }
    assert set(documented) == {*all_operations(), *CONSOLE_ONLY}
    undefined = {
        f"{name}.{parameter}"
        for name, operation in all_operations().items()
        for parameter in documented[name].get("params") or ()
        if parameter not in operation.parameters
    }
    assert not undefined
