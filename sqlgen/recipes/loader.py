"""Reading a recipe from any of the shapes in which DataBrew, CloudFormation and the CDK write one."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..documents import load_data
from ..errors import Problems, SpecError, located, suggest
from .cloudformation import is_template, steps_in_template
from .model import Condition, Recipe, RecipeStep

FORMAT_KEY = "SqlgenFormat"  # in a published version
FORMAT = 1

_NOTES = ("description", "comment", "name")
_STEP_SHAPE = 'A step looks like {"Action": {"Operation": "RENAME", "Parameters": {...}}}.'


def load_recipe(path: str | os.PathLike[str], name: str | None = None) -> Recipe:
    """The recipe in a JSON or YAML file. `name` chooses among those of a CloudFormation template."""
    return parse_recipe(load_data(Path(path)), os.fspath(path), name)


def parse_recipe(document: Any, origin: str = "recipe", name: str | None = None) -> Recipe:
    """The recipe in lists and dicts, such as a reply of DataBrew's DescribeRecipe."""
    with located(origin):
        listed = _find_steps(document, name)
    problems, steps = Problems(), []
    for number, written in enumerate(listed, 1):
        with problems.collect(f"{origin}, step {number}"):
            steps.append(_step(written))
    problems.raise_if_any()
    return Recipe(steps, origin)


def _find_steps(document: Any, name: str | None) -> list[Any]:
    if is_template(document):
        document = steps_in_template(document, name)
    elif name is not None:
        raise SpecError("--name chooses a recipe in a CloudFormation template, and this is not one")
    if isinstance(document, dict):
        if document.get(FORMAT_KEY, FORMAT) != FORMAT:
            raise SpecError(
                f"it was published in format {document[FORMAT_KEY]!r}, and this sqlgen reads format {FORMAT}",
                hint="Upgrade sqlgen.",
            )
        entries = lower_camel(document)
        if "steps" in entries:
            document = entries["steps"]
        elif entries.keys() & {"action", "recipeAction", "recipeStep", "operation"}:
            document = [document]
    if not isinstance(document, list | tuple):
        raise SpecError(
            "the recipe is empty" if document is None else "there is no list of steps here",
            hint=f"A recipe is a list of steps, or [] for none. {_STEP_SHAPE}",
        )
    return list(document)


def _step(written: Any) -> RecipeStep:
    entries = _entries(written, "a step")
    # The reference nests these in several ways, and its YAML puts Operation level with a null Action.
    for wrapper in ("recipeStep", "recipeAction", "action"):
        if (wrapped := entries.pop(wrapper, None)) is not None:
            inner = _entries(wrapped, wrapper.capitalize())
            if twice := [key for key in inner if entries.get(key)]:
                raise SpecError(f"{twice[0]} is given twice")
            entries |= inner
    _refuse_unknown(entries, ("operation", "parameters", "conditionExpressions"))
    if not isinstance(entries.get("operation"), str):
        raise SpecError("the step has no Operation", hint=_STEP_SHAPE)
    parameters = _entries(entries.get("parameters") or {}, "Parameters")
    conditions = entries.get("conditionExpressions") or []
    return RecipeStep(
        entries["operation"],
        {key: _text(value) for key, value in parameters.items() if value is not None},
        tuple(map(_condition, conditions if isinstance(conditions, list) else [conditions])),
    )


def _condition(written: Any) -> Condition:
    entries = _entries(written, "a condition")
    _refuse_unknown(entries, ("condition", "targetColumn", "value"))
    name, column, value = (entries.get(key) for key in ("condition", "targetColumn", "value"))
    if name is None or column is None:
        raise SpecError("a condition needs both Condition and TargetColumn")
    return Condition(_text(name), _text(column), None if value is None else _text(value))


def _entries(written: Any, what: str) -> dict[str, Any]:
    if not isinstance(written, Mapping):
        raise SpecError(f"{what} must be an object, not {_text(written)[:60]}", hint=_STEP_SHAPE)
    return lower_camel(written)


def lower_camel(entries: Mapping[Any, Any]) -> dict[str, Any]:
    """SourceColumn (CloudFormation) and source_column (the CDK in Python) both mean sourceColumn."""
    renamed: dict[str, Any] = {}
    for key, value in entries.items():
        camel = re.sub(r"(?<=[a-z0-9])_([a-z0-9])", lambda match: match[1].upper(), str(key))
        camel = camel[:1].lower() + camel[1:]
        if camel in renamed:
            raise SpecError(f"{camel} is given twice, in two spellings")
        renamed[camel] = value
    return renamed


def _refuse_unknown(entries: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for key in entries:
        if key not in known and key not in _NOTES:
            choices = [name[0].upper() + name[1:] for name in known]
            raise SpecError(f"unknown key {key!r}", hint=suggest(key, choices, "keys"))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
