"""What a relation is made of. `relation` builds these, and `statement` turns them into SQL."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .expression import Apply, Expr, Raw
from .quoting import Dialect
from .types import Type

_STREAMING = re.compile(r"row_number\(\)|(?:lag|lead)\((?:, [0-9]{1,3})?\)")  # without its gaps


class SortKey(NamedTuple):
    value: Expr
    descending: bool = False
    nulls_first: bool = False

    @property
    def direction(self) -> str:
        """Both engines put NULLs last unless told otherwise."""
        return " DESC" * self.descending + " NULLS FIRST" * self.nulls_first


class Position(Raw):
    """A row's place in a scan. It is only valid directly on the scan."""

    __slots__ = ()

    @property
    def is_stored(self) -> bool:
        """The source knows it, as Parquet does. Otherwise one thread counts the rows as they pass."""
        return " OVER " not in self.text


class Window(Expr):
    """An aggregate over neighbouring rows, among those that passed the first `filters` filters."""

    __slots__ = ("filters", "frame", "order_by", "partition_by")

    def __init__(
        self, call: Expr, partition_by: Sequence[Expr], order_by: Sequence[SortKey], frame: str, filters: int
    ) -> None:
        super().__init__(call.type, (call, *partition_by, *(key.value for key in order_by)))
        self.partition_by = partition_by
        self.order_by = order_by
        self.frame = frame
        self.filters = filters

    def streams(self, scan_order: Sequence[SortKey]) -> bool:
        """Whether DuckDB can compute it as the rows of a scan pass, given an empty OVER."""
        call = self.args[0]
        if self.partition_by or self.frame or not scan_order or list(self.order_by) != list(scan_order):
            return False
        spelling = call.shape.spellings.get("duckdb") if isinstance(call, Apply) else None
        return spelling is not None and bool(_STREAMING.fullmatch("".join(spelling.texts)))


class Lookup(Window):
    """The `value` of the row whose `key` is this row's `wanted`, of which there is exactly one. It is a join."""

    __slots__ = ()

    def __init__(self, value: Expr, key: Expr, wanted: Expr, filters: int) -> None:
        super().__init__(value, (key, wanted), (), "", filters)


class Total(Expr):
    """One value for all rows, from a subquery: an aggregate, or else the most frequent value of `value`."""

    __slots__ = ("filters",)

    def __init__(self, value: Expr, filters: int, tie: Expr | None = None) -> None:
        super().__init__(value.type, (value, tie) if tie else (value,))
        self.filters = filters


class PerEngine(Expr):
    """One value, computed in a different way on each engine."""

    __slots__ = ("ways",)

    def __init__(self, type_: Type, *, athena: Expr, duckdb: Expr) -> None:
        super().__init__(type_, (athena,))  # either way shows what it is computed from
        self.ways: dict[Dialect, Expr] = {"athena": athena, "duckdb": duckdb}


@dataclass(frozen=True, eq=False)
class Source:
    """What follows FROM. `spell` gets the dialect and the names that `inputs` were given."""

    spell: Callable[[Dialect, Sequence[str]], str]
    names: Sequence[str]
    inputs: Sequence[Query] = ()
    scan_order: Sequence[SortKey] = ()  # the order in which a plain scan returns rows


@dataclass(frozen=True, eq=False)
class Query:
    source: Source
    columns: Mapping[str, Expr]
    filters: Sequence[Expr] = ()
    order: Sequence[SortKey] = ()
    group_keys: int | None = None  # how many leading columns are keys, if rows are grouped
    limit: int | None = None
    name: str = "rows"


def inputs_first[Part](roots: Sequence[Part], inputs_of: Callable[[Part], Sequence[Part]]) -> list[Part]:
    """A loop, since a chain is as deep as a recipe is long."""
    ordered: dict[Part, None] = {}
    pending = list(reversed(roots))
    while pending:
        if waiting := [part for part in inputs_of(pending[-1]) if part not in ordered]:
            pending += reversed(waiting)
        else:
            ordered[pending.pop()] = None
    return list(ordered)


def new_parts(query: Query, seen: set[object], dialect: Dialect) -> list[Query | Expr]:
    """All that a query is made of. Parts in `seen` are passed over, and the others join it."""
    found: list[Query | Expr] = []
    pending: list[Query | Expr] = [query]
    while pending:
        if (part := pending.pop()) in seen:
            continue
        seen.add(part)
        found.append(part)
        if isinstance(part, Query):
            pending += (*part.source.inputs, *part.columns.values(), *part.filters)
            pending += (key.value for key in part.order)
        else:
            pending += [part.ways[dialect]] if isinstance(part, PerEngine) else part.args
    return found


def athena_lacks(parts: Sequence[Query | Expr]) -> str | None:
    """Why Athena cannot compute one of these."""
    return next(filter(None, (part.shape.athena_lacks for part in parts if isinstance(part, Apply))), None)
