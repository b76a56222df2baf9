"""The one reader."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

from duckdb.sqltypes import DuckDBPyType

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..sql.quoting import quote_name
from ..sql.types import VARCHAR, Type
from .atomic import Location
from .candidates import Evidence
from .column_types import column_names, converted, portable_type
from .columnar import orc_as_parquet, scan_parquet
from .conversions import convert
from .dataset import Dataset
from .delimited import scan_delimited
from .frames import register_frame
from .inference import any_type, infer_columns
from .json_records import scan_json
from .options import GUESS, ReadOptions, checked_options
from .scan import Scan, partition_columns, unite
from .sources import SourceFile, find_files
from .text import as_utf8
from .text_types import Spellings, TextType

log = logging.getLogger("sqlgen")


class Frame(Protocol):
    """An Arrow table, a pandas or polars frame, or a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = Location | Sequence[Location] | Frame

_PARQUET_POSITION = ("file_index", "file_row_number")
_UNTYPED = ("CSV", "Excel")


def read(engine: DuckDB, source: Source, options: ReadOptions = GUESS, *, infer_types: bool) -> Dataset:
    """Open a source. Without `infer_types`, every column of delimited text or a workbook is text."""
    if infer_types:
        return with_types(*read_unconverted(engine, source, options))
    return read_as_text(engine, source, options, dict)


def read_as_text(
    engine: DuckDB, source: Source, options: ReadOptions, spellings: Callable[[], Spellings]
) -> Dataset:
    """For a caller that will convert the text of some columns by these spellings. Only a workbook asks."""
    with engine.progress("Reading"):
        return _open(engine, source, options, spellings, for_inference=False)[0]


def read_unconverted(
    engine: DuckDB, source: Source, options: ReadOptions, *, quiet: bool = False
) -> tuple[Dataset, dict[str, TextType]]:
    """A source with its text left as text, and the types that it has."""
    with engine.progress("Reading"):
        data, evidence = _open(engine, source, options, dict, for_inference=True)
        inferred = _text_types(engine, data, options, evidence, quiet=quiet) if data.files else {}
        commas = {
            name: way for name, found in inferred.items() if (way := found.mostly or found).decimal == ","
        }
        if commas and data.choices["format"] == "Excel" and not options.decimal:
            # A number cell among such text must not pass for thousands: 2.125 is not 2125.
            with without_messages():
                data, evidence = _open(engine, source, options, lambda: commas, for_inference=True)
            inferred = _text_types(engine, data, options, evidence, quiet=True)
    for name, found in inferred.items():
        log.debug("  %r: %s", name, found)
    return data, inferred


@contextmanager
def without_messages() -> Iterator[None]:
    """For data that is read twice."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    log.addFilter(drop)
    try:
        yield
    finally:
        log.removeFilter(drop)


def _open(
    engine: DuckDB,
    source: Source,
    options: ReadOptions,
    spellings: Callable[[], Spellings],
    *,
    for_inference: bool,
) -> tuple[Dataset, Mapping[str, Evidence]]:
    locations = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(locations, list | tuple):
        return _typed(engine, register_frame(engine, source)), {}
    if not all(isinstance(location, str | os.PathLike) for location in locations):
        raise SpecError("a list must hold paths or URLs", hint="Put rows into an Arrow table or a frame.")
    checked_options(options)
    files = find_files(engine, locations, options.aws_profile)
    scans, choices = _scans(engine, files, options, spellings, for_inference)
    from_sql, names = unite(scans)
    is_text = files[0].format in _UNTYPED
    stated = scans[0].types if from_sql == scans[0].call else None
    data = replace(
        Dataset(from_sql, dict.fromkeys(names, VARCHAR)) if is_text else _typed(engine, from_sql, stated),
        files=tuple(file.name for file in files),
        scans=scans,
        choices={"format": files[0].format, **choices},
        partitions=tuple(column_names(partition_columns(scans))),
        durable=not any(file.is_copy for scan in scans for file in scan.files),
    )
    if data.from_sql.startswith("read_parquet") and {n.lower() for n in names}.isdisjoint(_PARQUET_POSITION):
        needed = _PARQUET_POSITION[len(files) == 1 :]  # each key slows a sort
        data = replace(data, position=tuple(f"CAST({name} AS BIGINT)" for name in needed))
    _log_choices(data, options)
    return data, scans[0].evidence if len(scans) == 1 else {}


def _scans(
    engine: DuckDB,
    files: list[SourceFile],
    options: ReadOptions,
    spellings: Callable[[], Spellings],
    for_inference: bool,
) -> tuple[list[Scan], dict[str, str]]:
    """The scans, and what was chosen for the first file."""
    format_ = files[0].format
    if format_ in ("Parquet", "ORC"):
        parquet = files if format_ == "Parquet" else [orc_as_parquet(engine, file) for file in files]
        return [scan_parquet(engine, parquet)], {}
    if format_ == "Excel":
        from .excel import sheet_as_csv

        spelled = spellings()
        texts, sheets = zip(*(sheet_as_csv(engine, file, options, spelled) for file in files), strict=True)
        with_commas = replace(options, delimiter=",")
        scans, choices = scan_delimited(engine, texts, with_commas, for_inference=for_inference)
        del choices["delimiter"]
        return scans, {"sheet": sheets[0], **choices}
    texts, encodings = zip(*(as_utf8(engine, file, options.encoding) for file in files), strict=True)
    if format_ == "JSON":
        return [scan_json(engine, texts)], {"encoding": encodings[0]}
    scans, choices = scan_delimited(engine, texts, options, for_inference=for_inference)
    return scans, {"encoding": encodings[0], **choices}


def _typed(engine: DuckDB, from_sql: str, stated: Mapping[str, DuckDBPyType] | None = None) -> Dataset:
    """A source with types of its own, as the types that Athena has."""
    found = stated or engine.column_types(from_sql)
    schema, values = {}, {}
    for (column, source), name in zip(found.items(), column_names(found), strict=True):
        too_fine = f"SELECT 1 FROM {from_sql} WHERE epoch_ns({quote_name(column)}) % 1000 <> 0 LIMIT 1"
        is_text = source.id == "timestamp_ns" and engine.query(too_fine).rows
        schema[name] = VARCHAR if is_text else portable_type(source)
        values[name] = converted(quote_name(column), source, schema[name])
    return Dataset(_projected(from_sql, values), schema)


def _text_types(
    engine: DuckDB, data: Dataset, options: ReadOptions, evidence: Mapping[str, Evidence], *, quiet: bool
) -> dict[str, TextType]:
    format_ = data.choices["format"]
    accepted: dict[str, Callable[[Type], bool]] = {}
    if format_ == "JSON":  # which says what is a number, but has no dates
        accepted = {name: lambda t: t.is_temporal for name, type_ in data.schema.items() if type_ == VARCHAR}
    accepted |= dict.fromkeys(data.schema if format_ in _UNTYPED else data.partitions, any_type)
    usual_decimal = "." if format_ == "Excel" else "," if data.choices.get("delimiter") == ";" else None
    inferred = infer_columns(
        engine, data.from_sql, accepted, options, evidence=evidence, usual_decimal=usual_decimal, quiet=quiet
    )
    if format_ not in _UNTYPED:  # here, empty text is a value, and must not be recorded as NULL
        inferred = {name: found for name, found in inferred.items() if found != TextType()}
    return inferred


def with_types(data: Dataset, inferred: Mapping[str, TextType]) -> Dataset:
    """Convert text that is known to fit these types."""
    casts = {name: found for name, found in inferred.items() if found.type != VARCHAR}
    values = {name: quote_name(name) for name in data.schema}
    values |= {name: convert(values[name], found) for name, found in casts.items()}
    return replace(
        data,
        from_sql=_projected(data.from_sql, values),
        position=Dataset.position if casts else data.position,
        schema={**data.schema, **{name: found.type for name, found in casts.items()}},
        text_types=inferred,
        # These casts check nothing, so they are right only for today's rows.
        durable=data.durable and not casts,
    )


def _projected(from_sql: str, values: Mapping[str, str]) -> str:
    if all(value == quote_name(name) for name, value in values.items()):
        return from_sql
    items = ", ".join(f"{value} AS {quote_name(name)}" for name, value in values.items())
    return f"(SELECT {items} FROM {from_sql})"


def _log_choices(data: Dataset, options: ReadOptions) -> None:
    if data.choices.get("encoding") == "cp1252" and options.encoding is None:
        log.info("%s: not UTF-8, so read as Windows-1252 (see --encoding)", data.files[0])
    if log.isEnabledFor(logging.DEBUG):
        more = f" and {len(data.files) - 1} more" if len(data.files) > 1 else ""
        choices = ", ".join(f"{key} {value!r}" for key, value in data.choices.items())
        log.debug("%s%s: %s", data.files[0], more, choices)
