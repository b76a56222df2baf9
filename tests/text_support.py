"""Short ways to write a case over one column, `x`."""

import pytest
from recipe_support import Case, run_steps, step

from sqlgen.errors import SpecError


def changes(operation, cells, /, **parameters):
    """`cells` maps each cell to what it becomes in place. A null cell is added, and stays null."""
    given, expected = _sides(cells)
    return Case(step(operation, sourceColumn="x", **parameters), {"x": given}, {"x": expected})


def adds(operation, cells, /, **parameters):
    """The same for a new column, which sits right after its source."""
    given, expected = _sides(cells)
    return Case(
        step(operation, sourceColumn="x", targetColumn="new", **parameters),
        {"x": given, "last": [0] * len(given)},
        {"x": ..., "new": expected, "last": ...},
    )


def _sides(cells):
    pairs = list(cells.items()) if isinstance(cells, dict) else list(cells)
    if all(cell is not None for cell, _ in pairs):
        pairs.append((None, None))
    return [list(side) for side in zip(*pairs, strict=True)]


def refuses(engine, written, message):
    with pytest.raises(SpecError) as caught:
        run_steps(engine, [written], {"x": ["a"], "n": [1]})
    assert f"step 1 ({written.operation})" in str(caught.value)
    assert message in str(caught.value)
