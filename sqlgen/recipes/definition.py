"""One definition per operation: its parameters, its line of documentation and what it does to the rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..sql.relation import Relation
from .parameters import Parameter
from .step import Step

Build = Callable[[Step], Relation]


@dataclass(frozen=True)
class Operation:
    name: str
    category: str
    does: str  # with the choices made where DataBrew documents none
    parameters: Mapping[str, Parameter]
    build: Build
    athena_lacks: str | None  # why it runs in DuckDB only
    reads_text: bool  # its result depends on how its source is spelled


OPERATIONS: dict[str, Operation] = {}


@dataclass(frozen=True)
class Category:
    """A category of DataBrew's reference. Calling it defines an operation in it."""

    name: str
    athena_lacks: str | None = None  # why the operations so defined run in DuckDB only
    reads_text: bool = False

    def __call__(self, name: str, does: str, /, **parameters: Parameter) -> Callable[[Build], Build]:
        def define(build: Build) -> Build:
            OPERATIONS[name] = Operation(
                name, self.name, does, parameters, build, self.athena_lacks, self.reads_text
            )
            return build

        return define
