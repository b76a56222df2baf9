"""Splink settings that a user wrote. They name the table's own columns, in DuckDB's SQL."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

import sqlglot
from sqlglot import exp

from sqlgen.errors import SpecError
from sqlgen.names import find_column
from sqlgen.sql.quoting import Dialect, quote_name

from .comparisons import Settings, adjusted_columns
from .table import Table
from .workspace import Steps

# What gives the same answer on both engines when sqlglot translates it.
_PORTABLE = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Boolean, exp.Paren, exp.And, exp.Or, exp.Not),
    *(exp.Is, exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.In, exp.Between, exp.Case, exp.If),
    *(exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Abs, exp.Coalesce, exp.Nullif, exp.DPipe),
    *(exp.Levenshtein, exp.Length, exp.Lower, exp.Upper, exp.Substring),
)
_SOURCE = "sqlgen_source"


def adopted(settings: Settings) -> Settings:
    """The settings, for one table whose records go by our `id`."""
    result: Settings = deepcopy(settings)
    result |= {"link_type": "dedupe_only", "unique_id_column_name": "id"}
    for name in ("source_dataset_column_name", "additional_columns_to_retain", "linker_uid", "sql_dialect"):
        result.pop(name, None)
    for name in [name for name in result if name.endswith("_column_prefix")]:
        del result[name]
    for number, comparison in enumerate(result["comparisons"]):
        comparison["comparison_description"] = (
            comparison.get("output_column_name") or f"comparison {number + 1}"
        )
        comparison["output_column_name"] = f"c{number}"
    return result


def blocking_rules(settings: Settings) -> list[str]:
    rules = settings.get("blocking_rules_to_generate_predictions") or []
    if any(isinstance(rule, dict) and rule.get("arrays_to_explode") for rule in rules):
        raise SpecError(
            "blocking rules that explode arrays are not supported",
            hint="Remove all blocking rules, and sqlgen chooses the candidates.",
        )
    return [rule.get("blocking_rule", "") if isinstance(rule, dict) else rule for rule in rules]


def used_columns(settings: Settings, columns: Collection[str]) -> list[str]:
    """The table's columns that the settings read."""
    names = [
        column.name for rule in blocking_rules(settings) for column in _parsed(rule).find_all(exp.Column)
    ]
    names += adjusted_columns(settings)
    for comparison in settings["comparisons"]:
        for level in comparison["comparison_levels"]:
            if level["sql_condition"].strip().upper() != "ELSE":
                found = (column.name for column in _parsed(level["sql_condition"]).find_all(exp.Column))
                names += [name[:-2] for name in found if name.lower().endswith(("_l", "_r"))]
    used = list(dict.fromkeys(find_column(name, columns) for name in names))
    if any(name.lower() == "id" for name in used):
        raise SpecError("Splink settings cannot compare a column named 'id'", hint="Rename the column.")
    return used


def own_records(steps: Steps, table: Table, records: str, settings: Settings) -> str:
    """The columns that the settings read, as they are, under each record's id."""
    columns = "".join(f", t.{quote_name(name)}" for name in used_columns(settings, table.schema))
    return steps.table(
        "own_records",
        f"""
        SELECT k.id, k.fresh AS sqlgen_fresh, k.source AS {_SOURCE}{columns}
        FROM {records} k JOIN {table.relation} t ON {table.key_text(steps.dialect, "t")} = k.record_key""",
    )


def blocked_pairs(steps: Steps, records: str, rules: list[str]) -> str:
    joins = "\nUNION\n".join(
        f"""SELECT DISTINCT least(l.id, r.id) AS l, greatest(l.id, r.id) AS r, 1 AS place
        FROM {records} l JOIN {records} r ON ({translated(rule, steps.dialect)})
        WHERE l.sqlgen_fresh AND (l.id < r.id OR NOT r.sqlgen_fresh)
          AND coalesce(l.{_SOURCE} <> r.{_SOURCE}, true)"""
        for rule in rules
    )
    return steps.table("candidates", joins)


def exact_level(comparison: dict[str, Any], level: dict[str, Any]) -> dict[str, Any]:
    """The level whose u a term-frequency adjustment is relative to."""
    if level.get("disable_tf_exact_match_detection"):
        return level
    sides = {f"{level['tf_adjustment_column']}_{side}".lower() for side in "lr"}
    for other in comparison["comparison_levels"][:-1]:
        tree = _parsed(other["sql_condition"]).unnest()
        if isinstance(tree, exp.EQ) and {tree.left.name.lower(), tree.right.name.lower()} == sides:
            return dict(other)
    raise SpecError(f"term frequencies on {level['tf_adjustment_column']!r} need an exact-match level")


def translated(condition: str, dialect: Dialect) -> str:
    tree = _parsed(condition)
    if dialect == "duckdb":
        return condition
    for node in tree.walk():
        if not isinstance(node, _PORTABLE):
            raise SpecError(
                f"Athena has nothing that is known to equal {node.sql('duckdb')}",
                hint="Compare by equality, levenshtein, length or substr, or let sqlgen choose.",
            )
    return tree.sql("trino")


def _parsed(condition: str) -> exp.Expr:
    try:
        tree = sqlglot.parse_one(condition, read="duckdb", into=exp.Condition)
    except sqlglot.errors.SqlglotError:
        raise SpecError(f"{condition!r} in the Splink settings is not a SQL condition") from None
    if tree.find(exp.Query, exp.Block):
        raise SpecError(f"{condition!r} in the Splink settings holds a query", hint="Compare columns only.")
    return tree
