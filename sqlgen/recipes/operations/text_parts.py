"""Extracting and replacing parts of text."""

from ...sql.regex import escape_replacement, translate_pattern
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, NAME, PATTERN, TEXT
from ..step import Step
from ..texts import (
    POSITION,
    TEXT_OR_PATTERN,
    TEXT_OR_PATTERN_RULE,
    after_groups,
    change_text,
    plain_text,
    span,
)

operation = Category("data_cleaning", use="text")
_NEW_TEXT = TEXT.optional("")
_SPAN = {"sourceColumn": COLUMN, "startPosition": POSITION, "endPosition": POSITION}
_DELIMITERS = {"sourceColumn": COLUMN, "startPattern": TEXT_OR_PATTERN, "endPattern": TEXT_OR_PATTERN}
_POSITIONS = "Positions count from 1 and both are included; a start of 0 is taken as 1."


@operation(
    "EXTRACT_PATTERN",
    "Adds the first match of a pattern: the whole match, even if the pattern has groups. Null without a "
    "match.",
    sourceColumn=COLUMN,
    pattern=PATTERN,
    targetColumn=NAME,
)
def extract_pattern(step: Step) -> Relation:
    return step.add(change_text("regexp_extract(x, pattern)", step.column(), pattern=step["pattern"]))


@operation(
    "EXTRACT_BETWEEN_POSITIONS",
    f"Adds the characters between two positions. {_POSITIONS}",
    **_SPAN,
    targetColumn=NAME,
)
def extract_between_positions(step: Step) -> Relation:
    return step.add(change_text("substr(x, start, size)", step.column(), **span(step)))


@operation(
    "REPLACE_BETWEEN_POSITIONS",
    f"Puts `value` in place of the characters between two positions. {_POSITIONS} "
    "Text that ends before the start stays as it is.",
    **_SPAN,
    value=_NEW_TEXT,
)
def replace_between_positions(step: Step) -> Relation:
    between = span(step)
    template = "IF(length(x) < start, x, substr(x, 1, before) || new || substr(x, after))"
    ends = {"before": between["start"] - 1, "after": between["start"] + between["size"]}
    return step.replace(change_text(template, step.column(), new=step["value"], **between, **ends))


def _between_delimiters(step: Step) -> tuple[str, int]:
    """A pattern with groups for the start, the inside and the end, and the number of the inside's."""
    inside = translate_pattern(step["startPattern"]).groups + 2
    start, end = after_groups(1, step["startPattern"]), after_groups(inside + 1, step["endPattern"])
    return f"({start})((?s:.*?))({end})", inside


@operation(
    "EXTRACT_BETWEEN_DELIMITERS",
    "Adds the text between the first start delimiter and the next end delimiter, or null if either is "
    "absent. A delimiter is text or a pattern, as in REPLACE_TEXT.",
    **_DELIMITERS,
    targetColumn=NAME,
)
def extract_between_delimiters(step: Step) -> Relation:
    pattern, inside = _between_delimiters(step)
    return step.add(change_text("regexp_extract(x, pattern, n)", step.column(), pattern=pattern, n=inside))


@operation(
    "REPLACE_BETWEEN_DELIMITERS",
    "Puts `value` between each start delimiter and the next end delimiter. The delimiters stay. "
    "A delimiter is text or a pattern, as in REPLACE_TEXT.",
    **_DELIMITERS,
    value=_NEW_TEXT,
)
def replace_between_delimiters(step: Step) -> Relation:
    pattern, inside = _between_delimiters(step)
    value = "\\" * step["value"][:1].isdigit() + escape_replacement(step["value"])  # $1 must not become $10
    return _replace_matches(step, pattern, f"$1{value}${inside + 1}")


@operation(
    "REPLACE_TEXT",
    f"Puts `value`, as plain text, wherever `pattern` occurs. {TEXT_OR_PATTERN_RULE}",
    sourceColumn=COLUMN,
    pattern=TEXT_OR_PATTERN,
    value=_NEW_TEXT,
)
def replace_text(step: Step) -> Relation:
    if old := plain_text(step["pattern"]):
        return step.replace(change_text("replace(x, old, new)", step.column(), old=old, new=step["value"]))
    return _replace_matches(step, step["pattern"], escape_replacement(step["value"]))


@Category("not_in_the_reference", use="text")(
    "REPLACE_PATTERN",
    r"Puts `value` in place of every match. As in Spark, `$1` in it is a group and `\$` a dollar sign.",
    sourceColumn=COLUMN,
    pattern=PATTERN,
    value=_NEW_TEXT,
)
def replace_pattern(step: Step) -> Relation:
    return _replace_matches(step, step["pattern"], step["value"])


def _replace_matches(step: Step, pattern: str, new: str) -> Relation:
    return step.replace(
        change_text("regexp_replace(x, pattern, new)", step.column(), pattern=pattern, new=new)
    )
