"""The one reader."""

import os
from typing import Any

from ..engines.duckdb import DuckDB
from ..sql.quoting import quote_name, quote_text
from .column_types import converted, portable_type
from .dataset import Dataset
from .options import GUESS, ReadOptions
from .sources import find_files

Source = Any


def read(engine: DuckDB, source: Source, options: ReadOptions = GUESS, *, infer_types: bool) -> Dataset:
    if isinstance(source, str | os.PathLike | list | tuple):
        files = find_files(
            engine, source if isinstance(source, list | tuple) else [source], options.aws_profile
        )
        paths = f"[{', '.join(quote_text(str(file.path)) for file in files)}]"
        header = "" if options.header is None else f", header={options.header}"
        scan = {
            "CSV": f"read_csv({paths}, all_varchar={not infer_types}, sample_size=-1{header})",
            "Parquet": f"read_parquet({paths})",
            "JSON": f"read_json({paths})",
        }[files[0].format]
    else:
        files, scan = [], engine.fresh_name("frame")
        engine.connection.register(scan, source)
    with engine.explained():
        found = engine.connection.sql(f"FROM {scan}")
    columns = dict(zip(found.columns, found.types, strict=True))
    schema = {name: portable_type(type_) for name, type_ in columns.items()}
    items = ", ".join(
        f"{converted(quote_name(n), columns[n], t)} AS {quote_name(n)}" for n, t in schema.items()
    )
    return Dataset(
        f"(SELECT {items} FROM {scan})", schema, files=tuple(f.name for f in files), durable=bool(files)
    )
