"""Finding a recipe's steps in a CloudFormation template."""

import re
from typing import Any

from ..errors import SpecError, suggest

_RECIPE = "AWS::DataBrew::Recipe"
# These only say where something is kept, which --with and the environment can say instead.
_PLACES = {"secondinputlocation", "secondaryinputs", "secondinput", "input", "secretid", "kmskeyarn"}


def is_template(document: Any) -> bool:
    """A whole template, or one resource cut out of it."""
    return isinstance(document, dict) and ("Resources" in document or document.get("Type") == _RECIPE)


def steps_in_template(template: dict[str, Any], name: str | None) -> Any:
    """`name` is a resource's logical ID or its Name. References take their parameters' defaults."""
    recipes = resources_in(template, _RECIPE)
    chosen = [found for key, found in recipes.items() if name in (None, key, found.get("Name"))]
    if len(chosen) != 1:
        message = f"the template has no recipe {name!r}" if not chosen else "the template has several recipes"
        raise SpecError(message, hint=f"Choose one with --name. {suggest(name or '', recipes, 'recipes')}")
    return resolve(chosen[0].get("Steps"), template)


def resources_in(template: dict[str, Any], type_: str) -> dict[str, dict[str, Any]]:
    """The properties of each resource of this type, by its logical ID."""
    resources = _mapping(template.get("Resources", {type_.rpartition(":")[2]: template}))
    found = {
        key: _mapping(resource.get("Properties"))
        for key, resource in resources.items()
        if _mapping(resource).get("Type") == type_
    }
    if not found:
        raise SpecError(f"the template has no resource of type {type_}")
    return found


def resolve(value: Any, template: dict[str, Any]) -> Any:
    """The value, with CloudFormation's functions worked out."""
    defaults = {
        key: str(parameter["Default"])
        for key, parameter in _mapping(template.get("Parameters")).items()
        if "Default" in _mapping(parameter)
    }
    return _resolved(value, defaults, is_place=False)


def _resolved(value: Any, defaults: dict[str, str], *, is_place: bool) -> Any:
    if isinstance(value, list):
        return [_resolved(item, defaults, is_place=is_place) for item in value]
    if not isinstance(value, dict):
        return value
    resolved = {
        key: _resolved(item, defaults, is_place=is_place or key.lower() in _PLACES)
        for key, item in value.items()
    }
    if len(resolved) != 1 or not re.match(r"!|Fn::|Ref\Z", function := next(iter(resolved))):
        return resolved

    def look_up(reference: str, known: dict[str, Any]) -> str:
        if reference not in known and not is_place:
            raise SpecError(
                f"a value depends on {reference}, which only CloudFormation can work out",
                hint="Write the value in, or take it from a parameter that has a Default.",
            )
        return str(known.get(reference, "${" + reference + "}"))

    match function.removeprefix("!").removeprefix("Fn::"), resolved[function]:
        case "Ref", str(reference):
            return look_up(reference, defaults)
        case "Join", [str(separator), list(parts)]:
            return separator.join(map(str, parts))
        case "Sub", (str(text) | [str(text), dict()]) as given:
            known = defaults | (given[1] if isinstance(given, list) else {})
            return re.sub(
                r"\$\{(!?)([^}]*)\}", lambda m: f"${{{m[2]}}}" if m[1] else look_up(m[2], known), text
            )
    return look_up(function, {})


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
