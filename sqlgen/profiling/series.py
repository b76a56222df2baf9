"""From a column and its statistics to the series of values that an engine must measure."""

import struct
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..sql.expression import Expr, sql
from ..sql.types import BIGINT, BOOLEAN, DATE, REAL, VARCHAR, Type
from .measured import Measured
from .measures import MEASURES, SLOTS, Tally, with_inputs
from .statistics import STATISTICS, Kind

TOP_N = 10  # the common values that Dataplex lists
LENGTH = "length(nullif(txt, ''))"
_DOUBLE_DIGITS = 15
_DAY = 86_400_000_000  # microseconds
_CYCLE = 146_097 * _DAY  # the calendar repeats every 400 years


@dataclass(eq=False)
class Series:
    value: Expr  # varchar, bigint or double
    needs: tuple[str, ...]
    settings: Mapping[str, Any]
    measured: Measured  # which a plan fills in
    lengths: Series | None = None  # of its text, which a plan measures without reading the text again

    @property
    def slot(self) -> str:
        return _slot(self.value)

    def keep(self, measures: Mapping[str, Any]) -> None:
        """Those that it needs, of what was measured for several series."""
        self.measured.measures |= {name: measures[name] for name in self.needs if name in measures}


class ColumnSeries(NamedTuple):
    values: Series
    numbers: Series  # the same series, unless the values are text


def kind_of(type_: Type) -> Kind:
    if type_.children or type_.name in ("json", "variant", "union", "geometry"):
        return "nested"
    if type_.is_number:
        return "number"
    if type_.is_temporal:
        return "temporal"
    return "string" if type_ == VARCHAR else "boolean" if type_ == BOOLEAN else "other"


def series_of(column: Expr, statistics: Collection[str], settings: Mapping[str, Any]) -> ColumnSeries:
    type_, kind = column.type, kind_of(column.type)
    scale = type_.scale if type_.name == "decimal" else None

    def series(value: Expr, decode: Callable[[Any], Any], names: Collection[str]) -> Series:
        needs = {"size", *(need for name in names for need in STATISTICS[name].needs)}
        needs = {need for need in needs if _suits(need, value)}
        if settings["mild_threshold"] is None:
            needs.discard("mild_rows")
        common = max(TOP_N, settings["common_size"]) if "MOST_COMMON_VALUES" in names else 1
        measured = Measured(settings, value.type == BIGINT, decode, scale)
        return Series(value, with_inputs(frozenset(needs)), {**settings, "common_size": common}, measured)

    value, decode = _encoded(column, kind)
    if not any(STATISTICS[name].needs for name in statistics):
        value = sql(_ALL_ALIKE[_slot(value)], x=value)
    of_numbers = [name for name in statistics if not STATISTICS[name].of_values]
    if value.type != VARCHAR or not of_numbers:
        both = series(value, decode, statistics)
        return ColumnSeries(both, both)
    values = series(value, decode, [name for name in statistics if name not in of_numbers])
    if kind == "number":
        return ColumnSeries(values, series(as_double(column), float, of_numbers))
    values.lengths = series(sql(LENGTH, txt=value), int, of_numbers)
    return ColumnSeries(values, values.lengths)


def as_double(number: Expr) -> Expr:
    return sql("CAST(x AS double)", x=number)


def moment_text(ticks: float, type_: Type) -> str:
    """A date or timestamp of any year, from its place on the `_ticks` scale."""
    cycles, microseconds = divmod(int(ticks) * (_DAY if type_ == DATE else 1), _CYCLE)
    moment = datetime(1970, 1, 1) + timedelta(microseconds=microseconds)
    text = f"{moment.year + 400 * cycles:04}{moment.isoformat(' ')[4:]}"
    return text.partition(" ")[0] if type_ == DATE else text.removesuffix("000")


# To count what is missing, the other values need not be told apart.
_ALL_ALIKE = {"txt": "IF(x <> '', 'text', x)", "whole": "x - x", "num": "IF(is_finite(x), 0e0, x)"}


def _slot(value: Expr) -> str:
    return next(name for name, type_ in SLOTS.items() if type_ == value.type)


def _suits(need: str, value: Expr) -> bool:
    measure = MEASURES[need]
    return not isinstance(measure, Tally) or measure.slot in (None, _slot(value))


def _encoded(column: Expr, kind: Kind) -> tuple[Expr, Callable[[Any], Any]]:
    """The column in one of the slots, with nothing lost that tells its values apart, and the way back."""
    type_ = column.type
    if kind == "nested":
        return sql("CAST(IF(x IS NOT NULL, 1) AS bigint)", x=column), int
    if kind == "temporal":
        return sql("_ticks(x)", x=column), lambda ticks: moment_text(ticks, type_)
    if kind in ("string", "other"):
        return column if kind == "string" else sql("_own_text(x)", x=column), str
    is_decimal = type_.name == "decimal"
    if type_.is_integer or kind == "boolean" or (is_decimal and type_.precision < 19 and not type_.scale):
        return sql("CAST(x AS bigint)", x=column), bool if kind == "boolean" else int
    if is_decimal and type_.precision > _DOUBLE_DIGITS:
        return sql("to_text(x)", x=column), _number_from_text
    # Adding zero turns -0.0 into 0.0.
    return sql("x + 0e0", x=as_double(column)), _shortest_real if type_ == REAL else float


def _number_from_text(text: str) -> float:
    return float(text) if "." in text else int(text)


def _shortest_real(number: float) -> float:
    """A 32-bit 0.1 is 0.10000000149 as a double."""
    rounded = (float(f"{number:.{digits}g}") for digits in (6, 7, 8, 9))
    return next(near for near in rounded if struct.pack("f", near) == struct.pack("f", number))
