"""The measures of series in DuckDB, as plain scans of a table of their value counts.

Windows would sort the table once for each measure. Here each stage scans it with the figures of the
earlier stages: joined on, or for a single series as constants, which takes half the time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import isqrt
from typing import Any

from ...engines.base import Engine
from ..measures import MEASURES, SPECIAL, Constant, Formula, Listing, Ranked, Running, Tally, Total, inputs
from ..series import Series
from .spelling import Speller

FIGURES = "sqlgen_profile_figures"  # a row for each series
FEW_VALUES = 10_000  # which are sorted sooner than a histogram is planned
_MOST_CELLS = 30_000  # of a histogram, so that a SMALLINT numbers them


class Stages:
    def __init__(self, engine: Engine, table: str, values: int, series: Mapping[int, Series]) -> None:
        """The table has `values` rows of `series` (their key), their slots and `n`."""
        self.engine, self.table, self.values, self.series = engine, table, values, series
        self.spell = Speller("duckdb", series)
        self.slots = ", ".join(self.spell.slots)
        self.is_single = len(series) == 1
        self.has_figures = False
        self.ask = cache(self._rows_by_series)  # two kinds of bins can be the same

    def run(self) -> None:
        special = self.spell(SPECIAL)
        removed = self.engine.query(
            f"DELETE FROM {self.table} WHERE {special} IS NOT NULL RETURNING series, {special}, n"
        ).rows
        for number, kind, rows in removed:
            self.series[number].measured.special[kind] += rows
        if len(removed) == self.values:
            return
        for totals, constants in _stages(self.spell.needs):
            self._add_figures(totals, constants)
        if self.has_figures:
            for figures in self.engine.query(f"FROM {FIGURES}").records():
                self.series[figures["series"]].keep(figures)
        for name in self.spell.needs:
            match measure := MEASURES[name]:
                case Tally():
                    for number, rows in self.ask(self._tally(name, measure)).items():
                        self.series[number].keep({name: dict(rows)})
                case Listing(size):
                    for number, rows in self.ask(self._listing(name, measure)).items():
                        one = self.series[number]
                        place = self.spell.slots.index(one.slot)
                        one.keep({name: [(row[place], row[-1]) for row in rows[: one.settings[size]]]})

    def _add_figures(self, totals: Mapping[str | None, list[str]], constants: list[str]) -> None:
        scans = [FIGURES] * self.has_figures
        for running, names in totals.items():
            source = self._near_ranks(running, names) if running else self._values(names)
            scans.append(f"(SELECT {self._by_series(*self._columns(names))}\nFROM {source} GROUP BY ALL)")
        select = f"SELECT {', '.join(['*', *self._columns(constants)])}\nFROM {self._joined(scans)}"
        if self.is_single:
            [figures], [series] = self.engine.query(select).records(), self.series.values()
            series.keep(figures)
            self.spell.substitute(figures)
        else:
            self.engine.query(f"CREATE OR REPLACE TEMPORARY TABLE {FIGURES} AS {select}")
            self.has_figures = True

    def _tally(self, name: str, tally: Tally) -> str:
        columns = self._by_series(self.spell(tally.key), self.spell(f"sum({tally.weight})"))
        return f"SELECT {columns} FROM {self._values([name])} GROUP BY ALL"

    def _listing(self, name: str, listing: Listing) -> str:
        size = max(one.settings[listing.size] for one in self.series.values())
        order = self.spell.order(listing)
        columns, where = self._by_series(self.slots, "n"), self.spell(listing.where)
        select = f"SELECT {columns} FROM {self._values([name])} WHERE {where}"
        if self.is_single:
            return f"{select} ORDER BY {order} LIMIT {size}"
        # With just one key, DuckDB keeps a heap for each series instead of sorting it.
        keys = [f"-{self.spell(listing.most)}", *self.spell.slots] if listing.most else self.spell.slots
        key = f"row({', '.join(keys)})" if len(keys) > 1 else keys[0]
        place = f"row_number() OVER (PARTITION BY series ORDER BY {key}{' DESC' * listing.is_descending})"
        return f"{select}\nQUALIFY {place} <= {size} ORDER BY {order}"

    def _near_ranks(self, name: str, totals: list[str]) -> str:
        """The values near the wanted ranks, with their running count. A histogram spares sorting the rest."""
        running = MEASURES[name]
        assert isinstance(running, Running)
        key, low, high = (f"({self.spell(part)})" for part in (running.key, running.low, running.high))
        values, order = self._values(totals), f"ORDER BY {key}, {self.slots} ROWS UNBOUNDED PRECEDING"
        in_series = "" if self.is_single else "PARTITION BY series"
        if self.values <= FEW_VALUES:
            return f"(SELECT *, CAST(sum(n) OVER ({in_series} {order}) AS BIGINT) AS {name} FROM {values})"
        cells = min(4 * isqrt(self.values // len(self.series) + 1), _MOST_CELLS)
        cell = f"coalesce(TRY_CAST(({key} - {low}) * ({cells} / ({high} - {low})) AS SMALLINT), 0)"
        values, by_cell = f"(SELECT *, {cell} AS cell FROM {values})", self._by_series("cell")
        shares = sorted({total.share for total in map(MEASURES.get, totals) if isinstance(total, Ranked)})
        wanted = (f"round({share}e0 * last_rank) BETWEEN earlier - 1 AND earlier + held" for share in shares)
        return (
            f"(SELECT *, CAST(earlier + sum(n) OVER (PARTITION BY {by_cell} {order}) AS BIGINT) AS {name}\n"
            f"FROM {values} JOIN (\n"
            f"  SELECT {by_cell}, sum(n) AS held, sum(held) OVER ({in_series}) - 1 AS last_rank,\n"
            f"    sum(held) OVER ({in_series} ORDER BY cell) - held AS earlier\n"
            f"  FROM {values} GROUP BY {by_cell} QUALIFY {' OR '.join(wanted)}\n"
            f") USING ({by_cell}))"
        )

    def _values(self, names: list[str]) -> str:
        """The table, with the figures and formulas that these measures use."""
        used = {used for name in names for used in _rests_on(name)}
        source = self._joined([self.table, FIGURES]) if used and self.has_figures else self.table
        formulas = [name for name in MEASURES if name in used and type(MEASURES[name]) is Formula]
        return f"(SELECT *, {', '.join(self._columns(formulas))} FROM {source})" if formulas else source

    def _columns(self, names: list[str]) -> list[str]:
        return list(map(self.spell.definition, names))

    def _by_series(self, *columns: str) -> str:
        return ", ".join(columns if self.is_single else ("series", *columns))

    def _joined(self, sources: list[str]) -> str:
        if self.is_single:
            return ",\n".join(sources)
        return sources[0] + "".join(f" JOIN {other} USING (series)" for other in sources[1:])

    def _rows_by_series(self, select: str) -> Mapping[int, list[tuple[Any, ...]]]:
        rows = self.engine.query(select).rows
        if self.is_single:
            return dict.fromkeys(self.series, rows)
        found = defaultdict(list)
        for row in rows:
            found[row[0]].append(row[1:])
        return found


def _stages(needs: Sequence[str]) -> list[tuple[dict[str | None, list[str]], list[str]]]:
    """Each stage's totals, by the running count that they are ranked in, and the constants that follow."""
    stages: list[tuple[dict[str | None, list[str]], list[str]]] = []
    stage_of: dict[str, int] = {}
    for name in needs:
        measure = MEASURES[name]
        latest = max((stage_of[used] for used in _rests_on(name) if used in stage_of), default=-1)
        if isinstance(measure, Constant):
            stage_of[name] = latest
            stages[latest][1].append(name)
        elif isinstance(measure, Total):
            stage_of[name] = latest + 1
            if latest + 1 == len(stages):
                stages.append((defaultdict(list), []))
            stages[latest + 1][0][measure.running if isinstance(measure, Ranked) else None].append(name)
    return stages


@cache
def _rests_on(name: str) -> frozenset[str]:
    """The measures that it names, and those that its formulas and running counts name."""
    named = inputs(name)
    return named.union(
        *(_rests_on(used) for used in named if not isinstance(MEASURES[used], Total | Constant))
    )
