"""`sqlgen.convert`."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

from collections.abc import Sequence
from typing import TYPE_CHECKING, overload

from .options import GUESS, ReadOptions

if TYPE_CHECKING:
    import pyarrow

    from .atomic import Location
    from .reader import Source


@overload
def convert(
    source: Source, *, options: ReadOptions = ..., infer_types: bool = ..., memory_limit: str | None = ...
) -> pyarrow.Table: ...


@overload
def convert(
    source: Source,
    out: Location,
    *,
    options: ReadOptions = ...,
    infer_types: bool = ...,
    partition_by: Sequence[str] = ...,
    memory_limit: str | None = ...,
) -> int: ...


def convert(
    source: Source,
    out: Location | None = None,
    *,
    options: ReadOptions = GUESS,
    infer_types: bool = True,
    partition_by: Sequence[str] = (),
    memory_limit: str | None = None,
) -> pyarrow.Table | int:
    """Read files or a frame. Write them to `out` and give the number of rows, or give an Arrow table."""
    from ..engines.duckdb import DuckDB
    from .reader import read
    from .writer import check_destination, write

    if out is not None:
        check_destination(out, partition_by=partition_by)
    with DuckDB(memory_limit=memory_limit) as engine:
        data = read(engine, source, options, infer_types=infer_types)
        if out is None:
            return engine.arrow(data.select_sql)
        return write(
            engine,
            data.select_sql,
            out,
            partition_by=partition_by,
            inputs=data.files,
            aws_profile=options.aws_profile,
        )
