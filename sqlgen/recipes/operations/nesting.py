"""Taking arrays, maps, structs and JSON text apart."""

from collections.abc import Iterator, Sequence

import regex

from ...documents import parse_json
from ...errors import SpecError
from ...names import claim_name
from ...sql.expression import Expr, literal, sql
from ...sql.regex import translate_pattern
from ...sql.relation import Relation
from ...sql.types import VARCHAR, row_of
from ..definition import Category
from ..json_shapes import MOST_LEVELS, MOST_PARTS, parsed_json
from ..parameters import ANY_COLUMNS, COLUMN, FLAG, NAME, PATTERN, TEXT, Parameter, whole_number
from ..step import Step
from ..values import present
from .packing import as_map

operation = Category("data_structure")


def _no_conditions(text: str, _: Relation) -> None:
    if parse_json(text):
        raise SpecError("conditions cannot be a parameter", hint="Put them in ConditionExpressions.")


_SELECTION = {
    "sourceColumns": ANY_COLUMNS.optional(()),
    "regexColumnSelector": PATTERN.optional(),
    "unnestLevel": whole_number(1).optional(120),
    "conditionExpressions": Parameter("an empty list", _no_conditions).optional(),
}
_SELECTOR = "`regexColumnSelector` adds the columns in whose names it matches."


def _place(rows: Relation, source: str, columns: Sequence[tuple[str, Expr]], *, remove: bool) -> Relation:
    """Put the columns after `source`, or in its place. A name that is taken is numbered."""
    kept = [(name, value) for name, value in rows.columns.items() if not (remove and name == source)]
    taken, place = {name.lower() for name, _ in kept}, list(rows.columns).index(source) + (not remove)
    kept[place:place] = [(claim_name(name, taken), value) for name, value in columns]
    return rows.select(dict(kept))


def _a_row_each(step: Step, items: Expr) -> tuple[Relation, Expr]:
    """A row without items stays, with NULL."""
    items = step.where_matching(items)
    filled = sql("IF(cardinality(x) > 0, x, nothing)", x=items, nothing=literal([None], items.type))
    return step.rows.unnest(filled)[:2]


def _wrong_type(name: str, value: Expr, wanted: str) -> SpecError:
    return SpecError(f"the column {name!r} is {value.type}, not {wanted}")


@operation(
    "UNNEST_ARRAY",
    "Makes a row for each item. A row whose array is null or empty stays, with null. Text is read as a JSON"
    " array; other text is a single item.",
    sourceColumn=COLUMN,
    targetColumn=NAME,
    removeSourceColumn=FLAG,
)
def unnest_array(step: Step) -> Relation:
    source, items = step["sourceColumn"], step.column()
    if items.type == VARCHAR:
        listed = "transform(_json_items(_json_checked(x)), item -> _json_unquoted(item))"
        items = sql(f"coalesce({listed}, ARRAY[x])", x=present(items))
    if items.type.name != "array":
        raise _wrong_type(source, items, "an array")
    rows, item = _a_row_each(step, items)
    remove = step["removeSourceColumn"] or step["targetColumn"] == source
    return _place(rows, source, [(step["targetColumn"], item)], remove=remove)


@operation(
    "UNNEST_MAP",
    "Makes a row for each entry, in the order of the keys, with the columns `<prefix>_key` and"
    " `<prefix>_value`. The prefix is `targetColumn`, or the source's name. A row without entries stays,"
    " with nulls. A struct is read as a map from its field names, and text as a JSON object.",
    sourceColumn=COLUMN,
    targetColumn=NAME.optional(),
    removeSourceColumn=FLAG,
)
def unnest_map(step: Step) -> Relation:
    source, entries, value = step["sourceColumn"], step.column(), "element_at(x, k)"
    if entries.type == VARCHAR:
        entries, value = sql("_json_members(_json_checked(x))", x=entries), f"_json_unquoted({value})"
    elif entries.type.name == "row":
        entries = sql("IF(x IS NOT NULL, entries)", x=entries, entries=as_map(dict(_fields(entries))))
    if entries.type.name != "map":
        raise _wrong_type(source, entries, "a map")
    pair = row_of(dict(zip(("key", "value"), entries.type.children, strict=True)))
    pairs = f"transform(array_sort(map_keys(x)), k -> CAST(ROW(k, {value}) AS {pair.sql('athena')}))"
    rows, entry = _a_row_each(step, sql(pairs, x=entries))
    columns = [(f"{step['targetColumn'] or source}_{name}", field) for name, field in _fields(entry)]
    return _place(rows, source, columns, remove=step["removeSourceColumn"])


def _fields(struct: Expr) -> list[tuple[str, Expr]]:
    return [(name, sql("_field(x, name)", x=struct, name=name)) for name in struct.type.field_names]


def _flattened(name: str, value: Expr, levels: int, delimiter: str) -> Iterator[tuple[str, Expr]]:
    if not levels or value.type.name != "row":
        yield name, value
        return
    for field, inner in _fields(value):
        yield from _flattened(f"{name}{delimiter}{field}", inner, levels - 1, delimiter)


def _flatten(step: Step, sources: Sequence[str], levels: int) -> Relation:
    rows = step.rows
    for source in sources:
        struct = rows[source]
        struct = parsed_json(step, source, levels) if struct.type == VARCHAR else step.where_matching(struct)
        if struct.type.name != "row":
            raise _wrong_type(source, struct, "a struct or the JSON text of one")
        prefix = step["targetColumn"] or source
        if len(sources) > 1 and step["targetColumn"]:
            prefix += step["delimiter"] + source
        columns = list(_flattened(prefix, struct, levels, step["delimiter"]))
        rows = _place(rows, source, columns, remove=step["removeSourceColumn"])
    return rows


def _selected(step: Step, *kinds: str) -> list[str]:
    """The listed columns, and those of the right kinds that the pattern picks."""
    names = list(step["sourceColumns"])
    if step["regexColumnSelector"]:
        pattern = regex.compile(translate_pattern(step["regexColumnSelector"]).python)
        names += [
            name for name, x in step.rows.columns.items() if x.type.name in kinds and pattern.search(name)
        ]
    if not names:
        raise SpecError("neither sourceColumns nor regexColumnSelector picks a column that it can work on")
    return list(dict.fromkeys(names))


_FLATTENING = {"targetColumn": NAME.optional(), "delimiter": TEXT.optional("."), "removeSourceColumn": FLAG}
_FIELD_NAMES = (
    "A name is `targetColumn` or the source's name, then `delimiter` and the field; one that is taken gets"
    " `_2`. Text is first read as by JSON_TO_STRUCTS."
)


@operation(
    "UNNEST_STRUCT",
    f"Makes a column of each field. {_FIELD_NAMES}",
    sourceColumn=COLUMN,
    **_FLATTENING,
)
def unnest_struct(step: Step) -> Relation:
    return _flatten(step, [step["sourceColumn"]], 1)


@operation(
    "UNNEST_STRUCT_N",
    f"Makes a column of each field, down to `unnestLevel` levels. Arrays stay whole. {_FIELD_NAMES}"
    f" {_SELECTOR}",
    **_SELECTION,
    **_FLATTENING,
)
def unnest_struct_n(step: Step) -> Relation:
    return _flatten(step, _selected(step, "row"), step["unnestLevel"])


@Category("basic_column")(
    "JSON_TO_STRUCTS",
    "Reads JSON text as structs and arrays, in place, or into `<source>_struct` if `removeSourceColumn` is"
    " false. All rows give one shape, with sorted fields: mixed numbers are double, and other mixes are"
    " text, as are objects below `unnestLevel`. A cell that is not a JSON object or array becomes null; a"
    f" column without any stays text. There may be {MOST_PARTS:,} keys and {MOST_LEVELS} levels. A key or"
    f" type that was not in the data at compile time fails the query. {_SELECTOR}",
    **_SELECTION,
    removeSourceColumn=FLAG.optional(True),
)
def json_to_structs(step: Step) -> Relation:
    rows, remove = step.rows, step["removeSourceColumn"]
    if remove and step.condition() is not None:
        raise SpecError("a column cannot hold both structs and text", hint="Set removeSourceColumn to false.")
    for source in _selected(step, "varchar"):
        value = rows[source]
        if value.type == VARCHAR:
            value = parsed_json(step, source, step["unnestLevel"])
        elif not value.type.children:
            raise _wrong_type(source, value, "JSON text")
        rows = _place(rows, source, [(source if remove else f"{source}_struct", value)], remove=remove)
    return rows
