"""What the operations on text share: patterns, positions and letter case."""

import re
from typing import Any

from ..errors import SpecError
from ..sql.expression import Expr, literal, sql
from ..sql.regex import escape, translate_pattern
from ..sql.relation import Relation
from .parameters import Parameter, whole_number
from .step import Step
from .values import as_text

LONGEST_TEXT = 10**9
POSITION = whole_number(0, LONGEST_TEXT)

_CAPITAL = "part -> upper(substr(part, 1, 1)) || substr(part, 2)"
CAPITAL_WORDS = f"array_join(transform(split(lower(x), ' '), {_CAPITAL}), ' ')"
CAPITAL_SENTENCES = (
    rf"array_join(transform(regexp_extract_all(lower(x), '(?s)\s+|\S.*?(?:[.!?]\s+|\z)'), {_CAPITAL}), '')"
)

_SIGNS_OF_A_PATTERN = re.compile(r"\\.|\[.+\]|\.[*+]|.\{\d+,?\d*\}|\(\?|\A\^.|.\$\Z|[^|\s]\|[^|\s]|\A \+\Z")
TEXT_OR_PATTERN_RULE = (
    r"It is a Java regular expression if it is valid as one and has a backslash, [...], .*, .+, {n}, (?, "
    "a|b, or an anchor beside other text; anything else, such as `.`, `$` or `(none)`, is plain text."
)


def text_or_pattern(text: str) -> str:
    """A pattern for a parameter that DataBrew documents as either."""
    if not text:
        raise SpecError("there is no text to look for")
    if _SIGNS_OF_A_PATTERN.search(text):
        try:
            translate_pattern(text)
        except SpecError as error:
            if "not supported; use" in str(error):
                raise
        else:
            return text
    return escape(text)


TEXT_OR_PATTERN = Parameter(
    "text or Java regular expression", lambda text, _: text_or_pattern(text), takes_empty=True
)


def plain_text(pattern: str) -> str | None:
    """The one text that a pattern matches, if it is that simple. Engines find text faster than patterns."""
    text = re.sub(r"\\(.)", r"\1", pattern)
    return text if escape(text) == pattern else None


def after_groups(count: int, pattern: str) -> str:
    """A user's pattern, fit to follow `count` groups of ours: its back references are renumbered."""
    shifted = re.sub(r"\\([1-9])|\\.", lambda m: rf"\{int(m[1]) + count}" if m[1] else m[0], pattern)
    return f"(?:{shifted})"


def change_text(template: str, cell: Expr, /, **constants: Any) -> Expr:
    """`template`, which turns the text `x` into text, on a cell of any type, or on each item of an array."""
    if cell.type.name == "array":
        items = sql("transform(cell, item -> to_text(item))", cell=cell)
        return sql(f"transform(items, x -> {template})", items=items, **constants)
    return sql(template, x=as_text(cell), **constants)


def positions(step: Step) -> tuple[int, int]:
    start, end = step["startPosition"], step["endPosition"]
    if end < start:
        raise SpecError(f"endPosition {end} comes before startPosition {start}")
    return start, end


def span(step: Step) -> dict[str, int]:
    """The `start` and `size` of the characters between two positions, which count from 1 and are included."""
    start, end = positions(step)
    return {"start": max(start, 1), "size": end - max(start, 1) + 1}


def joined_text(rows: Relation, names: list[str], delimiter: str) -> Expr:
    return sql(
        "concat_ws(delimiter, parts)", delimiter=delimiter, parts=[as_text(rows[name]) for name in names]
    )


def two_operands(step: Step) -> list[Expr]:
    """Two columns or constants. The reference lets a column share its number with the constant beside it."""
    keys = [key for key in ("sourceColumn1", "value1", "sourceColumn2", "value2") if step[key] is not None]
    if len(keys) > 2:
        keys = [key for key in keys if step[key]]
    if len(keys) != 2:
        raise SpecError("it needs exactly two of sourceColumn1, value1, sourceColumn2 and value2")
    if keys == ["sourceColumn2", "value2"]:
        keys.reverse()
    return [step.column(key) if key.startswith("source") else literal(step[key]) for key in keys]
