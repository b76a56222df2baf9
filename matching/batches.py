"""Laying a batch of records over an earlier result."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgen.errors import DataError, SpecError, located
from sqlgen.names import find_column
from sqlgen.sql.expression import Raw, render, sql
from sqlgen.sql.quoting import Dialect, TableName, quote_name, quote_text
from sqlgen.sql.types import DATE, TIMESTAMP, VARCHAR, Type, common_type

from . import expressions as x
from .labels import LabelSet, listed_labels
from .matcher import choose_key
from .model import Model, fitted_to
from .options import MatchOptions
from .results import MATCH_ID, RESULT_COLUMN, result_columns
from .table import Input, Table, check_keys
from .workspace import Workspace

log = logging.getLogger("sqlgen")

_RETIRED = re.compile(r"Earlier runs used the ids up to ([0-9]+)\.")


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


def highest_id(space: Workspace, table: TableName, earlier: str) -> int:
    """The highest match_id that a table in DuckDB has ever held. Its rows alone forget the retired ones."""
    comments = space.rows(
        f"""
        SELECT comment FROM duckdb_columns() WHERE database_name = current_database()
          AND lower(schema_name || '.' || table_name) = lower({quote_text(str(table))})"""
    )
    noted = [int(found[1]) for (text,) in comments if (found := _RETIRED.fullmatch(text or ""))]
    return max([*noted, space.rows(f"SELECT coalesce(max(previous), 0) FROM {earlier}")[0][0]])


def note_highest_id(space: Workspace, table: TableName, highest: int) -> None:
    """For `highest_id` to find after the next run."""
    match_id = result_columns(Input(table.sql, space.engine.describe(table) or {}))[0] or MATCH_ID
    space.engine.query(
        f"COMMENT ON COLUMN {table.sql}.{quote_name(match_id)} IS 'Earlier runs used the ids up to {highest}.'"
    )


def combine(
    space: Workspace, existing: Input, batch: Input, model: Model, options: MatchOptions
) -> tuple[Input, str]:
    """The existing rows, updated in place and followed by the new ones; and the earlier groups."""
    old, new = (_checked(space, data, model, options) for data in (existing, batch))
    earlier = earlier_groups(space, old)
    columns = _lined_up(space, old, new)
    schema = {name: column.type for name, column in columns.items()}
    combined = Input("", schema, position=old.position and Input("", schema).spare_name("sqlgen_position"))
    fresh, state = combined.spare_name("sqlgen_fresh"), combined.spare_name("sqlgen_state")
    is_old, is_new = f"e.{quote_name(old.key)} IS NOT NULL", f"n.{quote_name(new.key)} IS NOT NULL"
    # A change to a column that the model does not read updates the row, and leaves its group alone.
    changed, relevant = (
        " OR ".join(f"NOT ({columns[name].is_same})" for name in names)
        for names in (columns, fitted_to(model, schema, old.key).types)
    )
    cells = "".join(
        f"CASE WHEN {is_new} AND NOT ({is_old} AND {column.is_same})"
        f" THEN {column.new} ELSE {column.old} END AS {quote_name(name)}, "
        for name, column in columns.items()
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
            FROM {old.relation} e FULL JOIN {new.relation} n ON {columns[old.key].is_same}""",
        )
    counts = dict(space.rows(f"SELECT {state}, count(*) FROM {relation} GROUP BY 1"))
    log.info(
        "The batch: %s.", ", ".join(f"{counts.get(s, 0):,} {s}" for s in ("new", "updated", "unchanged"))
    )
    return replace(combined, relation=relation, fresh=fresh), earlier


def reopened(space: Workspace, table: Table, earlier: str, enforced: Sequence[LabelSet]) -> Table:
    """The table, with those records fresh too that an earlier group joins against an enforced set."""
    divided = [each for each in enforced if len(each.groups) > 1]
    if not divided:
        return table
    labels = listed_labels(space, divided)
    wronged = space.table(
        "wronged",
        f"""
        SELECT record_key FROM (
          SELECT record_key, min(label) OVER (PARTITION BY scope, previous) AS first_label,
            max(label) OVER (PARTITION BY scope, previous) AS last_label
          FROM {labels} JOIN {earlier} USING (record_key)
        ) WHERE first_label <> last_label""",
    )
    is_wronged = f"{table.key_text(space.dialect)} IN (SELECT record_key FROM {wronged})"
    return replace(table, fresh=f"({table.fresh} OR {is_wronged})")


def _checked(space: Workspace, data: Input, model: Model, options: MatchOptions) -> Table:
    with located(data.name):
        table = Table(**vars(data), key=choose_key(options, model, data.schema))
        fitted_to(model, data.schema, table.key)
    check_keys(space, table)
    return table


@dataclass(frozen=True)
class _Column:
    """A column of the result, as SQL over the existing row `e` and the batch's row `n`."""

    type: Type
    old: str
    new: str
    is_same: str = "true"


def _lined_up(space: Workspace, old: Table, new: Table) -> dict[str, _Column]:
    """The existing columns, and then those that only the batch has."""
    dialect, results = space.dialect, result_columns(old)
    kept = {name: type_ for name, type_ in old.schema.items() if name not in results}
    columns = {name: _Column(type_, *[f"e.{quote_name(name)}"] * 2) for name, type_ in kept.items()}
    for given, after in new.schema.items():
        name = old.key if given == new.key else _alike(given, kept)
        before = kept.get(name)
        if not before and RESULT_COLUMN.fullmatch(name):
            continue
        with located(", ".join(filter(None, [new.name, f"column {given!r}"]))):
            if before and _takes_type(space, new, given, before):
                type_, value = before, _read_as(new.text(given, dialect, "n"), before, dialect)
            else:
                type_ = before if before == VARCHAR else common_type(filter(None, (before, after)))
                value = _widened(f"n.{quote_name(given)}", after, type_, dialect)
            had = _widened(columns[name].old, before, type_, dialect) if before else None
        had = had or f"CAST(NULL AS {type_.sql(dialect)})"
        texts = [f"coalesce({x.text_of(side, type_, dialect)}, '')" for side in (had, value)]
        if type_ == VARCHAR and after != VARCHAR:  # the 17 of a CSV result is the 17.0 of a frame
            texts = [_spelled(x.unpadded("value"), text, VARCHAR, dialect) for text in texts]
        columns[name] = _Column(type_, had, value, " = ".join(texts))
    return columns


def _alike(name: str, columns: dict[str, Type]) -> str:
    try:
        return find_column(name, columns)
    except SpecError:
        return name


def _takes_type(space: Workspace, batch: Table, name: str, wanted: Type) -> bool:
    """Whether a batch's column is read as the existing one's type, which no value may lose by.

    Text must be, so that a CSV batch can follow a Parquet result. Floats and timestamps are where they can.
    """
    type_, dialect = batch.schema[name], space.dialect
    is_text = type_ == VARCHAR != wanted
    if not (is_text or (type_.is_float and wanted.is_integer) or (type_, wanted) == (TIMESTAMP, DATE)):
        return False
    text = batch.text(name, dialect)
    value = _read_as(text, wanted, dialect)
    is_lost = f"{value} IS NULL"
    if wanted.name == "decimal":  # a cast rounds
        is_lost += f" OR abs(CAST({value} AS double) / nullif(try_cast({text} AS double), 0) - 1) > 1e-14"
    lost = space.rows(
        f"""
        SELECT {batch.key_text(dialect)}, {text} FROM {batch.relation}
        WHERE {text} <> '' AND ({is_lost}) ORDER BY 1 LIMIT 1"""
    )
    if lost and is_text:
        raise DataError(
            f"the record {lost[0][0]!r} has {lost[0][1]!r}, and the existing records hold {wanted} there",
            hint="Correct the value, or give the existing records as CSV, whose columns take any text.",
        )
    return not lost


def _read_as(text: str, type_: Type, dialect: Dialect) -> str:
    """NULL where the text is no such value."""
    value = x.unpadded("value") if type_.is_integer or type_ == DATE else "value"
    cast = "parse_timestamp(value)" if type_ == TIMESTAMP else f"TRY_CAST({value} AS {type_.sql('athena')})"
    return _spelled(cast, text, VARCHAR, dialect)


def _widened(value: str, type_: Type, wanted: Type, dialect: Dialect) -> str:
    if type_ == wanted:
        return value
    if wanted == VARCHAR:
        if dialect == "duckdb" and not type_.children:  # as in a CSV result, with every digit
            return f"CAST({value} AS VARCHAR)"
        return x.text_of(value, type_, dialect)
    return _spelled(f"CAST(value AS {wanted.sql('athena')})", value, type_, dialect)


def _spelled(template: str, value: str, type_: Type, dialect: Dialect) -> str:
    return render(sql(template, value=Raw(value, type_)), dialect)
