"""Which cells of a source do not convert."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..engines.base import Engine
from ..engines.totals import count_and_totals, split_totals, totals_query
from ..errors import Problem, located
from ..names import claim_name
from ..sql.expression import Expr, literal, sql
from ..sql.expression import column as column_named
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from ..wording import form_of
from .compiler import Cleaning
from .model import ColumnSpec

_DECIMAL_COMMA = r"\A\s*[+-]?(?:[0-9]+|[0-9]{1,3}(?:[.\h][0-9]{3})+),[0-9]+\s*\z"


@dataclass(frozen=True)
class Misfits:
    """The cells of one column that are not empty and do not convert."""

    column: ColumnSpec
    count: int
    examples: list[str]
    decimal_comma: str | None  # one that a decimal comma would explain

    @property
    def summary(self) -> str:
        cells = "1 cell is" if self.count == 1 else f"{self.count:,} cells are"
        return f"{cells} not {self.column.type_name}, {self.such_as(*self.examples)}"

    def such_as(self, *texts: str) -> str:
        lead = "of the form" if self.column.is_withheld else "such as"
        return f"{lead} {', '.join(repr(text[:60]) for text in texts)}"

    @property
    def problem(self) -> Problem | None:
        """Why the view must not be built, if so."""
        column = self.column
        if self.decimal_comma and column.decimal is None:
            return Problem(
                f"the column {column.source!r} has decimal commas, {self.such_as(self.decimal_comma)}",
                column.where,
                'Set decimal: "," or else 1,250 would be read as 1250. If commas only group digits, set decimal: ".".',
            )
        if column.conversion_required:
            hint = "Mend the data or add a cleaning action."
            if column.type.is_temporal and re.match(r"\D*\d\d?\D", self.examples[0]):
                hint = 'Say how the dates are written, as in format: "%d/%m/%Y".'
            return Problem(
                f"the column {column.source!r} requires conversion, but {self.summary}", column.where, hint
            )
        return None


def find_misfits(engine: Engine, cleaning: Cleaning) -> tuple[int, list[Misfits]]:
    """Gives the number of rows, and the columns with cells that do not convert."""
    columns = checked_columns(cleaning)
    figures = [misfit_figures(cleaning, column, cleaning.source[column.source]) for column in columns]
    count, answers = count_and_totals(engine, cleaning.source, figures)
    return count, list(filter(None, map(misfits_from, columns, answers, strict=True)))


class Watched:
    """A spec's rows with the findings on each cell beside them, for a caller that wants both in one pass.

    Only for the built-in types, which give the default where a cell does not convert.
    """

    def __init__(self, cleaning: Cleaning) -> None:
        taken = {column.name.lower() for column in cleaning.columns}
        cells: dict[str, Expr] = {}
        self._columns = [column for column in cleaning.columns if column.type != VARCHAR]
        self._figures: list[list[Expr]] = []
        for column in cleaning.columns:
            converted, *findings = _findings(cleaning, column, cleaning.source[column.source])
            default = literal(column.default, column.type)
            cells[column.name] = (
                sql("coalesce(x, y)", x=converted, y=default) if column.default is not None else converted
            )
            if column.type != VARCHAR:
                names = [claim_name(f"finding_{len(taken)}", taken) for _ in findings]
                cells |= zip(names, findings, strict=True)
                self._figures.append(_figures(*(column_named(name, VARCHAR) for name in names)))
        self.rows = cleaning.source.select(cells)

    def question(self, table: str) -> str:
        """On those rows, under this name."""
        return totals_query(Relation.scan(table, self.rows.schema), self._figures).sql(
            "duckdb", ordered=False
        )

    def answer(self, values: Sequence[Any]) -> tuple[int, list[Misfits]]:
        """As `find_misfits` gives it."""
        count, answers = split_totals(values, self._figures)
        return count, list(filter(None, map(misfits_from, self._columns, answers, strict=True)))


def blame_action(engine: Engine, cleaning: Cleaning) -> None:
    """After a search has failed: fail again at the column whose actions are the cause, if they are."""
    find_misfits(engine, replace(cleaning, columns=[c for c in cleaning.columns if not c.actions]))
    for column in (column for column in cleaning.columns if column.actions):
        with located(column.where):
            find_misfits(engine, replace(cleaning, columns=[column]))


def misfits_from(column: ColumnSpec, figures: Sequence[Any]) -> Misfits | None:
    """From the values of `misfit_figures`."""
    wrong, comma, *examples = figures
    if not wrong or column.type == VARCHAR:
        return None
    if column.is_withheld:
        comma, examples = comma and form_of(comma), list(map(form_of, examples))
    return Misfits(column, wrong, list(dict.fromkeys(examples)), comma)


def checked_columns(cleaning: Cleaning) -> list[ColumnSpec]:
    """All but those that keep text as it is."""
    return [
        column
        for column in cleaning.columns
        if column.actions or {column.type, cleaning.source[column.source].type} != {VARCHAR}
    ]


def rejected_rows(cleaning: Cleaning, misfits: Sequence[Misfits]) -> Relation:
    """The source's rows that hold such a cell, with the reason."""
    reasons = [
        sql(
            "reason || text",
            reason=f"{column.source} is not {column.type_name}: ",
            text=_findings(cleaning, column, cleaning.source[column.source])[1],
        )
        for column in (found.column for found in misfits)
    ]
    reason = sql("concat_ws('; ', reasons)", reasons=reasons or [None])
    name = claim_name("reject_reason", {name.lower() for name in cleaning.source.columns})
    return cleaning.source.with_columns({name: reason}).where(sql("reason <> ''", reason=reason))


def misfit_figures(cleaning: Cleaning, column: ColumnSpec, cell: Expr) -> list[Expr]:
    """How many cells do not convert, one with a decimal comma, and two others."""
    return _figures(*_findings(cleaning, column, cell)[1:])


def _findings(cleaning: Cleaning, column: ColumnSpec, cell: Expr) -> tuple[Expr, Expr, Expr]:
    """What the cell converts to; its text if it does not; and that text again if it has a decimal comma."""
    cleaned, converted = cleaning.attempt(column, cell)
    template = "IF(y IS NULL, IF(NOT is_blank(x), coalesce(nullif(to_text(cell), ''), to_text(x))))"
    text, comma = sql(template, x=cleaned, y=converted, cell=cell), literal(None, VARCHAR)
    if column.type.is_number and column.decimal is None:
        template = "IF(text IS NOT NULL, IF(regexp_like(to_text(x), shape), text))"
        comma = sql(template, text=text, x=cleaned, shape=_DECIMAL_COMMA)
    return converted, text, comma


def _figures(text: Expr, comma: Expr) -> list[Expr]:
    return [sql("count(x)", x=text), sql("min(x)", x=comma), sql("min(x)", x=text), sql("max(x)", x=text)]
