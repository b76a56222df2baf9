"""Reading rulesets as DataBrew's API, CloudFormation, the CDK and Terraform write them."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..documents import load_data
from ..errors import Problems, SpecError, located
from ..recipes.cloudformation import resolve, resources_in
from ..recipes.loader import lower_camel
from .entry import Entry
from .grammar import parse_check, read_decimal
from .model import Rule, Rules, Ruleset, Threshold
from .selector import read_selectors

_RESOURCE = "AWS::DataBrew::Ruleset"
_RULE_KEYS = ("CheckExpression", "SubstitutionMap", "ColumnSelectors", "Threshold", "Disabled")
_RULE_SHAPE = 'A rule looks like {"Name": ..., "CheckExpression": ":col1 > :val1", "SubstitutionMap": {...}}.'
_THRESHOLD_TYPES = {
    "GREATER_THAN_OR_EQUAL": ">=",
    "GREATER_THAN": ">",
    "LESS_THAN_OR_EQUAL": "<=",
    "LESS_THAN": "<",
}


def load_ruleset(source: str | os.PathLike[str] | Mapping[str, Any] | list[Any]) -> Rules:
    """The rulesets of a JSON or YAML file, or of lists and dicts such as a reply of DescribeRuleset."""
    if isinstance(source, str | os.PathLike):
        origin, document = os.fspath(source), load_data(Path(source))
    else:
        origin, document = "ruleset", source
    with located(origin):
        written = _find_rulesets(document)
    problems = Problems()
    default_name = Path(origin).name.partition(".")[0]
    rulesets = [_ruleset(entries, origin, default_name, len(written) > 1, problems) for entries in written]
    problems.raise_if_any()
    return rulesets


def _find_rulesets(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, Mapping):
        template = dict(document)
        if "Resources" in template or template.get("Type") == _RESOURCE:
            return [
                _from_template(key, properties, template)
                for key, properties in resources_in(template, _RESOURCE).items()
            ]
        document = lower_camel(document).get("rulesets", [document])
    if isinstance(document, list) and document:
        listed = [lower_camel(item) if isinstance(item, Mapping) else {} for item in document]
        if all("rules" in entries for entries in listed):
            return listed
        if any(key[:1].upper() + key[1:] in _RULE_KEYS for entries in listed for key in entries):
            return [{"rules": document}]
    raise SpecError(
        "there are no rules here", hint=f'A ruleset is {{"Name": ..., "Rules": [...]}}. {_RULE_SHAPE}'
    )


def _from_template(key: str, properties: dict[str, Any], template: dict[str, Any]) -> dict[str, Any]:
    entries = {"name": key, "rules": resolve(properties.get("Rules"), template)}
    for label in ("Name", "Description"):
        with suppress(SpecError):  # often made from the stack's name, and it changes no result
            entries[label.lower()] = resolve(properties.get(label), template) or entries.get(label.lower())
    return entries


def _ruleset(entries: dict[str, Any], origin: str, name: str, several: bool, problems: Problems) -> Ruleset:
    name = _text(entries.get("name") or name)
    origin += f", ruleset {name!r}" * several
    listed = entries["rules"]
    if not isinstance(listed, list) or not listed:
        problems.add("Rules must be a list of one rule or more", where=origin, hint=_RULE_SHAPE)
        listed = []
    read = (_rule(written, origin, number, problems) for number, written in enumerate(listed, 1))
    rules = [rule for rule in read if rule]
    arn = entries.get("resourceArn") or entries.get("arn") or ""
    modified = _moment(entries.get("lastModifiedDate"))
    return Ruleset(name, rules, _text(entries.get("description") or ""), _text(arn), modified)


def _rule(written: Any, origin: str, number: int, problems: Problems) -> Rule | None:
    """None for a disabled rule, or for one with problems."""
    given_name = written.get("Name", written.get("name")) if isinstance(written, Mapping) else None
    name = _text(given_name or f"rule {number}")
    entry = Entry(written, f"{origin}, rule {number}" + f" ({name})" * bool(given_name), "", problems)
    problems_before = len(problems.found)
    keys = entry.keys("Name", *_RULE_KEYS, ignored=["Description"])
    if "Disabled" in keys and keys["Disabled"].word(("TRUE", "FALSE"), "allowed values") == "TRUE":
        return None
    if "CheckExpression" not in keys:
        entry.complain("the rule has no CheckExpression", _RULE_SHAPE)
        return None
    expression = keys["CheckExpression"].text()
    selectors = read_selectors(keys["ColumnSelectors"]) if "ColumnSelectors" in keys else None
    with problems.collect(entry.where):
        values = _substitutions(keys["SubstitutionMap"]) if "SubstitutionMap" in keys else {}
        check = parse_check(expression, values, has_selectors=bool(selectors))
    threshold, shown = _threshold(keys["Threshold"]) if "Threshold" in keys else (Threshold(), None)
    if len(problems.found) > problems_before:
        return None
    definition = {"Name": name, "Disabled": False, "CheckExpression": expression, "SubstitutionMap": values}
    if shown:
        definition["Threshold"] = shown
    if selectors:
        definition["ColumnSelectors"] = [{"Regex" if s.is_regex else "Name": s.text} for s in selectors]
    wording = re.sub(r":\w+", lambda variable: values[variable[0]], expression)
    return Rule(name, entry.where, check, wording, selectors or (), threshold, definition)


def _substitutions(entry: Entry) -> dict[str, str]:
    written = entry.value
    if isinstance(written, list):
        pairs = [item.keys("ValueReference", "Value") for item in entry.items()]
        if any(len(pair) < 2 for pair in pairs):
            raise SpecError("each entry of a SubstitutionMap list needs a ValueReference and a Value")
        written = {pair["ValueReference"].text(): pair["Value"].value for pair in pairs}
        if len(written) < len(pairs):
            raise SpecError("the SubstitutionMap gives a ValueReference twice")
    if not isinstance(written, Mapping):
        raise SpecError(f"SubstitutionMap must be an object, not {_text(written)[:60]}")
    return {
        ":" + str(key).removeprefix(":"): _text(value) for key, value in written.items() if value is not None
    }


def _threshold(entry: Entry) -> tuple[Threshold, dict[str, Any]]:
    """As it is judged, and as the report repeats it."""
    keys = entry.keys("Value", "Type", "Unit")
    type_ = keys["Type"].word(_THRESHOLD_TYPES, "types") if "Type" in keys else "GREATER_THAN_OR_EQUAL"
    unit = keys["Unit"].word(("COUNT", "PERCENTAGE"), "units") if "Unit" in keys else "PERCENTAGE"
    is_percentage = unit == "PERCENTAGE"
    most, expected = (100, "a percentage from 0 to 100") if is_percentage else (2**63, "a number of rows")
    given = keys.get("Value") or replace(entry, value=None, path=f"{entry.path}.Value")
    value = given.number(0, most, expected, whole=False) or 0.0
    shown = {"Type": type_, "Unit": unit, "Value": int(value) if value.is_integer() else value}
    return Threshold(
        _THRESHOLD_TYPES.get(type_ or "", ""), Decimal(str(shown["Value"])), is_percentage
    ), shown


def _moment(written: Any) -> str:
    """As the report shows it. The AWS CLI prints either seconds or ISO 8601."""
    with suppress(ValueError, OverflowError, OSError):
        seconds = read_decimal(str(written))
        moment = (
            datetime.fromtimestamp(int(seconds), UTC) if seconds else datetime.fromisoformat(str(written))
        )
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%a %b %d %H:%M:%S UTC %Y}"
    return ""


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
