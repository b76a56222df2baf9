"""For Athena and Trino: a statement each for PII, for the columns, and across them. Each reads a column once.

The first two are split, by columns, only where they would pass Athena's limits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched
from typing import TYPE_CHECKING

from ...sql.athena_rules import in_fitting_parts
from ...sql.expression import Expr, Raw, render, sql
from ...sql.types import Schema, Type, array_of
from ..measured import Measured
from ..measures import SLOTS
from ..series import Series
from . import windowed
from .base import AcrossColumns, Plan, Signature

if TYPE_CHECKING:
    from ...entities.detection import Detector

_MOST_SERIES = 250  # Athena takes 254 items in an array


class RemotePlan(Plan):
    def signatures(self, detectors: Mapping[str, Detector]) -> dict[str, list[Signature]]:
        def statement(names: Sequence[str]) -> str:
            values = [self.searched(name) for name in names]
            slots = {type_: f"v{index}" for index, type_ in enumerate(dict.fromkeys(v.type for v in values))}
            places: dict[tuple[Detector, Type], list[str]] = defaultdict(
                list
            )  # most columns share a detector
            for place, (name, value) in enumerate(zip(names, values, strict=True)):
                places[detectors[name], value.type].append(str(place))
            branches = ""
            for (detector, type_), at in places.items():
                signature = render(detector.signature(Raw(slots[type_], type_)), "athena")
                branches += f"\n  WHEN series IN ({', '.join(at)}) THEN {signature}"
            counts = self._counts(values, {name: type_ for type_, name in slots.items()})
            is_present = " OR ".join(f"{name} IS NOT NULL" for name in slots.values())
            return (
                "SELECT series, signature, sum(n), count(*)\n"
                f"FROM (SELECT series, n, CASE{branches} END AS signature\n"
                f"FROM ({counts}) AS counts\nWHERE {is_present})\nGROUP BY series, signature"
            )

        found: dict[str, list[Signature]] = {name: [] for name in detectors}
        for names, text in _batches(list(detectors), statement):
            for place, signature, rows, values in self.engine.query(text).rows:
                found[names[place]].append((signature, rows, values))
        return found

    def measure(self, series: Sequence[Series]) -> None:
        def statement(part: Sequence[Series]) -> str:
            batch = _with_lengths(part)
            return windowed.statement(self._counts([one.value for one in batch], SLOTS), batch)

        for part, text in _batches(series, statement):
            windowed.take(self.engine.query(text), _with_lengths(part))

    def across(
        self, correlated: Sequence[str], duplicates_in: Sequence[str], known: Mapping[str, Measured]
    ) -> AcrossColumns:
        keys = {f"c{index}": self.rows.columns[name] for index, name in enumerate(duplicates_in)}
        numbers = {f"x{index}": self.finite(name, known.get(name)) for index, name in enumerate(correlated)}
        source = f"({self.select(keys | numbers or {'c': sql('1')})}) AS source"
        copy = f"row_number() OVER (PARTITION BY {_as_row(list(keys))})" if keys else "NULL"
        totals = "count(*), count_if(copy > 1)"
        if len(numbers) < 2:
            text = f"SELECT {totals}\nFROM (SELECT {copy} AS copy FROM {source})"
        else:  # as rows, since the pairs of a thousand columns do not fit into a statement
            arrays = " || ".join(f"ARRAY[{', '.join(part)}]" for part in batched(numbers, _MOST_SERIES))
            text = (
                f"SELECT {totals}, i - 1, j - 1, corr(x, y)\n"
                f"FROM (SELECT {copy} AS copy, {arrays} AS numbers FROM {source})\n"
                "CROSS JOIN UNNEST(numbers) WITH ORDINALITY AS one(x, i)\n"
                "CROSS JOIN UNNEST(numbers) WITH ORDINALITY AS other(y, j)\nWHERE i < j\nGROUP BY i, j"
            )
        found = self.engine.query(text).rows
        rows, duplicates, *_ = found[0] if found else (0, 0)
        correlations = {(row[2], row[3]): row[4] for row in found if len(row) > 2}
        return AcrossColumns(rows, duplicates if keys else None, correlations)

    def _counts(self, values: Sequence[Expr], slots: Schema) -> str:
        """Each value is unnested from its place in the array of its type."""
        source = self.select({f"s{place}": value for place, value in enumerate(values)})
        arrays = []
        for type_ in slots.values():
            items = (f"s{place}" if value.type == type_ else "NULL" for place, value in enumerate(values))
            arrays.append(f"CAST(ARRAY[{', '.join(items)}] AS {array_of(type_).sql('athena')})")
        names = ", ".join(slots)
        return (
            f"SELECT place - 1 AS series, {names}, count(*) AS n\nFROM ({source}) AS source\n"
            f"CROSS JOIN UNNEST({', '.join(arrays)}) WITH ORDINALITY AS cells({names}, place)\n"
            f"GROUP BY place, {names}"
        )


def _with_lengths(series: Sequence[Series]) -> list[Series]:
    return [each for one in series for each in (one, one.lengths) if each]


def _batches[Item](
    columns: Sequence[Item], statement: Callable[[Sequence[Item]], str]
) -> Iterator[tuple[Sequence[Item], str]]:
    """Columns, which make up to two series each, in parts whose statements fit."""
    for part in batched(columns, _MOST_SERIES // 2):
        yield from in_fitting_parts(part, statement)


def _as_row(names: list[str]) -> str:
    """Keys in groups, as Trino cannot compile a comparison of hundreds at once."""
    return ", ".join(
        names if len(names) <= 50 else (f"ROW({', '.join(part)})" for part in batched(names, 50))
    )
