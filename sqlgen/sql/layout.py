"""The one place that decides when a new SELECT starts.

Expressions are written inline wherever that is right and does not repeat much. The rest are named in an
earlier SELECT, at the first level where their inputs exist, so that independent steps share a level.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter

from ..names import claim_name
from .expression import Apply, Expr, Literal, Raw, Shape, Spelling, render
from .graph import Graph, Node
from .plan import Lookup, Position, Total, Window
from .quoting import quote_name
from .terms import Binding, hole
from .types import UNKNOWN

_LONGEST_REPEATED = 48
_LONGEST_REPEATED_IF_SQUEEZED = 400
_DEEPEST_INLINE = 12
# DuckDB moves a filter down by pasting in the expressions that it names, so a chain of steps that each use
# their input twice doubles it with every step. Past this many copies, a value is fenced off.
_MOST_COPIES = 32

_SAME = Spelling.of(hole(0, UNKNOWN).athena)
_ALIAS = Shape({"athena": _SAME, "duckdb": _SAME}, Binding.ANY)


def always_named(value: Expr) -> Expr:
    """The same value, which will get a name of its own."""
    return value if isinstance(value, Position) else Apply(_ALIAS, value.type, [value])


class Layout:
    """What each SELECT of a query holds. Levels count from 1, which reads the source."""

    def __init__(
        self, graph: Graph, filters: Sequence[Node], taken: Iterable[str], *, is_squeezed: bool
    ) -> None:
        self.named: dict[int, list[Node]] = defaultdict(list)
        self.conditions: dict[int, list[Node]] = defaultdict(list)
        self.totals: dict[int, list[Node]] = defaultdict(list)
        self._dialect = graph.dialect
        self._taken = {name.lower() for name in taken}
        self._longest_repeated = _LONGEST_REPEATED_IF_SQUEEZED if is_squeezed else _LONGEST_REPEATED
        self._filter_level = 1
        self._window_level = 0
        self._first_window_level = 1 + any(isinstance(node.expr, Position) for node in graph.nodes)
        graph.hold_back_failures()
        self._place_all(graph.nodes, filters)

    def last_level(self, needed: Iterable[Node]) -> int:
        return max([self._filter_level, *map(_ready, needed)])

    def is_fenced(self, node: Node) -> bool:
        return self._dialect == "duckdb" and node.name is not None and node.copies > _MOST_COPIES

    def spare_name(self, stem: str) -> str:
        return claim_name(f"{stem}_", self._taken)

    def _place_all(self, nodes: Sequence[Node], filters: Sequence[Node]) -> None:
        placed, filters_before = 0, attrgetter("filters")
        for count, group in groupby(sorted(nodes, key=filters_before), filters_before):
            for test in filters[placed:count]:
                self._place_filter(test)
            placed = count
            for node in group:
                self._place(node)
        for test in filters[placed:]:
            self._place_filter(test)

    def _place_filter(self, test: Node) -> None:
        self._filter_level = max(self._filter_level, self._window_level + 1, _ready(test))
        self.conditions[self._filter_level].append(test)

    def _place(self, node: Node) -> None:
        expr = node.expr
        if isinstance(expr, Position):
            self._name(node)
        if isinstance(expr, Raw | Literal):
            node.size = len(render(expr, self._dialect))
            node.copies = isinstance(expr, Raw)
            return
        for arg in node.args:
            node.level = max(node.level, _ready(arg))
            node.total_level = max(node.total_level, arg.total_level)
            if arg.name is None:
                node.depth = max(node.depth, arg.depth + 1)
                node.has_window |= arg.has_window
                node.is_delicate |= arg.is_delicate
                node.is_volatile |= arg.is_volatile
        if isinstance(expr, Apply):
            self._place_call(node, expr.shape)
        else:
            node.level = max(node.level, self._filter_level, self._first_window_level)
            node.size, node.copies = self._longest_repeated + 1, 1
            node.has_window = isinstance(expr, Window)
        if isinstance(expr, Total):  # it is joined to the rows of its level, so the next total comes later
            node.level = node.total_level = max(node.level, node.total_level + 1)
        if node.has_window or isinstance(expr, Total):
            self._window_level = max(self._window_level, node.level)
        if self._needs_name(node):
            self._name(node)

    def _place_call(self, node: Node, shape: Shape) -> None:
        spelling = shape.spellings[self._dialect]
        written = [node.args[index] for index, _ in spelling.gaps if index >= 0]
        node.size = sum(map(len, spelling.texts)) + sum(arg.size for arg in written)
        node.copies = sum(1 if self.is_fenced(arg) else arg.copies for arg in written)
        node.is_volatile |= shape.is_volatile
        node.is_delicate |= shape.can_fail or node.is_volatile
        if shape.can_fail and node.filters:
            node.level = max(node.level, self._filter_level)

    def _needs_name(self, node: Node) -> bool:
        expr = node.expr
        if expr.is_aggregate:
            return False
        return (
            isinstance(expr, Total | Lookup)
            or (isinstance(expr, Apply) and expr.shape is _ALIAS)
            or (node.uses > 1 and (node.size > self._longest_repeated or node.is_volatile))
            or node.depth >= _DEEPEST_INLINE
            or (node.is_sealed and (node.has_window or node.is_delicate))
            or (node.has_window and node.read_after > node.filters)
        )

    def _name(self, node: Node) -> None:
        stem = "row" if isinstance(node.expr, Position) else node.label.column[:40].rstrip("_")
        name = self.spare_name(stem)
        node.name, node.size = quote_name(name), len(name)
        (self.totals if isinstance(node.expr, Total) else self.named)[node.level].append(node)


def _ready(node: Node) -> int:
    """The first level that can read the node."""
    return node.level + (node.name is not None and not isinstance(node.expr, Total))
