"""What the masking, hashing and encrypting steps share."""

from typing import Any

from ..entities.checks import as_written
from ..entities.types import entity_types
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from .parameters import Parameter, one_of, read_list
from .step import Step
from .values import as_text


def list_of(*choices: str) -> Parameter:
    choice = one_of(*choices)
    return Parameter(
        f"list of {choice.kind}",
        lambda text, rows: [choice.read(str(item), rows) for item in read_list(text)],
    )


def _read_entity_types(text: str, _: Relation) -> list[str]:
    names = list(map(str, read_list(text)))
    entity_types(names)
    return names


ENTITY_FILTER = Parameter("list of entity types", _read_entity_types).optional()


def rewritten(step: Step, column: str, template: str, /, **arguments: Any) -> Expr:
    """The column as text, with the template applied to `x`: each cell, or each entity of entityTypeFilter."""
    if not (names := step.parameters.get("entityTypeFilter")):
        return sql(template, x=as_text(step.rows[column]), **arguments)
    from ..entities.spans import within_entities

    return within_entities(as_written(step.rows[column]), column, names, template, **arguments)


def rewrite_all(step: Step, template: str, /, **arguments: Any) -> Relation:
    return step.replace_all({name: rewritten(step, name, template, **arguments) for name in step.sources()})
