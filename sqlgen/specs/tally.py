"""Counting the cells that do not convert while a view is exported, which spares reading its source again."""

from ..engines.duckdb import DuckDB
from ..sql.expression import Expr, Raw, sql
from ..sql.relation import Relation
from ..sql.types import BOOLEAN, VARCHAR
from .checks import checked_columns, shows_decimal_comma
from .compiler import Cleaning
from .model import ColumnSpec


class Tally:
    """`rows` are the view's. Computing them, once, advances a DuckDB sequence for each such cell."""

    def __init__(self, engine: DuckDB, cleaning: Cleaning, view: Relation) -> None:
        self._engine = engine
        self._sequences: dict[str, tuple[str, str]] = {}  # by column: for misfits, and for decimal commas
        # A default would hide a cell that does not convert.
        columns = [c for c in checked_columns(cleaning) if c.default is None and c.type != VARCHAR]
        self.rows = view.with_columns({c.name: self._counting(cleaning, c, view[c.name]) for c in columns})

    def counts(self) -> dict[str, int]:
        """By column. One with decimal commas is left out, for the full check to explain."""
        listed = "SELECT sequence_name, coalesce(last_value, 0) FROM duckdb_sequences() WHERE temporary"
        found: dict[str, int] = dict(self._engine.query(listed).rows)
        return {
            name: found[misfits] for name, (misfits, commas) in self._sequences.items() if not found[commas]
        }

    def _counting(self, cleaning: Cleaning, column: ColumnSpec, value: Expr) -> Expr:
        names = self._sequences[column.name] = (
            self._engine.fresh_name("tally"),
            self._engine.fresh_name("tally"),
        )
        self._engine.query("".join(f"CREATE TEMPORARY SEQUENCE {name};" for name in names))
        misfit, comma = (Raw(f"(nextval('{name}') < 0)", BOOLEAN) for name in names)
        cleaned, _ = cleaning.attempt(column, cleaning.source[column.source])
        return sql(
            "CASE WHEN v IS NOT NULL THEN v WHEN is_blank(x) THEN NULL WHEN IF(has_comma, comma, misfit) THEN NULL END",
            v=value,
            x=cleaned,
            has_comma=shows_decimal_comma(column, cleaned),
            comma=comma,
            misfit=misfit,
        )
