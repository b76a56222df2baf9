"""Splitting a column into several, and merging several into one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ...documents import parse_json
from ...engines.base import Engine
from ...errors import DataError, SpecError
from ...names import claim_name
from ...sql.expression import Expr, sql
from ...sql.regex import escape, translate_pattern
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, COLUMNS, FLAG, NAME, TEXT, Parameter, read_list, whole_number
from ..step import Step
from ..texts import LONGEST_TEXT, POSITION, after_groups, joined_text, plain_text, positions, text_or_pattern
from ..values import as_text

operation = Category("column_structure", use="text")

_MOST_PIECES = 1000
_LIMIT = whole_number(1, 100)
_PLACED = "The pieces replace the column, as `<column>_1`, `<column>_2` and so on."
_DROPPED = (
    "Delimiters are dropped whatever `includeInSplit` says: DataBrew documents that for false, "
    "and its results show it for true."
)


def _put(step: Step, pieces: Sequence[Expr]) -> Relation:
    """A row outside the conditions keeps its whole text in the first piece."""
    source, text = step["sourceColumn"], as_text(step.column())
    taken = {name.lower() for name in step.rows.columns}
    names = [claim_name(f"{source}_{number}", taken) for number in range(1, len(pieces) + 1)]
    rows = step.add_all(dict(zip(names, pieces, strict=True)), after=source)
    if (test := step.condition()) is not None:
        rows = rows.with_columns({names[0]: sql("IF(test, new, old)", test=test, new=pieces[0], old=text)})
    return rows.drop([source])


def _cut_at_matches(text: Expr, pattern: str, cuts: int) -> list[Expr]:
    if delimiter := plain_text(pattern):
        parts = sql("split(x, delimiter)", x=text, delimiter=delimiter)
        rest = sql("array_join(slice(parts, n + 1, cardinality(parts)), d)", parts=parts, n=cuts, d=delimiter)
    else:
        parts = sql("regexp_split(x, shape)", x=text, shape=pattern)
        rest = _after_matches(text, pattern, parts, cuts)
    last = sql("IF(cardinality(parts) > n, rest, element_at(parts, n))", parts=parts, n=cuts + 1, rest=rest)
    return [*(sql("element_at(parts, n)", parts=parts, n=n) for n in range(1, cuts + 1)), last]


def _after_matches(text: Expr, pattern: str, parts: Expr, count: int) -> Expr:
    translated = translate_pattern(pattern)
    if not translated.needs_python and not translated.has_word_boundary and "{" not in pattern:
        return sql("regexp_replace(x, skipped)", x=text, skipped=rf"\A(?:(?s:.*?)(?:{pattern})){{{count}}}")
    # Repeating the pattern would find a match with no width twice, or pass RE2's limit on nested counts.
    skipped = "array_join(slice(parts, 1, n) || slice(regexp_extract_all(x, shape), 1, n), '')"
    return sql(f"substr(x, length({skipped}) + 1)", x=text, parts=parts, n=count, shape=pattern)


def _cut_at_positions(text: Expr, positions: Sequence[int]) -> list[Expr]:
    pieces = [sql("substr(x, a, size)", x=text, a=a + 1, size=b - a) for a, b in pairwise([0, *positions])]
    return [*pieces, sql("substr(x, a)", x=text, a=max(positions, default=0) + 1)]


def _delimiter(text: str, is_text: bool | None) -> str:
    pattern = text_or_pattern(text) if is_text is None else escape(text) if is_text else text
    if translate_pattern(pattern).can_be_empty:
        raise SpecError(f"the delimiter {text!r} matches empty text, so it would cut everywhere")
    return pattern


def _read_option(option: Any, rows: Relation) -> str:
    if not isinstance(option, dict) or not isinstance(option.get("pattern"), str):
        raise SpecError(f"{option!r} is not a delimiter", hint='Write it like {"pattern": ","}.')
    if unknown := set(option) - {"pattern", "includeInSplit", "isText"}:
        raise SpecError(f"a delimiter has no setting {min(unknown)!r}")
    return _delimiter(
        option["pattern"], FLAG.read(str(option["isText"]), rows) if "isText" in option else None
    )


def _read_options(text: str, rows: Relation) -> str:
    """One pattern for them all. Of plain delimiters that start at the same place, the longest is taken."""
    patterns = [_read_option(option, rows) for option in read_list(text)]
    if not patterns:
        raise SpecError("the list of delimiters is empty")
    choices, groups = [], 0
    for pattern in sorted(patterns, key=lambda pattern: -len(plain_text(pattern) or "")):
        choices.append(after_groups(groups, pattern))
        groups += translate_pattern(pattern).groups
    return "|".join(choices)


_OPTION = Parameter("JSON {pattern, includeInSplit}", lambda text, rows: _read_option(parse_json(text), rows))


@operation(
    "SPLIT_COLUMN_SINGLE_DELIMITER",
    f"Cuts at the first `limit` delimiters, giving `limit` + 1 columns. {_PLACED} The last keeps the rest "
    "of the text, and pieces that a cell lacks are null. `isText` says whether `pattern` is plain text or "
    f"a regular expression; without it, it is read as in REPLACE_TEXT. {_DROPPED}",
    sourceColumn=COLUMN,
    pattern=TEXT,
    limit=_LIMIT,
    includeInSplit=FLAG,
    isText=FLAG.optional(),
)
def split_single(step: Step) -> Relation:
    pattern = _delimiter(step["pattern"], step["isText"])
    return _put(step, _cut_at_matches(as_text(step.column()), pattern, step["limit"]))


@operation(
    "SPLIT_COLUMN_MULTIPLE_DELIMITER",
    f"Cuts at whichever delimiter comes next, up to `limit` times. {_PLACED} The last keeps the rest of the "
    f"text, and pieces that a cell lacks are null. {_DROPPED}",
    sourceColumn=COLUMN,
    patternOptions=Parameter("JSON list of {pattern, includeInSplit}", _read_options),
    limit=_LIMIT,
    includeInSplit=FLAG,
)
def split_multiple(step: Step) -> Relation:
    return _put(step, _cut_at_matches(as_text(step.column()), step["patternOptions"], step["limit"]))


@operation(
    "SPLIT_COLUMN_BETWEEN_DELIMITER",
    f"Cuts at the first opening delimiter and at the next closing one. {_PLACED} "
    f"Pieces after a delimiter that is absent are null. {_DROPPED}",
    sourceColumn=COLUMN,
    patternOption1=_OPTION,
    patternOption2=_OPTION,
    includeInSplit=FLAG,
)
def split_between_delimiters(step: Step) -> Relation:
    before, rest = _cut_at_matches(as_text(step.column()), step["patternOption1"], 1)
    return _put(step, [before, *_cut_at_matches(rest, step["patternOption2"], 1)])


@operation(
    "SPLIT_COLUMN_FROM_START",
    f"Cuts after the first `position` characters. {_PLACED} A piece past the end of the text is empty.",
    sourceColumn=COLUMN,
    position=POSITION,
)
def split_from_start(step: Step) -> Relation:
    return _put(step, _cut_at_positions(as_text(step.column()), [step["position"]]))


@operation(
    "SPLIT_COLUMN_FROM_END",
    f"Cuts before the last `position` characters. {_PLACED} Shorter text leaves the first piece empty.",
    sourceColumn=COLUMN,
    position=POSITION,
)
def split_from_end(step: Step) -> Relation:
    text = as_text(step.column())
    kept = sql("greatest(length(x) - n, 0)", x=text, n=step["position"])
    return _put(step, [sql(piece, x=text, n=kept) for piece in ("substr(x, 1, n)", "substr(x, n + 1)")])


@operation(
    "SPLIT_COLUMN_BETWEEN_POSITIONS",
    f"Cuts after `startPosition` characters and after `endPosition` characters. {_PLACED} "
    "A piece past the end of the text is empty.",
    sourceColumn=COLUMN,
    startPosition=POSITION,
    endPosition=POSITION,
)
def split_between_positions(step: Step) -> Relation:
    return _put(step, _cut_at_positions(as_text(step.column()), positions(step)))


@operation(
    "SPLIT_COLUMN_WITH_INTERVALS",
    "Cuts after `startPosition` characters, unless that is 0, and then after every `interval` more. "
    f"{_PLACED} The longest cell sets their number, up to {_MOST_PIECES:,}; a view fails on a longer one "
    "that comes later. A piece past the end of the text is empty.",
    sourceColumn=COLUMN,
    startPosition=POSITION.optional(0),
    interval=whole_number(1, LONGEST_TEXT),
)
def split_with_intervals(step: Step) -> Relation:
    text, interval = step.where_matching(as_text(step.column())), step["interval"]

    def measure(engine: Engine) -> Any:
        longest = step.rows.group_by({}, {"longest": sql("coalesce(max(length(x)), 0)", x=text)})
        return engine.query(longest.sql_for(engine)).rows[0][0]

    first = step["startPosition"] or interval
    cuts = range(first, step.discover("longest text", measure), interval)
    if len(cuts) >= _MOST_PIECES:
        raise DataError(
            f"the longest cell would give {len(cuts) + 1:,} columns, and the most is {_MOST_PIECES:,}",
            hint="Use a larger interval.",
        )
    *pieces, last = _cut_at_positions(text, cuts)
    last = sql(
        "IF(length(x) > most, fail(message), x)",
        x=last,
        most=interval if cuts else first,
        message=f"Step {step.number} has too few columns for a longer cell. Record its facts again.",
    )
    return _put(step, [*pieces, last])


@operation(
    "MERGE",
    "Joins columns as text, with `delimiter` between them, skipping nulls. The result replaces its sources, "
    "where the first of them stood. With conditions the sources stay, since other rows still need them.",
    sourceColumns=COLUMNS,
    delimiter=TEXT.optional(""),
    targetColumn=NAME,
)
def merge(step: Step) -> Relation:
    sources, target = step["sourceColumns"], step["targetColumn"]
    merged = joined_text(step.rows, sources, step["delimiter"])
    if step.condition() is not None:
        return step.add(merged)
    rows = step.add_all({target: merged}, after=sources[0])
    return rows.drop(name for name in sources if name.lower() != target.lower())
