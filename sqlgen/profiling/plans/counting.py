"""From columns to their measures on one DuckDB connection: count their values, then scan the counts."""

from collections.abc import Iterable, Mapping

from ...engines.base import Engine
from ...sql.expression import Expr, Raw, render, sql
from ...sql.relation import Relation
from ...sql.types import VARCHAR
from ..measures import SLOTS
from ..series import LENGTH, Series
from .staged import FIGURES, Stages

Batch = Mapping[int, Series]  # by their numbers in the column `series`, which leave the next free for lengths

# Fewer counts than this wait for others, as planning their scans would cost more than running them.
ENOUGH_NUMBERS, ENOUGH_TEXTS = 150_000, 10_000
_COUNTS, _TEXTS, _NUMBERS = (f"sqlgen_profile_{name}" for name in ("counts", "texts", "numbers"))
TABLES = _COUNTS, _TEXTS, _NUMBERS, FIGURES


def measure_batches(rows: Relation, engine: Engine, batches: Iterable[Batch]) -> None:
    texts, numbers = _Waiting(engine, _TEXTS, ENOUGH_TEXTS), _Waiting(engine, _NUMBERS, ENOUGH_NUMBERS)
    for batch in batches:
        slot = next(iter(batch.values())).slot
        counts = value_counts(engine, rows, {number: one.value for number, one in batch.items()}, slot)
        values = create(engine, _COUNTS, counts)
        if lengths := {number + 1: one.lengths for number, one in batch.items() if one.lengths}:
            numbers.add(_length_counts(lengths), lengths)
        waiting = texts if slot == "txt" else numbers
        if values > waiting.enough:
            Stages(engine, _COUNTS, values, batch).run()
        else:
            waiting.add(f"FROM {_COUNTS}", batch)
    texts.measure()
    numbers.measure()


def create(engine: Engine, table: str, select: str) -> int:
    """Make a temporary table, and give its number of rows."""
    engine.query(f"DROP TABLE IF EXISTS {table}")  # first, or both would be in memory
    return int(engine.query(f"CREATE TEMPORARY TABLE {table} AS {select}").rows[0][0])


def value_counts(engine: Engine, rows: Relation, columns: Mapping[int, Expr], slot: str) -> str:
    """A query for `series` (the key of a column), each of its values as `slot`, and their count `n`."""
    source = rows.select({f"s{number}": value for number, value in columns.items()}).sql_for(
        engine, ordered=False
    )
    numbers, cells = list(columns), ", ".join(f"s{number}" for number in columns)
    if len(numbers) == 1:
        return f"SELECT {numbers[0]} AS series, {cells} AS {slot}, count(*) AS n FROM ({source}) GROUP BY 2"
    stack = f"SELECT unnest({numbers}) AS series, unnest([{cells}]) AS {slot} FROM ({source})"
    return f"SELECT *, count(*) AS n FROM ({stack}) GROUP BY ALL"


def _length_counts(lengths: Batch) -> str:
    """From the counts of their text, which is not read again."""
    length = render(sql(LENGTH, txt=Raw("txt", VARCHAR)), "duckdb")
    return (
        f"SELECT series + 1 AS series, {length} AS whole, sum(n) AS n FROM {_COUNTS}"
        f" WHERE series IN {[number - 1 for number in lengths]} GROUP BY ALL"
    )


class _Waiting:
    """Counts that are too few to be measured alone."""

    def __init__(self, engine: Engine, table: str, enough: int) -> None:
        self.engine, self.table, self.enough = engine, table, enough
        self.series: dict[int, Series] = {}
        self.values = 0

    def add(self, counts: str, series: Batch) -> None:
        if not self.series:
            slots = ", ".join(f"{slot} {type_.sql('duckdb')}" for slot, type_ in SLOTS.items())
            self.engine.query(
                f"CREATE OR REPLACE TEMPORARY TABLE {self.table} (series INTEGER, {slots}, n BIGINT)"
            )
        # Threads hand groups over in any order, and the order of a sum decides its last digits.
        order = " ORDER BY ALL" if self.table == _NUMBERS else ""
        self.values += self.engine.query(f"INSERT INTO {self.table} BY NAME {counts}{order}").rows[0][0]
        self.series |= series
        if self.values > 3 * self.enough:
            self.measure()

    def measure(self) -> None:
        if self.series:
            Stages(self.engine, self.table, self.values, self.series).run()
        self.series, self.values = {}, 0
