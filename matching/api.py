"""The Python API, with the verbs of `sqlgen match`. A source is a path, a pattern, a URL or a frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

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
    from .matcher import ModelSource
    from .model import Model
    from .session import Session


class Options(TypedDict, total=False):
    key: str
    source_column: str
    columns: Sequence[str]
    ignore: Sequence[str]
    labels: "Sequence[Location]"
    enforce_labels: bool
    enforced_matches: "Location"
    precision_recall: float
    accuracy_cost: float


class Increment(NamedTuple):
    records: "pyarrow.Table"
    merges: "pyarrow.Table"  # retired_id, surviving_id


def _session(options: Options, model: "ModelSource", reading: ReadOptions) -> "Session":
    from .session import Session

    return Session(MatchOptions(**options), model, reading)


def run(
    source: "Source",
    *,
    model: "ModelSource" = None,
    keep: Keep = "all",
    reading: ReadOptions = GUESS,
    **options: Unpack[Options],
) -> "pyarrow.Table":
    """The source's rows, in order, with `match_id` and `match_confidence_score`."""
    with _session(options, model, reading) as session:
        return session.engine.arrow(session.run(source, keep)[0])


def train(
    source: "Source",
    *,
    settings: "ModelSource" = None,
    reading: ReadOptions = GUESS,
    **options: Unpack[Options],
) -> "Model":
    """A model for later runs. `settings` are Splink's, to use in place of the automatic comparisons."""
    with _session(options, settings, reading) as session:
        return session.train(source)


def incremental(
    existing: "Source",
    new: "Source",
    *,
    model: "ModelSource",
    keep: Keep = "all",
    reading: ReadOptions = GUESS,
    **options: Unpack[Options],
) -> Increment:
    """An earlier result with a batch added. Existing ids stay, unless their groups merge."""
    with _session(options, model, reading) as session:
        return Increment(*map(session.engine.arrow, session.incremental(existing, new, keep)))


def labeling_sets(
    source: "Source",
    *,
    sets: int = 10,
    model: "ModelSource" = None,
    reading: ReadOptions = GUESS,
    **options: Unpack[Options],
) -> "pyarrow.Table":
    """The records most worth labelling, in sets, with an empty `label` column."""
    with _session(options, model, reading) as session:
        return session.engine.arrow(session.labelling_sets(source, sets, None, as_csv=False))


def evaluate(
    source: "Source", *, model: "ModelSource" = None, reading: ReadOptions = GUESS, **options: Unpack[Options]
) -> "Evaluation":
    """Quality on the `labels`, withheld by set."""
    from .evaluation import evaluate_matcher

    with _session(options, model, reading) as session:
        return evaluate_matcher(session.for_evaluation(source))


def explain(
    source: "Source",
    first: object,
    second: object,
    *,
    model: "ModelSource" = None,
    reading: ReadOptions = GUESS,
    **options: Unpack[Options],
) -> "Explanation":
    """Why the records with these two keys did or did not match."""
    from .explanation import explain_pair

    with _session(options, model, reading) as session:
        return explain_pair(session.matcher(session.open(source)), str(first), str(second))


def sql(model: "ModelSource", table: str, *, dialect: "Dialect" = "athena") -> str:
    """One SELECT that finds and scores the candidate pairs of `<db>.<table>`."""
    from sqlgen.sql.quoting import TableName

    from .compiler import scoring_sql
    from .matcher import open_model
    from .model import Model

    if dialect not in ("athena", "duckdb"):
        raise SpecError(f"there is no dialect {dialect!r}", hint="The dialects are: athena, duckdb.")
    if not isinstance(trained := open_model(model), Model):
        raise SpecError("SQL needs a trained model", hint="`sqlgen match train` writes one.")
    return scoring_sql(trained, TableName.parse(table), dialect)
