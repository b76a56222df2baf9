"""The rows that a profile describes: filtered first, then sampled."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import batched

from ..errors import located
from ..names import claim_name
from ..rules.selector import Selector
from ..sql.expression import Expr, sql
from ..sql.relation import Relation, SortKey
from .config import ProfileConfig


def rows_in_scope(rows: Relation, config: ProfileConfig) -> Relation:
    if config.row_filter:
        from .row_filter import condition

        with located(f"{config.origin}, rowFilter"):
            rows = rows.where(condition(config.row_filter, rows))
    if not config.is_sample:
        return rows
    ticket = _ticket(readable(rows, config))
    if config.sample_percent is not None:
        rows = rows.where(sql("x < share", x=ticket, share=config.sample_percent / 100))
    if config.sample_rows is not None:
        rows = replace(rows, order=(SortKey(ticket),)).limit(config.sample_rows)
    return rows


def with_values_in_scope(
    rows: Relation, values: Mapping[str, Expr], config: ProfileConfig
) -> tuple[Relation, dict[str, Expr]]:
    """The same rows, and further values of each, which have no say in the sample."""
    taken = {name.lower() for name in rows.columns}
    hidden = {key: claim_name(key, taken) for key in values}
    both = rows_in_scope(
        rows.with_columns({name: values[key] for key, name in hidden.items()}),
        replace(config, exclude_fields=(*config.exclude_fields, *map(Selector, hidden.values()))),
    )
    return both.drop(hidden.values()), {key: both.columns[name] for key, name in hidden.items()}


def readable(rows: Relation, config: ProfileConfig) -> Relation:
    """Without the fields that a Dataplex spec leaves out."""
    with located(config.origin):
        return rows.select({name: rows.columns[name] for name in config.fields(rows.columns)})


def _ticket(rows: Relation) -> Expr:
    """A number from 0 to 1 that looks random, and is the same for a row on every run."""
    if rows.order:
        return sql("_scatter(CAST(n AS varchar))", n=rows.row_number())
    # Without an order, a row is known by its content, and by which copy of that it is.
    cells = [sql("coalesce(_own_text(x), chr(1))", x=value) for value in rows.columns.values()]
    parts = [sql("concat_ws(chr(2), cells)", cells=list(batch)) for batch in batched(cells, 100)]
    content = sql("to_hex(md5(to_utf8(concat_ws(chr(2), parts))))", parts=parts)
    copy = rows.over(sql("row_number()"), partition_by=[content])
    return sql("_scatter(content || CAST(n AS varchar))", content=content, n=copy)
