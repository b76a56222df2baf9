"""A file that has day and month, or the marks in its numbers, the other way round.

Some of its cells then fail to convert. The others convert to wrong values, which nothing else would show.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..engines.base import Engine
from ..engines.totals import count_and_totals
from ..errors import Problem
from ..names import folded_name
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..wording import form_of
from .checks import Misfits
from .compiler import Cleaning
from .model import ColumnSpec

# Of the cells that fit only the other way. Without other files to differ from, one or two may be slips.
_FEWEST_AMONG_FILES, _FEWEST_ALONE = 1, 3


class _Evidence(NamedTuple):
    only_other: int  # distinct cells that fit only the other way
    only_own: int
    example: str | None  # of the first kind
    misread: str | None  # a cell that fits both ways, with different values


def reversed_conventions(
    engine: Engine, cleaning: Cleaning, misfits: Sequence[Misfits], files: Iterable[tuple[str, Relation]]
) -> list[Problem]:
    """`files` has the name and text columns of each, if the source is several."""

    def weigh(rows: Relation, columns: Sequence[Misfits]) -> list[tuple[Misfits, _Evidence]]:
        groups = [_tallies(replace(cleaning, source=rows), found.column) for found in columns]
        answers = count_and_totals(engine, rows, groups)[1] if groups else []
        return [(found, _Evidence(*answer)) for found, answer in zip(columns, answers, strict=True)]

    overall = weigh(cleaning.source, [found for found in misfits if _other_way(found.column)])
    suspects = [found for found, seen in overall if seen.only_other]
    problems = [
        _problem(found, "the source", seen) for found, seen in overall if _proves(seen, _FEWEST_ALONE)
    ]
    in_files = [
        _problem(found, name, seen)
        for name, rows in (files if suspects else ())
        for found, seen in weigh(rows, [s for s in suspects if _has_column(rows, s.column.source)])
        if _proves(seen, _FEWEST_AMONG_FILES)
    ]
    return in_files or problems


def _proves(seen: _Evidence, fewest: int) -> bool:
    return seen.only_other >= max(fewest, seen.only_own + 1) and seen.misread is not None


def _has_column(rows: Relation, name: str) -> bool:
    return folded_name(name) in map(folded_name, rows.columns)


def _other_way(column: ColumnSpec) -> ColumnSpec | None:
    if column.type.is_number:
        return replace(column, decimal="." if column.decimal == "," else ",") if column.decimal else None
    swapped = tuple(
        "%d".join(part.replace("%d", "%m") for part in format_.split("%m"))
        for format_ in column.formats
        if "%d" in format_ and "%m" in format_
    )
    return replace(column, formats=swapped) if swapped else None


def _tallies(cleaning: Cleaning, column: ColumnSpec) -> list[Expr]:
    cell = cleaning.source[column.source]
    own, other = (cleaning.attempt(way, cell)[1] for way in (column, _other_way(column) or column))
    templates = (
        "count(DISTINCT IF(own IS NULL AND other IS NOT NULL, x))",
        "count(DISTINCT IF(own IS NOT NULL AND other IS NULL, x))",
        "min(IF(own IS NULL AND other IS NOT NULL, x))",
        "min(IF(own <> other, x))",
    )
    return [sql(template, own=own, other=other, x=sql("to_text(x)", x=cell)) for template in templates]


def _problem(found: Misfits, file: str, seen: _Evidence) -> Problem:
    column, example, misread = found.column, seen.example or "", seen.misread or ""
    what, key = ("its decimal marks", "decimal") if column.type.is_number else ("day and month", "format")
    if column.is_withheld:
        example, misread = form_of(example), form_of(misread)
    return Problem(
        f"{file} has {what} the other way round in {column.source!r}, in cells {found.such_as(example)},"
        f" so those {found.such_as(misread)} would be misread",
        column.where,
        f"Mend the file, or read it in a view with a `{key}` of its own.",
    )
