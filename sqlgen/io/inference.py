"""Types for text columns that hold for every row.

A sample proposes the types and one scan tries them. A value that does not fit joins the sample, and only its
column is tried again.
"""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from ..engines.base import Engine
from ..sql.types import DOUBLE, TIMESTAMP, VARCHAR, Type
from .candidates import (
    Evidence,
    candidates,
    distinct_values,
    is_whole_date,
    looks_like_date,
    looks_numeric,
    serial_dates,
)
from .misfits import EXACT_DIGITS, clipped, misfit
from .options import GUESS, ReadOptions
from .text_types import SERIAL, TextType

if TYPE_CHECKING:
    from ..sql.relation import Relation

log = logging.getLogger("sqlgen")

_SAMPLE_ROWS = 200
_SIGNS = "$€£¥% \xa0"
_DIGIT = re.compile("[0-9]")
# What people write for no value. Any other word, such as the grade K or the version beta, is a value.
PLACEHOLDER = re.compile(
    r"(?i)\W*(n\W{0,2}[adv]|n\W?v\W?t|k\W{0,2}a|nan|nat|null|none|nil|blank|empty|missing|unknown|undefined"
    r"|error|pending|tb[acd]|not? \D+|)\W*|\\N|#[A-Z/0]+[!?]"
)
_ANY_DATES = TextType(TIMESTAMP, formats=("%Y-%m-%d",))  # stands for a mix of spellings
_Readings = Mapping[str, list[TextType]]  # by column


@dataclass
class _Column:
    name: str
    values: set[str]
    accepts: Callable[[Type], bool]
    fits: dict[TextType, bool] = field(default_factory=dict)
    misfit: str | None = None  # the last value that did not fit a type

    @property
    def needs_thorough_check(self) -> bool:
        return self.misfit is not None or any(len(value) > EXACT_DIGITS for value in self.values)

    def readings(self, options: ReadOptions) -> list[TextType]:
        """The narrowest type of each way to read the column that has not failed yet."""
        if not self.values:
            return []
        if options.date_serials is not False and (serial := self._open(serial_dates(self.name, self.values))):
            return serial[:1]
        possible = map(self._open, candidates(self.values, options))
        return list(dict.fromkeys(types[0] for types in possible if types))

    def usual_readings(self, options: ReadOptions) -> list[TextType]:
        """Those of the sample without its currency signs and odd cells: N/A, or a few among dates."""
        usual = {value.strip(_SIGNS) for value in filterfalse(PLACEHOLDER.fullmatch, self.values)}
        dates = set(filter(is_whole_date, usual))
        if dates and len(dates) * 3 >= len(usual) * 2:
            return _Column(self.name, dates, self.accepts).readings(options) or [_ANY_DATES]
        if usual == self.values:  # nothing is odd, so a type would lose digits
            return []
        return _Column(self.name, usual, self.accepts).readings(options)

    @property
    def has_signs(self) -> bool:
        return any(_DIGIT.search(value) and value.strip(_SIGNS) != value for value in self.values)

    def _open(self, types: list[TextType]) -> list[TextType]:
        return [found for found in types if self.accepts(found.type) and self.fits.get(found, True)]


def any_type(_: Type) -> bool:
    return True


def infer(
    engine: Engine, relation: Relation, options: ReadOptions = GUESS, *, quiet: bool = False
) -> dict[str, TextType]:
    """What each text column of a relation holds, on either engine. `apply_types` converts them."""
    columns = {name: any_type for name, type_ in relation.schema.items() if type_ == VARCHAR}
    return infer_columns(
        engine, f"({relation.sql(engine.dialect, ordered=False)}) AS source", columns, options, quiet=quiet
    )


def infer_columns(
    engine: Engine,
    from_sql: str,
    columns: Mapping[str, Callable[[Type], bool]],
    options: ReadOptions = GUESS,
    *,
    evidence: Mapping[str, Evidence] | None = None,
    usual_decimal: str | None = None,
    quiet: bool = False,
) -> dict[str, TextType]:
    """A type for each of these text columns, among those that it accepts. Unless `quiet`, says why not."""
    if not columns:
        return {}
    items = ", ".join(map(clipped, columns))
    sample = engine.query(f"SELECT {items} FROM {from_sql} LIMIT {_SAMPLE_ROWS}").rows
    state, unseen = [], []
    for index, (name, accepts) in enumerate(columns.items()):
        column = _Column(name, distinct_values(row[index] for row in sample), accepts)
        state.append(column)
        if known := (evidence or {}).get(name):
            column.values |= known.values
            column.fits = {known.proven: True} if known.proven else {}
        elif not column.values and len(sample) == _SAMPLE_ROWS:
            unseen.append(column)
    readings: dict[str, list[TextType]] = {}
    changed = state
    while changed:
        readings |= {column.name: column.readings(options) for column in changed}
        trials: list[tuple[_Column, TextType | None]] = [(column, None) for column in unseen]
        trials += [(c, found) for c in changed for found in readings[c.name] if found not in c.fits]
        changed, unseen = _try(engine, from_sql, trials), []
    usual = {column.name: readings[column.name] or column.usual_readings(options) for column in state}
    shown = _marks_shown(usual, readings, usual_decimal)
    inferred = {}
    for column in state:
        ways = usual[column.name]
        found = _settle(ways, shown, usual_decimal, options)
        own = found if readings[column.name] else TextType()
        inferred[column.name] = (
            replace(own, mostly=_mostly(column, ways, found)) if own.type == VARCHAR else own
        )
    for column in () if quiet else state:
        if inferred[column.name].type == VARCHAR and (
            reason := _why_text(column, inferred[column.name], options)
        ):
            log.info("%r stays text: %s", column.name, reason)
    for name in (name for name, found in inferred.items() if found.formats == (SERIAL,)):
        log.info(
            "%r is read as a spreadsheet's dates, the days since 1899-12-30 (see --no-date-serials)", name
        )
    return inferred


def _marks_shown(usual: _Readings, exact: _Readings, usual_decimal: str | None) -> set[str]:
    """In text, `1,2` may be a list and `1.10` a version. They can put the usual mark in doubt, not replace it."""
    doubles = {name: ways[0] for name, ways in usual.items() if len(ways) == 1 and ways[0].type == DOUBLE}
    sure = {found.decimal for name, found in doubles.items() if exact[name] or found.thousands}
    if sure or not doubles:
        return sure
    return {usual_decimal or ".", *(found.decimal for found in doubles.values())}


def _mostly(column: _Column, ways: list[TextType], settled: TextType) -> TextType | None:
    """Amounts with a currency sign are text, of which only the marks are known."""
    if settled.unsettled:
        is_either_way = len(ways) > 1 and not column.has_signs
        return replace(ways[0], unsettled=settled.unsettled) if is_either_way else None
    if ways and column.has_signs:
        return TextType(decimal=settled.decimal, thousands=settled.thousands) if settled.thousands else None
    return settled if ways else None


def _why_text(column: _Column, found: TextType, options: ReadOptions) -> str | None:
    """Only where a person would have expected another type."""
    if found.unsettled == "date_order":
        return f"{options.shown(min(column.values))} could be day first or month first (see --date-order)"
    if found.unsettled == "decimal":
        longest = max(sorted(column.values), key=len)
        return f"the marks in {options.shown(longest)} could be read two ways (see --decimal)"
    most_odd = len(column.values) // 3
    odd = list(islice(filterfalse(looks_like_date, sorted(column.values)), most_odd + 1))
    if len(odd) <= most_odd and (odd or column.misfit):
        return f"{options.shown((odd[0] if odd else str(column.misfit))[:40])} is not a date like the others"
    if column.values and not odd:
        return f"no one format reads all its dates without loss, such as {options.shown(max(column.values)[:40])}"
    odd = sorted(value for value in column.values if not looks_numeric(value))
    words = [value for value in odd if not looks_numeric(value.strip(_SIGNS))]
    if odd and len(words) * 3 <= len(column.values) and column.accepts(DOUBLE):
        return f"{options.shown(odd[0][:40])} is not a number"
    return None


def _try(engine: Engine, from_sql: str, trials: Sequence[tuple[_Column, TextType | None]]) -> list[_Column]:
    """One scan. Gives the columns in which it found a value that does not fit."""
    if not trials:
        return []
    thorough = {column.name: column.needs_thorough_check for column, _ in trials}
    items = ", ".join(misfit(c.name, found, engine.dialect, thorough=thorough[c.name]) for c, found in trials)
    misfits = engine.query(f"SELECT {items} FROM {from_sql}").rows[0]
    changed = {}
    for (column, found), value in zip(trials, misfits, strict=True):
        if found and (value is None or found.type != DOUBLE or thorough[column.name]):
            column.fits[found] = value is None
        if value is not None:
            column.values |= distinct_values([value])
            column.misfit = value
            changed[column.name] = column
    return list(changed.values())


def _settle(readings: list[TextType], shown: set[str], usual: str | None, options: ReadOptions) -> TextType:
    """Choose between `1,234` and `1.234` by the decimal marks that other columns show. Never guess a date."""
    if not readings:
        return TextType()
    if readings[0].type.is_temporal:
        return readings[0] if len(readings) == 1 else TextType(unsettled="date_order")
    marks = {options.decimal} if options.decimal else shown or {usual or ""}
    if len(readings) == 1:
        # 192.168.100.200 and 12.345.678 are no numbers, unless commas are the decimal mark here.
        is_dotted = readings[0].type.is_integer and readings[0].thousands == "."
        return TextType(unsettled="decimal") if is_dotted and marks != {","} else readings[0]
    point, comma = readings
    if point.thousands != ",":  # 1.234
        if shown != {","}:
            return point
        # In a workbook, it may be a number cell beside text with decimal commas, or such text itself.
        return TextType(unsettled="decimal") if usual == "." else comma
    return comma if marks == {","} else point if marks == {"."} else TextType(unsettled="decimal")
