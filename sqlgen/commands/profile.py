"""`sqlgen profile`."""

import logging
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import DataError, Problem, SpecError
from ..wording import printable
from .options import OUT, Reading, with_reading_options
from .output import emit_text
from .project_options import complete_stage

if TYPE_CHECKING:
    from ..profiling.result import Profile

log = logging.getLogger("sqlgen")


def _complete_format() -> list[str]:
    from ..profiling.reports import FORMATS

    return list(FORMATS)


@with_reading_options
def profile(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, folders, patterns or s3:// URLs; or <db>.<table> with --stage."
        ),
    ],
    reading: Reading,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="A DataBrew profile configuration or a Dataplex spec.")
    ] = None,
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="A DataBrew ruleset. A failed rule is exit 1.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="EARLIER.json", help="Show what has changed since this profile.")
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            autocompletion=_complete_format,
            help="databrew, dataplex, html, text or validation.",
        ),
    ] = None,
    out: Annotated[
        list[str] | None,
        typer.Option(
            *OUT,
            metavar="OUT",
            help="A path or s3:// URL ending in .json, .dataplex.json, .html or .txt. It may be repeated.",
        ),
    ] = None,
    stage: Annotated[
        str | None,
        typer.Option(
            "--stage",
            metavar="STAGE",
            autocompletion=complete_stage,
            help="The stage that holds INPUT, and takes Dataplex's export.",
        ),
    ] = None,
    show_sql: Annotated[bool, typer.Option("--sql", help="Print the statements, and no report.")] = False,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="athena|duckdb",
            autocompletion=lambda: ["athena", "duckdb"],
            help="The dialect for --sql.",
        ),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="DB.TABLE", help="The table that Athena's --sql reads.")
    ] = None,
) -> None:
    """Describe every column, and check rules.

    Reports show values. To find personal data and leave it out, give a --config that holds
    {"EntityDetectorConfiguration": {"EntityTypes": ["USA_ALL", "PERSON_NAME"]}}.

    Example: sqlgen profile orders.csv --rules orders.rules.json -o report.html
    """
    from ..io.atomic import refuse_overwriting
    from ..profiling import api

    specs = [path for path in (config, rules) if path]
    outputs = dict.fromkeys(out or ["-"], "") if show_sql else _outputs(out or [], format_, bool(rules))
    for destination in sorted(outputs.keys() - {"-"}):
        refuse_overwriting(destination, [*specs, *(path for path in inputs if not Path(path).is_dir())])
    if stage:
        from ..project.protection import refuse_replacing_sources
        from ..project.stage import load_stage

        refuse_replacing_sources(load_stage(stage), outputs)
    shared: dict[str, Any] = {
        "rules": rules,
        "stage": stage,
        "options": reading.options,
        "memory_limit": reading.memory_limit,
    }
    if show_sql:
        statements = api.profile_sql(inputs, config, dialect=dialect, table=table, **shared)
        for destination in outputs:
            emit_text(";\n\n".join(statements) + ";", destination, aws_profile=reading.options.aws_profile)
        return
    if dialect or table:
        raise SpecError("--dialect and --table are for --sql", hint="To profile a table, pass --stage.")
    result = api.profile(inputs, config, compare=compare, **shared)
    _deliver(result, outputs, reading.options.aws_profile)
    if result.failures:
        raise DataError(map(Problem, result.failures))


def _outputs(out: list[str], format_: str | None, has_rules: bool) -> dict[str, str]:
    """Each destination's format. The validation report goes beside the first, under DataBrew's name."""
    from ..profiling.reports import choose_format

    usual = "text" if sys.stdout.isatty() and not out else "databrew"
    outputs = {
        path: choose_format(format_ or (usual if path == "-" else None), path) for path in out or ["-"]
    }
    if "validation" in outputs.values():
        if not has_rules:
            raise SpecError("a validation report needs rules", hint="Pass --rules FILE.")
    elif has_rules and (files := [path for path in outputs if path != "-"]):
        outputs[re.sub(r"\.\w+\Z", "", files[0]) + "_dq-validation-report.json"] = "validation"
    return outputs


def _deliver(result: Profile, outputs: dict[str, str], aws_profile: str | None) -> None:
    from ..profiling.reports import render

    for destination, format_ in outputs.items():
        text = render(result, format_, "" if destination == "-" else destination)
        emit_text(text, destination, inputs=result.files, aws_profile=aws_profile)
    notes = []
    if "databrew" in outputs.values():
        from ..profiling.reports.databrew import is_supported

        if skipped := [column.name for column in result.columns if not is_supported(column)]:
            notes.append(
                f"DataBrew's format skips {', '.join(skipped)}, for their types. The other formats have them."
            )
    if outputs.get("-") != "text":
        notes += result.comparison.lines() if result.comparison else []
        notes += ["All rules passed."] if result.validation and result.validation.passed else []
    if result.export and result.export.state != "FAILED":
        notes.append(result.export.message)
    for note in notes:
        log.info("%s", printable(note))
