"""From candidate pairs to probabilities: Splink's match weights, re-weighted, then set against rivals."""

from math import log2
from typing import Any

from sqlgen.sql.quoting import quote_name

from .comparisons import FOR_FREQUENCIES, adjusted_columns, bits, levels, ranked_levels, spelled
from .features import MARGINS, NO_RIVAL, double, evidence_sql, feature_sql, weighted_sum
from .model import Model
from .own_settings import exact_level, translated, used_columns
from .records import Layout
from .workspace import Local, Steps

_PAIRS_AT_ONCE = 1_500_000


def score(steps: Steps, model: Model, records: str, population: str, pairs: str) -> str:
    """(l, r, odds, probability), where `odds` is the natural logarithm.

    `records` holds what the comparisons read, and `population` is where term frequencies are counted.
    """
    features = feature_sql(model.layout, len(model.splink["comparisons"]))
    odds = f"SELECT l, r, {weighted_sum(features, model.weights)} AS odds FROM "
    if not model.splink["comparisons"] or (isinstance(steps, Local) and not steps.count(pairs)):
        scored = steps.view("odds", f"SELECT l, r, 0e0 AS odds FROM {pairs}")
    elif isinstance(steps, Local):
        from . import linker

        frequencies = linker.term_frequencies(steps, population, model.splink, _least_for_frequencies(model))
        count = 1 + steps.count(pairs) // _PAIRS_AT_ONCE
        parts = []
        for part in range(count):
            chosen = f"(SELECT * FROM {pairs} WHERE l % {count} = {part})"
            with linker.predictions(steps, records, frequencies, model.splink, chosen) as weights:
                if not model.own_settings:
                    weights = with_cosines(steps, model.layout, records, weights)
                parts.append(steps.table("odds", f"{odds}({weights})"))
        scored = "(" + " UNION ALL ".join(f"SELECT * FROM {part}" for part in parts) + ")"
    else:
        scored = steps.table("odds", odds + evidence(steps, model, records, population, pairs))
    if model.margins:
        scored = _with_margins(steps, model, population, scored)
    return steps.table(
        "scores", f"SELECT l, r, odds, 1 / (1 + exp(-greatest(odds, -50))) AS probability FROM {scored}"
    )


def _least_for_frequencies(model: Model) -> int:
    return 0 if model.own_settings else FOR_FREQUENCIES


def with_cosines(steps: Steps, layout: Layout, records: str, pairs: str) -> str:
    """Adds the cosines to a SELECT of pairs."""
    vectors = layout.vector_columns
    unwanted = (
        f" EXCLUDE ({', '.join(f'{name}_{side}' for name in vectors for side in 'lr')})" if vectors else ""
    )
    sides = _sides(f"({pairs})", records, vectors)
    return f"SELECT *{unwanted}{evidence_sql(layout, steps.dialect)} FROM ({sides})"


def _sides(pairs: str, records: str, columns: list[str]) -> str:
    both = "".join(
        f", {alias}.{quote_name(name)} AS {quote_name(f'{name}_{side}')}"
        for name in columns
        for alias, side in ("al", "br")
    )
    return f"SELECT p.*{both}\nFROM {pairs} p JOIN {records} a ON a.id = p.l JOIN {records} b ON b.id = p.r"


def evidence(steps: Steps, model: Model, records: str, population: str, pairs: str) -> str:
    """What Splink would give, compiled from its settings: (l, r, level0, w0, ...) and the cosines."""
    comparisons = model.splink["comparisons"]
    adjusted = adjusted_columns(model.splink)
    if adjusted:
        shares = "".join(
            f",\n  CASE WHEN count(*) OVER () >= {_least_for_frequencies(model)}"
            f" THEN CAST(count({name}) OVER (PARTITION BY {name}) AS double)"
            f" / nullif(count({name}) OVER (), 0) END AS {quote_name(f'tf_{column}')}"
            for column in adjusted
            for name in [quote_name(column)]
        )
        counted = steps.table("frequencies", f"SELECT id AS counted_id{shares}\nFROM {population}")
        records = steps.view("counted", f"SELECT * FROM {records} JOIN {counted} ON counted_id = id")
    if model.own_settings:
        read = used_columns(model.splink, model.types)
    else:
        read = [*model.layout.plain_columns, "whole", *model.layout.vector_columns]
    sides = steps.view("sides", _sides(pairs, records, [*read, *(f"tf_{column}" for column in adjusted)]))
    cases = "".join(f",\n  {_level(steps, model, n)} AS level{n}" for n in range(len(comparisons)))
    cosines = "" if model.own_settings else evidence_sql(model.layout, steps.dialect)
    compared = steps.view("levels", f"SELECT *{cases}{cosines}\nFROM {sides}")
    weights = "".join(
        f",\n  {level_weight(comparison, n)} + {_rarity(comparison, n)} AS w{n}"
        for n, comparison in enumerate(comparisons)
    )
    return steps.view("evidence", f"SELECT *{weights}\nFROM {compared}")


def _level(steps: Steps, model: Model, number: int) -> str:
    comparison = model.splink["comparisons"][number]
    ours = {
        spelled(level, column.kind, "duckdb"): spelled(level, column.kind, steps.dialect)
        for slot, column in model.layout.slots.items()
        if slot == comparison["output_column_name"] and not model.own_settings
        for level in levels(model.layout, slot)
    }
    rank = len(ranked_levels(comparison))
    branches = []
    for level in comparison["comparison_levels"]:
        rank -= not level.get("is_null_level")
        value, condition = -1 if level.get("is_null_level") else rank, level["sql_condition"]
        if condition.strip().upper() == "ELSE":
            branches.append(f"ELSE {value}")
        else:
            branches.append(
                f"WHEN {ours.get(condition) or translated(condition, steps.dialect)} THEN {value}"
            )
    return "CASE\n    " + "\n    ".join(branches) + "\n  END"


def level_weight(comparison: dict[str, Any], number: int) -> str:
    cases = " ".join(
        f"WHEN {n} THEN {double(bits(level))}" for n, level in enumerate(ranked_levels(comparison))
    )
    return f"CASE level{number} {cases} ELSE 0e0 END"


def _rarity(comparison: dict[str, Any], number: int) -> str:
    cases = ""
    for rank, level in enumerate(ranked_levels(comparison)):
        if column := level.get("tf_adjustment_column"):
            left, right = (quote_name(f"tf_{column}_{side}") for side in "lr")
            share = f"greatest({left}, {right}, {double(level.get('tf_minimum_u_value') or 0)})"
            usual = double(log2(exact_level(comparison, level)["u_probability"]))
            weight = double(level.get("tf_adjustment_weight", 1))
            cases += f" WHEN level{number} = {rank} AND {left} IS NOT NULL"
            cases += f" THEN {weight} * ({usual} - log2({share}))"
    return f"CASE{cases} ELSE 0e0 END" if cases else "0e0"


def _with_margins(steps: Steps, model: Model, records: str, scored: str) -> str:
    if model.layout.source_column:
        scored = f"({_sides(scored, records, ['source'])})"
    rivalry = ", CASE side WHEN 0 THEN source_r ELSE source_l END" if model.layout.source_column else ""
    order = f"PARTITION BY CASE side WHEN 0 THEN l ELSE r END{rivalry} ORDER BY odds DESC, l, r"
    rivals = steps.view(
        "rivals",
        f"""
        SELECT l, r, odds, greatest({NO_RIVAL}, coalesce(
            CASE WHEN row_number() OVER ({order}) = 1 THEN lead(odds) OVER ({order})
            ELSE first_value(odds) OVER ({order}) END, {NO_RIVAL})) AS rival
        FROM {scored} CROSS JOIN (VALUES (0), (1)) AS sides(side)""",
    )
    return steps.view(
        "margins",
        f"""
        SELECT l, r, odds + {weighted_sum(MARGINS, model.margins)} AS odds
        FROM (
          SELECT l, r, max(odds) AS odds, max(rival) AS strongest, min(rival) AS weakest
          FROM {rivals} GROUP BY l, r
        )""",
    )
