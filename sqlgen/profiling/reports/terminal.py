"""A profile as plain text, a line for each column."""

from collections.abc import Iterator
from itertools import batched

from rich.cells import cell_len, set_cell_size

from ...wording import counted, printable
from ..result import ColumnProfile, Profile
from .attention import topics
from .wording import cell, figure, percent, scope

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 20
_MOST_NOTES = 8
_WIDEST = 28


def summary(profile: Profile, width: int) -> str:
    title = f"{profile.name}: " * bool(profile.name)
    lines = [
        f"{title}{counted(profile.rows, 'row')}, {counted(len(profile.columns), 'column')}. {scope(profile)}.",
        "",
    ]
    lines += _table(profile, width)
    for topic in topics(profile):
        lines += ["", topic.title]
        for note in topic.notes[:_MOST_NOTES]:
            lines.append(f"  {' and '.join(note.columns)}{': ' * bool(note.columns)}{note.text}")
        if len(topic.notes) > _MOST_NOTES:
            lines.append(f"  and {len(topic.notes) - _MOST_NOTES} more")
    if profile.validation and profile.validation.passed:
        lines += ["", "All rules passed."]
    if profile.comparison:
        lines += ["", *profile.comparison.lines()]
    return "".join(printable(line) + "\n" for line in lines)


def _table(profile: Profile, width: int) -> Iterator[str]:
    rows = [["column", "type", "missing", "distinct", "shape", "values"]]
    for column in profile.columns:
        missing, distinct = (column.figures.get(key) for key in ("missingValuesCount", "distinctValuesCount"))
        row = [
            column.name,
            str(column.type),
            percent(missing / profile.rows) if missing else "" if missing is None else "0",
            "" if distinct is None else f"{distinct:,}",
            _shape(column),
            _values(column, profile.rows),
        ]
        rows.append(list(map(printable, row)))
    sizes = [min(_WIDEST, max(cell_len(row[place]) for row in rows)) for place in range(5)]
    for row in rows:
        row[2:4] = (row[place].rjust(sizes[place]) for place in (2, 3))
        line = "  ".join([*(_fitted(text, size) for text, size in zip(row, sizes, strict=False)), row[-1]])
        yield _fitted(line, width).rstrip()


def _fitted(text: str, size: int) -> str:
    return set_cell_size(text, size - 1) + "…" if cell_len(text) > size else set_cell_size(text, size)


def _shape(column: ColumnProfile) -> str:
    key = "valueDistribution" if column.kind in ("number", "temporal") else "mostCommonValues"
    counts = [entry["count"] for entry in column.figures.get(key, ())]
    if key == "valueDistribution" and len(counts) > _MOST_BARS:
        step = -(-len(counts) // _MOST_BARS)
        counts = list(map(sum, batched(counts, step)))
    return "".join(_BARS[round(n / max(counts) * 7)] if n else " " for n in counts[:_MOST_BARS])


def _values(column: ColumnProfile, rows: int) -> str:
    figures = column.figures
    if column.entity_types and not figures:
        return f"withheld: {', '.join(column.entity_types)}"
    if column.kind in ("number", "temporal") and "min" in figures and "max" in figures:
        middle = "".join(f", {key} {figure(figures[key])}" for key in ("median", "mean") if key in figures)
        return f"{figure(figures['min'])} to {figure(figures['max'])}{middle}"
    common = figures.get("mostCommonValues", [])[:3]
    return ", ".join(f"{cell(entry['value'])} ({percent(entry['count'] / rows)})" for entry in common)
