"""Splink, through its public API: u and m estimates, term frequencies and match weights."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import duckdb
from splink import DuckDBAPI, Linker

from sqlgen.sql.quoting import quote_name

from .comparisons import Settings, adjusted_columns, estimated_levels
from .expressions import ends_of
from .workspace import Local

_PRIOR_PAIRS = {"u_probability": 40, "m_probability": 20}  # how many pairs the starting values are worth


@contextmanager
def _linker(space: Local, records: str, settings: Settings, **overrides: Any) -> Iterator[tuple[Any, Any]]:
    splink_log = logging.getLogger("splink")
    level = splink_log.level
    splink_log.setLevel(logging.ERROR)
    database = DuckDBAPI(space.engine.connection)
    with space.engine.explained(), space.side_database():
        try:
            table = database.register(records)
            yield (
                Linker(table, deepcopy(settings) | overrides, log_level=None, validate_settings=False),
                database,
            )
        except Exception as error:
            # Splink wraps DuckDB's error in one that prints the whole statement.
            if isinstance(error.__cause__, duckdb.Error | RuntimeError):
                raise error.__cause__ from None
            raise
        finally:
            splink_log.setLevel(level)


def estimate_u(space: Local, records: str, settings: Settings) -> Settings:
    """How often random pairs reach each level."""
    count = space.count(records)
    pairs = min(count * (count - 1) // 2, max(150_000, count))
    if not pairs:
        return settings
    with _linker(space, records, _without(settings, "u_probability")) as (linker, _):
        linker.training.estimate_u_using_random_sampling(
            pairs + 1, seed=1, min_count_per_level=None, num_chunks=1
        )
        return _blended(settings, linker.misc.save_model_to_json(), "u_probability", pairs)


def estimate_m(space: Local, records: str, settings: Settings, matches: str) -> Settings:
    """How often the pairs (l, r) of `matches` reach each level."""
    pairs = space.count(matches)
    if not pairs:
        return settings
    key = settings["unique_id_column_name"]
    labels = space.table("matches", f"SELECT l AS {key}_l, r AS {key}_r FROM {matches}")
    involved = space.table("involved", f"SELECT * FROM {records} WHERE {key} IN {ends_of(matches)}")
    with _linker(space, involved, _without(settings, "m_probability")) as (linker, database):
        linker.training.estimate_m_from_pairwise_labels(database.register(labels))
        trained = linker.misc.save_model_to_json()
    space.drop(labels, involved)
    return _blended(settings, trained, "m_probability", pairs)


def term_frequencies(space: Local, population: str, settings: Settings, least: int = 0) -> dict[str, str]:
    """A table of frequencies for each column whose weight depends on them.

    With fewer than `least` records the tables are empty, and Splink adjusts nothing. They are counted once.
    """
    columns = adjusted_columns(settings)
    if not columns:
        return {}
    if (question := (population, least, *columns)) in space.frequencies:
        return space.frequencies[question]
    kept = ", ".join([settings["unique_id_column_name"], *map(quote_name, columns)])
    values = space.table("values", f"SELECT {kept} FROM {population}")
    tables, enough = {}, space.count(values) >= least
    with _linker(space, values, settings, comparisons=[], blocking_rules_to_generate_predictions=[]) as (
        linker,
        _,
    ):
        for name in columns:
            counted = linker.table_management.compute_tf_table(name)
            tables[name] = space.table("frequencies", f"SELECT * FROM {counted.physical_name} WHERE {enough}")
    space.drop(values)
    space.frequencies[question] = tables
    return tables


@contextmanager
def predictions(
    space: Local,
    records: str,
    frequencies: dict[str, str],
    settings: Settings,
    pairs: str,
    levels: bool = False,
) -> Iterator[str]:
    """A SELECT of (l, r, w0, w1, ...), each comparison's match weight in bits.

    With `levels`, it gives each comparison's level and its term-frequency adjustment instead.
    """
    key = settings["unique_id_column_name"]
    blocked = space.table(
        "blocked", f"SELECT '0' AS match_key, l AS join_key_l, r AS join_key_r FROM {pairs}"
    )
    retained = {"retain_matching_columns": levels, "retain_intermediate_calculation_columns": True}
    with _linker(space, records, settings, **retained) as (linker, database):
        for name, table in frequencies.items():
            linker.table_management.register_term_frequency_lookup(database.register(table), name)
        linker.table_management.register_blocked_pairs_for_predict(database.register(blocked))
        result = linker.inference.predict(warning_mode="never")
        columns = ""
        for n, comparison in enumerate(settings["comparisons"]):
            name = comparison["output_column_name"]
            adjusted = any(level.get("tf_adjustment_column") for level in comparison["comparison_levels"])
            adjustment = f"mw_tf_adj_{name}" if adjusted else "0e0"
            columns += (
                f", gamma_{name} AS level{n}, {adjustment} AS rarity{n}"
                if levels
                else f", mw_{name} + {adjustment} AS w{n}"
            )
        yield f"SELECT {key}_l AS l, {key}_r AS r{columns} FROM {result.physical_name}"
    space.drop(blocked)


def _without(settings: Settings, probability: str) -> Settings:
    """The settings for estimating one of the two probabilities, which needs no term frequencies."""
    bare = deepcopy(settings)
    for level in estimated_levels(bare):
        for name in (probability, f"fix_{probability}", "tf_adjustment_column"):
            level.pop(name, None)
    return bare


def _blended(settings: Settings, trained: Settings, probability: str, pairs: int) -> Settings:
    """Estimates drawn towards the starting values: no level is impossible, and few pairs do no harm."""
    result = deepcopy(settings)
    prior = _PRIOR_PAIRS[probability]
    for level, found in zip(estimated_levels(result), estimated_levels(trained), strict=True):
        if not level.get(f"fix_{probability}"):
            seen = pairs * (found.get(probability) or 0)
            level[probability] = round((seen + prior * level[probability]) / (pairs + prior), 12) or 1e-12
    return result
