"""A file that has day and month, or the marks in its numbers, the other way round.

Some of its cells then fail to convert. The others convert to wrong values, which nothing else would show.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..engines.base import Engine
from ..engines.totals import count_and_totals
from ..errors import Problem
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..wording import form_of
from .checks import Misfits
from .compiler import Cleaning
from .model import ColumnSpec

# Distinct cells that fit only the other way. Without other files to differ from, one or two may be slips.
_PROOF_AMONG_FILES, _PROOF_ALONE = 1, 3


def reversed_conventions(
    engine: Engine, cleaning: Cleaning, misfits: Sequence[Misfits], files: Iterable[tuple[str, Relation]]
) -> list[Problem]:
    """`files` has the name and rows of each, if the source is several."""
    pairs = [(found, other) for found in misfits if (other := _other_way(found.column))]

    def evidence(rows: Relation) -> list[tuple[int, bool, str | None, str | None]]:
        groups = [_evidence(replace(cleaning, source=rows), found.column, other) for found, other in pairs]
        return count_and_totals(engine, rows, groups)[1] if groups else []

    overall = evidence(cleaning.source)
    pairs, overall = (
        [pair for pair, seen in zip(pairs, overall, strict=True) if seen[0]],
        [s for s in overall if s[0]],
    )
    by_file = [(name, evidence(rows), _PROOF_AMONG_FILES) for name, rows in files] if pairs else []
    return [
        _problem(found, name, proof, misread)
        for name, answers, least in by_file or [("the source", overall, _PROOF_ALONE)]
        for (found, _), (proofs, fits_spec, proof, misread) in zip(pairs, answers, strict=True)
        if proofs >= least and not fits_spec and proof and misread
    ]


def _other_way(column: ColumnSpec) -> ColumnSpec | None:
    if column.type.is_number:
        return replace(column, decimal="." if column.decimal == "," else ",") if column.decimal else None
    swapped = tuple(
        "%d".join(part.replace("%d", "%m") for part in format_.split("%m"))
        for format_ in column.formats
        if "%d" in format_ and "%m" in format_
    )
    return replace(column, formats=swapped) if swapped else None


def _evidence(cleaning: Cleaning, column: ColumnSpec, other: ColumnSpec) -> list[Expr]:
    cell = cleaning.source[column.source]
    given = {"own": cleaning.attempt(column, cell)[1], "other": cleaning.attempt(other, cell)[1], "x": cell}
    proof = "IF(own IS NULL AND other IS NOT NULL, to_text(x))"
    templates = (
        f"count(DISTINCT {proof})",
        "bool_or(own IS NOT NULL AND other IS NULL)",
        f"min({proof})",
        "min(IF(own <> other, to_text(x)))",
    )
    return [sql(template, **given) for template in templates]


def _problem(found: Misfits, file: str, proof: str, misread: str) -> Problem:
    column = found.column
    what, key = ("its decimal marks", "decimal") if column.type.is_number else ("day and month", "format")
    if column.is_withheld:
        proof, misread = form_of(proof), form_of(misread)
    return Problem(
        f"{file} has {what} the other way round in {column.source!r}, in cells {found.such_as(proof)},"
        f" so those {found.such_as(misread)} would be misread",
        column.where,
        f"Mend the file, or read it in a view with a `{key}` of its own.",
    )
