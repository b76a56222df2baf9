"""The cells in which two results differ, where neither has an order."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

Row = tuple[Any, ...]

_TOLERANCE = 1e-9  # engines add doubles in different orders
_MOST_COMPARED = 300  # rows, when looking for the one that is most alike


class Difference(NamedTuple):
    """The two rows most alike, and the columns in which they differ. A row that one side lacks is None."""

    local: dict[str, Any] | None
    remote: dict[str, Any] | None
    columns: list[str]


def differences(names: Sequence[str], local: Sequence[Row], remote: Sequence[Row]) -> list[Difference]:
    alike: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(remote, key=repr):
        alike[_outline(row)].append(row)
    unpaired = []
    for row in sorted(local, key=repr):
        others = alike[_outline(row)]
        twin = next((index for index, other in enumerate(others) if same(row, other)), None)
        if twin is None:
            unpaired.append(row)
        else:
            del others[twin]
    left_over = sorted((row for rows in alike.values() for row in rows), key=repr)

    def named(row: Row) -> dict[str, Any]:
        return dict(zip(names, row, strict=True))

    def differing(one: Row, other: Row) -> list[str]:
        return [name for name, a, b in zip(names, one, other, strict=True) if not same(a, b)]

    found = []
    for row in unpaired:
        choices = [(differing(row, other), index) for index, other in enumerate(left_over[:_MOST_COMPARED])]
        if choices:
            columns, index = min(choices, key=lambda choice: len(choice[0]))
            found.append(Difference(named(row), named(left_over.pop(index)), columns))
        else:
            found.append(Difference(named(row), None, []))
    return found + [Difference(None, named(row), []) for row in left_over]


def same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        close = math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2)
        return close or (math.isnan(one) and math.isnan(other))
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same, one, other, strict=True))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    return bool(one == other)


def _outline(row: Row) -> str:
    """Equal for rows that are the same: it leaves out the cells that need not be exactly equal."""
    return repr([cell for cell in row if not isinstance(cell, float | list | tuple | dict)])
