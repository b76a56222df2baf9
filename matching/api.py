"""The Python API, with the verbs of `sqlgen match`. A source is a path, a pattern, a URL or a frame."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack, overload

from sqlgen.errors import SpecError
from sqlgen.io.options import GUESS, ReadOptions

from .options import Keep, MatchOptions

if TYPE_CHECKING:
    import pyarrow

    from sqlgen.io.atomic import Location
    from sqlgen.io.reader import Source
    from sqlgen.sql.quoting import Dialect

    from .evaluation import Evaluation
    from .explanation import Explanation
    from .model import Model, ModelSource
    from .session import Session


class Options(TypedDict, total=False):
    key: str
    source_column: str
    columns: Sequence[str]
    ignore: Sequence[str]
    labels: Sequence[Location]
    enforce_labels: bool
    enforced_matches: Location
    precision_recall: float
    accuracy_cost: float
    options: ReadOptions
    stage: str | None  # the sources are <db>.<table> in this stage of the project, and the work runs there
    memory_limit: str | None


class Increment(NamedTuple):
    records: pyarrow.Table
    merges: pyarrow.Table  # retired_id, surviving_id


def _session(
    given: Options, model: ModelSource, out: Location | None = None
) -> AbstractContextManager[Session]:
    from .session import open_session

    own: dict[str, Any] = {k: v for k, v in given.items() if k not in ("options", "stage", "memory_limit")}
    reading = given.get("options", GUESS)
    return open_session(
        MatchOptions(**own), model, reading, given.get("stage"), given.get("memory_limit"), [out]
    )


def _table(session: Session, select: str) -> pyarrow.Table:
    if not session.stage:
        return session.engine.arrow(select)
    from sqlgen.stages.landing import fetched

    with fetched(session.stage, session.relation(select)) as (duck, rows):
        return duck.arrow(rows)


@overload
def run(
    source: Source, *, model: ModelSource = ..., keep: Keep = ..., **options: Unpack[Options]
) -> pyarrow.Table: ...


@overload
def run(
    source: Source,
    out: Location,
    *,
    model: ModelSource = ...,
    keep: Keep = ...,
    partition_by: Sequence[str] = ...,
    **options: Unpack[Options],
) -> int: ...


def run(
    source: Source,
    out: Location | None = None,
    *,
    model: ModelSource = None,
    keep: Keep = "all",
    partition_by: Sequence[str] = (),
    **options: Unpack[Options],
) -> pyarrow.Table | int:
    """The source's rows, in order, with `match_id` and `match_confidence_score`; with `out`, their number."""
    from sqlgen.io.writer import write

    with _session(options, model, out) as session:
        session.check_output(out, partition_by=partition_by)
        select, profile = session.run(source, keep)[0], session.reading.aws_profile
        if out is None:
            return _table(session, select)
        if session.stage:
            from sqlgen.stages.landing import land

            return land(
                session.stage, session.relation(select), out, partition_by=partition_by, aws_profile=profile
            )
        return write(
            session.engine, select, out, partition_by=partition_by, inputs=session.files, aws_profile=profile
        )


def train(
    source: Source,
    *,
    settings: ModelSource = None,
    **options: Unpack[Options],
) -> Model:
    """A model for later runs. `settings` are Splink's, to use in place of the automatic comparisons."""
    with _session(options, settings) as session:
        return session.train(source)


def incremental(
    existing: Source,
    new: Source,
    *,
    model: ModelSource,
    keep: Keep = "all",
    **options: Unpack[Options],
) -> Increment:
    """An earlier result with a batch added. Existing ids stay, unless their groups merge."""
    with _session(options, model) as session:
        return Increment(*(_table(session, select) for select in session.incremental(existing, new, keep)))


def labeling_sets(
    source: Source,
    *,
    sets: int = 10,
    model: ModelSource = None,
    **options: Unpack[Options],
) -> pyarrow.Table:
    """The records most worth labelling, in sets, with an empty `label` column."""
    with _session(options, model) as session:
        return session.engine.arrow(session.labelling_sets(source, sets, None, as_csv=False))


def evaluate(source: Source, *, model: ModelSource = None, **options: Unpack[Options]) -> Evaluation:
    """Quality on the `labels`, withheld by set."""
    from .evaluation import evaluate_matcher

    with _session(options, model) as session:
        return evaluate_matcher(session.for_evaluation(source))


def explain(
    source: Source,
    first: object,
    second: object,
    *,
    model: ModelSource = None,
    **options: Unpack[Options],
) -> Explanation:
    """Why the records with these two keys did or did not match."""
    from .explanation import explain_pair

    with _session(options, model) as session:
        return explain_pair(session.local_matcher(session.open(source)), str(first), str(second))


def sql(model: ModelSource, table: str, *, dialect: Dialect = "athena") -> str:
    """One SELECT that finds and scores the candidate pairs of `<db>.<table>`."""
    from sqlgen.sql.quoting import TableName

    from .compiler import scoring_sql
    from .model import Model, open_model

    if dialect not in ("athena", "duckdb"):
        raise SpecError(f"there is no dialect {dialect!r}", hint="The dialects are: athena, duckdb.")
    if not isinstance(trained := open_model(model), Model):
        raise SpecError("SQL needs a trained model", hint="`sqlgen match train` writes one.")
    return scoring_sql(trained, TableName.parse(table), dialect)
