"""For DuckDB: each column is grouped into a temporary table of counts, from which all else follows."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import batched, combinations
from typing import TYPE_CHECKING

from ...engines.base import Engine
from ...engines.duckdb import DuckDB
from ...errors import DataError
from ...sql.expression import Expr, Raw, render, sql
from ...sql.quoting import quote_name
from ...sql.relation import Relation
from ...sql.types import DOUBLE, VARCHAR, Type
from ..measured import Measured
from ..measures import SLOTS
from ..series import Series, as_double
from .base import AcrossColumns, Pair, Plan, Signature
from .counting import TABLES, Batch, create, measure_batches, value_counts
from .sharing import share_out
from .spelling import constant

if TYPE_CHECKING:
    from ...entities.detection import Detector

_LEAST_CELLS_SHARED, _MOST_ROWS_SHARED, _MOST_CONNECTIONS = 100_000, 2_000_000, 4
# Columns of up to this many rows are counted together, as a statement for each costs more than its cells.
MOST_ROWS_STACKED = 50_000
# In one statement:
_MOST_PAIRS, _MOST_COLUMNS, _MOST_CELLS_COUNTED, _MOST_CELLS_SEARCHED = 1000, 100, 500_000, 1_500_000
_CELL_BYTES, _SAMPLE_ROWS, _SAMPLE_COLUMNS = 50, 200, 6
_ROWS, _REPEATS = "sqlgen_profile_rows", "sqlgen_profile_repeats"


class LocalPlan(Plan):
    def __init__(self, engine: Engine, rows: Relation, is_columnar: bool) -> None:
        super().__init__(engine, rows)
        if is_columnar:
            self._count = int(engine.query(f"SELECT count(*) FROM ({self.select(rows.columns)})").rows[0][0])
        else:
            self._count = create(self.engine, _ROWS, self.select(rows.columns))
            self.rows = Relation.scan(_ROWS, rows.schema)

    def signatures(self, detectors: Mapping[str, Detector]) -> dict[str, list[Signature]]:
        """Columns with one detector share statements, as its patterns take long to compile."""
        alike: dict[tuple[Detector, Type], dict[str, Expr]] = defaultdict(dict)
        for name, detector in detectors.items():
            value = self.searched(name)
            alike[detector, value.type][name] = value
        found: dict[str, list[Signature]] = {name: [] for name in detectors}
        for (detector, type_), values in alike.items():
            signature = render(detector.signature(Raw("v", type_)), "duckdb")
            for names in batched(values, self._columns_for(_MOST_CELLS_SEARCHED, list(values.values()))):
                columns = {place: values[name] for place, name in enumerate(names)}
                counts = value_counts(self.engine, self.rows, columns, "v")
                select = f"SELECT series, {signature}, sum(n), count(*) FROM ({counts}) WHERE v IS NOT NULL"
                for place, bits, rows, distinct in self.engine.query(f"{select} GROUP BY 1, 2").rows:
                    found[names[place]].append((bits, rows, distinct))
        return found

    def measure(self, series: Sequence[Series]) -> None:
        with self._other_connections(len(series)) as others:
            share_out(self._batches(series), partial(measure_batches, self.rows), self.engine, others)

    def across(
        self, correlated: Sequence[str], duplicates_in: Sequence[str], known: Mapping[str, Measured]
    ) -> AcrossColumns:
        distinct = {name: measured.cells for name, measured in known.items() if measured.cells}
        duplicates = self._duplicates(duplicates_in, distinct) if duplicates_in else None
        return AcrossColumns(self._count, duplicates, self._correlations(correlated, known))

    def close(self) -> None:
        self.engine.query("; ".join(f"DROP TABLE IF EXISTS {table}" for table in (_ROWS, _REPEATS, *TABLES)))

    def _batches[Item](self, series: Sequence[Series]) -> list[Batch]:
        """Like series stay together, as each gets all that its neighbours need."""
        ordered = sorted(series, key=lambda one: one.needs)
        cells = _MOST_CELLS_COUNTED if self._count <= MOST_ROWS_STACKED else 0
        batches: list[Batch] = []
        for slot in SLOTS:
            numbered = [(2 * place, one) for place, one in enumerate(ordered) if one.slot == slot]
            batches += map(
                dict, batched(numbered, self._columns_for(cells, [one.value for _, one in numbered]))
            )
        return batches

    def _columns_for(self, cells: int, columns: Sequence[Expr]) -> int:
        """How many of these columns hold about so many cells. Long text counts as several."""
        size = min(cells // (self._count or 1), _MOST_COLUMNS, len(columns))
        if size > 1 and columns[0].type == VARCHAR and self._count > _SAMPLE_ROWS:
            sample = columns[:: 1 + len(columns) // _SAMPLE_COLUMNS]  # each holds a whole page in memory
            first = self.select({f"c{place}": column for place, column in enumerate(sample)})
            lengths = f"SELECT coalesce(avg(strlen(COLUMNS(*))), 0) FROM ({first} LIMIT {_SAMPLE_ROWS})"
            weight = 1 + int(max(self.engine.query(lengths).rows[0])) // _CELL_BYTES
            size = min(size, cells // (self._count * weight))
        return max(1, size)

    def _correlations(self, names: Sequence[str], known: Mapping[str, Measured]) -> dict[Pair, float | None]:
        """Without gaps it is the mean product of z-scores, at a quarter of the cost of `corr`."""
        numbers = {f"x{place}": self.finite(name, known.get(name)) for place, name in enumerate(names)}
        for place, name in enumerate(names):
            measured = known.get(name)
            if measured and measured["shift"] is not None and 0 < (measured["deviation"] or 0) < math.inf:
                x = numbers[f"x{place}"] if measured.is_whole else _finite(self.rows.columns[name], measured)
                # Not from the mean: an outlier can pull that far away, and then be in a row that is left out.
                numbers[f"x{place}"] = _scaled(x, measured, measured["p50"] or 0.0, 0.0)
                if measured.size == self._count:
                    numbers[f"z{place}"] = _scaled(x, measured, measured["centre"], measured["shift"])
        pairs = list(combinations(range(len(names)), 2))
        found: list[float | None] = []
        for batch in batched(pairs, _MOST_PAIRS):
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
        columns = {name: self.rows.columns[name] for name in names}
        source = f"({self.select(columns)})"
        # To DuckDB, and not to Athena, maps differ by the order of their keys.
        if maps := [quote_name(name) for name, column in columns.items() if column.type.name == "map"]:
            entries = ", ".join(f"list_sort(map_entries({name})) AS {name}" for name in maps)
            source = f"(SELECT * REPLACE ({entries}) FROM {source})"
        if not create(self.engine, _REPEATS, f"SELECT {key} FROM {source} GROUP BY 1 HAVING count(*) > 1"):
            return 0
        suspects = (
            f"SELECT *, count(*) AS {_REPEATS} FROM {source} WHERE {key} IN (FROM {_REPEATS}) GROUP BY ALL"
        )
        return int(self.engine.query(f"SELECT coalesce(sum({_REPEATS} - 1), 0) FROM ({suspects})").rows[0][0])

    @contextmanager
    def _other_connections(self, columns: int) -> Iterator[list[DuckDB]]:
        """None for few cells, which are quickly done, or for so many rows that two columns crowd the memory."""
        is_worthwhile = self._count * columns > _LEAST_CELLS_SHARED and self._count <= _MOST_ROWS_SHARED
        with ExitStack() as stack:
            others = []
            if isinstance(self.engine, DuckDB) and is_worthwhile:
                wanted = min(_MOST_CONNECTIONS, os.cpu_count() or 1) - 1
                others = [stack.enter_context(self.engine.another_connection()) for _ in range(wanted)]
            yield others if others and self._is_visible_to(others[0]) else []

    def _is_visible_to(self, other: Engine) -> bool:
        try:
            other.query(f"DESCRIBE {self.select(self.rows.columns)}")
        except DataError:  # a temporary table or a frame
            return False
        return True


def _finite(column: Expr, measured: Measured) -> Expr:
    x = as_double(column)
    return sql("IF(is_finite(x), x)", x=x) if measured.special.keys() - {"null"} else x


def _scaled(x: Expr, measured: Measured, centre: float, shift: float) -> Expr:
    """In deviations from a point."""
    figures = {"centre": centre, "shift": shift, "deviation": measured["deviation"]}
    return sql(
        "(x - centre - shift) / deviation",
        x=x,
        **{key: constant(figure, DOUBLE) for key, figure in figures.items()},
    )
