"""Rows with typed columns and, where they have one, an order. Each method returns a new relation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..errors import SpecError
from ..names import as_names, claim_name, find_column
from .expression import Expr, Label, column, literal, render, sql
from .plan import PerEngine, Position, Query, SortKey, Source, Total, Window, new_parts
from .quoting import Dialect, TableName, quote_name
from .statement import render_query
from .types import BIGINT, BOOLEAN, UNKNOWN, Schema, Type, common_type

if TYPE_CHECKING:
    from ..engines.base import Engine

__all__ = ["ALL_ROWS", "Joined", "Relation", "SortKey"]

Columns = Mapping[str, Expr]
JoinKind = Literal["INNER", "LEFT", "RIGHT", "FULL"]

ALL_ROWS = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


class Joined(NamedTuple):
    """The joined rows, and each side's columns within them, to `select` from."""

    rows: Relation
    left: dict[str, Expr]
    right: dict[str, Expr]


@dataclass(frozen=True, eq=False)
class Relation:
    source: Source
    columns: Columns
    filters: tuple[Expr, ...] = ()
    order: Sequence[SortKey] = ()  # empty where rows have none, as in a remote table
    step: str = "rows"

    @classmethod
    def scan(cls, from_sql: str, schema: Schema, position: Sequence[str] = ()) -> Relation:
        """Rows of a FROM item. `position` is SQL for the numbers by which a plain scan of it is ordered."""
        order = tuple(SortKey(Position(text, BIGINT)) for text in position)
        source = Source(lambda _dialect, _inputs: from_sql, list(schema), scan_order=order)
        return cls(source, {name: column(name, type_) for name, type_ in schema.items()}, order=order)

    @classmethod
    def table(cls, name: TableName, schema: Schema) -> Relation:
        return cls.scan(name.sql, schema)

    @classmethod
    def values(cls, schema: Schema, rows: Sequence[Sequence[object]]) -> Relation:
        """A few rows of Python values, written into the SQL, in this order."""
        place = claim_name("row_order", {name.lower() for name in schema})
        names = ", ".join(map(quote_name, [*schema, place]))
        cells = [
            [*(literal(*cell) for cell in zip(row, schema.values(), strict=True)), literal(index, BIGINT)]
            for index, row in enumerate(rows or [[None] * len(schema)])
        ]

        def spell(dialect: Dialect, _inputs: Sequence[str]) -> str:
            listed = ", ".join(f"({', '.join(render(cell, dialect) for cell in row)})" for row in cells)
            return f"(VALUES {listed}) AS given({names})"

        columns = {name: column(name, type_) for name, type_ in schema.items()}
        given = cls(Source(spell, [*schema, place]), columns, order=(SortKey(column(place, BIGINT)),))
        return given if rows else given.where(literal(False))

    @property
    def schema(self) -> dict[str, Type]:
        return {name: value.type for name, value in self.columns.items()}

    def name_of(self, name: str) -> str:
        return find_column(name, self.columns)

    def __getitem__(self, name: str) -> Expr:
        return self.columns[self.name_of(name)]

    def sql(self, dialect: Dialect, *, ordered: bool = True) -> str:
        """One SELECT that stands alone."""
        return render_query(self._query(self.columns, ordered=ordered), dialect)

    def sql_for(self, engine: Engine, *, ordered: bool = True) -> str:
        """One SELECT to run right away. In DuckDB, whole-column values are fetched now and written in."""
        query = self._query(self.columns, ordered=ordered)
        return render_query(query, engine.dialect, lambda statement: engine.query(statement).rows[0])

    def new_parts(self, seen: set[object], dialect: Dialect) -> list[Query | Expr]:
        return new_parts(self._query(self.columns, ordered=True), seen, dialect)

    # Steps that keep the rows

    def named(self, step: str) -> Relation:
        """Name the SQL of what follows."""
        return replace(self, step=step)

    def select(self, columns: Columns) -> Relation:
        if not columns:
            raise SpecError("no columns would be left")
        if len({name.lower() for name in columns}) < len(columns):
            names = [name.lower() for name in columns]
            twice = next(name for name in columns if names.count(name.lower()) > 1)
            raise SpecError(f"two columns would be named {twice!r}", hint="SQL ignores the case of names.")
        for name, value in columns.items():
            value.label = value.label or Label(self.step, name, len(self.filters))
        return replace(self, columns=columns)

    def with_columns(self, columns: Columns, *, after: str | None = None) -> Relation:
        """Replace the columns that exist, in place, and add the others after `after` or at the end."""
        merged = {**self.columns, **columns}
        if after is None:
            return self.select(merged)
        names = list(self.columns)
        place = names.index(self.name_of(after)) + 1
        names[place:place] = [name for name in columns if name not in self.columns]
        return self.select({name: merged[name] for name in names})

    def drop(self, names: Iterable[str]) -> Relation:
        gone = set(map(self.name_of, names))
        return self.select({name: value for name, value in self.columns.items() if name not in gone})

    def where(self, condition: Expr) -> Relation:
        """Keep the rows for which it is true, and not those for which it is NULL."""
        if condition.type not in (BOOLEAN, UNKNOWN):
            raise SpecError(f"a filter must be true or false, not {condition.type}")
        condition.label = condition.label or Label(self.step, "keep", len(self.filters))
        return replace(self, filters=(*self.filters, condition))

    def sort(self, keys: Sequence[SortKey]) -> Relation:
        """Ties keep their order."""
        unique: dict[Expr, SortKey] = {}
        for key in (*keys, *self.order):
            unique.setdefault(key.value, key)
        return replace(self, order=tuple(unique.values()))

    def sort_by_names(self, names: Sequence[str]) -> Relation:
        """Each is a column's name, and may end in ` DESC`."""
        keys = []
        for text in as_names(names):
            name, _, way = text.rpartition(" ")
            is_plain = text in self.columns or way.upper() not in ("ASC", "DESC")
            keys.append(SortKey(self[text]) if is_plain else SortKey(self[name], way.upper() == "DESC"))
        return self.sort(keys) if keys else self

    # Values that depend on other rows. They see the rows that this relation has now.

    def required_order(self) -> Sequence[SortKey]:
        if not self.order:
            raise SpecError(
                "this depends on the order of rows, and a table has none",
                hint="Pass --order-by COLUMN (in a project, set order_by), or put a SORT step before it.",
            )
        return self.order

    def over(
        self,
        call: Expr,
        *,
        partition_by: Sequence[Expr] = (),
        order_by: Sequence[SortKey] = (),
        frame: str = "",
    ) -> Expr:
        """An aggregate or window function. `frame` is like `ROWS BETWEEN 2 PRECEDING AND CURRENT ROW`."""
        frame = re.sub(r"\b0 (?:PRECEDING|FOLLOWING)", "CURRENT ROW", frame)  # less for Trino to plan
        return Window(call, partition_by, order_by, frame, len(self.filters))

    def row_number(self, *, partition_by: Sequence[Expr] = ()) -> Expr:
        return self.over(sql("row_number()"), partition_by=partition_by, order_by=self.required_order())

    def total(self, aggregate: Expr) -> Expr:
        """Of the whole column. Trino doubles its stages per subquery, and DuckDB's windows are slow."""
        return PerEngine(
            aggregate.type, athena=self.over(aggregate), duckdb=Total(aggregate, len(self.filters))
        )

    def quantile(self, value: Expr, share: float) -> Expr:
        """Exact and interpolated, of the values that are not NULL."""
        number = sql("CAST(x AS double)", x=value)
        wanted = self.over(sql("greatest(count(x) - 1, 0) * share", x=number, share=float(share)))
        low, high = (f"nth_value(x, CAST({way}(h) AS bigint) + 1)" for way in ("floor", "ceil"))
        between = sql(
            f"{low} + ({high} - {low}) * (h - floor(h))",
            x=number,
            h=wanted,
        )
        picked = self.over(between, order_by=[SortKey(number)], frame=ALL_ROWS)
        exact = Total(sql("quantile(x, share)", x=number, share=float(share)), len(self.filters))
        return PerEngine(number.type, athena=picked, duckdb=exact)

    def most_frequent(self, value: Expr, tie: Expr | None = None) -> Expr:
        """The commonest value that is not NULL; of several, the smallest by `tie` and then by itself."""
        count = self.over(sql("count(x)", x=value), partition_by=[value])
        order = [SortKey(count, descending=True), *map(SortKey, filter(None, [tie, value]))]
        first = self.over(sql("first_value(x)", x=value), order_by=order)
        return PerEngine(value.type, athena=first, duckdb=Total(value, len(self.filters), tie))

    # Steps that make new rows

    def limit(self, count: int) -> Relation:
        columns, order = self._with_order_columns()
        query = replace(self._query(columns, ordered=True), limit=count)
        return self._over(query, list(self.columns), order)

    def group_by(self, keys: Columns, aggregates: Columns) -> Relation:
        """One row per group, in the order of the groups' first rows. Without keys, one row."""
        columns = dict(self.select({**keys, **aggregates}).columns)
        order = []
        if keys and self.order:
            first = claim_name("first_row", {name.lower() for name in columns})
            columns[first] = sql("min(x)", x=self._place())
            order = [(first, SortKey(columns[first]))]
        query = replace(self._query(columns, ordered=False), group_keys=len(keys))
        grouped = self._over(query, [*keys, *aggregates], order)
        return grouped if keys else replace(grouped, order=(SortKey(literal(1)),))

    def join(self, right: Relation, kind: JoinKind, on: Callable[[Columns, Columns], Expr]) -> Joined:
        """`on` gets each side's columns. Rows follow the left side's order, then the right side's."""
        taken: set[str] = set()
        queries, sides, orders = [], [], []
        for side in (self, right):
            columns, order = side._with_order_columns()
            unique = {name: claim_name(name, taken) for name in columns}
            queries.append(
                side._query({unique[name]: value for name, value in columns.items()}, ordered=False)
            )
            sides.append({name: column(unique[name], value.type) for name, value in side.columns.items()})
            orders.append([key._replace(value=column(unique[name], key.value.type)) for name, key in order])
        test = on(*sides)
        source = Source(
            lambda dialect, names: f"{names[0]} {kind} JOIN {names[1]} ON {render(test, dialect)}",
            list(taken),
            queries,
        )
        both = (*orders[0], *orders[1]) if orders[0] else ()
        return Joined(Relation(source, sides[0], order=both, step=self.step), *sides)

    def union(self, others: Sequence[Relation]) -> Relation:
        """All rows of each in turn. They have the same column names; types widen to a common one."""
        parts = [self, *others]
        schema = {name: common_type(part.columns[name].type for part in parts) for name in self.columns}
        is_ordered = all(part.order for part in parts)
        taken = {name.lower() for name in schema}
        order_names = [claim_name(name, taken) for name in ("part", "part_row")] * is_ordered
        queries = []
        for index, part in enumerate(parts):
            columns = {
                name: sql(f"CAST(x AS {type_.sql('athena')})", x=value)
                if (value := part.columns[name]).type != type_
                else value
                for name, type_ in schema.items()
            }
            if is_ordered:
                columns |= dict(zip(order_names, (literal(index, BIGINT), part._place()), strict=True))
            queries.append(part._query(columns, ordered=False))
        source = Source(
            lambda _, names: f"({' UNION ALL '.join(f'SELECT * FROM {name}' for name in names)}) AS united",
            list(taken),
            queries,
        )
        order = tuple(SortKey(column(name, BIGINT)) for name in order_names)
        return Relation(source, {n: column(n, t) for n, t in schema.items()}, order=order, step=self.step)

    def unnest(self, array: Expr) -> tuple[Relation, Expr, Expr]:
        """A row per item, with the item and its position from 1. An empty or NULL array gives no row."""
        columns, order = self._with_order_columns()
        taken = {name.lower() for name in columns}
        items, item, place = (claim_name(name, taken) for name in ("items", "item", "item_number"))
        items_sql, item_sql, place_sql = map(quote_name, (items, item, place))
        item_type = array.type.children[0]

        def spell(dialect: Dialect, names: Sequence[str]) -> str:
            if dialect == "duckdb":
                added = (
                    f"unnest({items_sql}) AS {item_sql}, generate_subscripts({items_sql}, 1) AS {place_sql}"
                )
                return f"(SELECT *, {added} FROM {names[0]}) AS unnested"
            # Trino spreads a row over columns, so a row is wrapped in another.
            wrapped = f"transform({items_sql}, x -> ROW(x))" if item_type.name == "row" else items_sql
            alias = f"unnested({item_sql}, {place_sql})"
            return f"{names[0]} CROSS JOIN UNNEST({wrapped}) WITH ORDINALITY AS {alias}"

        query = self._query({**columns, items: array}, ordered=False)
        rows = self._over(query, list(self.columns), order)
        number = column(place, BIGINT)
        rows = replace(
            rows,
            source=Source(spell, list(taken), [query]),
            order=(*rows.order, SortKey(number)) if order else (),
        )
        return rows, column(item, item_type), number

    def _place(self) -> Expr:
        """A bigint that rises with the order of rows."""
        first, *others = self.order
        return first.value if isinstance(first.value, Position) and not others else self.row_number()

    def _query(self, columns: Columns, *, ordered: bool) -> Query:
        return Query(self.source, columns, self.filters, self.order if ordered else (), name=self.step)

    def _with_order_columns(self) -> tuple[dict[str, Expr], list[tuple[str, SortKey]]]:
        taken = {name.lower() for name in self.columns}
        order = [(claim_name("row_order", taken), key) for key in self.order]
        return {**self.columns, **{name: key.value for name, key in order}}, order

    def _over(self, query: Query, shown: Sequence[str], order: Sequence[tuple[str, SortKey]]) -> Relation:
        columns = {name: column(name, value.type) for name, value in query.columns.items()}
        return Relation(
            Source(lambda _dialect, names: names[0], list(columns), [query]),
            {name: columns[name] for name in shown},
            order=tuple(key._replace(value=columns[name]) for name, key in order),
            step=self.step,
        )
