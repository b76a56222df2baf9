"""Functions of text, which write a new column."""

from collections.abc import Callable

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import INTEGER
from ..definition import Category
from ..parameters import (
    COLUMNS,
    FLAG,
    LEFTOVER,
    NAME,
    OPERAND,
    PATTERN,
    TEXT,
    TWO_OPERANDS,
    Parameter,
    whole_number,
)
from ..step import Step
from ..texts import CAPITAL_WORDS, POSITION, after_groups, change_text, joined_text, span, two_operands
from ..values import as_text, convert

operation = Category("text_functions", use="text")

_LEFTOVERS = dict.fromkeys(("startPosition", "endPosition", "ignoreCase"), LEFTOVER)
Compute = Callable[[Step, Expr], Expr]


def _function(name: str, does: str, **parameters: Parameter) -> Callable[[Compute], Compute]:
    """A function of `sourceColumn`, or of the constant `value`."""
    leftovers = {key: kind for key, kind in _LEFTOVERS.items() if key not in parameters}

    def define(compute: Compute) -> Compute:
        operation(name, does, **OPERAND, **parameters, targetColumn=NAME, **leftovers)(
            lambda step: step.add(compute(step, step.operand()))
        )
        return compute

    return define


def _copy(name: str, does: str, template: str, **parameters: Parameter) -> None:
    @_function(name, does, **parameters)
    def change(step: Step, cell: Expr) -> Expr:
        return change_text(template, cell, **{key: step[key] for key in parameters})


_copy("LOWER", "Adds the text in lower case.", "lower(x)")
_copy("UPPER", "Adds the text in upper case. A letter with no single capital, as ß, stays.", "upper(x)")
_copy("PROPER", "Adds the text with a capital on each word, as CAPITAL_CASE writes it.", CAPITAL_WORDS)
_copy("TRIM", "Adds the text without whitespace at its ends.", "trim(x)")
_copy(
    "REMOVE_WHITESPACE",
    "Adds the text without any spaces, tabs or line breaks.",
    r"regexp_replace(replace(x, ' '), '\s+')",
)
_copy(
    "REMOVE_SYMBOLS",
    "Adds the text with only its letters, digits and whitespace. Letters of every script stay, with their "
    "accents.",
    r"regexp_replace(x, '[^\p{L}\p{M}\p{Nd}\s]+')",
)
_copy("LEFT", "Adds the first `position` characters.", "substr(x, 1, position)", position=POSITION)
_copy(
    "RIGHT",
    "Adds the last `position` characters.",
    "IF(length(x) <= position, x, substr(x, length(x) - position + 1))",
    position=POSITION,
)
_copy(
    "REPEAT_STRING",
    "Adds the text `count` times over.",
    "_repeated(x, count)",
    count=whole_number(0, 10_000),
)


@_function(
    "SUBSTRING",
    "Adds the characters between two positions, which count from 1 and are both included. 0 is taken as 1.",
    startPosition=POSITION,
    endPosition=POSITION,
)
def substring(step: Step, cell: Expr) -> Expr:
    return change_text("substr(x, start, size)", cell, **span(step))


@_function("LEN", "Adds the number of characters; for an array or a map, the number of items.")
def length(_step: Step, cell: Expr) -> Expr:
    if cell.type.name in ("array", "map"):
        return sql("CAST(cardinality(x) AS integer)", x=cell)
    return sql("CAST(length(x) AS integer)", x=as_text(cell))


@_function("UNICODE", "Adds the code point of the first character. Null for empty text.")
def unicode(_step: Step, cell: Expr) -> Expr:
    return sql("codepoint(substr(x, 1, 1))", x=as_text(cell))


@_function(
    "CHAR", "Adds the character that has this code point. Null for 0 and for a number that is not one."
)
def character(_step: Step, cell: Expr) -> Expr:
    return sql("chr(IF(n BETWEEN 1 AND 55295 OR n BETWEEN 57344 AND 1114111, n))", n=convert(cell, INTEGER))


def _pattern(step: Step, groups_before: int = 0) -> str:
    return after_groups(groups_before, "(?i)" * step["ignoreCase"] + step["pattern"])


def _end_test(name: str, end: str, anchored: str) -> None:
    does = f"Adds whether a pattern matches at the {end} of the text, as a boolean. Null for null."

    @_function(name, does, pattern=PATTERN, ignoreCase=FLAG)
    def test(step: Step, cell: Expr) -> Expr:
        return sql("regexp_like(x, shape)", x=as_text(cell), shape=anchored.format(_pattern(step)))


_end_test("STARTS_WITH", "start", r"\A{}")
_end_test("ENDS_WITH", "end", r"{}\z")

_SEARCH = {"pattern": PATTERN, "position": POSITION.optional(1), "ignoreCase": FLAG}


@_function(
    "FIND",
    "Adds the position of the first match that starts at `position` or later. "
    "As with Spark's locate, positions count from 1, and 0 means no match.",
    **_SEARCH,
)
def find(step: Step, cell: Expr) -> Expr:
    return _match_position(step, as_text(cell), f".{{{max(step['position'] - 1, 0)},}}?")


@_function(
    "RIGHT_FIND",
    "Adds the position of the last match that ends `position` characters from the right (1 is the last) "
    "or earlier. The result counts from 1 at the left, and 0 means no match.",
    **_SEARCH,
)
def right_find(step: Step, cell: Expr) -> Expr:
    text = as_text(cell)
    if step["position"] > 1:
        text = sql("substr(x, 1, length(x) - skipped)", x=text, skipped=step["position"] - 1)
    return _match_position(step, text, ".*")


def _match_position(step: Step, text: Expr, before: str) -> Expr:
    return sql(
        "IF(x IS NOT NULL, CAST(coalesce(length(regexp_extract(x, shape, 1)) + 1, 0) AS integer))",
        x=text,
        shape=rf"\A((?s:{before})){_pattern(step, 1)}",
    )


def _comparison(name: str, relation: str, symbol: str) -> None:
    @operation(
        name,
        f"Adds whether the first text {relation} the second, by code point, as a boolean. Null if either is "
        "null.",
        **TWO_OPERANDS,
        targetColumn=NAME,
        **_LEFTOVERS | {"ignoreCase": FLAG},
    )
    def compare(step: Step) -> Relation:
        first, second = map(as_text, two_operands(step))
        template = f"lower(a) {symbol} lower(b)" if step["ignoreCase"] else f"a {symbol} b"
        return step.add(sql(template, a=first, b=second))


_comparison("EXACT", "is the same as", "=")
_comparison("STRING_GREATER_THAN", "sorts after", ">")
_comparison("STRING_GREATER_THAN_EQUAL", "equals or sorts after", ">=")
_comparison("STRING_LESS_THAN", "sorts before", "<")
_comparison("STRING_LESS_THAN_EQUAL", "equals or sorts before", "<=")


@operation(
    "MERGE_COLUMNS_AND_VALUES",
    "Adds the columns joined as text, with `delimiter` between them. Nulls are skipped. The sources stay.",
    sourceColumns=COLUMNS,
    delimiter=TEXT.optional(""),
    targetColumn=NAME,
    **_LEFTOVERS,
)
def merge_columns_and_values(step: Step) -> Relation:
    return step.add(joined_text(step.rows, step["sourceColumns"], step["delimiter"]))
