"""Writing a query as one statement: a SELECT for each level of its layout, chained in a WITH clause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import SpecError
from ..names import claim_name, plain_name
from .depth import COMFORTABLE_DEPTH, MOST_DEPTH, SELECT_DEPTH, window_depth, with_filters_last
from .expression import Apply, Label, Literal, literal, render
from .graph import Graph, Node
from .layout import Layout, always_named
from .plan import Lookup, Query, Total, Window, inputs_first
from .quoting import Dialect, quote_name
from .shortcuts import can_fetch_totals, keeps_scan_order, keys_to_join_windows, passes_for
from .terms import Binding
from .types import UNKNOWN, VARCHAR

Fetch = Callable[[str], Sequence[Any]]  # runs a query of one row
Lines = list[str]

# Each total, and windows computed apart, read the rows again.
# A few such reads beat keeping all the rows, but they multiply.
_MOST_REREADS = 3
_MOST_FETCHES = 12
# DuckDB moves no filter past a volatile expression. This one changes nothing.
_FENCE = "coalesce({}, CASE WHEN random() < 0 THEN NULL END)"


def render_query(query: Query, dialect: Dialect, fetch: Fetch | None = None) -> str:
    text, depth = _Statement(dialect, fetch).write(query)
    if dialect == "athena" and depth > COMFORTABLE_DEPTH:
        squeezed, squeezed_depth = _Statement(dialect, fetch, is_squeezed=True).write(query)
        if squeezed_depth < depth:
            text, depth = squeezed, squeezed_depth
        if depth > MOST_DEPTH:
            raise SpecError(
                f"the steps build on each other too deeply for Athena: {depth / MOST_DEPTH:.0%} of the limit",
                hint="Split them in two, and store the first part's result as a table.",
            )
    return text


@dataclass
class _Statement:
    dialect: Dialect
    fetch: Fetch | None
    is_squeezed: bool = False  # into as few SELECTs as may be, though it reads less well
    parts: list[tuple[str, Lines]] = field(default_factory=list)
    names: dict[Query, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    in_scan_order: set[str] = field(default_factory=set)  # parts whose order storing them could lose
    rereads: int = 0
    fetches: int = 0
    is_volatile: bool = False

    def write(self, query: Query) -> tuple[str, int]:
        """The SQL, and the depth of Trino's plan for it."""
        depths: dict[Query, int] = {}
        for part in inputs_first([query], lambda part: part.source.inputs):
            selects = _Selects(with_filters_last(part) if self.is_squeezed else part, self)
            lines = selects.write()
            depths[part] = selects.depth + max((depths[below] for below in part.source.inputs), default=0)
            if part is not query:
                self.names[part] = self.add(part.name, lines)
        return self.with_clause() + "\n".join(lines), depths[query]

    def add(self, step: str, lines: Lines) -> str:
        # The prefix keeps a name from hiding a table, or from being a keyword.
        name = claim_name("step_" + plain_name(step)[:60], self.taken)
        self.parts.append((name, lines))
        return name

    def with_clause(self) -> str:
        are_reread = 0 < self.rereads <= _MOST_REREADS and not self.is_volatile
        parts = []
        for name, lines in self.parts:
            hint = "NOT MATERIALIZED " * (are_reread or name in self.in_scan_order)
            parts.append(f"{name} AS {hint}(\n  " + "\n  ".join(lines) + "\n)")
        return "WITH " + ",\n".join(parts) + "\n" if self.parts else ""


class _Selects:
    """The SELECTs of one query."""

    def __init__(self, query: Query, statement: _Statement) -> None:
        self.query, self.statement, self.dialect = query, statement, statement.dialect
        self.graph = graph = Graph(self.dialect)
        filters = [
            graph.add_root(test, Label(query.name, "filter"), index, is_sealed=True)
            for index, test in enumerate(query.filters)
        ]
        is_grouped = query.group_keys is not None
        self.outputs = {
            name: graph.add_root(value, Label(query.name, name), len(filters), is_sealed=is_grouped)
            for name, value in query.columns.items()
        }
        self.fetch = self._fetch_if_worthwhile()
        windows = [node.expr for node in graph.nodes if isinstance(node.expr, Window)]
        self.join_keys = keys_to_join_windows(query, graph) if self.fetch else []
        # No window needs the rows sorted.
        self.streams = bool(self.fetch) and all(window.streams(query.source.scan_order) for window in windows)
        if self.join_keys:
            for node in graph.nodes:
                node.is_sealed |= isinstance(node.expr, Window)  # so that it gets a name
        self.keys = [] if self._keeps_scan_order(windows) else self._sort_keys()
        self.layout = Layout(
            graph, filters, (*query.source.names, *query.columns), is_squeezed=statement.is_squeezed
        )
        statement.is_volatile |= any(node.is_volatile for node in graph.nodes)
        self.depth = SELECT_DEPTH + (sum(map(window_depth, windows)) if self.dialect == "athena" else 0)

    def write(self) -> Lines:
        """The last SELECT. Those before it join the statement."""
        query, layout = self.query, self.layout
        last = layout.last_level(
            [*self.outputs.values(), *(key for key, _ in self.keys if isinstance(key, Node))]
        )
        source = query.source.spell(
            self.dialect, [self.statement.names[part] for part in query.source.inputs]
        )
        for level in range(1, last):
            rows = self._rows(level, source)
            columns = self._columns(level, rows)
            if columns or len(rows) > 1:
                step = (layout.named[level] or layout.conditions[level] or layout.totals[level])[0].label.step
                self.depth += SELECT_DEPTH + bool(layout.conditions[level])
                source = self.statement.add(step, _select(["*", *columns], rows))
                if self.streams and self.join_keys:
                    self.statement.in_scan_order.add(source)

        rows = self._rows(last, source)
        if query.group_keys:
            rows.append("GROUP BY " + ", ".join(map(str, range(1, query.group_keys + 1))))
        if keys := [f"{key.name if isinstance(key, Node) else key}{way}" for key, way in self.keys]:
            rows.append("ORDER BY " + ", ".join(keys))
        if query.limit is not None:
            rows.append(f"LIMIT {query.limit}")
        return _select([self._output(name, node) for name, node in self.outputs.items()], rows)

    def _keeps_scan_order(self, windows: Sequence[Window]) -> bool:
        """A join would shuffle the rows."""
        if self.fetch:
            return not self.join_keys and keeps_scan_order(self.query, windows)
        is_plain = not any(isinstance(node.expr, Window | Total) for node in self.graph.nodes)
        return is_plain and self.query.order is self.query.source.scan_order

    def _fetch_if_worthwhile(self) -> Fetch | None:
        statement = self.statement
        if statement.fetch is None or statement.is_volatile or not can_fetch_totals(self.graph):
            return None
        statement.fetches += passes_for(Total, self.graph)
        return statement.fetch if statement.fetches <= _MOST_FETCHES else None

    def _columns(self, level: int, rows: Lines) -> list[str]:
        """What a level adds. Lookups, and windows that are computed apart, are joined to `rows` instead."""
        named = self.layout.named[level]
        lookups = [node for node in named if isinstance(node.expr, Lookup)]
        apart = [node for node in named if isinstance(node.expr, Window) and self.join_keys]
        joins = [self._join_lookup(node, rows) for node in lookups]
        if apart:
            joins.append(self._join_windows(apart, rows))
        rows[1:1] = joins
        self.statement.rereads += len(joins)
        return [self._definition(node) for node in named if node not in apart and node not in lookups]

    def _join_windows(self, windows: list[Node], rows: Lines) -> str:
        keys = ", ".join(str(key.name) for key in self.join_keys)
        name = self.statement.add(
            windows[0].label.step, _select([keys, *map(self._definition, windows)], rows)
        )
        self.streams = False  # the join shuffles the rows for any later windows
        return f"JOIN {name} USING ({keys})"

    def _join_lookup(self, lookup: Node, rows: Lines) -> str:
        value, key, wanted = (self._spell(arg)[0] for arg in lookup.args)
        alias = quote_name(self.layout.spare_name("key"))
        columns = [f"{key} AS {alias}", f"{value} AS {lookup.name}"]
        return f"JOIN {self.statement.add(lookup.label.step, _select(columns, rows))} ON {alias} = {wanted}"

    def _sort_keys(self) -> list[tuple[Node | str, str]]:
        """A key is an output's name, or gets a name of its own: in ORDER BY, outputs hide sources."""
        shown = {node.expr: quote_name(name) for name, node in self.outputs.items()}
        keys: list[tuple[Node | str, str]] = []
        for key in self.query.order:
            value = self.graph.resolve(key.value)
            if value in shown:
                keys.append((shown[value], key.direction))
            elif not isinstance(value, Literal):
                alias = always_named(value)
                alias.label = Label(value.label.step if value.label else "rows", "sort_key")
                keys.append((self.graph.add_root(alias, alias.label, 0, is_sealed=True), key.direction))
        return keys

    def _definition(self, node: Node) -> str:
        text = self._inline(node)[0]
        return f"{_FENCE.format(text) if self.layout.is_fenced(node) else text} AS {node.name}"

    def _output(self, name: str, node: Node) -> str:
        text, alias = self._spell(node)[0], quote_name(name)
        if node.expr.type == UNKNOWN:
            text = f"CAST({text} AS {VARCHAR.sql(self.dialect)})"
        return text if text == alias else f"{text} AS {alias}"

    def _spell(self, node: Node, over: str = "") -> tuple[str, int]:
        """The SQL of a value, and how tightly it binds."""
        return (node.name, Binding.ATOM) if node.name else self._inline(node, over)

    def _inline(self, node: Node, over: str = "") -> tuple[str, int]:
        expr = node.expr
        if isinstance(expr, Window):
            call, *values = node.args
            return self._inline(call, f" OVER ({'' if self.streams else self._window_clause(expr, values)})")
        if isinstance(expr, Apply):
            spelling = expr.shape.spellings[self.dialect]
            return spelling.fill([self._spell(arg, over) for arg in node.args], over), expr.shape.binding
        return render(expr, self.dialect), expr.term.binding if isinstance(expr, Literal) else Binding.ATOM

    def _window_clause(self, window: Window, values: Sequence[Node]) -> str:
        texts, count = [self._spell(value)[0] for value in values], len(window.partition_by)
        keys = [text + key.direction for text, key in zip(texts[count:], window.order_by, strict=True)]
        clauses = {"PARTITION BY": texts[:count], "ORDER BY": keys}
        parts = [f"{keyword} {', '.join(items)}" for keyword, items in clauses.items() if items]
        return " ".join(filter(None, [*parts, window.frame]))

    def _rows(self, level: int, source: str) -> Lines:
        """FROM and WHERE for a level, with its totals fetched or joined."""
        tests = [
            text if binding >= Binding.AND else f"({text})"
            for text, binding in map(self._spell, self.layout.conditions[level])
        ]
        where = [f"{'  AND' if index else 'WHERE'} {test}" for index, test in enumerate(tests)]
        joins = []
        for nodes, lines in self._total_queries(self.layout.totals[level], [f"FROM {source}", *where]):
            if self.fetch:
                values = self.fetch(self.statement.with_clause() + "\n".join(lines))
                for node, value in zip(nodes, values, strict=True):
                    node.name = f"({render(literal(value, node.expr.type), self.dialect)})"
            else:
                joins.append("CROSS JOIN " + self.statement.add(nodes[0].label.step + "_totals", lines))
        self.statement.rereads += len(joins)
        return [f"FROM {source}", *joins, *where]

    def _total_queries(self, totals: list[Node], rows: Lines) -> Iterator[tuple[list[Node], Lines]]:
        """One query for all the aggregates, and one for each most frequent value."""
        if aggregates := [node for node in totals if node.args[0].expr.is_aggregate]:
            yield aggregates, _select([f"{self._spell(n.args[0])[0]} AS {n.name}" for n in aggregates], rows)
        for node in totals:
            if not node.args[0].expr.is_aggregate:
                names = ["value", "tie"][: len(node.args)]
                columns = [
                    f"{self._spell(arg)[0]} AS {name}" for arg, name in zip(node.args, names, strict=True)
                ]
                ranking = f"GROUP BY {', '.join(names)} ORDER BY count(*) DESC, {', '.join(reversed(names))} LIMIT 1"
                lines = [
                    "SELECT (SELECT value FROM (",
                    *(f"  {line}" for line in _select(columns, rows)),
                    f") WHERE value IS NOT NULL {ranking}) AS {node.name}",
                ]
                yield [node], lines


def _select(columns: list[str], rows: Lines) -> Lines:
    if columns == ["*"]:
        return ["SELECT *", *rows]
    return ["SELECT", *(f"  {column}," for column in columns[:-1]), f"  {columns[-1]}", *rows]
