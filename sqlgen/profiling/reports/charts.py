"""The chart that suits a column."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from ..result import ColumnProfile
from ..statistics import Figures
from .wording import cell, figure

_SHOWN_VALUES = 6
_MOST_STEPS = 100


class Bar(NamedTuple):
    label: str
    rows: int
    size: float  # as a percentage of the longest


class Chart(NamedTuple):
    is_histogram: bool
    caption: str
    bars: list[Bar]
    ends: tuple[str, str] = ("", "")
    remark: str = ""


def chart(column: ColumnProfile, rows: int) -> Chart | None:
    """Bars of values where a few of them tell the story, and otherwise a histogram."""
    figures = column.figures
    common = [(entry["value"], entry["count"]) for entry in figures.get("mostCommonValues", ())]
    distinct, buckets = figures.get("distinctValuesCount", rows), figures.get("valueDistribution")
    is_all_numbers = (
        column.kind == "number"
        and len(common) == distinct
        and not any(isinstance(value, str) for value, _ in common)
    )
    if common and distinct <= _SHOWN_VALUES:
        return _values("Values", sorted(common) if is_all_numbers else common)
    if common and (not buckets or (column.kind == "string" and (distinct < rows / 2 or len(buckets) == 1))):
        return _values("Most common values", common[:_SHOWN_VALUES])
    if not buckets:
        return None
    edges = [figure(bucket["bucket"][0]) for bucket in buckets]
    labels = [*(f"{low} to under {high}" for low, high in pairwise(edges)), f"{edges[-1]} and up"]
    counts = [(label, bucket["count"]) for label, bucket in zip(labels, buckets, strict=True)]
    return Chart(
        True,
        {"string": "Rows by length", "temporal": "Rows over time"}.get(column.kind, "Rows by value"),
        _bars((is_all_numbers and _steps(sorted(common))) or counts),
        (edges[0], figure(figures["max"]) if "max" in figures else labels[-1]),
        _middle(figures),
    )


def _values(caption: str, counts: list[tuple[Any, int]]) -> Chart:
    return Chart(False, caption, _bars([(cell(value), rows) for value, rows in counts]))


def _steps(counts: list[tuple[float, int]]) -> list[tuple[str, int]]:
    """A bar for each value, if they lie on a grid. Bins that hold one step or two would draw a comb."""
    low, high = counts[0][0], counts[-1][0]
    step = min(later[0] - earlier[0] for earlier, later in pairwise(counts))
    if not step or (high - low) / step >= _MOST_STEPS:
        return []
    places = [(value - low) / step for value, _ in counts]
    if not all(math.isclose(place, round(place), abs_tol=1e-6) for place in places):
        return []
    found = {round(place): rows for place, (_, rows) in zip(places, counts, strict=True)}
    return [(figure(low + place * step), found.get(place, 0)) for place in range(max(found) + 1)]


def _middle(figures: Figures) -> str:
    """Where one far value squeezes the others into a bar, this still says where they are."""
    if "percentile5" not in figures:
        return ""
    return f"90% from {figure(figures['percentile5'])} to {figure(figures['percentile95'])}"


def _bars(counts: list[tuple[str, int]]) -> list[Bar]:
    most = max(rows for _, rows in counts)
    return [Bar(label, rows, round(100 * rows / most, 1)) for label, rows in counts]
