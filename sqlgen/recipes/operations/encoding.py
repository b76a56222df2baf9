"""Categories as features."""

import json
from collections.abc import Sequence

from ...errors import SpecError
from ...names import claim_name
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import DOUBLE, VARCHAR
from ..categories import MOST_CATEGORIES, category_number, find_categories
from ..conditions import comparable, could_be
from ..definition import Category
from ..parameters import COLUMN, FLAG, JSON, LEFTOVER, NAME, TEXT, one_of, read_number
from ..step import Step
from ..typed_text import TypedText
from ..values import as_key, as_meant, as_text, convert, present

operation = Category("data_science")


def _key(step: Step, cell: Expr, text: str | None) -> Expr:
    try:
        return literal(None) if text is None else comparable(step, cell, text)
    except SpecError:  # such as "NA" for a column that holds only numbers today
        return literal(None)


def _place_among(step: Step, cell: Expr, texts: Sequence[str | None]) -> Expr:
    """From 1, or NULL. As in the condition IS, text that holds numbers or dates also matches by value."""
    keys = [_key(step, cell, text) for text in texts]
    place = sql("nullif(array_position(ARRAY[names], x), 0)", names=keys, x=cell)
    if isinstance(cell, TypedText):
        typed = [text if text and could_be(cell.holds.type, text) else None for text in texts]
        if any(typed):
            return sql("coalesce(a, b)", a=place, b=_place_among(step, as_meant(cell), typed))
    return place


@operation(
    "CATEGORICAL_MAPPING",
    "Adds each value's entry in `categoryMap`: a double for NUMERIC, else text. Null has no entry. A value"
    " without one is kept with `keepOthers`, loses its row with `deleteOtherRows`, and else gives `other`"
    " or null.",
    sourceColumn=COLUMN,
    categoryMap=JSON,
    mapType=one_of("NUMERIC", "TEXT").optional("TEXT"),
    other=TEXT.optional(),
    keepOthers=FLAG,
    deleteOtherRows=FLAG,
    mappingOption=LEFTOVER,
    targetColumn=NAME,
)
def categorical_mapping(step: Step) -> Relation:
    entries, cell = step["categoryMap"], step.column()
    if not isinstance(entries, dict) or not entries:
        raise SpecError("categoryMap must be a JSON object with entries", hint='Write it like {"no": "0"}.')
    type_ = DOUBLE if step["mapType"] == "NUMERIC" else VARCHAR

    def result(value: object) -> Expr:
        if value is None or (value == "" and type_ == DOUBLE):
            return literal(None, type_)
        text = value if isinstance(value, str) else json.dumps(value)
        return literal(float(read_number(text)) if type_ == DOUBLE else text)

    place = _place_among(step, as_key(cell), list(entries))
    mapped = sql(
        "IF(n IS NULL, other, element_at(ARRAY[results], n))",
        n=place,
        other=convert(cell, type_) if step["keepOthers"] else result(step["other"]),
        results=[result(value) for value in entries.values()],
    )
    if step["deleteOtherRows"]:
        step.rows = step.remove_rows(sql("n IS NULL", n=place))
    return step.add(mapped)


@operation(
    "ONE_HOT_ENCODING",
    "Adds a column of 0 and 1 named `<source>_<value>` for each value, in sorted order, up to"
    f" {MOST_CATEGORIES}. A missing cell gets 0 in all. A value that was not in the data at compile time"
    " fails the query.",
    sourceColumn=COLUMN,
)
def one_hot_encoding(step: Step) -> Relation:
    rows, source, cell = step.rows, step["sourceColumn"], step.column()
    label = step.where_matching(present(as_text(cell)))
    labels = find_categories(step, rows, label, [cell])
    place, taken = category_number(step, label, labels), {name.lower() for name in rows.columns}
    if not labels:  # a later value must still fail
        return rows.where(sql("n IS NULL", n=place))
    columns = {
        claim_name(f"{source}_{text}", taken): sql("IF(place = n, 1, 0)", place=place, n=n)
        for n, text in enumerate(labels, 1)
    }
    return step.add_all(columns, after=source)
