"""Reading numbers and booleans as people write them, and printing any value. NULL means "does not convert"."""

import math
from dataclasses import replace

from ...errors import SpecError
from ..casts import cast
from ..regex import translate_pattern
from ..terms import VARIES, Term, cast_plainly, constant, operand, spell, without_repeats
from ..types import BOOLEAN, DOUBLE, REAL, TIMESTAMP, VARCHAR, Type, parse_type
from .registry import Call, rule

BLANK = r"[\s\x{a0}]*"
TRUE_WORDS, FALSE_WORDS = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]


def whole_part_pattern(decimal_mark: str) -> str:
    """Digits, bare or in groups of three; with a decimal point, also in India's groups of two."""
    if decimal_mark == ",":
        return r"(?:[1-9][0-9]{0,2}(?:[. \x{a0}\x{202f}][0-9]{3})+|[0-9]+)"
    return r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|[0-9]+)"


def with_shortcut(text: Term, general: Term, test: str, quick: str, *more: Term) -> Term:
    """In DuckDB alone, cells that pass `test` take `quick`, which must equal `general` for them."""
    gap = len(more) + 1
    local = spell(general.type, "", f"CASE WHEN {test} THEN {quick} ELSE {{{gap}}} END", text, *more, general)
    return replace(general, duckdb=local.duckdb)


def with_round_trip(text: Term, general: Term) -> Term:
    """Text that casts and prints back unchanged needs no pattern."""
    quick = f"TRY_CAST({{0}} AS {general.type.sql('duckdb')})"
    return with_shortcut(text, general, f"CAST({quick} AS VARCHAR) = {{0:p}}", quick)


@rule("_cast", "any, text")
def unchecked_cast(call: Call) -> Term:
    """Each engine's own TRY_CAST, for values that a pattern has already checked."""
    return cast_plainly(call.args[0], parse_type(call.constant(1, "type")), "TRY_CAST")


@rule("parse_number", "any, text, text?")
def parse_number(call: Call) -> Term:
    """parse_number(x, 'bigint', '.'): nothing is rounded to make it fit."""
    value, target = call.args[0], parse_type(call.constant(1, "type"))
    mark = call.constant(2, "decimal mark", ".")
    if not target.is_number or mark not in (".", ","):
        raise SpecError("parse_number takes a numeric type and the decimal mark '.' or ','")
    if value.type.is_number and target.is_float:
        number = (
            cast(value, target)
            if value.type != REAL
            else call.expand("_cast(to_text(x), t)", x=value, t=str(target))
        )
        return call.expand("CASE WHEN is_finite(x) THEN x END", x=number) if value.type.is_float else number
    if value.type == target or (value.type.is_integer and target.is_number):
        return cast(value, target, lenient=True)
    if value.type.is_float and target.is_integer:
        return call.expand(
            "CASE WHEN x = floor(x) AND abs(x) < 9e15 THEN _cast(x, t) END", x=value, t=str(target)
        )
    if value.type == BOOLEAN:
        return cast(value, target, lenient=True)
    if value.type != VARCHAR:
        value, mark = call.expand("to_text(x)", x=value), "."
    return without_repeats([value], [2], lambda terms: _number_from_text(call, terms[0], target, mark))


def _captured(text: Term, pattern: str) -> Term:
    """The first group of a pattern for the whole cell. Without a match it is something that no cast takes."""
    whole_cell = constant(translate_pattern(rf"\A{BLANK}{pattern}{BLANK}\z").text)
    return spell(VARCHAR, "regexp_extract({0}, {1}, 1)", None, text, whole_cell)


def _number_from_text(call: Call, text: Term, target: Type, mark: str) -> Term:
    whole, point = whole_part_pattern(mark), "\\." if mark == "." else ","
    # Zeros past the scale stay outside the group: they could overflow the cast.
    if target.is_float:
        pattern = rf"([+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]{{1,4}})?)"
    elif target.scale:
        digits = f"[0-9]{{1,{target.scale}}}"
        pattern = rf"([+-]?(?:{whole}(?:{point}(?:{digits})?)?|{point}{digits}))0*"
    else:
        pattern = rf"([+-]?{whole})(?:{point}0*)?"
    plain = "replace(x, ',')" if mark == "." else "translate(x, ',. \xa0\u202f', '.')"
    general = call.expand(f"_cast({plain}, t)", x=_captured(text, pattern), t=str(target))
    if target.is_float:
        up, down = (constant(sign * math.inf, target) for sign in (1, -1))
        general = call.expand("nullif(nullif(x, up), down)", x=general, up=up, down=down)
    if target.is_float and mark == ".":
        # Besides our forms, DuckDB takes inf, nan, 1_000 and +-1.
        quick = f"TRY_CAST({{0}} AS {target.sql('duckdb')})"
        test = f"isfinite({quick}) AND NOT contains({{0}}, '_') AND NOT contains({{0}}, '+')"
        return with_shortcut(text, general, test, quick)
    return with_round_trip(text, general) if mark == "." or target.is_integer else general


@rule("parse_boolean", "any")
def parse_boolean(call: Call) -> Term:
    value = call.args[0]
    if value.type == BOOLEAN:
        return value
    if value.type.is_number:
        return call.expand("CASE WHEN x = 1 THEN TRUE WHEN x = 0 THEN FALSE END", x=value)
    text = call.expand("to_text(x)", x=value)
    word = _captured(call.expand("lower(x)", x=text), f"({'|'.join(TRUE_WORDS + FALSE_WORDS)})")
    general = call.expand("_cast(translate(substr(x, 1, 1), 'yn', 'tf'), 'boolean')", x=word)
    # DuckDB's own cast takes exactly these words.
    return replace(general, duckdb=f"coalesce(TRY_CAST({text.duckdb} AS BOOLEAN), {general.duckdb})")


@rule("to_text", "any")
def to_text(call: Call) -> Term:
    """A double prints as 1.5, 100.0 or 1e+20; timestamps show milliseconds where they have any."""
    value = call.args[0]
    if value.type.is_float:
        return without_repeats([value], [2], lambda terms: _float_text(terms[0]))
    if value.type == TIMESTAMP:
        return call.expand("replace(CAST(to_milliseconds(x) AS varchar), '.000', '')", x=value)
    if value.type.children:
        return _json_text(call, value)
    if value.type.name in ("time", "uuid"):
        return cast_plainly(value, VARCHAR)
    return cast(value, VARCHAR)


def _float_text(number: Term) -> Term:
    # Athena prints 1.5E0. Its cast to a decimal keeps just the digits that identify a double.
    double = "{0:p}" if number.type == DOUBLE else "CAST(format('%s', {0}) AS DOUBLE)"
    athena = (
        "CASE WHEN {0:p} = 0 THEN '0.0'"
        f" WHEN abs({double}) >= 1e-4 AND abs({double}) < 1e16"
        f" THEN regexp_replace(CAST(CAST({double} AS DECIMAL(38, 21)) AS VARCHAR), '(?<=[0-9])0+\\z')"
        " WHEN is_finite({0}) THEN regexp_replace(regexp_replace(format('%s', {0}),"
        " '(?:\\.0)?E([0-9])', 'e+$1'), '(?:\\.0)?E-', 'e-')"
        " ELSE CAST({0} AS VARCHAR) END"
    )
    local = (
        "CASE WHEN {0:p} = 0 THEN '0.0' WHEN isfinite({0}) THEN replace(CAST({0} AS VARCHAR), 'e-0', 'e-')"
        " WHEN isnan({0}) THEN 'NaN' WHEN {0:p} > 0 THEN 'Infinity' WHEN {0:p} < 0 THEN '-Infinity' END"
    )
    return spell(VARCHAR, athena, local, number)


def _json_text(call: Call, value: Term) -> Term:
    """An array, map or row as JSON, built from parts because the engines print their own differently."""
    type_ = value.type
    if type_.name == "array":
        return call.expand("'[' || array_join(transform(x, item -> _json(item)), ',') || ']'", x=value)
    if type_.name == "map":
        entries = (
            "transform(array_sort(map_keys(x)), k -> _json(to_text(k)) || ':' || _json(element_at(x, k)))"
        )
        return call.expand(f"'{{' || array_join({entries}, ',') || '}}'", x=value)
    members = [
        call.expand("_json(name) || ':' || _json(_field(x, name))", x=value, name=name)
        for name in type_.field_names
    ]
    return call.expand(
        "CASE WHEN x IS NOT NULL THEN '{' || concat_ws(',', members) || '}' END", x=value, members=members
    )


@rule("_json", "any")
def json_value(call: Call) -> Term:
    value = call.args[0]
    text = call.expand("to_text(x)", x=value)
    if not (value.type.is_number or value.type.children or value.type == BOOLEAN):
        text = spell(VARCHAR, "json_format(CAST({0} AS JSON))", "CAST(to_json({0}) AS VARCHAR)", text)
    return call.expand("coalesce(text, 'null')", text=text)


@rule("is_blank", "any")
def is_blank(call: Call) -> Term:
    """NULL, NaN, or text of nothing but spaces. Never NULL itself."""
    value = call.args[0]
    if value.type != VARCHAR:
        return call.expand("coalesce(is_nan(x), TRUE)" if value.type.is_float else "x IS NULL", x=value)
    general = call.expand("coalesce(regexp_like(x, blank), TRUE)", x=value, blank=rf"\A{BLANK}\z")
    return with_shortcut(value, general, "ascii({0}) BETWEEN 33 AND 126", "FALSE")


@rule("_stored", "any")
def stored(call: Call) -> Term:
    """Drops the length of text and the precision of a timestamp, which Athena would record in a view."""
    return replace(
        operand(call.args[0]),
        athena=cast_plainly(call.args[0], call.args[0].type).athena,
        hole=None,
        value=VARIES,
    )
