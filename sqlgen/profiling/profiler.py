"""From a relation on any engine to its profile."""

import math
import os
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime

from ..engines.base import Engine
from ..errors import SpecError, suggest
from ..sql.relation import Relation
from .config import CORRELATED_COLUMNS, ProfileConfig, selected
from .measured import Measured
from .plans import plan_for
from .plans.base import Plan
from .result import ColumnProfile, Profile
from .scope import readable, rows_in_scope
from .series import TOP_N, ColumnSeries, kind_of, series_of
from .statistics import DEFAULT_SETTINGS, STATISTICS

_DEFAULT = ProfileConfig()


def profile_relation(
    engine: Engine,
    rows: Relation,
    config: ProfileConfig = _DEFAULT,
    *,
    name: str = "",
    is_columnar: bool = False,
) -> Profile:
    """`is_columnar` spares a copy: one column can be read without the others, as from Parquet."""
    started = datetime.now(UTC)
    rows_read = readable(rows_in_scope(rows, config), config)
    names = selected(config.columns, rows_read.columns)
    if not names:
        hint = suggest("", rows_read.columns, "columns")
        raise SpecError("ProfileColumns selects no column", where=config.origin, hint=hint)
    choices, schema = config.choices(rows.columns), rows_read.schema
    columns = [ColumnProfile(name, schema[name], kind_of(schema[name]), choices[name]) for name in names]
    with closing(plan_for(engine, rows_read, is_columnar=is_columnar and not config.is_sample)) as plan:
        if config.entity_types:
            _find_entities(plan, columns, config.entity_types)
        known = _describe(plan, columns, config)
        correlated = _correlated(columns, config)
        compared = list(schema) if config.dataset.includes("DUPLICATE_ROWS_COUNT") else []
        across = plan.across([column.name for column in correlated], compared, known)
    for i, one in enumerate(correlated):
        found = (
            1.0 if i == j else across.correlations.get((min(i, j), max(i, j))) for j in range(len(correlated))
        )
        one.correlations = {
            other.name: max(-1.0, min(1.0, r))
            for other, r in zip(correlated, found, strict=True)
            if r is not None and math.isfinite(r)
        }
    run_id = os.urandom(32).hex()
    return Profile(name, config, across.rows, across.duplicates, columns, run_id, started, datetime.now(UTC))


def _find_entities(plan: Plan, columns: Sequence[ColumnProfile], entity_types: Sequence[str]) -> None:
    from ..entities.detection import Finding, Tally, detector_for

    candidates = {column.name: detector_for(column.name, column.type, entity_types) for column in columns}
    detectors = {name: detector for name, detector in candidates.items() if detector}
    signatures = plan.signatures(detectors)
    for column in columns:
        tallies = [Tally(*row) for row in signatures.get(column.name, ())]
        present = sum(tally.rows for tally in tallies)
        column.entity = detectors[column.name].decide(tallies, present) if present else Finding([], 0)


def _may_show(column: ColumnProfile, statistic: str, config: ProfileConfig) -> bool:
    return not column.entity_types or statistic in config.allowed


def _describe(plan: Plan, columns: Sequence[ColumnProfile], config: ProfileConfig) -> dict[str, Measured]:
    """Fill in the columns' figures. Gives what was measured of their values."""
    work = []
    for column in columns:
        statistics = [
            name
            for name, statistic in STATISTICS.items()
            if column.kind in statistic.kinds
            and column.choice.includes(name)
            and _may_show(column, name, config)
        ]
        if statistics:
            settings = {**DEFAULT_SETTINGS, **column.choice.settings}
            work.append((column, statistics, series_of(plan.rows.columns[column.name], statistics, settings)))
    plan.measure([one for *_, both in work for one in dict.fromkeys(both) if one is not both.values.lengths])
    for column, statistics, both in work:
        _fill(column, statistics, both)
    return {column.name: both.values.measured for column, _, both in work}


def _fill(column: ColumnProfile, statistics: Sequence[str], series: ColumnSeries) -> None:
    values, numbers = series.values.measured, series.numbers.measured
    for name in statistics:
        statistic = STATISTICS[name]
        figures = statistic.figures(values if statistic.of_values else numbers)
        column.figures |= {key: figure for key, figure in figures.items() if figure is not None}
    column.statistics = tuple(statistics)
    column.special = dict(+values.special)
    if "MOST_COMMON_VALUES" in statistics:
        column.top_values = values.common(also=("empty", "NaN"))[:TOP_N]
    if {"PERCENTILES", "MEDIAN"} <= set(statistics) and numbers.is_whole and numbers.size:
        column.whole_quartiles = [numbers[f"whole_p{percent}"] for percent in (25, 50, 75)]


def _correlated(columns: Sequence[ColumnProfile], config: ProfileConfig) -> list[ColumnProfile]:
    if not config.dataset.includes("CORRELATION"):
        return []
    settings = config.dataset.settings
    picked = set(selected(settings.get("selectors"), [column.name for column in columns]))
    numbers = [
        column
        for column in columns
        if column.kind == "number" and column.name in picked and _may_show(column, "CORRELATION", config)
    ]
    return numbers if "selectors" in settings else numbers[: settings.get("columns", CORRELATED_COLUMNS)]
