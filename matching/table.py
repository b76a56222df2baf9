"""The table to match: its key, its columns, and its rows numbered in the order of the key."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlgen.errors import DataError, Problem
from sqlgen.io.dataset import Dataset
from sqlgen.names import claim_name
from sqlgen.sql.quoting import Dialect, quote_name
from sqlgen.sql.types import Schema
from sqlgen.wording import counted

from . import expressions as x
from .columns import MOST_COLUMNS, Column, infer_columns
from .records import clean_values
from .workspace import Local, Steps, Workspace

log = logging.getLogger("sqlgen")

_SAMPLE = 3000  # rows
_MOST_INSPECTED = 100  # columns
_EXAMPLES = 5


@dataclass(frozen=True)
class Input:
    relation: str  # a FROM item, which may have columns beyond the schema
    schema: Schema
    name: str = ""  # as the user knows it
    position: str | None = None  # the column that orders the rows; a remote table has none
    fresh: str | None = None  # with a batch, the condition on the rows to compare with the others

    def spare_name(self, wanted: str) -> str:
        return claim_name(wanted, {name.lower() for name in (*self.schema, self.position or "")})


@dataclass(frozen=True, kw_only=True)
class Table(Input):
    key: str

    def text(self, column: str, dialect: Dialect, alias: str = "") -> str:
        return x.as_text(column, self.schema[column], dialect, alias)

    def key_text(self, dialect: Dialect, alias: str = "") -> str:
        return self.text(self.key, dialect, alias)


def local_input(space: Local, data: Dataset) -> Input:
    loaded = data.load(space.engine)
    space.tables.append(loaded.from_sql)
    position = claim_name("sqlgen_position", {name.lower() for name in data.schema})
    relation = f"(SELECT *, {loaded.position[0]} AS {position} FROM {loaded.from_sql})"
    return Input(relation, data.schema, data.files[0] if len(data.files) == 1 else "", position)


def check_keys(space: Workspace, table: Table) -> None:
    key = table.key_text(space.dialect)
    faults = space.rows(
        f"""
        SELECT CASE WHEN trim({key}) <> '' THEN {key} END, count(*), count(*) OVER ()
        FROM {table.relation} GROUP BY 1
        HAVING count(*) > 1 OR max(CASE WHEN trim({key}) <> '' THEN 1 ELSE 0 END) = 0
        ORDER BY 1 NULLS FIRST LIMIT {_EXAMPLES}"""
    )
    hint = "Every record needs a key of its own. Choose another column with --key, or add one."
    problems = []
    if empty := sum(count for value, count, _ in faults if value is None):
        problems.append(
            Problem(f"the key {table.key!r} is empty (null) in {counted(empty, 'row')}", table.name, hint)
        )
    if repeated := [f"{value!r} ({count:,} rows)" for value, count, _ in faults if value is not None]:
        more = f" and {faults[0][2] - len(faults):,} more" if faults[0][2] > len(faults) else ""
        problems.append(
            Problem(f"the key {table.key!r} repeats: {', '.join(repeated)}{more}", table.name, hint)
        )
    if problems:
        raise DataError(problems)


def is_constant(space: Workspace, table: Table, column: str) -> bool:
    text = table.text(column, space.dialect)
    select = f"SELECT min({text}) = max({text}) AND count({text}) = count(*) FROM {table.relation}"
    return bool(space.rows(select)[0][0])


def numbered(steps: Steps, table: Table, columns: Sequence[str], source: str | None, apart: str) -> str:
    """(id, record_key, source, fresh, apart, c0, c1, ...). `apart` is a condition on `record_key`."""
    dialect = steps.dialect
    values = "".join(f", {table.text(name, dialect)} AS c{n}" for n, name in enumerate(columns))
    source_text = f"nullif(trim({table.text(source, dialect)}), '')" if source else "CAST(NULL AS VARCHAR)"
    return steps.view(
        "numbered",
        f"""
        SELECT row_number() OVER (ORDER BY fresh, {key_order(dialect)}) AS id, *, {apart} AS apart
        FROM (
          SELECT {table.key_text(dialect)} AS record_key, {source_text} AS source,
            {table.fresh or "true"} AS fresh{values}
          FROM {table.relation}
        )""",
    )


def key_order(dialect: Dialect) -> str:
    """Whole numbers by value, then other keys as text."""
    return f"{x.spell(x.whole_number('record_key'), dialect)}, record_key"


def inspect_columns(space: Workspace, table: Table, names: Sequence[str], keep: bool) -> tuple[Column, ...]:
    """Kinds, from a sample that does not depend on the order of the rows."""
    if not names:
        return ()
    offered, names = names, names if keep else names[:_MOST_INSPECTED]
    slots = [f"c{number}" for number in range(len(names))]
    values = ", ".join(
        f"{table.text(name, space.dialect)} AS {s}" for s, name in zip(slots, names, strict=True)
    )
    shuffle = x.spell("md5(to_utf8(record_key))", space.dialect)
    sample = f"""(
        SELECT * FROM (SELECT {table.key_text(space.dialect)} AS record_key, {values} FROM {table.relation})
        ORDER BY {shuffle} LIMIT {_SAMPLE})"""
    chosen = ", ".join(f"substr({slot}, 1, 200), {slot}_words" for slot in slots)
    rows = space.rows(
        f"SELECT {chosen} FROM {clean_values(space, sample, dict.fromkeys(slots))} ORDER BY {shuffle}"
    )
    raw = {name: [row[2 * n] for row in rows] for n, name in enumerate(names)}
    clean = {name: [row[2 * n + 1] for row in rows] for n, name in enumerate(names)}
    columns = tuple(infer_columns(raw, clean, keep))
    if not keep and len(offered) > len(columns) and (len(columns) == MOST_COLUMNS or offered != names):
        log.warning(
            "Of %d columns, only these are compared: %s. To choose others, give --columns.",
            len(offered),
            ", ".join(column.name for column in columns),
        )
    return columns


def listed(names: Iterable[str], alias: str = "") -> str:
    return ", ".join(f"{alias}.{quote_name(name)}" if alias else quote_name(name) for name in names)
