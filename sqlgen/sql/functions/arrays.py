"""Functions of arrays and maps."""

from ...names import find_column
from .. import operators
from ..casts import cast
from ..quoting import quote_name, quote_text
from ..terms import Term, cast_plainly, coerce, spell, unify
from ..types import BIGINT, BOOLEAN, DOUBLE, VARCHAR, Type, array_of, common_type, map_of
from .registry import Call, define, rule

define("cardinality", "array", BIGINT, "len")
define("cardinality", "map", BIGINT, "CAST(cardinality({0}) AS BIGINT)")
define("array_sort", "array", None, "list_sort({0}, 'ASC', 'NULLS LAST')")
define("reverse", "array", None, "list_reverse")
define(
    "array_distinct", "array", None, "list_filter({0}, lambda item__, n__: list_position({0}, item__) = n__)"
)
define(
    "sequence",
    "int, int",
    array_of(BIGINT),
    "generate_series({0}, {1}, CASE WHEN {0:p} > {1:p} THEN -1 ELSE 1 END)",
)
define("sequence", "int, int, int", array_of(BIGINT), "generate_series")
define(
    "slice",
    "array, int, int",
    None,
    "CASE WHEN {1:p} < -len({0}) THEN list_slice({0}, 1, 0) ELSE list_slice(list_slice({0}, {1}, -1), 1, {2}) END",
)


def _item(array: Term) -> Type:
    return array.type.children[0]


def _with_item(call: Call) -> tuple[Term, Term]:
    array, items = unify([call.args[0], operators.array([call.args[1]])])
    return array, coerce(call.args[1], _item(items))


def apply_lambda(function: Term, *parameters: Type) -> Term:
    """The lambda's text, with the type of its result."""
    applied: Term = function.value(parameters)
    return applied


@rule("element_at", "array, int")
def element_at(call: Call) -> Term:
    """NULL outside the array; negative positions count from its end."""
    array, index = call.args
    position = "{1}" if index.is_constant and index.value else "nullif({1}, 0)"
    return spell(_item(array), f"element_at({{0}}, {position})", "list_extract({0}, {1})", array, index)


@rule("element_at", "map, any")
def map_value(call: Call) -> Term:
    entries, key = call.args
    key_type, value_type = entries.type.children
    common_type([key_type, key.type])
    return spell(value_type, "element_at({0}, {1})", "map_extract_value({0}, {1})", entries, key)


@rule("contains", "array, any")
def contains(call: Call) -> Term:
    """NULL, not false, when the array holds a NULL."""
    local = (
        "CASE WHEN {1:p} IS NULL THEN NULL WHEN list_position({0}, {1}) IS NOT NULL THEN TRUE"
        " WHEN list_count({0}) = len({0}) THEN FALSE END"
    )
    return spell(BOOLEAN, "contains({0}, {1})", local, *_with_item(call))


@rule("array_position", "array, any")
def array_position(call: Call) -> Term:
    local = (
        "CASE WHEN {0:p} IS NOT NULL AND {1:p} IS NOT NULL"
        " THEN CAST(coalesce(list_position({0}, {1}), 0) AS BIGINT) END"
    )
    return spell(BIGINT, "array_position({0}, {1})", local, *_with_item(call))


@rule("array_max array_min", "array")
def array_extreme(call: Call) -> Term:
    local = f"CASE WHEN list_count({{0}}) = len({{0}}) THEN {call.name.replace('array', 'list')}({{0}}) END"
    return spell(_item(call.args[0]), f"{call.name}({{0}})", local, *call.args)


@rule("array_sum", "array")
def array_sum(call: Call) -> Term:
    """Skips NULLs; 0 for an empty array. A bigint for whole numbers, else a double."""
    type_ = BIGINT if _item(call.args[0]).is_integer else DOUBLE
    name = type_.sql("athena")
    return spell(
        type_,
        f"reduce({{0}}, CAST(0 AS {name}), (sum__, item__) -> sum__ + coalesce(item__, 0), sum__ -> sum__)",
        f"CASE WHEN {{0:p}} IS NOT NULL THEN CAST(coalesce(list_sum({{0}}), 0) AS {name}) END",
        cast(call.args[0], array_of(DOUBLE)) if _item(call.args[0]).name == "decimal" else call.args[0],
    )


@rule("array_intersect", "array, array")
def array_intersect(call: Call) -> Term:
    """Sorted and without NULLs, since the engines differ in both."""
    first, second = unify(call.args)
    return spell(
        first.type,
        "array_sort(filter(array_intersect({0}, {1}), item__ -> item__ IS NOT NULL))",
        "CASE WHEN {0:p} IS NOT NULL AND {1:p} IS NOT NULL THEN list_sort(list_intersect({0}, {1})) END",
        first,
        second,
    )


@rule("array_join", "array, text")
def array_join(call: Call) -> Term:
    """Skips NULLs."""
    array, separator = call.args
    if _item(array) != VARCHAR:
        array = call.expand("transform(items, item -> CAST(item AS varchar))", items=array)
    # Trino 434 writes a separator for a NULL at the end.
    athena = "array_join(filter({0}, item__ -> item__ IS NOT NULL), {1})"
    items = "list_filter({0}, lambda item__: item__ IS NOT NULL)"
    local = f"array_to_string({items}, {{1}})"
    if not separator.is_constant:  # DuckDB takes only a constant
        marked = f"list_transform({items}, lambda item__: {{1:p}} || item__)"
        local = f"substr(array_to_string({marked}, ''), length({{1}}) + 1)"
    return spell(VARCHAR, athena, local, array, separator)


@rule("repeat", "any, int")
def repeat(call: Call) -> Term:
    athena = "repeat({0}, CAST({1} AS INTEGER))"
    return spell(array_of(call.args[0].type), athena, "repeat([{0}], {1})", *call.args)


@rule("flatten", "array")
def flatten(call: Call) -> Term:
    return spell(_item(call.args[0]), "flatten({0})", None, *call.args)


@rule("transform", "array, lambda")
def transform(call: Call) -> Term:
    function = apply_lambda(call.args[1], _item(call.args[0]))
    return spell(
        array_of(function.type), "transform({0}, {1})", "list_transform({0}, {1})", call.args[0], function
    )


@rule("filter", "array, lambda")
def filter_(call: Call) -> Term:
    test = operators.condition(apply_lambda(call.args[1], _item(call.args[0])))
    return spell(call.args[0].type, "filter({0}, {1})", "list_filter({0}, {1})", call.args[0], test)


@rule("any_match all_match none_match", "array, lambda")
def match(call: Call) -> Term:
    found = call.expand("contains(tests, wanted)", tests=transform(call), wanted=call.name != "all_match")
    test = apply_lambda(call.args[1], _item(call.args[0]))
    local = found if call.name == "any_match" else operators.negation(found)
    return spell(BOOLEAN, f"{call.name}({{0}}, {{1}})", "{2:p}", call.args[0], test, local)


@rule("reduce", "array, any, lambda, lambda")
def reduce(call: Call) -> Term:
    array, start, step, finish = call.args
    state = common_type([start.type, apply_lambda(step, start.type, _item(array)).type])
    step, finish = apply_lambda(step, state, _item(array)), apply_lambda(finish, state)
    return spell(
        finish.type,
        "reduce({0}, {1}, {2}, {3})",
        "CASE WHEN {0:p} IS NOT NULL THEN list_transform([list_reduce({0}, {2}, {1})], {3})[1] END",
        array,
        cast_plainly(start, state),
        step,
        finish,
    )


@rule("map", "array, array")
def map_(call: Call) -> Term:
    return spell(map_of(*map(_item, call.args)), "map({0}, {1})", None, *call.args)


@rule("map_keys map_values", "map")
def map_side(call: Call) -> Term:
    side = call.args[0].type.children[call.name == "map_values"]
    return spell(array_of(side), f"{call.name}({{0}})", None, *call.args)


@rule("_field", "any, text")
def field(call: Call) -> Term:
    """What `row.name` means."""
    row = call.args[0]
    name = find_column(call.constant(1, "name"), row.type.fields)
    label = Term(quote_name(name), quote_text(name), VARCHAR)
    # Trino pushes a column's field into its Hive scan, and then cannot compile a pattern applied to it
    # (trinodb/trino#19689). It does not see through the array.
    athena = "{0:p}.{1}" if row.hole is None else "ARRAY[{0}][1].{1}"
    return spell(row.type.fields[name], athena, "struct_extract({0}, {1})", row, label)
