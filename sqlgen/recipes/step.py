"""What an operation is given: the rows so far, its parameters, and ways to write its result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..engines.base import Engine
from ..errors import DataError, SpecError
from ..io.casts import portable_value
from ..io.text_types import SERIAL
from ..sql.expression import Expr, Literal, Raw, literal, sql
from ..sql.relation import Relation
from ..sql.types import TIMESTAMP, VARCHAR, Type
from .context import Context
from .date_reading import find_order, known_order, read_dates
from .readings import READER, Purpose, without_reading_filters
from .typed_text import TypedText
from .values import convert, in_common_type, is_missing, number_from_text
from .written_numbers import (
    NumberStyle,
    bare_number,
    find_style,
    known_mark,
    parts_of,
    plain_number,
    written_number,
)


@dataclass
class Step:
    number: int
    rows: Relation
    parameters: Mapping[str, Any]  # read by their kinds; one that is not set has its default
    context: Context
    fingerprint: str  # of this step and all before it
    matching: Expr | None = None  # the conditions
    used_conditions: bool = False
    _questions: int = 0
    _styles_sought: int = 0

    def __getitem__(self, parameter: str) -> Any:
        return self.parameters[parameter]

    def column(self, parameter: str = "sourceColumn") -> Expr:
        return self.rows[self[parameter]]

    def sources(self) -> list[str]:
        """The names in `sourceColumn` and `sourceColumns`."""
        names = (self.parameters.get("sourceColumn"), *(self.parameters.get("sourceColumns") or ()))
        if not (given := [name for name in names if name is not None]):
            raise SpecError("it needs sourceColumn or sourceColumns")
        return given

    def operand(self) -> Expr:
        """`sourceColumn`, or else the constant in `value`."""
        if self["sourceColumn"] is not None:
            return self.column()
        if self["value"] is None:
            raise SpecError("it needs sourceColumn or value")
        return literal(self["value"])

    def condition(self) -> Expr | None:
        """True for the rows that the step applies to. A step that never asks cannot carry conditions."""
        self.used_conditions = True
        return self.matching

    def where_matching(self, value: Expr) -> Expr:
        """NULL in the rows outside the conditions."""
        return value if (test := self.condition()) is None else sql("IF(test, x)", test=test, x=value)

    def replace(self, value: Expr) -> Relation:
        """Change `sourceColumn` in place."""
        return self.replace_all({self["sourceColumn"]: value})

    def replace_all(self, values: Mapping[str, Expr]) -> Relation:
        """Rows outside the conditions keep their cells, in a type that holds both."""
        if (test := self.condition()) is not None:
            pairs = {name: in_common_type(value, self.rows[name]) for name, value in values.items()}
            values = {
                name: sql("IF(test, new, old)", test=test, new=new, old=old)
                for name, (new, old) in pairs.items()
            }
        return self.rows.with_columns(values)

    def add(self, value: Expr) -> Relation:
        """Put `targetColumn` after the first operand or the last of `sourceColumns`, or else at the end."""
        sources = (self.parameters.get(key) for key in ("sourceColumn", "sourceColumn1", "sourceColumn2"))
        named = {next(filter(None, sources), None), *(self.parameters.get("sourceColumns") or ())}
        after = next((name for name in reversed(list(self.rows.columns)) if name in named), None)
        return self.add_all({self["targetColumn"]: value}, after=after)

    def add_all(self, values: Mapping[str, Expr], *, after: str | None) -> Relation:
        """Rows outside the conditions get NULL. A column of the same name is replaced where it stands."""
        existing = {name.lower(): name for name in self.rows.columns}
        added = {
            existing.get(name.lower(), name): self.where_matching(value) for name, value in values.items()
        }
        return self.rows.with_columns(added, after=after)

    def remove_rows(self, unwanted: Expr) -> Relation:
        """Drop the rows for which `unwanted` and the conditions are true; NULL keeps a row."""
        if (test := self.condition()) is not None:
            is_every_row = isinstance(unwanted, Literal) and unwanted.value
            unwanted = test if is_every_row else sql("test AND unwanted", test=test, unwanted=unwanted)
        return self.rows.where(sql("NOT coalesce(unwanted, FALSE)", unwanted=unwanted))

    def convert(self, value: Expr, target: Type) -> Expr:
        """As `values.convert`, and text in any usual spelling becomes a date or timestamp."""
        if value.type == VARCHAR and target.is_temporal:
            found = partial(
                self.discover,
                "date order",
                lambda engine: known_order(value) or find_order(engine, self.rows, value),
            )
            written = read_dates(value, target, self.context.date_order, found)
            if isinstance(value, TypedText) and value.holds.formats == (SERIAL,):
                serial = convert(portable_value(value, replace(value.holds, type=TIMESTAMP)), target)
                return sql("coalesce(a, b)", a=serial, b=written)
            return written
        with self.reading():
            return convert(value, target)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within it, text is read by what this step's rows show."""
        token = READER.set(self)
        try:
            yield
        finally:
            READER.reset(token)

    def read_number(self, text: Expr, target: Type, purpose: Purpose) -> Expr:
        if not _is_from_cells(text):
            return plain_number(text, target)
        numbers, strict = self.context.numbers, purpose != "order"
        if (text, target, purpose) not in numbers:
            style = self.style_of(text, strict=strict)
            names = {cell: repr(name) for name, cell in self.rows.columns.items()}
            name = next((names[part] for part in parts_of(text) if part in names), "a column")
            numbers[text, target, purpose] = written_number(
                text,
                target,
                style,
                checks_marks=strict and style.mark != self.context.decimal,
                subject=f"step {self.number} needs numbers, and {name}" if purpose == "value" else "",
            )
        return numbers[text, target, purpose]

    def bare_number(self, text: Expr) -> Expr:
        """The text of a number as casts take it, without the marks and the unit that its column shows."""
        return bare_number(text, self.style_of(text, strict=True))

    def style_of(self, text: Expr, *, strict: bool) -> NumberStyle:
        """Most columns have none, so only a style is recorded, and compiling offline does not insist."""
        context, facts = self.context, self.context.facts
        if not _is_from_cells(text):
            return NumberStyle()
        if isinstance(text, TypedText) and text.holds.type.is_number and (known := known_mark(text.holds)):
            return NumberStyle(known)  # to ask would run the earlier steps once more
        if (text, strict) not in context.styles:
            self._styles_sought += 1
            keys = [f"{self.fingerprint}.{self._styles_sought} {what}" for what in ("decimal mark", "unit")]
            if context.engine and keys[0] not in facts:
                found = self._find_style(context.engine, text, strict=strict)
                facts.update((key, part) for key, part in zip(keys, found, strict=True) if part)
            mark, unit = facts.get(keys[0], context.decimal or ""), facts.get(keys[1], "")
            context.styles[text, strict] = NumberStyle(mark, unit)
        return context.styles[text, strict]

    def _find_style(self, engine: Engine, text: Expr, *, strict: bool) -> NumberStyle:
        """Filters that read text are slow to plan, so they count only if there is a doubt without them."""
        given, among_commas = self.context.decimal, self.context.has_decimal_commas
        find = partial(find_style, engine, text=text, given=given, strict=strict, among_commas=among_commas)
        if (quick := without_reading_filters(self.rows)).filters != self.rows.filters:
            with suppress(DataError):
                return find(quick)
        return find(self.rows)

    def is_invalid(self, value: Expr, type_: Type) -> Expr:
        """There, but not of this type. 1.5 is not a valid int."""
        if value.type == type_ or type_ == VARCHAR:
            return literal(False)
        is_written = value.type == VARCHAR and type_.is_number
        converted = number_from_text(value, type_, "validity") if is_written else self.convert(value, type_)
        if type_.is_integer and (is_written or value.type.is_number):
            bare = self.bare_number(value) if is_written else value
            converted = sql("IF(a IS NOT NULL, parse_number(x, type))", a=converted, x=bare, type=str(type_))
        return sql("NOT missing AND converted IS NULL", missing=is_missing(value), converted=converted)

    def discover(self, what: str, find: Callable[[Engine], Any]) -> Any:
        """Something that only the data can tell, such as PIVOT's columns. `find` returns plain JSON.

        Projects record the answers, so that they compile offline. Rows that come later may not fit them:
        make the SQL `fail` for such a value, so that it does not vanish.
        """
        self._questions += 1
        key = f"{self.fingerprint}.{self._questions} {what}"
        facts, engine = self.context.facts, self.context.engine
        if key not in facts:
            if engine is None:
                raise SpecError(
                    f"it depends on the data ({what}), and that is not recorded yet",
                    hint="Run `sqlgen run` on a local stage once, and commit sqlgen.lock.",
                )
            facts[key] = find(engine)
        return facts[key]


def _is_from_cells(text: Expr) -> bool:
    """A constant or a summary has no column to ask."""
    return not text.is_aggregate and any(isinstance(part, Raw) for part in parts_of(text))
