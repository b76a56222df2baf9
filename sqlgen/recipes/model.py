"""A recipe as it was written, whatever the shape of its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Condition:
    name: str
    column: str
    value: str | None = None


@dataclass(frozen=True)
class RecipeStep:
    operation: str
    parameters: Mapping[str, str] = field(default_factory=dict)  # lower-camel keys; lists and objects as JSON
    conditions: Sequence[Condition] = ()


@dataclass(frozen=True)
class Recipe:
    steps: Sequence[RecipeStep]
    origin: str = "recipe"  # the file, for messages
