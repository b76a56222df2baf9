"""Arrow tables, pandas and polars frames, and DuckDB relations."""

from typing import Any

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from .column_types import column_names


def register_frame(engine: DuckDB, frame: Any) -> str:
    """A view of the frame. As an Arrow table, a stream can be read twice, and pandas' NaN is NULL."""
    import pyarrow

    if not hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "collect_schema"):  # a polars LazyFrame
        frame = frame.collect()
    try:
        if type(frame).__module__.partition(".")[0] == "pandas" and hasattr(frame, "index"):
            table = _from_pandas(frame if frame.ndim == 2 else frame.to_frame())
        elif hasattr(frame, "__arrow_c_stream__"):
            with engine.explained():
                table = frame if isinstance(frame, pyarrow.Table) else pyarrow.table(frame)
        else:
            raise SpecError(
                f"cannot read a {type(frame).__name__}",
                hint="Give a path, a URL, an Arrow table, a pandas or polars frame, or a DuckDB relation.",
            )
    except pyarrow.ArrowException as error:
        reason = "; ".join(map(str, error.args))
        raise DataError(f"cannot read the frame: {reason}", hint="Give each column one type.") from None
    if not table.num_columns:
        raise DataError("the frame has no columns")
    name = engine.fresh_name("frame")
    with engine.explained():
        engine.connection.register(name, table.rename_columns(column_names(table.column_names)))
    return name


def _from_pandas(frame: Any) -> Any:
    """A named index holds data, such as the keys of a groupby. An unnamed one only numbers the rows."""
    import pyarrow

    if levels := [level for level, name in enumerate(frame.index.names) if name is not None]:
        frame = frame.reset_index(level=levels, allow_duplicates=True)
    named = frame.set_axis(column_names(map(str, frame.columns)), axis="columns")
    texts = {name: "string" for name in named.columns if _needs_text(named[name])}
    return pyarrow.Table.from_pandas(named.astype(texts) if texts else named, preserve_index=False)


def _needs_text(column: Any) -> bool:
    """Arrow makes a month its ordinal, and refuses numbers among text, as `read_excel` gives them."""
    from pandas.api.types import infer_dtype  # type: ignore[import-untyped]

    kind = infer_dtype(column)
    is_mixed = kind.startswith("mixed") and any(isinstance(cell, str) for cell in column)
    return is_mixed or kind in ("period", "interval")
