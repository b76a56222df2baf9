"""Reading numbers and booleans as people write them, and printing any value. NULL means "does not convert"."""

import math
from dataclasses import replace

from ...errors import SpecError
from ..casts import cast
from ..regex import translate_pattern
from ..terms import VARIES, Term, cast_plainly, constant, fresh_variables, operand, spell, without_repeats
from ..types import BOOLEAN, DOUBLE, REAL, TIMESTAMP, VARCHAR, Type, parse_type
from .registry import Call, rule

BLANK = r"[\s\x{a0}]*"
TRUE_WORDS, FALSE_WORDS = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]
# Athena would write a character past U+FFFF as two escapes, so only the runs between those are encoded.
_QUOTED_BUT_FOR_EMOJI = (
    """concat('"', regexp_replace({0}, '([\\x{{0}}-\\x{{ffff}}]+)',"""
    """ run__ -> regexp_replace(json_format(CAST(run__[1] AS JSON)), '\\A"|"\\z')), '"')"""
)


def _whole_part(decimal_mark: str) -> str:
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


def _whole_cell(pattern: str) -> Term:
    return constant(translate_pattern(rf"\A{BLANK}{pattern}{BLANK}\z").text)


def _captured(text: Term, pattern: str) -> Term:
    """The first group of a pattern for the whole cell. Without a match it is something that no cast takes."""
    return spell(VARCHAR, "regexp_extract({0}, {1}, 1)", None, text, _whole_cell(pattern))


def _number_patterns(target: Type, mark: str) -> tuple[str, str]:
    """What the type takes, and the same with a group for what to cast."""
    whole, point = _whole_part(mark), "\\." if mark == "." else ","
    if target.is_float:
        shape = rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]{{1,4}})?"
        return shape, f"({shape})"
    # Zeros past the scale stay outside the group: they could overflow Athena's cast.
    if not target.scale:
        return rf"[+-]?{whole}(?:{point}0*)?", rf"([+-]?{whole})(?:{point}0*)?"
    digits = f"[0-9]{{1,{target.scale}}}"
    return (
        rf"[+-]?(?:{whole}(?:{point}(?:{digits}0*)?)?|{point}{digits}0*)",
        rf"([+-]?(?:{whole}(?:{point}(?:{digits})?)?|{point}{digits}))(?:(?<={point}[0-9]{{{target.scale}}})0+)?",
    )


def _bare_number(call: Call, text: Term, target: Type, mark: str) -> Term:
    """A cell that the type takes, with a decimal point and without grouping."""
    shape, with_group = _number_patterns(target, mark)
    plain = "replace(x, ',')" if mark == "." else "translate(x, ',. \xa0\u202f', '.')"
    captured = call.expand(plain, x=_captured(text, with_group))
    # In DuckDB, capturing costs ten times as much as matching. Its casts skip ASCII blanks and spare zeros.
    stripped = "{0}"
    for character in ",\xa0" if mark == "." else ". \xa0\u202f":
        stripped = f"replace({stripped}, '{character}', '')"
    if mark == ",":
        stripped = f"replace({stripped}, ',', '.')"
    matched = f"CASE WHEN regexp_matches({{0}}, {{1}}) THEN {stripped} END"
    return replace(captured, duckdb=spell(VARCHAR, "", matched, text, _whole_cell(shape)).duckdb)


def _number_from_text(call: Call, text: Term, target: Type, mark: str) -> Term:
    general = call.expand("_cast(x, t)", x=_bare_number(call, text, target, mark), t=str(target))
    if target.is_float:
        general = _if_finite(call, general)
    if target.is_float and mark == ".":
        # Besides our forms, DuckDB takes inf, nan, 1_000 and +-1.
        quick = f"TRY_CAST({{0}} AS {target.sql('duckdb')})"
        test = f"isfinite({quick}) AND NOT contains({{0}}, '_') AND NOT contains({{0}}, '+')"
        return with_shortcut(text, general, test, quick)
    return with_round_trip(text, general) if mark == "." or target.is_integer else general


def _if_finite(call: Call, number: Term) -> Term:
    up, down = (constant(sign * math.inf, number.type) for sign in (1, -1))
    plain = call.expand("nullif(nullif(x, up), down)", x=number, up=up, down=down)
    # DuckDB's nullif is a CASE, so it would compute the number four times.
    name = next(fresh_variables([number]))
    return replace(plain, duckdb=f"list_filter([{number.duckdb}], lambda {name}: isfinite({name}))[1]")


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
    double = "{0:p}" if number.type == DOUBLE else "CAST(nullif(format('%s', {0}), 'null') AS DOUBLE)"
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
        is_plain = text.is_constant and str(text.value).isascii()
        athena = "json_format(CAST({0} AS JSON))" if is_plain else _QUOTED_BUT_FOR_EMOJI
        text = spell(VARCHAR, athena, "CAST(to_json({0}) AS VARCHAR)", text)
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
