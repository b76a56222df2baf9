"""Faster plans for a statement that DuckDB runs right away. Other statements keep to what SQL promises."""

from collections.abc import Sequence

from .expression import Apply, Raw
from .graph import Graph, Node
from .plan import Position, Query, Total, Window, inputs_first

# From this many columns that no window reads, a join costs less than carrying them through the windows' sorts.
_FEWEST_BYSTANDERS = 10


def can_fetch_totals(graph: Graph) -> bool:
    """Totals that are fetched first become constants, and the rows then stream through in order."""
    return not any(
        (isinstance(node.expr, Apply) and node.expr.shape.is_volatile)
        or (isinstance(node.expr, Total) and node.expr.type.children)
        for node in graph.nodes
    )


def passes_for(kind: type[Total | Window], graph: Graph) -> int:
    """How often the rows must be read for these: again after each filter, and for each that needs another."""
    rounds: dict[Node, int] = {}
    for node in graph.nodes:
        rounds[node] = max((rounds[arg] for arg in node.args), default=0) + isinstance(node.expr, kind)
    return len({(node.filters, rounds[node]) for node in graph.nodes if isinstance(node.expr, kind)})


def keeps_scan_order(query: Query, windows: Sequence[Window]) -> bool:
    """A window over all rows gives them in its own order (PhysicalWindow::SourceOrder). A partition does not."""
    return query.order is query.source.scan_order and all(
        not window.partition_by and list(window.order_by) == list(query.order) for window in windows
    )


def keys_to_join_windows(query: Query, graph: Graph) -> list[Node]:
    """The rows' positions, if the windows are best computed on their own few columns and joined back by them."""
    scan_order = [key.value for key in query.source.scan_order]
    keys = [node for node in graph.nodes if isinstance(node.expr, Position) and node.expr.is_stored]
    if not keys or {key.expr for key in keys} != set(scan_order) or passes_for(Window, graph) != 1:
        return []
    read = set(
        inputs_first([node for node in graph.nodes if isinstance(node.expr, Window)], lambda node: node.args)
    )
    bystanders = sum(isinstance(node.expr, Raw) and node not in read for node in graph.nodes)
    return keys if bystanders >= _FEWEST_BYSTANDERS else []
