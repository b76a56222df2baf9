"""Running a recipe on a sample, one step at a time, to show what each step does."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..io.reader import read
from ..sql.expression import Expr, sql
from ..sql.relation import Relation, SortKey
from .compiler import compile_recipe
from .job import Job
from .randomness import scattered
from .typed_text import carried_over
from .values import as_text

if TYPE_CHECKING:
    import pyarrow

Sampling = Literal["first", "last", "random"]


@dataclass(frozen=True)
class StepEffect:
    number: int
    operation: str
    rows_before: int
    rows_after: int
    columns_added: list[str] = field(default_factory=list)
    columns_removed: list[str] = field(default_factory=list)
    columns_renamed: dict[str, str] = field(default_factory=dict)
    types_changed: dict[str, str] = field(default_factory=dict)
    cells_changed: dict[str, int] | None = None  # by column; None where a step makes new rows

    @property
    def rows_removed(self) -> int:
        return max(0, self.rows_before - self.rows_after)


@dataclass(frozen=True)
class Preview:
    steps: list[StepEffect]
    rows: pyarrow.Table  # after the last of them


def preview_steps(job: Job, size: int, sampling: Sampling) -> tuple[list[StepEffect], str]:
    """What each step did, and a SELECT of the rows that are left."""
    recipe, engine, effects = job.recipe, job.engine, []
    if size < 1:
        raise SpecError("a sample needs at least one row")

    def record(number: int, before: Relation, after: Relation) -> Relation:
        stored, effect = _store_and_compare(job, before, after, number, recipe.steps[number - 1].operation)
        effects.append(effect)
        return stored

    sample = carried_over(job.rows(), _local(job, _sample(job.rows(), size, sampling, job.seed or 0)))
    given = job.context()
    context = replace(
        given,
        engine=engine,
        dialect="duckdb",
        second_input=lambda *key: _local(job, given.second_input(*key)),
    )
    return effects, compile_recipe(recipe, sample, context, record).sql_for(engine)


def _local(job: Job, rows: Relation) -> Relation:
    if not job.stage:
        return job.stored(rows)
    from ..stages.landing import fetched

    with fetched(job.stage.engine, rows) as (duck, select):
        return read(job.engine, duck.arrow(select), infer_types=False).load(job.engine).relation


def _sample(rows: Relation, size: int, sampling: Sampling, seed: int) -> Relation:
    if sampling == "first":
        return rows.limit(size)
    place = rows.row_number()
    key = SortKey(place, descending=True) if sampling == "last" else SortKey(scattered(place, str(seed)))
    limited = rows.sort([key]).limit(size)
    return replace(limited, order=limited.order[1:])


def _store_and_compare(
    job: Job, before: Relation, after: Relation, number: int, operation: str
) -> tuple[Relation, StepEffect]:
    gone = {cell: name for name, cell in before.columns.items() if name not in after.columns}
    new = [name for name in after.columns if name not in before.columns]
    renamed = {gone[after.columns[name]]: name for name in new if after.columns[name] in gone}
    kept = [name for name in after.columns if name in before.columns]
    has_same_rows = after.source is before.source
    differs = {
        name: _differs(before.columns[name], after.columns[name])
        for name in kept
        if has_same_rows and after.columns[name] is not before.columns[name]
    }
    # Stored with the cells, so that what is counted is what a random step gave.
    marks = {f"sqlgen_changed_{index}": test for index, test in enumerate(differs.values())}
    stored = job.stored(after.with_columns(marks))
    rows_after, *changed = _counts(job.engine, stored, [stored[mark] for mark in marks])
    effect = StepEffect(
        number,
        operation,
        _counts(job.engine, before, [])[0],
        rows_after,
        [name for name in new if name not in renamed.values()],
        [name for name in before.columns if name not in after.columns and name not in renamed],
        renamed,
        {name: str(after[name].type) for name in kept if after[name].type != before[name].type},
        {name: n for name, n in zip(differs, changed, strict=True) if n} if has_same_rows else None,
    )
    return stored.drop(marks), effect


def _differs(old: Expr, new: Expr) -> Expr:
    """A cell that only changes its type reads the same."""
    if old.type != new.type and not (old.type.is_number and new.type.is_number):
        old, new = as_text(old), as_text(new)
    return sql("a IS DISTINCT FROM b", a=old, b=new)


def _counts(engine: DuckDB, rows: Relation, tests: list[Expr]) -> tuple[int, ...]:
    counts = [sql("count(*)"), *(sql("count_if(test)", test=test) for test in tests)]
    totals = rows.group_by({}, {f"n{index}": count for index, count in enumerate(counts)})
    return engine.query(totals.sql_for(engine)).rows[0]
