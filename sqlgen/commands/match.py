"""`sqlgen match`."""

from __future__ import annotations  # option groups read signatures, whose MatchOptions is not imported

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import SpecError
from .option_groups import Command, option_group
from .options import Output, PartitionBy, Reading, TextOutput, Verbose, with_reading_options
from .output import emit, emit_text, print_table
from .stage_output import InputStage, emit_from_stage

if TYPE_CHECKING:
    from sqlgen.matching.options import MatchOptions
    from sqlgen.matching.session import Session

app = typer.Typer(help="Find the records that are the same person, company or product.", no_args_is_help=True)

Input = Annotated[str, typer.Argument(metavar="INPUT", help="A file, folder, pattern or s3:// URL.")]
ModelFile = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="From `match train`, or your own Splink settings."),
]
Keep = Annotated[
    Literal["all", "duplicates", "one"],
    typer.Option(help="Every record, only the groups with duplicates, or the lowest key of each group."),
]


def _option(type_: Any, metavar: str | None, text: str, *flags: str) -> Any:
    return Annotated[type_ | None, typer.Option(*flags, metavar=metavar, help=text)]


# By the names of MatchOptions.
_OPTIONS = {
    "key": _option(str, "COLUMN", "The column that identifies a row."),
    "source_column": _option(str, "COLUMN", "Tells apart sources that have no duplicates of their own."),
    "columns": _option(
        list[str],
        "A,B",
        "Compare only these columns. Repeat it for a name with a comma.",
        "--column",
        "--columns",
    ),
    "ignore": _option(list[str], "A,B", "Do not compare these columns."),
    "labels": _option(list[str], "FILE", "A label file. Several add up."),
    "enforce_labels": _option(bool, None, "The result obeys the labels, over the model.", "--enforce-labels"),
    "enforced_matches": _option(str, "FILE", "Pairs of keys that must match."),
    "precision_recall": _option(float, "0..1", "Higher demands more evidence. The default is 0.5."),
    "accuracy_cost": _option(float, "0..1", "Higher compares more pairs. The default is 0.5."),
}
_COLUMN_CHOICE = ("source_column", "columns", "ignore")
_ENFORCING = ("enforce_labels", "enforced_matches")


def _match_options(**given: Any) -> MatchOptions:
    from sqlgen.matching.options import MatchOptions

    return MatchOptions(**{name: value for name, value in given.items() if value is not None})


def _with_match_options(without: Sequence[str] = ()) -> Callable[[Command], Command]:
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
        if name not in without
    ]
    return option_group("options", _match_options, options)


@contextmanager
def _session(
    options: MatchOptions, model: str | None, reading: Reading, stage: str | None, *outputs: str | None
) -> Iterator[Session]:
    from sqlgen.matching.session import open_session

    with open_session(options, model, reading.options, stage, reading.memory_limit, outputs) as session:
        yield session


def _emit(session: Session, select: str, out: str | None, partition_by: list[str] | None = None) -> None:
    profile = session.reading.aws_profile
    if session.stage:
        rows = session.relation(select)
        emit_from_stage(session.stage, rows, out, partition_by=partition_by, aws_profile=profile)
    else:
        emit(
            session.engine, select, out, partition_by=partition_by, inputs=session.files, aws_profile=profile
        )


@app.command()
@with_reading_options
@_with_match_options()
def run(
    source: Input,
    reading: Reading,
    options: MatchOptions,
    out: Output = None,
    model: ModelFile = None,
    keep: Keep = "all",
    save_model: Annotated[str | None, typer.Option(metavar="MODEL", help="Also write the model.")] = None,
    partition_by: PartitionBy = None,
    stage: InputStage = None,
) -> None:
    """Add match_id and match_confidence_score to every row. No model or labels are needed.

    Example: sqlgen match run customers.csv --key id -o matched.csv
    """
    with _session(options, model, reading, stage, out, save_model) as session:
        session.check_output(out, source, partition_by=partition_by or ())
        if save_model and out and Path(save_model).resolve() == Path(out).resolve():
            raise SpecError("the model and the result would be one file", where=out, hint="Name another.")
        select, trained = session.run(source, keep)
        if save_model:
            emit_text(
                trained.to_json(), save_model, inputs=session.files, aws_profile=reading.options.aws_profile
            )
        _emit(session, select, out, partition_by)


@app.command()
@with_reading_options
@_with_match_options(without=["enforced_matches"])
def train(
    source: Input,
    reading: Reading,
    options: MatchOptions,
    out: TextOutput = None,
    settings: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Your own Splink settings; what they leave open is estimated."),
    ] = None,
    stage: InputStage = None,
) -> None:
    """Write a model, for later runs, batches and Athena. Labels are optional.

    Example: sqlgen match train customers.csv --key id --labels labels.csv -o model.json
    """
    with _session(options, settings, reading, stage, out) as session:
        model = session.train(source)
        emit_text(model.to_json(), out, inputs=session.files, aws_profile=reading.options.aws_profile)


@app.command()
@with_reading_options
@_with_match_options(without=_COLUMN_CHOICE)
def incremental(
    existing: Annotated[str, typer.Argument(metavar="EXISTING", help="The output of an earlier run.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="New records, and updates under known keys.")],
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help="From `match train`.")],
    reading: Reading,
    options: MatchOptions,
    out: Output = None,
    merges: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the ids that merged here.")
    ] = None,
    keep: Keep = "all",
    partition_by: PartitionBy = None,
    stage: InputStage = None,
) -> None:
    """Add a batch to an earlier result. Existing ids stay; where two groups merge, the older id survives.

    Example: sqlgen match incremental matched.csv today.csv --model model.json -o matched-2.csv
    """
    with _session(options, model, reading, stage, out, merges) as session:
        session.check_output(out, existing, new, partition_by=partition_by or ())
        session.check_output(merges, existing, new, *filter(None, [out]))
        select, merged = session.incremental(existing, new, keep)
        if merges:
            _emit(session, merged, merges)
        _emit(session, select, out, partition_by)


@app.command("labels")
@with_reading_options
@_with_match_options(without=[*_ENFORCING, "precision_recall"])
def labelling_sets(
    source: Input,
    reading: Reading,
    options: MatchOptions,
    out: Output = None,
    sets: Annotated[int, typer.Option(metavar="N", help="How many sets of about ten records.")] = 10,
    model: ModelFile = None,
    stage: InputStage = None,
) -> None:
    """Write the records most worth labelling. In each set, give the same label to records that match.

    Example: sqlgen match labels customers.csv --key id --sets 20 -o labels.xlsx
    """
    with _session(options, model, reading, stage, out) as session:
        session.check_output(out, source)
        _emit(session, session.labelling_sets(source, sets, None if out == "-" else out, as_csv=True), out)


@app.command()
def label(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Sets from `match labels`.")],
    verbose: Verbose = False,
) -> None:
    """Label sets in the terminal. FILE is saved after every answer, and a second call carries on.

    Example: sqlgen match label labels.csv
    """
    from sqlgen.matching.terminal import label_file

    from ..engines.duckdb import DuckDB

    with DuckDB() as engine:
        label_file(engine, file, _show_records, input)


def _show_records(names: Any, rows: Any) -> None:
    """Every column counts here, so those that do not fit follow in a table of their own."""
    print()
    while len(hidden := print_table(names, rows)) > 0:
        count = min(len(hidden), len(names) - 2)
        names, rows = [names[0], *names[-count:]], [[row[0], *row[-count:]] for row in rows]
        if not count:
            break


@app.command()
@with_reading_options
@_with_match_options(without=_ENFORCING)
def evaluate(
    source: Input,
    reading: Reading,
    options: MatchOptions,
    out: TextOutput = None,
    model: ModelFile = None,
    stage: InputStage = None,
) -> None:
    """Measure precision and recall on withheld labels. OUT ends in .html or .json.

    Example: sqlgen match evaluate customers.csv --key id --labels labels.csv -o quality.html
    """
    from sqlgen.matching.evaluation import evaluate_matcher
    from sqlgen.matching.report import as_html, as_text

    ending = Path(out).suffix.lower() if out not in (None, "-") else ".json"
    if ending not in (".html", ".htm", ".json"):
        raise SpecError(
            "the report's ending names no format", where=str(out), hint="End it in .html or .json."
        )
    with _session(options, model, reading, stage, out) as session:
        matcher = session.for_evaluation(source)
        evaluation = evaluate_matcher(matcher)
        if ending != ".json":
            report = as_html(evaluation, matcher)
        elif out is None and sys.stdout.isatty():
            report = as_text(evaluation)
        else:
            report = json.dumps(evaluation.to_dict(), indent=2, ensure_ascii=False)
        emit_text(report, out, inputs=session.files, aws_profile=reading.options.aws_profile)


@app.command()
@with_reading_options
@_with_match_options()
def explain(
    words: Annotated[
        list[str], typer.Argument(metavar="INPUT ID ID", help="The data, and two records' keys.")
    ],
    reading: Reading,
    options: MatchOptions,
    source: Annotated[
        str | None, typer.Option("--input", metavar="INPUT", help="The data, if not first.")
    ] = None,
    model: ModelFile = None,
    stage: InputStage = None,
) -> None:
    """Say why two records did or did not match. Give the options that the run had.

    Example: sqlgen match explain customers.csv 17 342 --key id
    """
    from sqlgen.matching.explanation import explain_pair

    if len(words := [source, *words] if source else words) != 3:
        raise SpecError(
            "explain takes the data and two keys", hint="sqlgen match explain INPUT ID ID --key COLUMN"
        )
    with _session(options, model, reading, stage) as session:
        emit_text(str(explain_pair(session.local_matcher(session.open(words[0])), words[1], words[2])), None)


@app.command()
def sql(
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help="From `match train`.")],
    table: Annotated[str, typer.Option(metavar="DB.TABLE", help="The table to read.")],
    dialect: Annotated[Literal["athena", "duckdb"], typer.Option(help="The engine to write for.")] = "athena",
    out: TextOutput = None,
) -> None:
    """Print one SELECT that finds and scores pairs. It gives key_l, key_r and match_probability.

    Example: sqlgen match sql --model model.json --table crm.customers --dialect athena
    """
    from sqlgen import matching

    emit_text(matching.sql(model, table, dialect=dialect), out, inputs=[model])
