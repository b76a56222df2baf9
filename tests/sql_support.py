"""Running expressions and relations on an engine, and comparing values."""

import math

from sqlgen.sql.expression import sql
from sqlgen.sql.relation import Relation


def rows_of(engine, relation):
    """The relation's rows, after checking that the engine gives the types that the compiler predicted."""
    result = engine.query(relation.sql_for(engine))
    assert [type_ for _, type_ in result.columns] == list(relation.schema.values())
    return result.rows


def evaluate(engine, templates, type_, inputs):
    """For each template over `x`, its values for the inputs. One query for all."""
    given = Relation.values({"x": type_}, [[value] for value in inputs])
    computed = given.select({f"c{i}": sql(template, x=given["x"]) for i, template in enumerate(templates)})
    return dict(zip(templates, map(list, zip(*rows_of(engine, computed), strict=True)), strict=True))


def same(left, right):
    """Equal and of the same kind; floats to 1e-12, and NaN equal to itself."""
    if isinstance(left, float) and isinstance(right, float):
        return math.isclose(left, right, rel_tol=1e-12) or (math.isnan(left) and math.isnan(right))
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(same, left, right, strict=True))
    return left == right and type(left) is type(right)
