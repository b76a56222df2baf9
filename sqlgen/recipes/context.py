"""What compiling a recipe may ask of the world outside it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from shlex import quote
from typing import Any

from ..engines.base import Engine
from ..errors import SpecError, suggest
from ..io.text_types import TextType
from ..sql.expression import Expr
from ..sql.quoting import Dialect
from ..sql.relation import Relation
from ..sql.types import Type
from .written_numbers import NumberStyle


def missing_input(
    name: str, location: str | None, given: Collection[str] = (), form: str = "PATH"
) -> SpecError:
    hints = [
        f"Give its data with --with {quote(f'{name}={form}')}.",
        f"DataBrew read it from {location}." if location else "",
        suggest(name, given, "names given") if given else "",
    ]
    return SpecError(f"the recipe reads a second data set, {name!r}", hint=" ".join(filter(None, hints)))


def _no_input(name: str, location: str | None) -> Relation:
    raise missing_input(name, location)


@dataclass
class Context:
    engine: Engine | None = None  # holds the rows; without it, only recorded `facts` are known
    facts: dict[str, Any] = field(default_factory=dict)  # what steps learnt from the data, as plain JSON
    second_input: Callable[[str, str | None], Relation] = _no_input  # by name and s3:// location
    seed: int | None = None
    date_order: str | None = None  # as ReadOptions.date_order
    aws_profile: str | None = None
    dialect: Dialect = "duckdb"  # for "athena", a step that cannot be deployed is an error that names it
    decimal: str | None = None  # as ReadOptions.decimal
    inferred: Mapping[str, TextType] = field(default_factory=dict)  # what the main input's text holds
    # So that a column is asked once, and the steps that read it share the work.
    styles: dict[tuple[Expr, bool], NumberStyle] = field(default_factory=dict)
    numbers: dict[tuple[Expr, Type, str], Expr] = field(default_factory=dict)

    @cached_property
    def has_decimal_commas(self) -> bool:
        return any((holds.mostly or holds).decimal == "," for holds in self.inferred.values())
