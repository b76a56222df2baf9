"""Groups, and turning values into columns and back."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import SpecError, located
from ...names import claim_name
from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ..categories import MOST_CATEGORIES, category_number, find_categories
from ..definition import Category
from ..parameters import ANY_COLUMNS, COLUMN, COLUMNS, FLAG, NAME, records
from ..step import Step
from ..summaries import FUNCTION, Groups
from ..typed_text import stacked
from ..values import as_text, in_common_type, type_named

operation = Category("data_structure")

_AGGREGATE_KEYS = ("sourceColumnName", "targetColumnName", "functionName", "targetColumnDataType")
_LATER_VALUES = (
    f"Values are sorted, null is named `null`, and there may be {MOST_CATEGORIES}. A cell without rows is"
    " null. The aggregates are those of GROUP_BY. A value that was not in the data at compile time fails"
    " the query."
)


def distinct_columns(*parts: Sequence[tuple[str, Expr]]) -> dict[str, Expr]:
    columns: dict[str, Expr] = {}
    for name, value in (column for part in parts for column in part):
        if name in columns:
            raise SpecError(f"two columns would be named {name!r}", hint="Rename one of them.")
        columns[name] = value
    return columns


@operation(
    "GROUP_BY",
    "Aggregates the rows that share the key columns. With `useNewDataFrame` there is a row per group, in"
    " the order of their first rows; without, all rows stay and the aggregates are added at the end."
    " Each aggregate has a `sourceColumnName`, a `targetColumnName` and a `functionName`, which"
    f" is one of {FUNCTION.kind}. All but FIRST and LAST skip nulls. Deviation and variance"
    " are a sample's, skewness and excess kurtosis a population's; the median is exact, and of several"
    " modes the smallest wins. UNAGGREGATED lists the values. MIN and MAX compare text that holds only"
    " numbers as numbers. `targetColumnDataType` is applied as a cast, where `number` leaves any number as"
    " it is.",
    sourceColumns=ANY_COLUMNS,
    groupByAggFunctionOptions=records("sourceColumnName").optional(),
    groupByAggFunctions=records("sourceColumnName").optional(),
    useNewDataFrame=FLAG.optional(True),
)
def group_by(step: Step) -> Relation:
    rows, options = step.rows, step["groupByAggFunctionOptions"] or step["groupByAggFunctions"] or []
    keys = {name: rows[name] for name in step["sourceColumns"]}
    groups = Groups(rows, list(keys.values()), keeps_rows=not step["useNewDataFrame"])
    aggregates = [_aggregate(groups, option) for option in options]
    kept = rows.columns if groups.keeps_rows else keys
    columns = distinct_columns(list(kept.items()), aggregates)
    step.rows = rows.select(columns) if groups.keeps_rows else rows.group_by(keys, dict(aggregates))
    casts = {}
    for (name, _), option in zip(aggregates, options, strict=True):
        value = stacked([rows[str(option["sourceColumnName"])]], step.rows.columns[name])
        casts[name] = _as_stated(step, value, str(option.get("targetColumnDataType") or ""))
    return step.rows.with_columns(casts)


def _aggregate(groups: Groups, option: Any) -> tuple[str, Expr]:
    if not isinstance(option, dict) or not set(_AGGREGATE_KEYS[:3]) <= set(option) <= set(_AGGREGATE_KEYS):
        raise SpecError(f"{option!r} is not an aggregate", hint=f"Its keys are {', '.join(_AGGREGATE_KEYS)}.")
    source, target, function = (str(option[key]) for key in _AGGREGATE_KEYS[:3])
    with located(f"aggregate {target!r}"):
        return target, groups.summary(FUNCTION.read(function, groups.rows), groups.rows[source])


def _as_stated(step: Step, value: Expr, stated: str) -> Expr:
    stated = stated.strip().lower()
    if stated in ("", "unsupported", "array", "map", "struct") or (
        stated == "number" and value.type.is_number
    ):
        return value
    return step.convert(value, type_named(stated))


def _spread(
    step: Step,
    rows: Relation,
    keys: Mapping[str, Expr],
    by: Sequence[Expr],
    value: Expr,
    name: tuple[str, str],
) -> Relation:
    """A row per `keys` and a column per value of `by`, named between the two parts of `name`."""
    parts = [sql("coalesce(x, 'null')", x=as_text(column)) for column in by]
    label = sql("concat_ws('_', parts)", parts=parts)
    labels = find_categories(step, rows, label, by)
    taken = {key.lower() for key in keys}
    names = [claim_name(text.join(name) or "_", taken) for text in labels]
    label_name, value_name = claim_name("label", taken), claim_name("value", taken)
    summary = Groups(rows, [*keys.values(), label]).summary(step["aggregateFunction"], value)
    cells = rows.group_by({**keys, label_name: label}, {value_name: summary})
    place = category_number(step, cells.columns[label_name], labels)
    if not labels:  # a later value must still fail
        cells = cells.where(sql("n IS NULL", n=place))
    columns = {
        column: sql("max_by(x, IF(place = n, 1))", x=cells.columns[value_name], place=place, n=n)
        for n, column in enumerate(names, 1)
    }
    return cells.group_by({key: cells.columns[key] for key in keys}, columns)


def _melt(rows: Relation, names: Sequence[str]) -> tuple[Relation, Expr, Expr]:
    """A row per named column, with the column's name and its value."""
    cells = [rows[name] for name in names]
    melted, value, place = rows.unnest(sql("ARRAY[cells]", cells=in_common_type(*cells)))
    return melted, sql("element_at(ARRAY[names], n)", names=names, n=place), stacked(cells, value)


@operation(
    "PIVOT",
    "Makes a column `<sourceColumn>_<value>_<valueColumn>_<function>` for each value of `sourceColumn`, and a"
    f" row for each combination of the remaining columns. {_LATER_VALUES}",
    sourceColumn=COLUMN,
    valueColumn=COLUMN,
    aggregateFunction=FUNCTION,
)
def pivot(step: Step) -> Relation:
    source, values = step["sourceColumn"], step["valueColumn"]
    keys = {name: value for name, value in step.rows.columns.items() if name not in (source, values)}
    name = f"{source}_", f"_{values}_{step['aggregateFunction'].lower()}"
    return _spread(step, step.rows, keys, [step.column()], step.rows[values], name)


@operation(
    "TRANSPOSE",
    "Makes a row for each of `valueColumns`, named in `newColumn`, and a column for each value of"
    f" `pivotColumns` (several are joined by `_`). Other columns are dropped. {_LATER_VALUES}",
    pivotColumns=COLUMNS,
    valueColumns=COLUMNS,
    aggregateFunction=FUNCTION,
    newColumn=NAME,
)
def transpose(step: Step) -> Relation:
    melted, name, value = _melt(step.rows, step["valueColumns"])
    step.rows = melted
    by = [melted[column] for column in step["pivotColumns"]]
    return _spread(step, melted, {step["newColumn"]: name}, by, value, ("", ""))


@operation(
    "UNPIVOT",
    "Replaces the columns by two last ones, a name and a value, with a row for each. Null values keep their"
    " rows. The values take a common type: the widest number, or else text.",
    sourceColumns=COLUMNS,
    unpivotColumn=NAME,
    valueColumn=NAME,
)
def unpivot(step: Step) -> Relation:
    melted, name, value = _melt(step.rows, step["sourceColumns"])
    kept = [column for column in melted.columns.items() if column[0] not in step["sourceColumns"]]
    return melted.select(
        distinct_columns(kept, [(step["unpivotColumn"], name), (step["valueColumn"], value)])
    )
