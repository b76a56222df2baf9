"""`sqlgen convert`."""

from typing import Annotated

import typer

from .options import Output, PartitionBy, Reading, with_reading_options
from .output import emit


@with_reading_options
def convert(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, patterns or s3:// URLs.")
    ],
    reading: Reading,
    out: Output = None,
    partition_by: PartitionBy = None,
    text: Annotated[bool, typer.Option("--text", help="Keep text as text: infer no types.")] = False,
) -> None:
    """Convert data to CSV, Parquet, JSON Lines or xlsx. The types hold for every row.

    Example: sqlgen convert orders.xlsx -o orders.parquet
    """
    from ..io.reader import read
    from ..io.writer import check_destination

    if out not in (None, "-"):
        check_destination(str(out), partition_by=partition_by or (), inputs=inputs)
    with reading.engine() as engine:
        data = read(engine, inputs, reading.options, infer_types=not text)
        profile = reading.options.aws_profile
        emit(engine, data.select_sql, out, partition_by=partition_by, inputs=data.files, aws_profile=profile)
