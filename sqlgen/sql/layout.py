"""The one place that decides when a new SELECT starts.

Expressions are written inline wherever that is right and does not repeat much. The rest are named in an
earlier SELECT, at the first level where their inputs exist, so that independent steps share a level.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ..errors import SpecError
from ..names import claim_name, plain_name
from .depth import COMFORTABLE_DEPTH, MOST_DEPTH, SELECT_DEPTH, window_depth, with_filters_last
from .expression import Apply, Expr, Label, Literal, Raw, Shape, Spelling, literal, spell_node
from .plan import PerEngine, Position, Query, Total, Window, inputs_first
from .quoting import Dialect, quote_name
from .terms import Binding, hole
from .types import UNKNOWN, VARCHAR

Fetch = Callable[[str], Sequence[Any]]  # runs a query of one row

_LONGEST_REPEATED = 48
_LONGEST_REPEATED_IF_SQUEEZED = 400
_DEEPEST_INLINE = 12
# Each total reads the rows again. A few such reads beat keeping all the rows, but they multiply.
_MOST_REREADS = 3
_MOST_FETCHES = 12
# DuckDB moves a filter down by pasting in the expressions that it names, so a chain of steps that each use
# their input twice doubles it with every step. It stops at a volatile expression; this one changes nothing.
_MOST_COPIES = 32
_FENCE = "coalesce({}, CASE WHEN random() < 0 THEN NULL END)"

_SAME = Spelling.of(hole(0, UNKNOWN).athena)
_ALIAS = Shape({"athena": _SAME, "duckdb": _SAME}, Binding.ANY)


def render_query(query: Query, dialect: Dialect, fetch: Fetch | None = None) -> str:
    text, depth = _render(query, _Statement(dialect, fetch))
    if dialect == "athena" and depth > COMFORTABLE_DEPTH:
        squeezed, squeezed_depth = _render(query, _Statement(dialect, fetch, is_squeezed=True))
        if squeezed_depth < depth:
            text, depth = squeezed, squeezed_depth
        if depth > MOST_DEPTH:
            raise SpecError(
                f"the steps build on each other too deeply for Athena: {depth / MOST_DEPTH:.0%} of the limit",
                hint="Split them in two, and store the first part's result as a table.",
            )
    return text


def _render(query: Query, statement: "_Statement") -> tuple[str, int]:
    depths: dict[Query, int] = {}
    for part in inputs_first([query], lambda part: part.source.inputs):
        levels = _Levels(with_filters_last(part) if statement.is_squeezed else part, statement)
        lines = levels.select()
        depths[part] = levels.depth + max((depths[below] for below in part.source.inputs), default=0)
        if part is not query:
            statement.names[part] = statement.add(part.name, lines)
    return statement.with_clause() + "\n".join(lines), depths[query]


@dataclass
class _Statement:
    dialect: Dialect
    fetch: Fetch | None
    is_squeezed: bool = False  # into as few SELECTs as may be, though it reads less well
    parts: list[tuple[str, list[str]]] = field(default_factory=list)
    names: dict[Query, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    rereads: int = 0
    fetches: int = 0
    is_volatile: bool = False

    def add(self, step: str, lines: list[str]) -> str:
        # The prefix keeps a name from hiding a table, or from being a keyword.
        name = claim_name("step_" + plain_name(step)[:60], self.taken)
        self.parts.append((name, lines))
        return name

    def with_clause(self) -> str:
        reread = "NOT MATERIALIZED " * (0 < self.rereads <= _MOST_REREADS and not self.is_volatile)
        parts = (f"{name} AS {reread}(\n  " + "\n  ".join(lines) + "\n)" for name, lines in self.parts)
        return "WITH " + ",\n".join(parts) + "\n" if self.parts else ""


class _Node:
    __slots__ = (
        "args", "copies", "depth", "expr", "filters", "has_window", "is_delicate", "is_sealed",
        "is_volatile", "label", "level", "name", "read_after", "read_first", "size", "total_level", "uses",
    )  # fmt: skip

    def __init__(self, expr: Expr, label: Label) -> None:
        self.expr = expr
        self.label = expr.label or label
        self.args: list[_Node] = []
        self.uses = 0
        self.copies = 0  # of source columns, were it written out in full
        self.filters = 0  # how many filters its windows come after
        self.read_after = 0  # the same, for the last node that uses it
        self.read_first = sys.maxsize  # and for the first
        self.is_sealed = False  # used where no window or failure may stand inline
        self.level = 1  # the first SELECT that can compute it
        self.name: str | None = None  # its SQL, once an earlier SELECT or a total holds it
        self.depth = self.size = self.total_level = 0
        self.has_window = self.is_delicate = self.is_volatile = False


class _Levels:
    """The SELECTs of one query."""

    def __init__(self, query: Query, statement: _Statement) -> None:
        self.query = query
        self.statement = statement
        self.dialect = statement.dialect
        self.nodes: dict[Expr, _Node] = {}
        self.ordered: list[_Node] = []
        self.taken = {name.lower() for name in (*query.source.names, *query.columns)}
        self.named: dict[int, list[_Node]] = defaultdict(list)
        self.conditions: dict[int, list[_Node]] = defaultdict(list)
        self.totals: dict[int, list[_Node]] = defaultdict(list)
        self.fetch: Fetch | None = None
        self.streams = False  # no window needs the rows sorted
        self.filter_level = 1
        self.window_level = 0
        self.longest_repeated = _LONGEST_REPEATED_IF_SQUEEZED if statement.is_squeezed else _LONGEST_REPEATED
        self.depth = SELECT_DEPTH  # in Trino's plan

    def select(self) -> list[str]:
        query, end = self.query, len(self.query.filters)
        is_grouped = query.group_keys is not None
        filters = [
            self._root(test, "filter", index, is_sealed=True) for index, test in enumerate(query.filters)
        ]
        outputs = {
            name: self._root(value, name, end, is_sealed=is_grouped) for name, value in query.columns.items()
        }
        self.fetch = self._fetch_if_worthwhile()
        windows = [node.expr for node in self.ordered if isinstance(node.expr, Window)]
        self.streams = bool(self.fetch) and all(part.streams(query.source.scan_order) for part in windows)
        keys = [] if self._keeps_scan_order() else self._sort_keys(outputs)
        self._hold_back_failures()
        self._assign_levels(filters)

        needed = [*outputs.values(), *(key for key, _ in keys if isinstance(key, _Node))]
        last = max([self.filter_level, *map(self._ready, needed)])
        source = query.source.spell(
            self.dialect, [self.statement.names[part] for part in query.source.inputs]
        )
        for level in range(1, last):
            rows = self._rows(level, source)
            columns = [f"{self._definition(node)} AS {node.name}" for node in self.named[level]]
            if columns or len(rows) > 1:
                step = (self.named[level] or self.conditions[level] or self.totals[level])[0].label.step
                self.depth += SELECT_DEPTH + bool(self.conditions[level])
                source = self.statement.add(step, _select(["*", *columns], rows))

        rows = self._rows(last, source)
        if query.group_keys:
            rows.append("GROUP BY " + ", ".join(map(str, range(1, query.group_keys + 1))))
        if keys:
            rows.append(
                "ORDER BY " + ", ".join(f"{k.name if isinstance(k, _Node) else k}{way}" for k, way in keys)
            )
        if query.limit is not None:
            rows.append(f"LIMIT {query.limit}")
        return _select([self._output(name, node) for name, node in outputs.items()], rows)

    def _root(self, expr: Expr, name: str, read_after: int, *, is_sealed: bool) -> _Node:
        root = self._visit(expr, Label(self.query.name, name))
        root.uses += 1
        root.read_after = max(root.read_after, read_after)
        root.read_first = min(root.read_first, read_after)
        root.is_sealed |= is_sealed
        return root

    def _resolve(self, expr: Expr) -> Expr:
        while isinstance(expr, PerEngine):
            expr.ways[self.dialect].label = expr.ways[self.dialect].label or expr.label
            expr = expr.ways[self.dialect]
        return expr

    def _visit(self, root: Expr, label: Label) -> _Node:
        """Add what `root` needs to `ordered`, inputs first."""
        root, nodes = self._resolve(root), self.nodes
        pending: list[tuple[Expr, Label] | _Node] = [(root, label)]
        while pending:
            item = pending.pop()
            if isinstance(item, _Node):
                self._link(item)
            elif item[0] not in nodes:
                node = nodes[item[0]] = _Node(*item)
                pending.append(node)
                pending += [(self._resolve(arg), node.label) for arg in reversed(node.expr.args)]
        return nodes[root]

    def _link(self, node: _Node) -> None:
        expr = node.expr
        node.args = args = [self.nodes[self._resolve(arg)] for arg in expr.args]
        if isinstance(expr, Apply):
            used = [args[index] for index, _ in expr.shape.spelling(self.dialect).gaps if index >= 0]
            seals = expr.is_aggregate or expr.shape.is_guarded
        else:
            used, seals = args, True
            node.filters = getattr(expr, "filters", 0)
        for arg in args:
            node.filters = max(node.filters, arg.filters)
        for arg in used:
            arg.uses += 1
            arg.is_sealed |= seals
        self.ordered.append(node)

    def _keeps_scan_order(self) -> bool:
        """A join or a partition would shuffle the rows.

        A window over all rows gives them in its own order (PhysicalWindow::SourceOrder). SQL does not promise
        that, so only a statement for the DuckDB at hand relies on it.
        """
        order = self.query.order
        if order is not self.query.source.scan_order:
            return False
        parts = [node.expr for node in self.ordered if isinstance(node.expr, Window | Total)]
        if not self.fetch:
            return not parts
        windows = (part for part in parts if isinstance(part, Window))
        return all(not window.partition_by and list(window.order_by) == list(order) for window in windows)

    def _fetch_if_worthwhile(self) -> Fetch | None:
        """Totals that are fetched first become constants, and the rows then stream through in order."""
        if self.statement.fetch is None or self.statement.is_volatile:
            return None
        rounds: dict[_Node, int] = {}
        for node in self.ordered:
            if isinstance(node.expr, Apply) and node.expr.shape.is_volatile:
                return None
            if isinstance(node.expr, Total) and node.expr.type.children:
                return None
            rounds[node] = max((rounds[arg] for arg in node.args), default=0) + isinstance(node.expr, Total)
        queries = {(node.filters, rounds[node]) for node in self.ordered if isinstance(node.expr, Total)}
        self.statement.fetches += len(queries)
        return self.statement.fetch if self.statement.fetches <= _MOST_FETCHES else None

    def _sort_keys(self, outputs: dict[str, _Node]) -> list[tuple[_Node | str, str]]:
        """A key is an output's name, or gets a name of its own: in ORDER BY, outputs hide sources."""
        shown = {node.expr: quote_name(name) for name, node in outputs.items()}
        keys: list[tuple[_Node | str, str]] = []
        for key in self.query.order:
            value = self._resolve(key.value)
            if value in shown:
                keys.append((shown[value], key.direction))
            elif not isinstance(value, Literal):
                alias = value if isinstance(value, Position) else Apply(_ALIAS, value.type, [value])
                alias.label = Label(value.label.step if value.label else "rows", "sort_key")
                keys.append((self._root(alias, "sort_key", 0, is_sealed=True), key.direction))
        return keys

    def _hold_back_failures(self) -> None:
        """A value that can fail must not see the rows that the filters before its step remove."""
        for node in reversed(self.ordered):
            first = node.filters if isinstance(node.expr, Window | Total) else node.read_first
            for arg in node.args:
                arg.read_first = min(arg.read_first, first)
        for node in self.ordered:
            own = min(node.label.filters, node.read_first) if _can_fail(node) else 0
            node.filters = max(node.filters, own, *(arg.filters for arg in node.args))
            for arg in node.args:
                arg.read_after = max(arg.read_after, node.filters)

    def _assign_levels(self, filters: list[_Node]) -> None:
        first_window_level = 1 + any(isinstance(node.expr, Position) for node in self.ordered)
        placed = 0
        for count, nodes in groupby(sorted(self.ordered, key=_filters_before), _filters_before):
            for test in filters[placed:count]:
                self._place_filter(test)
            placed = count
            for node in nodes:
                self._place(node, first_window_level)
        for test in filters[placed:]:
            self._place_filter(test)

    def _place_filter(self, test: _Node) -> None:
        self.filter_level = max(self.filter_level, self.window_level + 1, self._ready(test))
        self.conditions[self.filter_level].append(test)

    def _ready(self, node: _Node) -> int:
        """The first level that can read the node."""
        return node.level + (node.name is not None and not isinstance(node.expr, Total))

    def _place(self, node: _Node, first_window_level: int) -> None:
        expr = node.expr
        if isinstance(expr, Position):
            self._name(node)
        if isinstance(expr, Raw | Literal):
            node.size = len(spell_node(expr, self.dialect, _no_args)[0])
            node.copies = isinstance(expr, Raw)
            return
        for arg in node.args:
            node.level = max(node.level, self._ready(arg))
            node.total_level = max(node.total_level, arg.total_level)
            if arg.name is None:
                node.depth = max(node.depth, arg.depth + 1)
                node.has_window |= arg.has_window
                node.is_delicate |= arg.is_delicate
                node.is_volatile |= arg.is_volatile
        if isinstance(expr, Apply):
            spelling = expr.shape.spellings[self.dialect]
            node.size = sum(map(len, spelling.texts)) + sum(
                node.args[i].size for i, _ in spelling.gaps if i >= 0
            )
            node.copies = sum(self._copies(node.args[i]) for i, _ in spelling.gaps if i >= 0)
            node.is_volatile |= expr.shape.is_volatile
            node.is_delicate |= expr.shape.can_fail or node.is_volatile
            if expr.shape.can_fail and node.filters:
                node.level = max(node.level, self.filter_level)
            self.statement.is_volatile |= node.is_volatile
        else:
            node.level = max(node.level, self.filter_level, first_window_level)
            node.size, node.has_window = self.longest_repeated + 1, isinstance(expr, Window)
            if isinstance(expr, Window) and self.dialect == "athena":
                self.depth += window_depth(expr)
            node.copies = 1
        if isinstance(expr, Total):  # it is joined to the rows of its level, so the next total comes later
            node.level = node.total_level = max(node.level, node.total_level + 1)
        if node.has_window or isinstance(expr, Total):
            self.window_level = max(self.window_level, node.level)
        if self._needs_name(node):
            self._name(node)

    def _needs_name(self, node: _Node) -> bool:
        expr = node.expr
        if expr.is_aggregate:
            return False
        return (
            isinstance(expr, Total)
            or (isinstance(expr, Apply) and expr.shape is _ALIAS)
            or (node.uses > 1 and (node.size > self.longest_repeated or node.is_volatile))
            or node.depth >= _DEEPEST_INLINE
            or (node.is_sealed and (node.has_window or node.is_delicate))
            or (node.has_window and node.read_after > node.filters)
        )

    def _name(self, node: _Node) -> None:
        stem = "row" if isinstance(node.expr, Position) else node.label.column[:40].rstrip("_")
        name = claim_name(f"{stem}_", self.taken)
        node.name, node.size = quote_name(name), len(name)
        (self.totals if isinstance(node.expr, Total) else self.named)[node.level].append(node)

    def _is_fenced(self, node: _Node) -> bool:
        return self.dialect == "duckdb" and node.name is not None and node.copies > _MOST_COPIES

    def _copies(self, node: _Node) -> int:
        return 1 if self._is_fenced(node) else node.copies

    def _definition(self, node: _Node) -> str:
        text = self._inline(node)[0]
        return _FENCE.format(text) if self._is_fenced(node) else text

    def _spell(self, node: _Node, over: str = "") -> tuple[str, int]:
        return (node.name, Binding.ATOM) if node.name else self._inline(node, over)

    def _inline(self, node: _Node, over: str = "") -> tuple[str, int]:
        expr = node.expr
        if isinstance(expr, Window):
            call, *values = node.args
            if self.streams:
                return self._inline(call, " OVER ()")
            texts = [self._spell(value)[0] for value in values]
            groups, keys = texts[: len(expr.partition_by)], texts[len(expr.partition_by) :]
            clauses = [
                "PARTITION BY " + ", ".join(groups) if groups else "",
                "ORDER BY " + ", ".join(map(str.__add__, keys, (k.direction for k in expr.order_by)))
                if keys
                else "",
                expr.frame,
            ]
            return self._inline(call, f" OVER ({' '.join(filter(None, clauses))})")
        if isinstance(expr, Apply):
            spelling = expr.shape.spellings[self.dialect]
            return spelling.fill([self._spell(arg, over) for arg in node.args], over), expr.shape.binding
        return spell_node(expr, self.dialect, _no_args)

    def _output(self, name: str, node: _Node) -> str:
        text, alias = self._spell(node)[0], quote_name(name)
        if node.expr.type == UNKNOWN:
            text = f"CAST({text} AS {VARCHAR.sql(self.dialect)})"
        return text if text == alias else f"{text} AS {alias}"

    def _rows(self, level: int, source: str) -> list[str]:
        """FROM and WHERE for a level, with its totals fetched or joined."""
        tests = [
            text if binding >= Binding.AND else f"({text})"
            for text, binding in map(self._spell, self.conditions[level])
        ]
        where = [f"{'  AND' if index else 'WHERE'} {test}" for index, test in enumerate(tests)]
        joins = []
        for nodes, lines in self._total_queries(self.totals[level], [f"FROM {source}", *where]):
            if self.fetch:
                values = self.fetch(self.statement.with_clause() + "\n".join(lines))
                for node, value in zip(nodes, values, strict=True):
                    node.name = (
                        "(" + spell_node(literal(value, node.expr.type), self.dialect, _no_args)[0] + ")"
                    )
            else:
                joins.append("CROSS JOIN " + self.statement.add(nodes[0].label.step + "_totals", lines))
        self.statement.rereads += len(joins)
        return [f"FROM {source}", *joins, *where]

    def _total_queries(self, totals: list[_Node], rows: list[str]) -> Iterator[tuple[list[_Node], list[str]]]:
        if aggregates := [node for node in totals if node.args[0].expr.is_aggregate]:
            yield aggregates, _select([f"{self._spell(n.args[0])[0]} AS {n.name}" for n in aggregates], rows)
        for node in totals:
            if not node.args[0].expr.is_aggregate:
                values = _select([f"{self._spell(node.args[0])[0]} AS value"], rows)
                ranking = ") WHERE value IS NOT NULL GROUP BY value ORDER BY count(*) DESC, value LIMIT 1"
                yield (
                    [node],
                    [
                        "SELECT (SELECT value FROM (",
                        *(f"  {line}" for line in values),
                        f"{ranking}) AS {node.name}",
                    ],
                )


def _can_fail(node: _Node) -> bool:
    return isinstance(node.expr, Apply) and node.expr.shape.can_fail


def _filters_before(node: _Node) -> int:
    return node.filters


def _no_args(_: Expr) -> tuple[str, int]:
    raise AssertionError("only a column or a constant is spelled this way")


def _select(columns: list[str], rows: list[str]) -> list[str]:
    if columns == ["*"]:
        return ["SELECT *", *rows]
    return ["SELECT", *(f"  {column}," for column in columns[:-1]), f"  {columns[-1]}", *rows]
