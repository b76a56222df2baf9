"""The measures of one series with many distinct values, from a DuckDB table of its counts.

Windows would sort the table once for each measure. Here each statement is a plain scan, and holds the
answers of the earlier ones as constants.
"""

from functools import cache
from typing import Any

from ...engines.base import Engine
from ...sql.expression import Expr, Raw, literal, render
from ...sql.types import BIGINT, Type
from ..measures import (
    MEASURES,
    SETTINGS,
    SLOTS,
    SPECIAL,
    Constant,
    Formula,
    Listing,
    Ranked,
    Running,
    Tally,
    Total,
    expand,
    inputs,
)
from ..series import Series

_CELLS = 4000


class Stages:
    def __init__(self, engine: Engine, table: str, series: Series) -> None:
        self.table, self.series, self.found = table, series, series.measured.measures
        self.ask = cache(lambda statement: engine.query(statement).rows)  # two kinds of bins can be the same
        self.known = {name: constant(series.settings[name], type_) for name, type_ in SETTINGS.items()}
        self.known |= slots_of(series)

    def run(self) -> None:
        special = self._spell(SPECIAL)
        removed = self.ask(f"DELETE FROM {self.table} WHERE {special} IS NOT NULL RETURNING {special}, n")
        self.series.measured.special.update(dict(removed))
        waiting = list(self.series.needs)
        while waiting:
            ready = {name: MEASURES[name] for name in waiting if inputs(name) <= self.known.keys()}
            constants = {name: one.value for name, one in ready.items() if isinstance(one, Constant)}
            named = {name: one for name, one in ready.items() if isinstance(one, Formula | Running)}
            if constants:
                self._learn(constants)
            elif named:
                for name, one in named.items():
                    self.known[name] = (
                        self._expand(one.value) if isinstance(one, Formula) else Raw(name, BIGINT)
                    )
            else:  # nothing more can be had without a scan, so each scan does all that it can
                self._fetch(list(ready))
            waiting = [name for name in waiting if name not in (constants or named or ready)]

    def _fetch(self, names: list[str]) -> None:
        totals: dict[str | None, dict[str, Total]] = {}
        for name in names:
            match measure := MEASURES[name]:
                case Total():
                    totals.setdefault(measure.running if isinstance(measure, Ranked) else None, {})[name] = (
                        measure
                    )
                case Tally(key, weight):
                    selected = f"{self._spell(key)}, {self._spell(f'sum({weight})')}"
                    self.found[name] = dict(self.ask(f"SELECT {selected} FROM {self.table} GROUP BY 1"))
                case Listing(size, most, where):
                    order = ", ".join([*(f"{self._spell(key)} DESC" for key in most), self.series.slot])
                    self.found[name] = self.ask(
                        f"SELECT {self.series.slot}, n FROM {self.table} WHERE {self._spell(where)}"
                        f" ORDER BY {order} LIMIT {self.series.settings[size]}"
                    )
        for running, group in totals.items():
            shares = {total.share for total in group.values() if isinstance(total, Ranked)}
            source = self._around(running, sorted(shares)) if running else self.table
            self._learn({name: total.value for name, total in group.items()}, f" FROM {source}")

    def _learn(self, templates: dict[str, str], source: str = "") -> None:
        values = {name: self._expand(template) for name, template in templates.items()}
        selected = ", ".join(f'{render(value, "duckdb")} AS "{name}"' for name, value in values.items())
        for name, answer in zip(values, self.ask(f"SELECT {selected}{source}")[0], strict=True):
            self.found[name] = answer
            self.known[name] = constant(answer, values[name].type)

    def _around(self, name: str, shares: list[float]) -> str:
        """The values near the wanted ranks, with their running count. A histogram spares sorting the rest."""
        running = MEASURES[name]
        assert isinstance(running, Running)
        key, low, high = (f"({self._spell(part)})" for part in (running.key, running.low, running.high))
        cell = f"coalesce(TRY_CAST(({key} - {low}) * ({_CELLS} / ({high} - {low})) AS SMALLINT), 0)"
        ranks = (round(share * (self.found["size"] - 1)) for share in shares)
        is_wanted = " OR ".join(f"{rank} BETWEEN earlier - 1 AND earlier + held" for rank in ranks)
        order = f"{key}, {self.series.slot} ROWS UNBOUNDED PRECEDING"
        return (
            f"(SELECT *, earlier + sum(n) OVER (PARTITION BY cell ORDER BY {order}) AS {name}\n"
            f"FROM {self.table} JOIN (\n"
            f"  SELECT {cell} AS cell, sum(n) AS held, sum(held) OVER (ORDER BY cell) - held AS earlier\n"
            f"  FROM {self.table} GROUP BY cell QUALIFY {is_wanted}\n"
            f") ON cell = {cell})"
        )

    def _expand(self, template: str) -> Expr:
        return expand(template, self.known.__getitem__)

    def _spell(self, template: str) -> str:
        return render(self._expand(template), "duckdb")


def slots_of(series: Series) -> dict[str, Expr]:
    """The columns of a table of counts, which holds only its series' own slot."""
    slots = {
        name: Raw(name, type_) if name == series.slot else constant(None, type_)
        for name, type_ in SLOTS.items()
    }
    return {**slots, "n": Raw("n", BIGINT)}


def constant(value: Any, type_: Type) -> Expr:
    """Not a Literal, for which each template would be translated anew."""
    return Raw(f"({render(literal(value, type_), 'duckdb')})", type_)
