"""What a plan does."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...engines.base import Engine
from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import BIGINT, VARBINARY, VARCHAR
from ..measured import Measured
from ..series import Series, as_double
from .spelling import constant

if TYPE_CHECKING:
    from ...entities.detection import Detector

Pair = tuple[int, int]  # of places, the lower one first
Signature = tuple[int | None, int, int]  # with its rows and its distinct values


@dataclass(frozen=True)
class AcrossColumns:
    rows: int
    duplicates: int | None  # rows that repeat an earlier one
    correlations: dict[Pair, float | None]


class Plan(ABC):
    """Build expressions on the plan's own `rows`, which may be a copy of those it was given."""

    def __init__(self, engine: Engine, rows: Relation) -> None:
        self.engine, self.rows = engine, rows

    @abstractmethod
    def signatures(self, detectors: Mapping[str, Detector]) -> dict[str, list[Signature]]:
        """What each column's detector makes of its values."""

    @abstractmethod
    def measure(self, series: Sequence[Series]) -> None:
        """Fill in what each series needs, and what its lengths need."""

    @abstractmethod
    def across(
        self, correlated: Sequence[str], duplicates_in: Sequence[str], known: Mapping[str, Measured]
    ) -> AcrossColumns:
        """`known` has what was measured of the columns' values, for a plan that can use it."""

    def close(self) -> None:  # noqa: B027
        """Remove what the plan has made."""

    def select(self, columns: Mapping[str, Expr]) -> str:
        return self.rows.select(columns).sql_for(self.engine, ordered=False)

    def searched(self, name: str) -> Expr:
        """A column as detectors see it: NULL where it is missing."""
        column = self.rows.columns[name]
        if column.type.children:
            return sql("to_text(x)", x=column)
        if column.type == VARBINARY:  # as which some writers of Parquet store text
            column = sql("from_utf8(x)", x=column)
        return sql("nullif(x, '')", x=column) if column.type == VARCHAR else column

    def finite(self, name: str, measured: Measured | None) -> Expr:
        """A column as it is correlated: each pair is taken over the rows where both have a finite number."""
        column = self.rows.columns[name]
        if measured and measured.is_whole and measured["origin"]:  # a double cannot tell 1e18 from 1e18 + 1
            origin = constant(measured["origin"], BIGINT, self.engine.dialect)
            return sql("CAST(CAST(x AS bigint) - origin AS double)", x=column, origin=origin)
        if not column.type.is_float:
            return as_double(column)
        # Where squares overflow, corr gives 0. NaN makes it give nothing.
        return sql("CASE WHEN abs(x) < 1e150 THEN x WHEN is_finite(x) THEN nan() END", x=as_double(column))
