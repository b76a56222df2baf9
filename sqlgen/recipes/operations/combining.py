"""Steps that read further data sets."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import SpecError, located
from ...names import claim_name
from ...sql.expression import Expr, literal, sql
from ...sql.relation import JoinKind, Relation, SortKey
from ...sql.types import DOUBLE, TIMESTAMP, VARCHAR, Type
from ..definition import Category
from ..parameters import ANY_COLUMNS, JSON, LIST, Parameter, one_of
from ..second_inputs import second_inputs
from ..step import Step
from ..typed_text import TypedText, carried_over, stacked
from ..values import TYPES, as_text, in_common_type
from .grouping import distinct_columns

operation = Category("data_structure", use="nothing")

_WORD = Parameter("text", lambda text, _: text).optional()
_JOINS: dict[str, JoinKind] = {
    "INNER_JOIN": "INNER",
    "LEFT_JOIN": "LEFT",
    "RIGHT_JOIN": "RIGHT",
    "OUTER_JOIN": "FULL",
}
# The sides whose unmatched rows are kept.
_EXCLUDING = {"LEFT_EXCLUDING_JOIN": [0], "RIGHT_EXCLUDING_JOIN": [1], "OUTER_EXCLUDING_JOIN": [0, 1]}


def _other_rows(step: Step) -> list[tuple[str, Relation]]:
    if not (others := second_inputs(step.parameters)):
        raise SpecError("it names no second data set", hint="`sqlgen recipe actions` lists its parameters.")
    return [(name, step.context.second_input(name, location)) for name, location in others]


def _comparable(left: Step, left_key: Expr, right: Step, right_key: Expr) -> list[Expr]:
    """Doubles go by their text, so that a hash join can match NaN."""
    if (
        isinstance(left_key, TypedText)
        and isinstance(right_key, TypedText)
        and (left_key.holds != right_key.holds or left_key.holds.type.is_float)
    ):
        return [_respelled(left, left_key), _respelled(right, right_key)]
    keys = in_common_type(_read_as(left, left_key, right_key.type), _read_as(right, right_key, left_key.type))
    return [as_text(key) if key.type.is_float or key.type.children else key for key in keys]


def _respelled(step: Step, key: TypedText) -> Expr:
    """Text that two files may spell differently, in one spelling. Odd cells stay as they are."""
    if key.holds.type.is_number:
        value = step.read_number(key, TYPES["decimal"], "validity")
    else:
        value = step.convert(key, TIMESTAMP) if key.holds.type.is_temporal else key
    return sql("coalesce(a, x)", a=as_text(value), x=key)


def _read_as(step: Step, key: Expr, other: Type) -> Expr:
    """Text is read as the other side's type."""
    if key.type != VARCHAR or other.children:
        return key
    if other.is_integer:
        return sql("parse_number(x, 'bigint')", x=step.bare_number(key))
    return step.convert(key, DOUBLE if other.is_number else other)


@operation(
    "JOIN",
    "Joins a second data set, and keeps `leftColumns` and then `rightColumns`; a list that is left out means"
    " all. A name that is taken gets `_2`. A null key matches nothing, and a text key is read as the other"
    ' side\'s type. `joinKeys` is like `[{"key": "left id", "value": "right id"}]`.'
    " Rows follow the left side's order, then the right side's.",
    joinKeys=LIST,
    joinType=one_of(*_JOINS, *_EXCLUDING),
    leftColumns=ANY_COLUMNS.optional(),
    rightColumns=LIST.optional(),
    secondaryDatasetName=_WORD,
    secondInputLocation=_WORD,
    secondInput=JSON.optional(),
)
def join(step: Step) -> Relation:
    left, pairs = step.rows, step["joinKeys"]
    if not pairs or not all(isinstance(pair, dict) and set(pair) == {"key", "value"} for pair in pairs):
        raise SpecError("joinKeys must list pairs", hint='Write [{"key": "left id", "value": "right id"}].')
    [(name, right)] = _other_rows(step)
    with located(f"data set {name!r}"):
        right_keys = [right[str(pair["value"])] for pair in pairs]
        listed = right.columns if step["rightColumns"] is None else step["rightColumns"]
        right_names = [right.name_of(str(column)) for column in listed]
    left_names = list(left.columns) if step["leftColumns"] is None else step["leftColumns"]
    on_right = replace(step, rows=right, fingerprint=f"{step.fingerprint}.right")
    keys = [
        _comparable(step, left[str(pair["key"])], on_right, key)
        for pair, key in zip(pairs, right_keys, strict=True)
    ]

    taken: set[str] = set()
    shown = [
        {claim_name(column, taken): side[column] for column in dict.fromkeys(names)}
        for side, names in ((left, left_names), (right, right_names))
    ]
    key_names = [claim_name("join_key", taken) for _ in keys]
    sides = [
        side.select(shown[n] | {key: values[n] for key, values in zip(key_names, keys, strict=True)})
        for n, side in enumerate((left, right.named(left.step)))
    ]
    if step["joinType"] in _EXCLUDING:
        return _unmatched(sides, key_names, _EXCLUDING[step["joinType"]]).drop(key_names)
    joined = sides[0].join(
        sides[1],
        _JOINS[step["joinType"]],
        lambda a, b: _all([sql("a = b", a=a[key], b=b[key]) for key in key_names]),
    )
    return carried_over(sides[1], joined.rows.select({**joined.left, **joined.right})).drop(key_names)


def _all(tests: Sequence[Expr]) -> Expr:
    return tests[0] if len(tests) == 1 else sql("a AND b", a=tests[0], b=_all(tests[1:]))


def _unmatched(sides: Sequence[Relation], keys: Sequence[str], wanted: Sequence[int]) -> Relation:
    """Both sides are stacked, since a join would first make every pair of rows that do match."""
    schema = sides[0].schema | sides[1].schema
    origin = claim_name("side", {name.lower() for name in schema})
    parts = []
    for n, side in enumerate(sides):
        if n not in wanted and not side.order:  # its rows are all dropped, so any order will do
            side = side.sort([SortKey(side.columns[keys[0]])])
        columns = {name: side.columns.get(name) or literal(None, type_) for name, type_ in schema.items()}
        parts.append(side.select({**columns, origin: literal(n)}))
    rows = parts[0].union(parts[1:])
    values, side_number = [rows.columns[key] for key in keys], rows.columns[origin]
    in_both = rows.over(sql("min(n) < max(n)", n=side_number), partition_by=values)
    matched = _all([in_both, *(sql("x IS NOT NULL", x=value) for value in values)])
    keep = sql("n IN (wanted) AND NOT matched", n=side_number, wanted=wanted, matched=matched)
    return rows.where(keep).drop([origin])


@operation(
    "UNION",
    "Puts further data sets below the rows, and keeps duplicates. `datasetsColumns` lists each one's"
    " columns by position, with null for one that it lacks. A column takes the widest number among its"
    " parts, or else text.",
    datasetsColumns=LIST,
    targetColumnNames=LIST,
    secondaryDatasetNames=LIST.optional(),
    secondaryInputs=LIST.optional(),
)
def union(step: Step) -> Relation:
    names, lists = [str(name) for name in step["targetColumnNames"]], step["datasetsColumns"]
    others = _other_rows(step)
    if len(lists) != len(others) + 1:
        raise SpecError(
            f"datasetsColumns needs {len(others) + 1} lists, one per data set, and has {len(lists)}"
        )
    if not all(isinstance(listed, list) and len(listed) == len(names) for listed in lists):
        raise SpecError(f"each list of datasetsColumns needs {len(names)} entries, as targetColumnNames has")
    inputs = [("", step.rows), *others]
    cells = []
    for (name, rows), listed in zip(inputs, lists, strict=True):
        with located(f"data set {name!r}" if name else "datasetsColumns"):
            cells.append([rows[str(column)] if column else literal(None) for column in listed])
    columns = [in_common_type(*column) for column in zip(*cells, strict=True)]
    first, *rest = (
        rows.select(
            distinct_columns([(name, column[n]) for name, column in zip(names, columns, strict=True)])
        )
        for n, (_, rows) in enumerate(inputs)
    )
    united = first.union(rest)
    parts = zip(names, zip(*cells, strict=True), strict=True)
    return united.with_columns({name: stacked(column, united[name]) for name, column in parts})
