"""`sqlgen match`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SpecError
from .options import Output, PartitionBy, Reading, TextOutput, Verbose, with_reading_options
from .output import emit, emit_text, print_table
from .stage_output import InputStage, emit_from_stage

if TYPE_CHECKING:
    from sqlgen.matching.session import Session

app = typer.Typer(help="Find the records that are the same person, company or product.", no_args_is_help=True)

Input = Annotated[str, typer.Argument(metavar="INPUT", help="A file, folder, pattern or s3:// URL.")]
Key = Annotated[str | None, typer.Option("--key", metavar="COLUMN", help="The column that identifies a row.")]
ModelFile = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="From `match train`, or your own Splink settings."),
]
SourceColumn = Annotated[
    str | None,
    typer.Option(
        "--source-column", metavar="COLUMN", help="Tells apart sources that have no duplicates of their own."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", "--columns", metavar="A,B", help="Compare only these columns."),
]
Ignore = Annotated[
    list[str] | None, typer.Option("--ignore", metavar="A,B", help="Do not compare these columns.")
]
Labels = Annotated[
    list[str] | None, typer.Option("--labels", metavar="FILE", help="A label file. Several add up.")
]
EnforceLabels = Annotated[
    bool, typer.Option("--enforce-labels", help="The result obeys the labels, over the model.")
]
EnforcedMatches = Annotated[
    str | None, typer.Option("--enforced-matches", metavar="FILE", help="Pairs of keys that must match.")
]
PrecisionRecall = Annotated[
    float | None,
    typer.Option(
        "--precision-recall", metavar="0..1", help="Higher demands more evidence. The default is 0.5."
    ),
]
AccuracyCost = Annotated[
    float | None,
    typer.Option("--accuracy-cost", metavar="0..1", help="Higher compares more pairs. The default is 0.5."),
]
Keep = Annotated[
    str,
    typer.Option(
        "--keep",
        metavar="all|duplicates|one",
        help="Every record, only the groups with duplicates, or the lowest key of each group.",
    ),
]


@contextmanager
def _session(arguments: dict[str, Any], model: str | None) -> Iterator["Session"]:
    """`arguments` are a command's own, of which the matching options go by the names of MatchOptions."""
    from sqlgen.matching.options import MatchOptions
    from sqlgen.matching.session import open_session

    names = MatchOptions.__dataclass_fields__
    options = MatchOptions(**{name: arguments[name] for name in names if arguments.get(name) is not None})
    reading, outputs = arguments["reading"], [arguments.get(name) for name in ("out", "merges", "save_model")]
    stage = arguments["stage"]
    with open_session(options, model, reading.options, stage, reading.memory_limit, outputs) as session:
        yield session


def _emit(session: "Session", select: str, out: str | None, partition_by: list[str] | None = None) -> None:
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
def run(
    source: Input,
    reading: Reading,
    key: Key = None,
    out: Output = None,
    model: ModelFile = None,
    source_column: SourceColumn = None,
    keep: Keep = "all",
    columns: Columns = None,
    ignore: Ignore = None,
    labels: Labels = None,
    enforce_labels: EnforceLabels = False,
    enforced_matches: EnforcedMatches = None,
    precision_recall: PrecisionRecall = None,
    accuracy_cost: AccuracyCost = None,
    save_model: Annotated[str | None, typer.Option(metavar="MODEL", help="Also write the model.")] = None,
    partition_by: PartitionBy = None,
    stage: InputStage = None,
) -> None:
    """Add match_id and match_confidence_score to every row. No model or labels are needed.

    Example: sqlgen match run customers.csv --key id -o matched.csv
    """
    with _session(locals(), model) as session:
        session.check_output(out, source, partition_by=partition_by or ())
        select, trained = session.run(source, keep)
        if save_model:
            emit_text(
                trained.to_json(), save_model, inputs=session.files, aws_profile=reading.options.aws_profile
            )
        _emit(session, select, out, partition_by)


@app.command()
@with_reading_options
def train(
    source: Input,
    reading: Reading,
    key: Key = None,
    out: TextOutput = None,
    labels: Labels = None,
    source_column: SourceColumn = None,
    columns: Columns = None,
    ignore: Ignore = None,
    enforce_labels: EnforceLabels = False,
    precision_recall: PrecisionRecall = None,
    accuracy_cost: AccuracyCost = None,
    settings: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Your own Splink settings; what they leave open is estimated."),
    ] = None,
    stage: InputStage = None,
) -> None:
    """Write a model, for later runs, batches and Athena. Labels are optional.

    Example: sqlgen match train customers.csv --key id --labels labels.csv -o model.json
    """
    with _session(locals(), settings) as session:
        model = session.train(source)
        emit_text(model.to_json(), out, inputs=session.files, aws_profile=reading.options.aws_profile)


@app.command()
@with_reading_options
def incremental(
    existing: Annotated[str, typer.Argument(metavar="EXISTING", help="The output of an earlier run.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="New records, and updates under known keys.")],
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help="From `match train`.")],
    reading: Reading,
    out: Output = None,
    merges: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the ids that merged here.")
    ] = None,
    key: Key = None,
    keep: Keep = "all",
    labels: Labels = None,
    enforce_labels: EnforceLabels = False,
    enforced_matches: EnforcedMatches = None,
    precision_recall: PrecisionRecall = None,
    accuracy_cost: AccuracyCost = None,
    partition_by: PartitionBy = None,
    stage: InputStage = None,
) -> None:
    """Add a batch to an earlier result. Existing ids stay; where two groups merge, the older id survives.

    Example: sqlgen match incremental matched.csv today.csv --model model.json -o matched-2.csv
    """
    with _session(locals(), model) as session:
        session.check_output(out, existing, new, partition_by=partition_by or ())
        session.check_output(merges, existing, new, *filter(None, [out]))
        select, merged = session.incremental(existing, new, keep)
        if merges:
            _emit(session, merged, merges)
        _emit(session, select, out, partition_by)


@app.command("labels")
@with_reading_options
def labelling_sets(
    source: Input,
    reading: Reading,
    key: Key = None,
    out: Output = None,
    sets: Annotated[int, typer.Option(metavar="N", help="How many sets of about ten records.")] = 10,
    model: ModelFile = None,
    labels: Labels = None,
    source_column: SourceColumn = None,
    columns: Columns = None,
    ignore: Ignore = None,
    accuracy_cost: AccuracyCost = None,
    stage: InputStage = None,
) -> None:
    """Write the records most worth labelling. In each set, give the same label to records that match.

    Example: sqlgen match labels customers.csv --key id --sets 20 -o labels.xlsx
    """
    with _session(locals(), model) as session:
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
def evaluate(
    source: Input,
    labels: Annotated[
        list[str], typer.Option("--labels", metavar="FILE", help="A label file. Several add up.")
    ],
    reading: Reading,
    key: Key = None,
    out: TextOutput = None,
    model: ModelFile = None,
    source_column: SourceColumn = None,
    columns: Columns = None,
    ignore: Ignore = None,
    precision_recall: PrecisionRecall = None,
    accuracy_cost: AccuracyCost = None,
    stage: InputStage = None,
) -> None:
    """Measure precision and recall on withheld labels. OUT ends in .html or .json.

    Example: sqlgen match evaluate customers.csv --key id --labels labels.csv -o quality.html
    """
    arguments = dict(locals())
    from sqlgen.matching.evaluation import evaluate_matcher
    from sqlgen.matching.report import as_html, as_text

    ending = Path(out).suffix.lower() if out not in (None, "-") else ".json"
    if ending not in (".html", ".htm", ".json"):
        raise SpecError(
            "the report's ending names no format", where=str(out), hint="End it in .html or .json."
        )
    with _session(arguments, model) as session:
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
def explain(
    words: Annotated[
        list[str], typer.Argument(metavar="INPUT ID ID", help="The data, and two records' keys.")
    ],
    reading: Reading,
    source: Annotated[
        str | None, typer.Option("--input", metavar="INPUT", help="The data, if not first.")
    ] = None,
    key: Key = None,
    model: ModelFile = None,
    source_column: SourceColumn = None,
    columns: Columns = None,
    ignore: Ignore = None,
    labels: Labels = None,
    enforce_labels: EnforceLabels = False,
    enforced_matches: EnforcedMatches = None,
    precision_recall: PrecisionRecall = None,
    accuracy_cost: AccuracyCost = None,
    stage: InputStage = None,
) -> None:
    """Say why two records did or did not match. Give the options that the run had.

    Example: sqlgen match explain customers.csv 17 342 --key id
    """
    arguments = dict(locals())
    from sqlgen.matching.explanation import explain_pair

    if len(words := [source, *words] if source else words) != 3:
        raise SpecError(
            "explain takes the data and two keys", hint="sqlgen match explain INPUT ID ID --key COLUMN"
        )
    with _session(arguments, model) as session:
        emit_text(str(explain_pair(session.matcher(session.open(words[0])), words[1], words[2])), None)


@app.command()
def sql(
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help="From `match train`.")],
    table: Annotated[str, typer.Option(metavar="DB.TABLE", help="The table to read.")],
    dialect: Annotated[
        str, typer.Option(metavar="athena|duckdb", help="The engine to write for.")
    ] = "athena",
    out: TextOutput = None,
) -> None:
    """Print one SELECT that finds and scores pairs. It gives key_l, key_r and match_probability.

    Example: sqlgen match sql --model model.json --table crm.customers --dialect athena
    """
    from sqlgen import matching

    emit_text(matching.sql(model, table, dialect=dialect), out, inputs=[model])
