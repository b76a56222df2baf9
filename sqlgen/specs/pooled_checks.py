"""Checking small sources, where compiling a conversion costs DuckDB more than converting the cells.

The text cells of all of them go into one long table, so that each kind of conversion is compiled once.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..sql.expression import literal, sql
from ..sql.relation import Relation
from ..sql.types import BIGINT, VARCHAR
from .checks import Misfits, checked_columns, find_misfits, misfit_figures, misfits_from
from .compiler import Cleaning
from .model import ColumnSpec

_FEW_ROWS = 10_000


def count_if_few(engine: DuckDB, source: Relation) -> int | None:
    """The number of rows of a small source. A large one is not read to its end."""
    ones = source.select({"one": literal(1)}).sql("duckdb", ordered=False)
    [(count,)] = engine.query(f"SELECT count(*) FROM ({ones} LIMIT {_FEW_ROWS + 1})").rows
    return count if count <= _FEW_ROWS else None


def find_pooled_misfits(engine: DuckDB, cleanings: Sequence[Cleaning]) -> list[list[Misfits]]:
    """Per cleaning, the columns with cells that do not convert. All have the same macro library."""
    pool = _Pool(engine)
    found: list[list[Misfits]] = []
    for cleaning in cleanings:
        others = pool.add(cleaning, owner=len(found))
        found.append(find_misfits(engine, replace(cleaning, columns=others))[1] if others else [])
    for owner, misfits in pool.check():
        found[owner].append(misfits)
    places = [{column.name: place for place, column in enumerate(each.columns)} for each in cleanings]
    return [
        sorted(misfits, key=lambda each: place[each.column.name])
        for misfits, place in zip(found, places, strict=True)
    ]


class _Pool:
    def __init__(self, engine: DuckDB) -> None:
        self._engine = engine
        self._table = engine.fresh_name("cells")
        self._cells = Relation.scan(self._table, {"number": BIGINT, "kind": BIGINT, "cell": VARCHAR})
        self._columns: list[tuple[int, ColumnSpec]] = []  # by number, with their owners
        self._kinds: dict[Hashable, int | None] = {}
        self._checks: list[Relation] = []  # by kind
        self._parts: list[str] = []

    def add(self, cleaning: Cleaning, owner: int) -> list[ColumnSpec]:
        """Take in the columns that can be checked here, and give back the others."""
        entries, others = [], []
        for column in checked_columns(cleaning):
            cell = cleaning.source[column.source]
            if cell.type != VARCHAR or (kind := self._kind_of(cleaning, column)) is None:
                others.append(column)
            else:
                entries.append((len(self._columns), kind, cell))
                self._columns.append((owner, column))
        if entries:
            numbers, kinds, cells = zip(*entries, strict=True)
            listed = cleaning.source.select({"cells": sql("ARRAY[cells]", cells=cells)})
            self._parts.append(
                f"SELECT unnest({list(numbers)}) AS number, unnest({list(kinds)}) AS kind,"
                f" unnest(cells) AS cell FROM ({listed.sql('duckdb', ordered=False)})"
            )
        return others

    def check(self) -> list[tuple[int, Misfits]]:
        if not self._parts:
            return []
        self._engine.query(f"CREATE TEMPORARY TABLE {self._table} AS {' UNION ALL '.join(self._parts)}")
        try:
            answers = [
                row for check in self._checks for row in self._engine.query(check.sql_for(self._engine)).rows
            ]
        finally:
            self._engine.query(f"DROP TABLE {self._table}")
        found = []
        for number, *figures in answers:
            owner, column = self._columns[number]
            if misfits := misfits_from(column, figures):
                found.append((owner, misfits))
        return found

    def _kind_of(self, cleaning: Cleaning, column: ColumnSpec) -> int | None:
        """Columns of a kind convert alike. One whose actions read other columns of its row has none."""
        key = (column.type, repr(column.actions), column.formats, column.decimal)
        if key not in self._kinds:
            cells, kind = self._cells, len(self._checks)
            alone = replace(cleaning, source=replace(cells, columns={}))
            try:
                figures = misfit_figures(alone, column, cells["cell"])
            except SpecError:
                self._kinds[key] = None
            else:
                self._kinds[key] = kind
                own = cells.where(sql("x = kind", x=cells["kind"], kind=kind))
                named = {f"n{index}": figure for index, figure in enumerate(figures)}
                self._checks.append(own.group_by({"number": cells["number"]}, named))
        return self._kinds[key]
