"""Columns whose values differ from one run to the next."""

import re
from collections.abc import Mapping

from ..project.views import View
from ..sql.expression import Apply, Expr, Raw
from ..sql.plan import inputs_first
from ..sql.quoting import TableName, quote_name

VOLATILE = re.compile(r"(?i)\b(random|uuid|now)\(\)|\b(current_(date|timestamp)|localtimestamp)\b")


def volatile_columns(views: Mapping[TableName, View]) -> dict[TableName, list[str]]:
    """Those made of a random value or the clock, or of such a column of an earlier one of these views."""
    found: dict[TableName, list[str]] = {}
    for view in views.values():
        inherited = {quote_name(name) for other in view.depends_on for name in found.get(other, ())}
        varies: dict[Expr, bool] = {}
        if inherited or VOLATILE.search(view.select_sql):
            for part in inputs_first(list(view.relation.columns.values()), lambda part: part.args):
                is_inherited = isinstance(part, Raw) and part.text in inherited
                varies[part] = is_inherited or _is_source(part) or any(varies[arg] for arg in part.args)
        found[view.name] = [name for name, value in view.relation.columns.items() if varies.get(value)]
    return found


def _is_source(part: Expr) -> bool:
    return isinstance(part, Apply) and bool(VOLATILE.search("".join(part.shape.spellings["athena"].texts)))
