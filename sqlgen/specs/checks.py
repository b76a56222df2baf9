"""Which cells of a source do not convert."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..engines.base import Engine
from ..engines.totals import count_and_totals
from ..errors import Problem, located
from ..names import claim_name
from ..sql.expression import Expr, literal, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from .compiler import Cleaning
from .model import ColumnSpec

_SEARCHED = 20  # for examples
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
        return f"{cells} not {self.column.type_name}, such as {', '.join(repr(text[:60]) for text in self.examples)}"

    @property
    def problem(self) -> Problem | None:
        """Why the view must not be built, if so."""
        column = self.column
        if self.decimal_comma and column.decimal is None:
            return Problem(
                f"the column {column.source!r} has decimal commas, such as {self.decimal_comma!r}",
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


def find_misfits(
    engine: Engine, cleaning: Cleaning, *, nulls: Mapping[str, int] | None = None
) -> tuple[int, list[Misfits]]:
    """Gives the number of rows, and the columns with cells that do not convert.

    A caller that has converted all rows gives `nulls`: how many came out NULL, per column of the view.
    """
    defaulted = {column.name for column in cleaning.columns if column.default is not None}
    known = {name: count for name, count in (nulls or {}).items() if name not in defaulted}
    columns = [column for column in checked_columns(cleaning) if known.get(column.name) != 0]
    figures = [misfit_figures(cleaning, c, cleaning.source[c.source], known.get(c.name)) for c in columns]
    count, answers = count_and_totals(engine, cleaning.source, figures)
    found = []
    for column, answer in zip(columns, answers, strict=True):
        if misfits := misfits_from(column, answer):
            if column.name in known:
                misfits = replace(misfits, examples=_first_misfits(engine, cleaning, column))
            found.append(misfits)
    return count, found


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
            text=_misfit(cleaning, column, cleaning.source[column.source])[1],
        )
        for column in (found.column for found in misfits)
    ]
    reason = sql("concat_ws('; ', reasons)", reasons=reasons or [None])
    name = claim_name("reject_reason", {name.lower() for name in cleaning.source.columns})
    return cleaning.source.with_columns({name: reason}).where(sql("reason <> ''", reason=reason))


def _misfit(cleaning: Cleaning, column: ColumnSpec, cell: Expr) -> tuple[Expr, Expr]:
    """The cell after its actions, and its text if it does not convert."""
    cleaned, converted = cleaning.attempt(column, cell)
    text = "IF(y IS NULL, IF(NOT is_blank(x), coalesce(nullif(to_text(cell), ''), to_text(x))))"
    return cleaned, sql(text, x=cleaned, y=converted, cell=cell)


def misfit_figures(
    cleaning: Cleaning, column: ColumnSpec, cell: Expr, nulls: int | None = None
) -> list[Expr]:
    """How many cells do not convert, one with a decimal comma, and two others unless `nulls` is known."""
    cleaned, text = _misfit(cleaning, column, cell)
    comma = literal(None)
    if column.type.is_number and column.decimal is None:
        shown = "min(IF(strpos(x, ',') > 0, IF(regexp_like(x, shape), text)))"
        comma = sql(shown, text=text, x=sql("to_text(x)", x=cleaned), shape=_DECIMAL_COMMA)
    if nulls is not None:
        return [sql("n - count_if(is_blank(x))", x=cleaned, n=nulls), comma, literal(None), literal(None)]
    return [sql("count(x)", x=text), comma, sql("min(x)", x=text), sql("max(x)", x=text)]


def _first_misfits(engine: Engine, cleaning: Cleaning, column: ColumnSpec) -> list[str]:
    _, text = _misfit(cleaning, column, cleaning.source[column.source])
    first = cleaning.source.select({"text": text}).where(sql("x IS NOT NULL", x=text))
    texts = sorted(text for (text,) in engine.query(f"{first.sql_for(engine)} LIMIT {_SEARCHED}").rows)
    return list(dict.fromkeys([texts[0], texts[-1]]))
