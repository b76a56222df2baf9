"""From a column spec and its source's relation to the view's relation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..errors import Problems, SpecError
from ..sql.expression import Expr, Raw, literal, sql
from ..sql.expression import column as source_column
from ..sql.macros import MacroLibrary, Verbatim
from ..sql.quoting import quote_text
from ..sql.relation import Relation
from ..sql.types import UNKNOWN, VARCHAR, common_type
from .model import ColumnSpec


@dataclass(frozen=True)
class Cleaning:
    """A spec applied to a source."""

    source: Relation
    columns: Sequence[ColumnSpec]
    library: MacroLibrary

    def relation(self) -> Relation:
        problems = Problems()
        values = {}
        for column in self.columns:
            with problems.collect(column.where):
                values[column.name] = self.value(column, self.source[column.source])
        problems.raise_if_any()
        return self.source.named("cleaned").select(values)

    def value(self, column: ColumnSpec, cell: Expr, row: Mapping[str, Expr] | None = None) -> Expr:
        arguments: dict[str, Any] = {
            "conversion_required": column.conversion_required,
            "actions": column.actions,
        }
        if column.default is not None:
            arguments["default_value"] = literal(column.default, column.type)
            if column.type == VARCHAR:  # as a value, so that a macro may also put it in quotes
                arguments["default_value"] = column.default
        parameters = self.library.parameters(column.macro)
        for key, value in self._options(column, cell).items():
            if key in parameters:
                arguments[key] = value
            elif key in ("format", "decimal"):
                raise SpecError(f"the project's macro {column.macro} has no parameter `{key}`")
        value = self.library.call(column.macro, cell, columns=row or self.source.columns, **arguments)
        if value.type != column.type:
            if value.type != UNKNOWN and not _widens(value, column):
                raise SpecError(f"the macro {column.macro} gives {value.type}, not {column.type_name}")
            value = sql(f"CAST(x AS {column.type.sql('athena')})", x=value)
        return value

    def attempt(self, column: ColumnSpec, cell: Expr) -> tuple[Expr, Expr]:
        """The cell after its actions, and what that converts to, or NULL."""
        plain = replace(column, default=None, conversion_required=False)
        if not all(map(self.library.is_macro_call, column.actions)):  # only the project's type macro knows it
            return cell, self.value(plain, cell)
        mark = Verbatim(self._options(column, cell).get("decimal", "."))
        cleaned = self.library.call(
            "clean", cell, column.actions, Verbatim(column.type_name), mark, columns=self.source.columns
        )
        if column.macro in self.library.own:
            return cleaned, self.value(plain, cell)
        typed = replace(
            plain, actions=(), decimal=mark, formats=self._options(column, cell).get("format", ())
        )
        return cleaned, self.value(typed, cleaned)

    def _options(self, column: ColumnSpec, cell: Expr) -> dict[str, Any]:
        """How text is spelled does not apply to a source that is already typed."""
        options: dict[str, Any] = {}
        if column.type.name == "decimal":
            options["column_type"] = Verbatim(column.type_name)
        if column.formats and not cell.type.is_temporal:
            options["format"] = column.formats
        if column.decimal == "," and not cell.type.is_number:
            options["decimal"] = Verbatim(",")
        if column.conversion_required:
            # Not a constant, which would make each column's call a shape of its own.
            options["problem"] = Raw(
                quote_text(f"column {column.source}: not a valid {column.type_name}: "), VARCHAR
            )
        return options


def columns_read(columns: Sequence[ColumnSpec], library: MacroLibrary) -> list[str]:
    """A spec's source columns, and those that its actions name."""
    row = _AnyColumns({spec.source: source_column(spec.source, VARCHAR) for spec in columns})
    cleaning = Cleaning(Relation.scan("", {}), columns, library)
    for spec in columns:
        if spec.actions or spec.macro in library.own:
            with suppress(SpecError):  # reported when the view is compiled
                cleaning.value(spec, row[spec.source], row)
    return list({name.lower(): name for name in reversed(row)}.values())


class _AnyColumns(dict[str, Expr]):
    """A row that turns out to have every column that is asked of it."""

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Expr:
        return self.setdefault(name, source_column(name, VARCHAR))


def _widens(value: Expr, column: ColumnSpec) -> bool:
    try:
        return common_type([value.type, column.type]) == column.type
    except SpecError:
        return False
