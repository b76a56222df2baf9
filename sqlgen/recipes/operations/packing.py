"""Packing columns into arrays, maps and structs."""

from collections.abc import Callable, Mapping

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import row_of
from ..definition import Category
from ..parameters import COLUMNS, FLAG, NAME
from ..step import Step
from ..values import in_common_type

operation = Category("data_structure")

_COMMON = "The values take a common type: the widest number, or else text."


def _as_struct(fields: Mapping[str, Expr]) -> Expr:
    type_ = row_of({name: value.type for name, value in fields.items()})
    return sql(f"CAST(ROW(fields) AS {type_.sql('athena')})", fields=list(fields.values()))


def _as_array(fields: Mapping[str, Expr]) -> Expr:
    return sql("ARRAY[items]", items=in_common_type(*fields.values()))


def as_map(fields: Mapping[str, Expr]) -> Expr:
    return sql("map(ARRAY[names], items)", names=list(fields), items=_as_array(fields))


def _nesting(name: str, does: str, pack: Callable[[Mapping[str, Expr]], Expr]) -> None:
    @operation(name, does, sourceColumns=COLUMNS, removeSourceColumns=FLAG, targetColumn=NAME)
    def nest(step: Step) -> Relation:
        sources = step["sourceColumns"]
        rows = step.add(pack({source: step.rows[source] for source in sources}))
        target = rows.name_of(step["targetColumn"])
        return rows.drop(source for source in sources if step["removeSourceColumns"] and source != target)


_nesting("NEST_TO_ARRAY", f"Packs the columns into an array, in the order given. {_COMMON}", _as_array)
_nesting("NEST_TO_MAP", f"Packs the columns into a map from their names. {_COMMON}", as_map)
_nesting("NEST_TO_STRUCT", "Packs the columns into a struct that keeps their names and types.", _as_struct)
