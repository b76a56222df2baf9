"""Keeping a long chain of steps within Trino's stack.

Trino walks its first plan recursively. The weights below estimate that plan's nodes, from the table to the
result. On Trino 434, 100 chained SELECTs (600) are planned, and 120 (720) or 80 with a window each (720)
overflow. Athena's own limit is not published.
"""

import re
from dataclasses import replace

from .expression import Apply, Expr, sql
from .plan import PerEngine, Query, Window, inputs_first

SELECT_DEPTH = 6
COMFORTABLE_DEPTH = 560  # past it, fewer SELECTs are worth windows that take longer to plan
MOST_DEPTH = 670


def window_depth(window: Window) -> int:
    """Each function has a node and two projections, and each numbered end of its frame a check and a cast."""
    calls, pending = 0, [window.args[0]]
    while pending:
        if isinstance(part := pending.pop(), Apply) and part.is_aggregate:
            calls += sum(index < 0 for index, _ in part.shape.spellings["athena"].gaps)
            pending += part.args
    return calls * (3 + 2 * len(re.findall(r"\d+", window.frame)))


def with_filters_last(query: Query) -> Query:
    """The same rows, with the filters that stand between windows put off until the end.

    A window after a filter needs a SELECT of its own. Here it is partitioned by whether rows have passed
    instead, so it waits only for the values that it reads.
    """
    roots = [*query.filters, *query.columns.values(), *(key.value for key in query.order)]
    parts = inputs_first(roots, lambda part: part.args)
    early = min((part.filters for part in parts if isinstance(part, Window)), default=len(query.filters))
    moved: dict[Expr, Expr] = {}
    passed: list[Expr] = []  # by how many of the later filters, less one

    def has_passed(count: int) -> list[Expr]:
        while len(passed) < count - early:
            test = sql("coalesce(test, FALSE)", test=moved[query.filters[early + len(passed)]])
            passed.append(sql("a AND b", a=passed[-1], b=test) if passed else test)
            passed[-1].label = query.filters[early + len(passed) - 1].label
        return [passed[count - early - 1]] if count > early else []

    for part in parts:
        args = [moved[arg] for arg in part.args]
        if isinstance(part, Window):
            groups = [*has_passed(part.filters), *(moved[value] for value in part.partition_by)]
            order = [key._replace(value=moved[key.value]) for key in part.order_by]
            moved[part] = Window(args[0], groups, order, part.frame, early)
        elif isinstance(part, Apply):
            moved[part] = Apply(part.shape, part.type, args)
        else:
            moved[part] = args[0] if isinstance(part, PerEngine) else part
        moved[part].label = moved[part].label or part.label
    return replace(
        query,
        columns={name: moved[value] for name, value in query.columns.items()},
        filters=[*(moved[test] for test in query.filters[:early]), *has_passed(len(query.filters))],
        order=[key._replace(value=moved[key.value]) for key in query.order],
    )
