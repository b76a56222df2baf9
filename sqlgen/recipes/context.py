"""What compiling a recipe may ask of the world outside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..engines.base import Engine
from ..errors import SpecError
from ..sql.relation import Relation


def _no_input(name: str, _location: str | None) -> Relation:
    raise SpecError(
        f"the recipe reads a second data set, {name!r}", hint=f"Give its data with --with {name}=PATH."
    )


@dataclass
class Context:
    engine: Engine | None = None  # holds the rows; without it, only recorded `facts` are known
    facts: dict[str, Any] = field(default_factory=dict)  # what steps learnt from the data, as plain JSON
    second_input: Callable[[str, str | None], Relation] = (
        _no_input  # by name and by the recipe's s3:// location
    )
    seed: int | None = None
    date_order: str | None = None  # as ReadOptions.date_order
    aws_profile: str | None = None
