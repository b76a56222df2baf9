"""Reading rulesets as DataBrew's API, CloudFormation, the CDK and Terraform write them."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..documents import load_data
from ..errors import Problems, SpecError, located, suggest
from ..recipes.cloudformation import resolve, resources_in
from ..recipes.loader import lower_camel
from ..sql.regex import translate_pattern
from .grammar import parse_check, read_decimal
from .model import Rule, Rules, Ruleset, Threshold
from .selector import Selector

_RESOURCE = "AWS::DataBrew::Ruleset"
_RULE_KEYS = ("name", "checkExpression", "substitutionMap", "columnSelectors", "threshold", "disabled")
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
        if any(entries.keys() & set(_RULE_KEYS[1:]) for entries in listed):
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
    rules = []
    for number, written in enumerate(listed, 1):
        with problems.collect(f"{origin}, rule {number}"):
            if rule := _rule(written, origin, number, problems):
                rules.append(rule)
    arn = entries.get("resourceArn") or entries.get("arn") or ""
    modified = _moment(entries.get("lastModifiedDate"))
    return Ruleset(name, rules, _text(entries.get("description") or ""), _text(arn), modified)


def _rule(written: Any, origin: str, number: int, problems: Problems) -> Rule | None:
    """None for a disabled rule, or for one with problems."""
    entries = _entries(written, "a rule")
    name = _text(entries.get("name") or f"rule {number}")
    where = f"{origin}, rule {number}" + f" ({name})" * ("name" in entries)
    problems_before = len(problems.found)
    definition: dict[str, Any] = {"Name": name, "Disabled": False}
    with problems.collect(where):
        _refuse_unknown(entries, (*_RULE_KEYS, "description"))
    with problems.collect(where):
        if _choice(entries.get("disabled", False), ("TRUE", "FALSE"), "Disabled") == "TRUE":
            return None
    with problems.collect(where):
        if not isinstance(expression := entries.get("checkExpression"), str):
            raise SpecError("the rule has no CheckExpression", hint=_RULE_SHAPE)
        values = _substitutions(entries.get("substitutionMap", {}))
        definition |= {"CheckExpression": expression, "SubstitutionMap": values}
        check = parse_check(expression, values, has_selectors=bool(entries.get("columnSelectors")))
    threshold, selectors = Threshold(), []
    with problems.collect(where):
        if "threshold" in entries:
            threshold, definition["Threshold"] = _threshold(entries["threshold"])
    with problems.collect(where):
        if given := entries.get("columnSelectors"):
            selectors = [_selector(item) for item in (given if isinstance(given, list) else [given])]
            definition["ColumnSelectors"] = [{"Regex" if s.is_regex else "Name": s.text} for s in selectors]
    if len(problems.found) > problems_before:
        return None
    wording = re.sub(r":\w+", lambda variable: values[variable[0]], definition["CheckExpression"])
    return Rule(name, where, check, wording, selectors, threshold, definition)


def _substitutions(written: Any) -> dict[str, str]:
    if isinstance(written, list):
        pairs = [_entries(item, "an entry of SubstitutionMap") for item in written]
        if any(pair.keys() != {"valueReference", "value"} for pair in pairs):
            raise SpecError("each entry of a SubstitutionMap list needs a ValueReference and a Value")
        written = {_text(pair["valueReference"]): pair["value"] for pair in pairs}
        if len(written) < len(pairs):
            raise SpecError("the SubstitutionMap gives a ValueReference twice")
    if not isinstance(written, Mapping):
        raise SpecError(f"SubstitutionMap must be an object, not {_text(written)[:60]}")
    return {
        ":" + str(key).removeprefix(":"): _text(value) for key, value in written.items() if value is not None
    }


def _threshold(written: Any) -> tuple[Threshold, dict[str, Any]]:
    entries = _entries(written, "Threshold")
    _refuse_unknown(entries, ("value", "type", "unit"))
    type_ = _choice(entries.get("type", "GREATER_THAN_OR_EQUAL"), _THRESHOLD_TYPES, "the Threshold's Type")
    unit = _choice(entries.get("unit", "PERCENTAGE"), ("COUNT", "PERCENTAGE"), "the Threshold's Unit")
    given = _text(entries.get("value"))
    value = read_decimal(given)
    if value is None or value < 0 or (unit == "PERCENTAGE" and value > 100):
        allowed = "a percentage from 0 to 100" if unit == "PERCENTAGE" else "a number of rows"
        raise SpecError(f"the Threshold's Value must be {allowed}, not {given}")
    shown = {"Type": type_, "Unit": unit, "Value": int(value) if value == int(value) else float(value)}
    return Threshold(_THRESHOLD_TYPES[type_], value, unit == "PERCENTAGE"), shown


def _selector(written: Any) -> Selector:
    entries = _entries(written, "a column selector")
    _refuse_unknown(entries, ("name", "regex"))
    if len(entries) != 1:
        raise SpecError("a column selector has either a Name or a Regex")
    [(kind, text)] = entries.items()
    if kind == "regex":
        translate_pattern(_text(text))
    return Selector(_text(text), kind == "regex")


def _moment(written: Any) -> str:
    """As the report shows it. The AWS CLI prints either seconds or ISO 8601."""
    with suppress(ValueError, OverflowError, OSError):
        seconds = read_decimal(str(written))
        moment = (
            datetime.fromtimestamp(int(seconds), UTC) if seconds else datetime.fromisoformat(str(written))
        )
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%a %b %d %H:%M:%S UTC %Y}"
    return ""


def _entries(written: Any, what: str) -> dict[str, Any]:
    if not isinstance(written, Mapping):
        raise SpecError(f"{what} must be an object, not {_text(written)[:60]}")
    return {key: value for key, value in lower_camel(written).items() if value is not None}


def _refuse_unknown(entries: Mapping[str, Any], known: tuple[str, ...]) -> None:
    if unknown := [key[:1].upper() + key[1:] for key in entries if key not in known]:
        choices = [key[0].upper() + key[1:] for key in known]
        raise SpecError(f"unknown key {unknown[0]!r}", hint=suggest(unknown[0], choices, "keys"))


def _choice(written: Any, choices: Iterable[str], what: str) -> str:
    text = _text(written)
    if text.upper() not in choices:
        raise SpecError(f"{what} cannot be {text!r}", hint=suggest(text, choices, "allowed values"))
    return text.upper()


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
