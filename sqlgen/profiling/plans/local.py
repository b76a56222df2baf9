"""For DuckDB: one GROUP BY per column into a temporary table of counts, from which all else follows."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from ...engines.base import Engine
from ...sql.expression import Expr, Raw, render, sql
from ...sql.quoting import quote_name
from ...sql.relation import Relation
from ...sql.types import BIGINT, DOUBLE
from ..measures import SLOTS, SPECIAL, expand
from ..measured import Measured
from ..series import LENGTH, Series, as_double
from . import windowed
from .base import AcrossColumns, Pair, Plan, Signature
from .staged import Stages, constant, slots_of

if TYPE_CHECKING:
    from ...entities.detection import Detector

# Up to this many distinct values, a share of one statement costs less than a dozen of a series' own.
FEW_VALUES = 2000
_MOST_STACKED = 100_000
_MOST_PAIRS = 1000  # in one statement
_TABLES = _ROWS, _COUNTS, _LENGTHS, _STACK, _REPEATS = tuple(
    f"sqlgen_profile_{name}" for name in ("rows", "counts", "lengths", "stack", "repeats")
)


class LocalPlan(Plan):
    def __init__(self, engine: Engine, rows: Relation, is_columnar: bool) -> None:
        super().__init__(engine, rows)
        if is_columnar:
            self._count = int(engine.query(f"SELECT count(*) FROM ({self.select(rows.columns)})").rows[0][0])
        else:
            self._count = self._create(_ROWS, self.select(rows.columns))
            self.rows = Relation.scan(_ROWS, rows.schema)
        self._stacked: list[Series] = []
        self._stacked_values = 0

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
        slots = ", ".join(f"{name} {type_.sql('duckdb')}" for name, type_ in SLOTS.items())
        self.engine.query(f"CREATE OR REPLACE TEMPORARY TABLE {_STACK} (series INTEGER, {slots}, n BIGINT)")
        for one in series:
            counts = (
                f"SELECT {one.slot}, count(*) AS n FROM ({self.select({one.slot: one.value})}) GROUP BY 1"
            )
            if self._count <= FEW_VALUES:
                self._stack(one, f"({counts})")
                continue
            table = _COUNTS
            if one.lengths_of:  # whose counts are still there
                length = render(expand(LENGTH, slots_of(one.lengths_of).__getitem__), "duckdb")
                table = _LENGTHS
                counts = f"SELECT {length} AS whole, CAST(sum(n) AS BIGINT) AS n FROM {_COUNTS} GROUP BY 1"
            if self._create(table, counts) <= FEW_VALUES:
                self._stack(one, table)
            else:
                special = render(expand(SPECIAL, slots_of(one).__getitem__), "duckdb")
                removed = self.engine.query(
                    f"DELETE FROM {table} WHERE {special} IS NOT NULL RETURNING {special}, n"
                )
                one.measured.special.update(dict(removed.rows))
                Stages(self.engine, table, one).run()
        self._measure_stack()
        self._drop(_COUNTS, _LENGTHS, _STACK)

    def across(
        self, correlated: Sequence[str], duplicates_in: Sequence[str], known: Mapping[str, Measured]
    ) -> AcrossColumns:
        distinct = {name: measured.cells for name, measured in known.items() if measured.cells}
        duplicates = self._duplicates(duplicates_in, distinct) if duplicates_in else None
        return AcrossColumns(self._count, duplicates, self._correlations(correlated, known))

    def close(self) -> None:
        self._drop(*_TABLES)

    def _correlations(self, names: Sequence[str], known: Mapping[str, Measured]) -> dict[Pair, float | None]:
        """Of two columns' z-scores with no gaps it is the mean product, at a quarter of the cost of `corr`."""
        numbers, complete = [], set()
        for place, name in enumerate(names):
            measured = known.get(name)
            if measured and measured["shift"] is not None and 0 < (measured["deviation"] or 0) < math.inf:
                numbers.append(_z_score(self.rows.columns[name], measured))
                complete |= {place} if measured.size == self._count else set()
            else:
                numbers.append(self.finite(name))
        pairs = list(combinations(range(len(names)), 2))
        found: list[float | None] = []
        for start in range(0, len(pairs), _MOST_PAIRS):
            batch = pairs[start : start + _MOST_PAIRS]
            source = self.select({f"x{place}": numbers[place] for pair in batch for place in pair})
            calls = (
                f"sum(x{i} * x{j}) / {self._count - 1}" if {i, j} <= complete else f"corr(x{i}, x{j})"
                for i, j in batch
            )
            found += self.engine.query(f"SELECT {', '.join(calls)} FROM ({source})").rows[0]
        return dict(zip(pairs, found, strict=True))

    def _duplicates(self, names: Sequence[str], distinct: Mapping[str, int]) -> int:
        """Only the rows that agree in the most distinct columns are compared in full."""
        if not self._count or self._count in distinct.values():
            return 0
        telling: list[str] = []
        for name in sorted(names, key=lambda name: -distinct.get(name, 1)):
            if math.prod(distinct.get(name, 1) or 1 for name in telling) < self._count**2:
                telling.append(name)
        key = f"hash({', '.join(map(quote_name, telling))})"
        source = f"({self.select({name: self.rows.columns[name] for name in names})})"
        if not self._create(_REPEATS, f"SELECT {key} FROM {source} GROUP BY 1 HAVING count(*) > 1"):
            return 0
        suspects = (
            f"SELECT *, count(*) AS {_REPEATS} FROM {source} WHERE {key} IN (FROM {_REPEATS}) GROUP BY ALL"
        )
        return int(self.engine.query(f"SELECT coalesce(sum({_REPEATS} - 1), 0) FROM ({suspects})").rows[0][0])

    def _stack(self, series: Series, counts: str) -> None:
        selected = f"SELECT {len(self._stacked)}, * FROM {counts}"
        added = self.engine.query(f"INSERT INTO {_STACK} (series, {series.slot}, n) {selected}")
        self._stacked.append(series)
        self._stacked_values += added.rows[0][0]
        if self._stacked_values > _MOST_STACKED:
            self._measure_stack()
            self.engine.query(f"DELETE FROM {_STACK}")

    def _measure_stack(self) -> None:
        if self._stacked:
            statement = windowed.statement("duckdb", f"SELECT * FROM {_STACK}", self._stacked)
            windowed.take(self.engine.query(statement), self._stacked)
        self._stacked, self._stacked_values = [], 0

    def _create(self, table: str, select: str) -> int:
        self._drop(table)  # first, or both would be in memory
        return int(self.engine.query(f"CREATE TEMPORARY TABLE {table} AS {select}").rows[0][0])

    def _drop(self, *tables: str) -> None:
        self.engine.query("; ".join(f"DROP TABLE IF EXISTS {table}" for table in tables))


def _z_score(column: Expr, measured: Measured) -> Expr:
    if measured.is_whole:
        x = sql(
            "CAST(CAST(x AS bigint) - origin AS double)",
            x=column,
            origin=constant(measured["origin"], BIGINT),
        )
    else:
        x = as_double(column)
        x = sql("IF(is_finite(x), x)", x=x) if measured.special.keys() - {"null"} else x
    figures = {name: constant(measured[name], DOUBLE) for name in ("centre", "shift", "deviation")}
    return sql("(x - centre - shift) / deviation", x=x, **figures)
