"""For DuckDB: one GROUP BY per column into a temporary table of counts, from which all else follows."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, combinations
from typing import TYPE_CHECKING

from ...engines.base import Engine
from ...engines.duckdb import DuckDB
from ...errors import DataError
from ...sql.expression import Expr, Raw, render, sql
from ...sql.quoting import quote_name
from ...sql.relation import Relation
from ...sql.types import BIGINT, DOUBLE
from ..measured import Measured
from ..measures import SLOTS, expand
from ..series import LENGTH, Series, as_double, by_column
from . import windowed
from .base import AcrossColumns, Pair, Plan, Signature, parts
from .sharing import share_out
from .staged import Stages, constant, slots_of

if TYPE_CHECKING:
    from ...entities.detection import Detector

# Up to this many distinct values, a share of one statement costs less than a dozen of a series' own.
FEW_VALUES = 2000
_MOST_STACKED = 100_000
_MOST_ROWS_SHARED, _MOST_CONNECTIONS = 2_000_000, 4
_MOST_SERIES, _MOST_PAIRS = 500, 1000  # in one statement
_TABLES = _ROWS, _COUNTS, _LENGTHS, _STACK, _REPEATS = tuple(
    f"sqlgen_profile_{name}" for name in ("rows", "counts", "lengths", "stack", "repeats")
)


class LocalPlan(Plan):
    def __init__(self, engine: Engine, rows: Relation, is_columnar: bool) -> None:
        super().__init__(engine, rows)
        if is_columnar:
            self._count = int(engine.query(f"SELECT count(*) FROM ({self.select(rows.columns)})").rows[0][0])
        else:
            self._count = _create(self.engine, _ROWS, self.select(rows.columns))
            self.rows = Relation.scan(_ROWS, rows.schema)

    def signatures(self, detectors: Mapping[str, "Detector"]) -> dict[str, list[Signature]]:
        found = {}
        for name, detector in detectors.items():
            value = self.searched(name)
            counts = (
                f"SELECT v, count(*) AS n FROM ({self.select({'v': value})}) WHERE v IS NOT NULL GROUP BY v"
            )
            signature = render(detector.signature(Raw("v", value.type)), "duckdb")
            found[name] = self.engine.query(
                f"SELECT {signature}, sum(n), count(*) FROM ({counts}) GROUP BY 1"
            ).rows
        return found

    def measure(self, series: Sequence[Series]) -> None:
        if self._count > FEW_VALUES:
            with self._other_connections() as others:
                share_out(by_column(series), self._measure_in_turn, self.engine, others)
            return
        for batch in parts(series, min(_MOST_SERIES, _MOST_STACKED // (self._count or 1))):
            source, arrays = self.stacked([one.value for one in batch], SLOTS)
            cells = ", ".join(f"unnest({array}) AS {slot}" for slot, array in zip(SLOTS, arrays, strict=True))
            stack = f"SELECT unnest(range({len(batch)})) AS series, {cells} FROM ({source})"
            _measure_together(self.engine, f"SELECT *, count(*) AS n FROM ({stack}) GROUP BY ALL", batch)

    def across(
        self, correlated: Sequence[str], duplicates_in: Sequence[str], known: Mapping[str, Measured]
    ) -> AcrossColumns:
        distinct = {name: measured.cells for name, measured in known.items() if measured.cells}
        duplicates = self._duplicates(duplicates_in, distinct) if duplicates_in else None
        return AcrossColumns(self._count, duplicates, self._correlations(correlated, known))

    def close(self) -> None:
        _drop(self.engine, *_TABLES)

    def _correlations(self, names: Sequence[str], known: Mapping[str, Measured]) -> dict[Pair, float | None]:
        """Without gaps it is the mean product of z-scores, at a quarter of the cost of `corr`."""
        numbers = {f"x{place}": self.finite(name) for place, name in enumerate(names)}
        for place, name in enumerate(names):
            column, measured = self.rows.columns[name], known.get(name)
            if measured and measured["shift"] is not None and 0 < (measured["deviation"] or 0) < math.inf:
                # Not from the mean: an outlier can pull that far away, and then be in a row that is left out.
                numbers[f"x{place}"] = _scaled(column, measured, measured["p50"] or 0.0, 0.0)
                if measured.size == self._count:
                    numbers[f"z{place}"] = _scaled(column, measured, measured["centre"], measured["shift"])
        pairs = list(combinations(range(len(names)), 2))
        found: list[float | None] = []
        for batch in parts(pairs, _MOST_PAIRS):
            calls = (
                f"sum(z{i} * z{j}) / {self._count - 1}"
                if {f"z{i}", f"z{j}"} <= numbers.keys()
                else f"corr(x{i}, x{j})"
                for i, j in batch
            )
            found += self.engine.query(f"SELECT {', '.join(calls)} FROM ({self.select(numbers)})").rows[0]
        return dict(zip(pairs, found, strict=True))

    def _duplicates(self, names: Sequence[str], distinct: Mapping[str, int]) -> int:
        """Only the rows that agree in the most distinct columns are compared in full."""
        if self._count < 2 or self._count in distinct.values():
            return 0
        telling: list[str] = []
        for name in sorted(names, key=lambda name: -distinct.get(name, 1)):
            if math.prod(distinct.get(name, 1) or 1 for name in telling) < self._count**2:
                telling.append(name)
        key = f"hash({', '.join(map(quote_name, telling))})"
        source = f"({self.select({name: self.rows.columns[name] for name in names})})"
        if not _create(self.engine, _REPEATS, f"SELECT {key} FROM {source} GROUP BY 1 HAVING count(*) > 1"):
            return 0
        suspects = (
            f"SELECT *, count(*) AS {_REPEATS} FROM {source} WHERE {key} IN (FROM {_REPEATS}) GROUP BY ALL"
        )
        return int(self.engine.query(f"SELECT coalesce(sum({_REPEATS} - 1), 0) FROM ({suspects})").rows[0][0])

    @contextmanager
    def _other_connections(self) -> Iterator[list[DuckDB]]:
        """None for many rows, where planning hardly counts and two columns would crowd the memory."""
        with ExitStack() as stack:
            others = []
            if isinstance(self.engine, DuckDB) and self._count <= _MOST_ROWS_SHARED:
                wanted = min(_MOST_CONNECTIONS, os.cpu_count() or 1) - 1
                others = [stack.enter_context(self.engine.another_connection()) for _ in range(wanted)]
            yield others if others and self._is_visible_to(others[0]) else []

    def _is_visible_to(self, other: Engine) -> bool:
        try:
            other.query(f"DESCRIBE {self.select(self.rows.columns)}")
        except DataError:  # a temporary table or a frame
            return False
        return True

    def _measure_in_turn(self, engine: Engine, columns: Iterable[list[Series]]) -> None:
        slots = ", ".join(f"{name} {type_.sql('duckdb')}" for name, type_ in SLOTS.items())
        stacked: list[Series] = []
        stacked_values = 0
        for one in chain.from_iterable(columns):
            table, values = self._count_values(engine, one)
            if values > FEW_VALUES:
                Stages(engine, table, one).run()
                continue
            if not stacked:
                engine.query(
                    f"CREATE OR REPLACE TEMPORARY TABLE {_STACK} (series INTEGER, {slots}, n BIGINT)"
                )
            engine.query(f"INSERT INTO {_STACK} BY NAME SELECT {len(stacked)} AS series, * FROM {table}")
            stacked.append(one)
            stacked_values += values
            if stacked_values > _MOST_STACKED:
                _measure_together(engine, f"FROM {_STACK}", stacked)
                stacked, stacked_values = [], 0
        if stacked:
            _measure_together(engine, f"FROM {_STACK}", stacked)
        _drop(engine, _COUNTS, _LENGTHS, _STACK)

    def _count_values(self, engine: Engine, series: Series) -> tuple[str, int]:
        """The table of a series' counts, and its rows."""
        if series.lengths_of:  # which came just before it
            length = render(expand(LENGTH, slots_of(series.lengths_of).__getitem__), "duckdb")
            counts = f"SELECT {length} AS whole, CAST(sum(n) AS BIGINT) AS n FROM {_COUNTS} GROUP BY 1"
            return _LENGTHS, _create(engine, _LENGTHS, counts)
        counts = f"SELECT *, count(*) AS n FROM ({self.select({series.slot: series.value})}) GROUP BY 1"
        return _COUNTS, _create(engine, _COUNTS, counts)


def _measure_together(engine: Engine, counts: str, series: Sequence[Series]) -> None:
    windowed.take(engine.query(windowed.statement("duckdb", counts, series)), series)


def _create(engine: Engine, table: str, select: str) -> int:
    _drop(engine, table)  # first, or both would be in memory
    return int(engine.query(f"CREATE TEMPORARY TABLE {table} AS {select}").rows[0][0])


def _drop(engine: Engine, *tables: str) -> None:
    engine.query("; ".join(f"DROP TABLE IF EXISTS {table}" for table in tables))


def _scaled(column: Expr, measured: Measured, centre: float, shift: float) -> Expr:
    """In deviations from a point."""
    if measured.is_whole:
        x = sql(
            "CAST(CAST(x AS bigint) - origin AS double)",
            x=column,
            origin=constant(measured["origin"], BIGINT),
        )
    else:
        x = as_double(column)
        x = sql("IF(is_finite(x), x)", x=x) if measured.special.keys() - {"null"} else x
    figures = {"centre": centre, "shift": shift, "deviation": measured["deviation"]}
    return sql(
        "(x - centre - shift) / deviation",
        x=x,
        **{key: constant(figure, DOUBLE) for key, figure in figures.items()},
    )
