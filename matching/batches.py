"""Laying a batch of records over an earlier result."""

import logging
from dataclasses import replace

from sqlgen.errors import DataError, SpecError, located
from sqlgen.names import find_column
from sqlgen.sql.expression import column, render, sql
from sqlgen.sql.quoting import quote_name
from sqlgen.sql.types import VARCHAR, Type, common_type

from . import expressions as x
from .matcher import choose_key
from .model import Model, fitted_to
from .options import MatchOptions
from .results import MATCH_ID, RESULT_COLUMN, result_columns
from .table import Input, Table, check_keys
from .workspace import Workspace

log = logging.getLogger("sqlgen")


def earlier_groups(space: Workspace, table: Table) -> str:
    """(record_key, previous, confidence) from an earlier result."""
    match_id, confidence = result_columns(table)
    if not match_id:
        raise SpecError(
            f"there is no {MATCH_ID} column",
            where=table.name,
            hint="Give the output of `sqlgen match run` first.",
        )
    text = f"nullif(trim({table.text(match_id, space.dialect)}), '')"
    score = f"try_cast({quote_name(confidence)} AS double)" if confidence else "CAST(NULL AS double)"
    earlier = space.table(
        "earlier",
        f"""
        SELECT record_key, c0, {x.spell(x.whole_number("c0"), space.dialect)} AS previous, confidence
        FROM (
          SELECT {table.key_text(space.dialect)} AS record_key, {text} AS c0, {score} AS confidence
          FROM {table.relation}
        )""",
    )
    if wrong := space.rows(f"SELECT c0, record_key FROM {earlier} WHERE previous IS NULL ORDER BY 2 LIMIT 1"):
        raise DataError(
            f"{match_id} is {wrong[0][0] or ''!r} for the record {wrong[0][1]!r}",
            where=table.name,
            hint="Every existing record needs the whole number that the earlier run gave it.",
        )
    return earlier


def combine(
    space: Workspace, existing: Input, batch: Input, model: Model, options: MatchOptions
) -> tuple[Input, str]:
    """The existing rows, updated in place and followed by the new ones; and the earlier groups."""
    tables = []
    for data in (existing, batch):
        with located(data.name):
            tables.append(Table(**vars(data), key=choose_key(options, model, data.schema)))
            fitted_to(model, data.schema, tables[-1].key)
        check_keys(space, tables[-1])
    old, new = tables
    earlier = earlier_groups(space, old)
    schema = {name: type_ for name, type_ in old.schema.items() if name not in result_columns(old)}
    given = {_alike(name, schema): name for name in new.schema}
    given = {name: own for name, own in given.items() if name in schema or not RESULT_COLUMN.fullmatch(name)}
    values: dict[str, tuple[str, str]] = {}
    for name in dict.fromkeys([*schema, *given]):
        before, after = schema.get(name), new.schema[given[name]] if name in given else None
        with located(f"{new.name}, column {name!r}"):
            type_ = schema[name] = _shared_type(before, after)
            kept = _as(space, "e", name, before, type_)
            values[name] = kept, _as(space, "n", given[name], after, type_) if after else kept

    def text(name: str, side: int) -> str:
        return f"coalesce({x.text_of(values[name][side], schema[name], space.dialect)}, '')"

    combined = Input("", schema, position=old.position and Input("", schema).spare_name("sqlgen_position"))
    fresh, state = combined.spare_name("sqlgen_fresh"), combined.spare_name("sqlgen_state")
    is_old, is_new = f"e.{quote_name(old.key)} IS NOT NULL", f"n.{quote_name(new.key)} IS NOT NULL"
    # A change to a column that the model does not read updates the row, and leaves its group alone.
    read = fitted_to(model, schema, old.key).types
    changed, relevant = (
        " OR ".join(f"{text(n, 0)} <> {text(n, 1)}" for n in names) for names in (given, read)
    )
    cells = "".join(
        f"CASE WHEN {is_new} AND (NOT {is_old} OR {text(name, 0)} <> {text(name, 1)})"
        f" THEN {after} ELSE {kept} END AS {quote_name(name)}, "
        for name, (kept, after) in values.items()
    )
    if combined.position:
        cells += f"coalesce(e.{old.position}, {1 << 50} + n.{new.position}) AS {combined.position}, "
    with located(new.name):
        relation = space.table(
            "combined",
            f"""
            SELECT {cells}{is_new} AND (NOT {is_old} OR {relevant}) AS {fresh},
              CASE WHEN NOT {is_old} THEN 'new' WHEN {is_new} AND ({changed}) THEN 'updated'
                WHEN {is_new} THEN 'unchanged' END AS {state}
            FROM {old.relation} e FULL JOIN {new.relation} n ON {text(old.key, 0)} = {text(old.key, 1)}""",
        )
    counts = dict(space.rows(f"SELECT {state}, count(*) FROM {relation} GROUP BY 1"))
    log.info(
        "The batch: %s.", ", ".join(f"{counts.get(s, 0):,} {s}" for s in ("new", "updated", "unchanged"))
    )
    return replace(combined, relation=relation, fresh=fresh), earlier


def _alike(name: str, columns: dict[str, Type]) -> str:
    try:
        return find_column(name, columns)
    except SpecError:
        return name


def _shared_type(before: Type | None, after: Type | None) -> Type:
    """Text takes the existing column's type, so that a CSV batch can follow a Parquet result."""
    if before and VARCHAR in (before, after):
        return before
    return common_type(type_ for type_ in (before, after) if type_)


def _as(space: Workspace, alias: str, name: str, type_: Type | None, wanted: Type) -> str:
    if type_ is None:
        return f"CAST(NULL AS {wanted.sql(space.dialect)})"
    if type_ == wanted:
        return f"{alias}.{quote_name(name)}"
    if wanted == VARCHAR:
        return x.as_text(name, type_, space.dialect, alias)
    value = "nullif(value, '')" if type_ == VARCHAR else "value"
    return render(
        sql(f"CAST({value} AS {wanted.sql('athena')})", value=column(name, type_, alias)), space.dialect
    )
