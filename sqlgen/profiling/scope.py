"""The rows that a profile describes: filtered first, then sampled."""

from dataclasses import replace

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from ..errors import SpecError, located
from ..names import claim_name
from ..sql.expression import Expr, sql
from ..sql.relation import Relation, SortKey
from .config import ProfileConfig


def rows_in_scope(rows: Relation, config: ProfileConfig) -> Relation:
    if config.row_filter:
        with located(f"{config.origin}, rowFilter"):
            rows = rows.where(_condition(config.row_filter, rows))
    if not config.is_sample:
        return rows
    ticket = _ticket(readable(rows, config))
    if config.sample_percent is not None:
        rows = rows.where(sql("x < share", x=ticket, share=config.sample_percent / 100))
    if config.sample_rows is not None:
        rows = replace(rows, order=(SortKey(ticket),)).limit(config.sample_rows)
    return rows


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
    parts = [sql("concat_ws(chr(2), cells)", cells=cells[at : at + 100]) for at in range(0, len(cells), 100)]
    content = sql("to_hex(md5(to_utf8(concat_ws(chr(2), parts))))", parts=parts)
    copy = rows.over(sql("row_number()"), partition_by=[content])
    return sql("_scatter(content || CAST(n AS varchar))", content=content, n=copy)


def _condition(text: str, rows: Relation) -> Expr:
    """A condition in BigQuery's SQL. The portable layer refuses all but an expression that it knows."""
    try:
        trees = parse(text, read="bigquery")
    except (SqlglotError, RecursionError):
        trees = []
    if len(trees) != 1 or trees[0] is None:
        raise SpecError(
            f"`{text}` is not a condition in BigQuery's SQL", hint="Write it like: a >= 0 AND b < 10"
        )
    tree = exp.paren(trees[0])
    arguments: dict[str, Expr] = {}
    for column in list(tree.find_all(exp.Column)):
        first = column.parts[0]
        value = rows[first.name]
        name = claim_name("field", set(arguments))
        arguments[name] = value
        first.replace(exp.to_identifier(name))
        # BigQuery reads text as a date.
        if value.type.is_temporal and isinstance(column.parent, exp.Predicate):
            for other in list(column.parent.iter_expressions()):
                if other.is_string:
                    other.replace(exp.cast(exp.Literal.string(other.name.replace("T", " ")), value.type.name))
    condition = sql(tree.sql("trino"), **arguments)
    if condition.is_aggregate:
        raise SpecError(f"`{text}` must be about one row at a time", hint="Leave out the aggregate.")
    return condition
