"""The values of one query on one engine: what each needs, how often it is used, and after which filters."""

import sys

from .expression import Apply, Expr, Label
from .plan import PerEngine, Total, Window
from .quoting import Dialect


class Node:
    __slots__ = (
        "args", "copies", "depth", "expr", "filters", "has_window", "is_delicate", "is_sealed",
        "is_volatile", "label", "level", "name", "read_after", "read_first", "size", "total_level", "uses",
    )  # fmt: skip

    def __init__(self, expr: Expr, label: Label) -> None:
        self.expr = expr
        self.label = expr.label or label
        self.args: list[Node] = []
        self.uses = 0
        self.filters = 0  # how many filters it must come after
        self.read_after = 0  # the same, for the last node that uses it
        self.read_first = sys.maxsize  # and for the first
        self.is_sealed = False  # used where no window or failure may stand inline

        # The layout sets these.
        self.level = 1  # the first SELECT that can compute it
        self.total_level = 0  # the last SELECT that holds a total which it needs
        self.name: str | None = None  # its SQL, once an earlier SELECT or a total holds it
        self.copies = 0  # of source columns, were it written out in full
        self.depth = self.size = 0  # of its inline text
        self.has_window = self.is_volatile = False  # within that text
        self.is_delicate = False  # that text can fail, or is volatile

    @property
    def can_fail(self) -> bool:
        return isinstance(self.expr, Apply) and self.expr.shape.can_fail


class Graph:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.nodes: list[Node] = []  # inputs first
        self._by_expr: dict[Expr, Node] = {}

    def add_root(self, expr: Expr, label: Label, read_after: int, *, is_sealed: bool) -> Node:
        """A value that the query itself reads, after that many of its filters."""
        root = self._visit(expr, label)
        root.uses += 1
        root.read_after = max(root.read_after, read_after)
        root.read_first = min(root.read_first, read_after)
        root.is_sealed |= is_sealed
        return root

    def resolve(self, expr: Expr) -> Expr:
        """This engine's way to compute it."""
        while isinstance(expr, PerEngine):
            expr.ways[self.dialect].label = expr.ways[self.dialect].label or expr.label
            expr = expr.ways[self.dialect]
        return expr

    def hold_back_failures(self) -> None:
        """A value that can fail must not see the rows that the filters before its step remove."""
        for node in reversed(self.nodes):
            first = node.filters if isinstance(node.expr, Window | Total) else node.read_first
            for arg in node.args:
                arg.read_first = min(arg.read_first, first)
        for node in self.nodes:
            own = min(node.label.filters, node.read_first) if node.can_fail else 0
            node.filters = max(node.filters, own, *(arg.filters for arg in node.args))
            for arg in node.args:
                arg.read_after = max(arg.read_after, node.filters)

    def _visit(self, root: Expr, label: Label) -> Node:
        """A loop, since a chain is as deep as a recipe is long."""
        root, known = self.resolve(root), self._by_expr
        pending: list[tuple[Expr, Label] | Node] = [(root, label)]
        while pending:
            item = pending.pop()
            if isinstance(item, Node):
                self._link(item)
            elif item[0] not in known:
                node = known[item[0]] = Node(*item)
                pending.append(node)
                pending += [(self.resolve(arg), node.label) for arg in reversed(node.expr.args)]
        return known[root]

    def _link(self, node: Node) -> None:
        expr = node.expr
        node.args = args = [self._by_expr[self.resolve(arg)] for arg in expr.args]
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
        self.nodes.append(node)
