"""The one reader."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..sql.quoting import quote_name
from ..sql.types import VARCHAR, Type
from .atomic import Location
from .column_types import column_names, converted, portable_type
from .columnar import orc_as_parquet, scan_parquet
from .conversions import convert
from .dataset import Dataset
from .delimited import scan_delimited
from .frames import register_frame
from .inference import any_type, infer_columns
from .json_records import scan_json
from .options import GUESS, ReadOptions
from .scan import Scan, partition_columns, unite
from .sources import SourceFile, find_files, reading
from .text import as_utf8
from .text_types import TextType

log = logging.getLogger("sqlgen")


class Frame(Protocol):
    """An Arrow table, a pandas or polars frame, or a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = Location | Sequence[Location] | Frame


def read(engine: DuckDB, source: Source, options: ReadOptions = GUESS, *, infer_types: bool) -> Dataset:
    """Open a source. Without `infer_types`, every column of delimited text or a workbook is text."""
    locations = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(locations, list | tuple):
        return _typed(engine, register_frame(engine, source))
    if not all(isinstance(location, str | os.PathLike) for location in locations):
        raise SpecError("a list must hold paths or URLs", hint="Put rows into an Arrow table or a frame.")
    files = find_files(engine, locations, options.aws_profile)
    format_ = files[0].format
    scans, choices = _scans(engine, files, options)
    from_sql, names = unite(scans)
    accepted: dict[str, Callable[[Type], bool]]
    if format_ in ("CSV", "Excel"):
        data = Dataset(from_sql, dict.fromkeys(names, VARCHAR))
        accepted = dict.fromkeys(names, any_type)
    else:
        data = _typed(engine, from_sql)
        # JSON says which values are numbers, but has no dates.
        texts = [name for name, type_ in data.schema.items() if type_ == VARCHAR and format_ == "JSON"]
        accepted = dict.fromkeys(texts, lambda type_: type_.is_temporal)
        accepted |= dict.fromkeys(column_names(partition_columns(scans)), any_type)
    if infer_types:
        usual = "." if format_ == "Excel" else "," if choices.get("delimiter") == ";" else None
        data = _inferred(engine, data, accepted, options, usual)
        if format_ not in ("CSV", "Excel"):  # where empty text is a value, and must not become NULL
            data = replace(data, text_types={n: t for n, t in data.text_types.items() if t != TextType()})
    # Unchecked casts are right only for the rows that are there now.
    has_casts = any(found.type != VARCHAR for found in data.text_types.values())
    if data.from_sql.startswith("read_parquet") and not {n.lower() for n in names} & set(_PARQUET_POSITION):
        data = replace(data, position=tuple(f"CAST({name} AS BIGINT)" for name in _PARQUET_POSITION))
    data = replace(
        data,
        files=tuple(file.name for file in files),
        choices={"format": format_, **choices},
        durable=not has_casts and not any(file.is_copy for scan in scans for file in scan.files),
    )
    _log_choices(data)
    return data


_PARQUET_POSITION = ("file_index", "file_row_number")


def _scans(
    engine: DuckDB, files: list[SourceFile], options: ReadOptions
) -> tuple[list[Scan], dict[str, str]]:
    """The scans, and what was chosen for the first file."""
    match files[0].format:
        case "Parquet":
            return [scan_parquet(engine, files)], {}
        case "ORC":
            return [scan_parquet(engine, [orc_as_parquet(engine, file) for file in files])], {}
        case "JSON":
            texts, encodings = zip(*(as_utf8(engine, file, options.encoding) for file in files), strict=True)
            return [scan_json(engine, texts)], {"encoding": encodings[0]}
    scans, choices = zip(*(_scan_table(engine, file, options) for file in files), strict=True)
    return list(scans), choices[0]


def _scan_table(engine: DuckDB, file: SourceFile, options: ReadOptions) -> tuple[Scan, dict[str, str]]:
    with reading(file.name):
        if file.format == "CSV":
            text, encoding = as_utf8(engine, file, options.encoding)
            scan, choices = scan_delimited(engine, text, options)
            return scan, {"encoding": encoding, **choices}
        from .excel import sheet_as_csv

        text, sheet = sheet_as_csv(engine, file, options)
        scan, choices = scan_delimited(engine, text, replace(options, delimiter=","))
        del choices["delimiter"]
        return scan, {"sheet": sheet, **choices}


def _typed(engine: DuckDB, from_sql: str) -> Dataset:
    """A source with types of its own, as the types that Athena has."""
    found = engine.column_types(from_sql)
    schema, values = {}, {}
    for (column, source), name in zip(found.items(), column_names(found), strict=True):
        too_fine = f"SELECT 1 FROM {from_sql} WHERE epoch_ns({quote_name(column)}) % 1000 <> 0 LIMIT 1"
        is_text = source.id == "timestamp_ns" and engine.query(too_fine).rows
        schema[name] = VARCHAR if is_text else portable_type(source)
        values[name] = converted(quote_name(column), source, schema[name])
    return Dataset(_projected(from_sql, values), schema)


def _inferred(
    engine: DuckDB,
    data: Dataset,
    accepted: Mapping[str, Callable[[Type], bool]],
    options: ReadOptions,
    usual_decimal: str | None,
) -> Dataset:
    text_types = infer_columns(engine, data.from_sql, accepted, options, usual_decimal=usual_decimal)
    schema, values = dict(data.schema), {name: quote_name(name) for name in data.schema}
    for name, found in text_types.items():
        if found.type != VARCHAR:
            schema[name], values[name] = found.type, convert(quote_name(name), found)
    return Dataset(_projected(data.from_sql, values), schema, text_types=text_types)


def _projected(from_sql: str, values: Mapping[str, str]) -> str:
    if all(value == quote_name(name) for name, value in values.items()):
        return from_sql
    items = ", ".join(f"{value} AS {quote_name(name)}" for name, value in values.items())
    return f"(SELECT {items} FROM {from_sql})"


def _log_choices(data: Dataset) -> None:
    if log.isEnabledFor(logging.DEBUG):
        more = f" and {len(data.files) - 1} more" if len(data.files) > 1 else ""
        choices = ", ".join(f"{key} {value!r}" for key, value in data.choices.items())
        log.debug("%s%s: %s", data.files[0], more, choices)
        for name, type_ in data.schema.items():
            log.debug("  %r: %s", name, data.text_types.get(name, type_))
