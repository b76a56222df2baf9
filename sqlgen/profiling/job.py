"""A whole profile job: open the data, check the rules, profile, and export."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import OutOfMemoryException

from ..engines.base import Engine
from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from ..io.dataset import Dataset
from ..io.options import ReadOptions, checked_options
from ..io.reader import Source, read_unconverted, with_types
from ..io.text_types import TextType
from ..sql.expression import sql
from ..sql.quoting import TableName
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from .config import ProfileConfig
from .profiler import profile_relation
from .recorder import Recorder
from .result import Profile
from .scope import rows_in_scope, with_values_in_scope

if TYPE_CHECKING:
    from ..rules.model import Rules
    from ..rules.row_checks import Cells


_LEAST_MB, _MB_PER_THREAD = 1000, 400


@dataclass(frozen=True)
class Target:
    engine: Engine
    rows: Relation
    name: str
    data: Dataset | None = None  # of files or a frame
    stage_engine: Engine | None = None  # which takes the export
    stored: Relation | None = None  # the rows before their text was given `text_types`
    text_types: Mapping[str, TextType] = field(default_factory=dict)

    @property
    def is_parquet(self) -> bool:
        return self.data is not None and self.data.choices.get("format") in ("Parquet", "ORC")


@contextmanager
def open_target(
    source: Source,
    stage: str | None,
    options: ReadOptions,
    memory_limit: str | None,
    config: ProfileConfig,
    *,
    exports: bool = False,
) -> Iterator[Target]:
    """With a stage, the source is one of its tables. If it is a file, the stage only takes the export."""
    if config.entity_types:  # a note on why a column stays text would quote one of its cells
        options = replace(checked_options(options), show_cells=False)
    locations = [source] if isinstance(source, str | os.PathLike) else source
    names = list(map(str, locations)) if isinstance(locations, list | tuple) else []
    with ExitStack() as stack:
        stage_engine = None
        if stage:
            from ..stages.tables import open_stage

            tables = stack.enter_context(open_stage(stage, options, writable=exports))
            stage_engine = tables.engine
            if len(names) == 1 and _names_table(names[0]):
                rows = tables.open(names[0])
                inferred = tables.text_types.get(names[0], {})
                stored = tables.open(names[0], infer_types=False) if inferred else None
                yield Target(stage_engine, rows, names[0], None, stage_engine, stored, inferred)
                return
        duck = stack.enter_context(DuckDB(memory_limit=memory_limit))
        duck.query("SET GLOBAL parquet_metadata_cache = true")  # there is a query for each few columns
        unconverted, text_types = read_unconverted(duck, source, options)
        data = with_types(unconverted, text_types)
        name = Path(names[0]).name if len(names) == 1 else f"{len(names)} files" if names else ""
        with duck.progress("Profiling"):
            yield Target(duck, data.relation, name, data, stage_engine, unconverted.relation, text_types)


def _names_table(name: str) -> bool:
    """A stage also knows a table without its database."""
    from ..stages.landing import names_table

    return not Path(name).exists() and "/" not in name and names_table("db." + name.rpartition(".")[2])


def run_job(target: Target, config: ProfileConfig, rules: Rules | None) -> Profile:
    rows, is_columnar = target.rows, target.is_parquet
    if target.data and isinstance(target.engine, DuckDB) and not is_columnar:
        rows, is_columnar = _loaded(target.engine, target.data, config), True
    if rules:
        from .validation import check_rules, validate

        check_rules(rows, rules)
    profile = profile_relation(target.engine, rows, config, name=target.name, is_columnar=is_columnar)
    if target.data:
        profile.files = target.data.files
    for column in profile.columns:
        column.was_text = column.name in target.text_types
    if rules:
        rows = rows_in_scope(rows, config)
        profile.validation = validate(
            target.engine,
            rows,
            rules,
            known=profile,
            is_columnar=is_columnar and not config.is_sample,
            cells=_cells(target, rows, config, rules),
        )
    if config.results_table:
        from .export import export

        profile.export = export(target.stage_engine, profile, config.results_table)
    return profile


def _loaded(duck: DuckDB, data: Dataset, config: ProfileConfig) -> Relation:
    """Only a sample needs the rows in their order, and DuckDB copies them twice to keep it."""
    duck.query(f"SET preserve_insertion_order = {config.is_sample}")
    try:
        return data.load(duck, temporary=False).relation
    finally:
        duck.query("RESET preserve_insertion_order")


def job_statements(
    target: Target, config: ProfileConfig, rules: Rules | None, dialect: str | None, table: str | None
) -> list[str]:
    is_local = (dialect or target.engine.dialect) == "duckdb"
    if is_local and (table or target.engine.dialect != "duckdb"):
        raise SpecError(
            "DuckDB's statements depend on the data, so they are written for local data only",
            hint="Pass --dialect athena.",
        )
    if not is_local and (table or target.data):
        target = _as_table(target, table)
    rows = target.rows if is_local else replace(target.rows, order=())
    recorder = Recorder(target.engine if is_local else None)
    profile = profile_relation(recorder, rows, config, is_columnar=target.is_parquet)
    if rules:
        from .validation import run_statements

        rows = rows_in_scope(rows, config)
        run_statements(recorder, rows, rules, profile, _cells(target, rows, config, rules))
    return recorder.statements


def _cells(target: Target, rows: Relation, config: ProfileConfig, rules: Rules) -> Cells:
    """Rules on text read the source again, as to them 1.50 is not 1.5, nor 31/01/2024 the same as 2024-01-31."""
    from ..io.casts import apply_types
    from ..rules.row_checks import Cells, reads_text

    types = target.text_types
    left_as_text = {name for name, found in types.items() if found.type == VARCHAR}
    respelled = [name for name in types if name not in left_as_text]
    checks = (rule.check for ruleset in rules for rule in ruleset.rules)
    if not (target.stored and respelled and any(map(reads_text, checks))):
        return Cells(rows, left_as_text=left_as_text)
    texts = {name: sql("nullif(trim(x, ' '), '')", x=target.stored[name]) for name in respelled}
    typed = apply_types(target.stored, types, show_cells=not config.entity_types)
    return Cells(*with_values_in_scope(typed, texts, config), left_as_text)


def _as_table(target: Target, table: str | None) -> Target:
    """The table that Athena would have for this data: over CSV, it is all text."""
    from ..io.casts import apply_types

    stem = re.sub(r"\W+", "_", target.name.partition(".")[0]).lower() or "input"
    name = TableName.parse(table) if table else TableName("default", stem)
    stored = Relation.table(name, (target.stored or target.rows).schema)
    return replace(target, rows=apply_types(stored, target.text_types), stored=stored)


def with_little_memory[T](target: Target, memory_limit: str | None, work: Callable[[], T]) -> T:
    """Left alone, DuckDB takes most of the machine's memory before it spills, for little gain."""
    duck = target.engine
    if not isinstance(duck, DuckDB):
        return work()
    if memory_limit:
        duck.limit_memory(memory_limit)
        return work()
    limit = "CAST(parse_formatted_bytes(current_setting('memory_limit')) AS BIGINT)"
    [(threads, most)] = duck.query(f"SELECT current_setting('threads'), {limit}").rows
    enough = max(_LEAST_MB, threads * (_MB_PER_THREAD + len(target.rows.columns))) * 10**6
    duck.limit_memory(f"{min(enough, most)}B")
    try:
        return work()
    except DataError as error:
        if not isinstance(error.__cause__, OutOfMemoryException):
            raise
    duck.limit_memory(f"{most}B")  # very long cells, say
    return work()
