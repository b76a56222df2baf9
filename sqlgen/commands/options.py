"""Options that several commands share."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from ..io.options import GUESS, ReadOptions
from .option_groups import option_group

if TYPE_CHECKING:
    from ..engines.duckdb import DuckDB


def _show_details(verbose: bool) -> bool:
    if verbose:
        logging.getLogger("sqlgen").setLevel(logging.DEBUG)
    return verbose


OUT = ("-o", "--out", "--output")

Verbose = Annotated[
    bool, typer.Option("-v", "--verbose", callback=_show_details, help="Show what is chosen and done.")
]
AwsProfile = Annotated[str | None, typer.Option("-p", "--profile", metavar="NAME", help="The AWS profile.")]
MemoryLimit = Annotated[
    str | None,
    typer.Option("--memory-limit", metavar="SIZE", help="Spill to disk past this much memory, such as 4GB."),
]
Output = Annotated[
    str | None,
    typer.Option(*OUT, metavar="OUT", help="A path or s3:// URL. Its ending chooses the format."),
]
TextOutput = Annotated[
    str | None, typer.Option(*OUT, metavar="FILE", help="A path or s3:// URL. By default, standard output.")
]
PartitionBy = Annotated[
    list[str] | None,
    typer.Option("--partition-by", metavar="COLUMN", help="Write OUT as a folder of COLUMN=value folders."),
]


@dataclass(frozen=True)
class Reading:
    """What the reading options of a command add up to."""

    options: ReadOptions = GUESS
    memory_limit: str | None = None

    def engine(self) -> DuckDB:
        from ..engines.duckdb import DuckDB

        return DuckDB(memory_limit=self.memory_limit)


def _reading(
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The input's encoding, such as cp1250.")
    ] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="CHAR", help="One character, or `tab`.")] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    skip_rows: Annotated[int | None, typer.Option(metavar="N", help="Lines above the header.")] = None,
    skip_footer: Annotated[
        int | None, typer.Option(metavar="N", help="Lines below the table. 0 keeps a row of totals.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or position from 0.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: '.' or ','.")] = None,
    date_order: Annotated[
        str | None,
        typer.Option(
            metavar="dmy|mdy",
            autocompletion=lambda: ["dmy", "mdy"],
            help="How to read dates like 01/02/2024.",
        ),
    ] = None,
    no_date_serials: Annotated[
        bool, typer.Option("--no-date-serials", help="Keep 45321 a number, though its header names a date.")
    ] = False,
    profile: AwsProfile = None,
    memory_limit: MemoryLimit = None,
    verbose: Verbose = False,
) -> Reading:
    options = ReadOptions(
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        sheet=sheet,
        decimal=decimal,
        date_order=date_order,
        date_serials=False if no_date_serials else None,
        aws_profile=profile,
    )
    return Reading(options, memory_limit)


with_reading_options = option_group("reading", _reading, last=True)
