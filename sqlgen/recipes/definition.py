"""One definition per operation: its parameters, its line of documentation and what it does to the rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..sql.relation import Relation
from .parameters import Parameter
from .step import Step

Build = Callable[[Step], Relation]
# What an operation needs of the columns that it names, which decides the types of a text file's columns.
Use = Literal[
    "values",  # the numbers or dates, however they are spelled
    "text",  # the cells as the file spells them
    "conversion",  # the values, which it gives a type or a spelling of its own
    "copy",  # nothing, but targetColumn has the same cells
    "nothing",  # nothing that a type would change
]


@dataclass(frozen=True)
class Operation:
    name: str
    category: str
    does: str  # with the choices made where DataBrew documents none
    parameters: Mapping[str, Parameter]
    build: Build
    athena_lacks: str | None  # why it runs in DuckDB only
    use: Use


OPERATIONS: dict[str, Operation] = {}


@dataclass(frozen=True)
class Category:
    """A category of DataBrew's reference. Calling it defines an operation in it."""

    name: str
    athena_lacks: str | None = None  # why the operations so defined run in DuckDB only
    use: Use = "values"

    def using(self, use: Use) -> Category:
        return replace(self, use=use)

    def __call__(self, name: str, does: str, /, **parameters: Parameter) -> Callable[[Build], Build]:
        def define(build: Build) -> Build:
            OPERATIONS[name] = Operation(
                name, self.name, does, parameters, build, self.athena_lacks, self.use
            )
            return build

        return define
