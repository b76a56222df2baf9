"""Which cells of a source do not convert."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..engines.base import Engine
from ..errors import Problem
from ..names import claim_name
from ..sql.expression import Expr, sql
from ..sql.relation import Relation, SortKey
from ..sql.types import VARCHAR
from .compiler import Cleaning
from .model import ColumnSpec

_EXAMPLES = 3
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


def find_misfits(engine: Engine, cleaning: Cleaning) -> tuple[int, list[Misfits]]:
    """Converts every cell. Gives the number of rows, and the columns with cells that do not convert."""
    attempts = list(_attempts(cleaning))
    counts = [sql("count_if(bad)", bad=bad) for _, _, bad in attempts]
    # Any text is a string, but an action may still fail on it.
    cleaned = (column for column in cleaning.columns if column.type == VARCHAR and column.actions)
    texts = [sql("count(x)", x=cleaning.value(column, cleaning.source[column.source])) for column in cleaned]
    rows, *found = _aggregate(engine, cleaning.source, [sql("count(*)"), *counts, *texts])
    failing = [(attempt, count) for attempt, count in zip(attempts, found, strict=False) if count]
    return rows, [_describe(engine, cleaning, *attempt, count) for attempt, count in failing]


def rejected_rows(cleaning: Cleaning, misfits: Sequence[Misfits]) -> Relation:
    """The source's rows that hold such a cell, with the reason."""
    wanted = {found.column.name for found in misfits}
    reasons = [
        sql(
            "IF(bad, reason || to_text(x))",
            bad=bad,
            x=cleaning.source[column.source],
            reason=f"{column.source} is not {column.type_name}: ",
        )
        for column, _, bad in _attempts(cleaning)
        if column.name in wanted
    ]
    reason = sql("concat_ws('; ', reasons)", reasons=reasons or [None])
    name = claim_name("reject_reason", {name.lower() for name in cleaning.source.columns})
    return cleaning.source.with_columns({name: reason}).where(sql("reason <> ''", reason=reason))


def _attempts(cleaning: Cleaning) -> Iterator[tuple[ColumnSpec, Expr, Expr]]:
    """Per column that can fail: the cleaned cell, and whether it fails."""
    for column in cleaning.columns:
        if column.type != VARCHAR:
            cleaned, converted = cleaning.attempt(column, cleaning.source[column.source])
            yield column, cleaned, sql("IF(y IS NULL, NOT is_blank(x), FALSE)", x=cleaned, y=converted)


def _describe(
    engine: Engine, cleaning: Cleaning, column: ColumnSpec, cleaned: Expr, bad: Expr, count: int
) -> Misfits:
    cell = sql("to_text(x)", x=cleaning.source[column.source])
    is_comma = sql("bool_or(regexp_like(to_text(x), shape))", x=cleaned, shape=_DECIMAL_COMMA)
    unordered = Relation(cleaning.source.source, cleaning.source.columns, cleaning.source.filters)
    values = unordered.where(bad).group_by({"cell": cell}, {"cells": sql("count(*)"), "comma": is_comma})
    ranked = values.sort(
        [SortKey(values["comma"], True), SortKey(values["cells"], True), SortKey(values["cell"])]
    )
    rows = engine.query(ranked.limit(_EXAMPLES).sql_for(engine)).rows
    comma = rows[0][0] if rows[0][2] and column.type.is_number else None
    return Misfits(column, count, [text or "" for text, _, _ in rows], comma)


def _aggregate(engine: Engine, rows: Relation, aggregates: Sequence[Expr]) -> Sequence[int]:
    totals = rows.group_by({}, {f"n{index}": value for index, value in enumerate(aggregates)})
    return engine.query(totals.sql_for(engine, ordered=False)).rows[0]
