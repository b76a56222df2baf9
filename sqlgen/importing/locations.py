"""DataBrew's data sets and job outputs, as sources and outputs of sqlgen.yaml."""

import re
from dataclasses import dataclass, field

from .account import Account, Document

_ENDINGS = {"CSV": ".csv", "JSON": ".jsonl", "PARQUET": ".parquet", "GLUEPARQUET": ".parquet"}
_COMPRESSIONS = {"GZIP": ".gz", "ZSTD": ".zst"}
# The patterns that DataBrew's console writes for "this folder" and "with its subfolders".
_WILDCARDS = {"<[^/]+>": "*", "<[^/]*>": "*", "<.*>": "**/*", "<.+>": "**/*"}


@dataclass
class Source:
    location: str = ""  # of the files
    table: str = ""  # in Glue
    options: dict[str, str | int | bool] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)  # why reading `location` would give other rows


def source_of(account: Account, name: str) -> Source:
    if name not in account.datasets:
        return Source(obstacles=[f"the data set {name!r} no longer exists"])
    dataset = account.datasets[name]
    if place := dataset["Input"].get("S3InputDefinition"):
        source = _files(place, dataset.get("PathOptions", {}))
        source.options = _reading_options(dataset.get("FormatOptions", {}))
    elif table := dataset["Input"].get("DataCatalogInputDefinition"):
        source = _catalog_files(account.tables[name])
        source.table = f"{table['DatabaseName']}.{table['TableName']}"
    else:
        source = Source(obstacles=["is read from a database connection; export it to files or a table"])
    source.obstacles = [f"the data set {name!r} {obstacle}" for obstacle in source.obstacles]
    return source


def _files(place: Document, options: Document) -> Source:
    parameters = options.get("Parameters", {})
    obstacles = [
        reason
        for key, reason in {
            "FilesLimit": "takes only its newest or oldest files",
            "LastModifiedDateCondition": "chooses files by their age",
        }.items()
        if options.get(key)
    ]

    def as_pattern(match: re.Match[str]) -> str:
        text = match[0]
        if text in "*?[":
            return f"[{text}]"
        if text.startswith("{"):
            parameter = parameters.get(text[1:-1], {})
            if parameter.get("CreateColumn"):
                obstacles.append(f"makes a column of {text} in its path")
            if parameter.get("Filter") or parameter.get("Type") != "String":
                obstacles.append(f"chooses files by {text} in its path")
            return "*"
        starts_name = match.string[: match.start()][-1:] in ("", "/")
        if _WILDCARDS.get(text) == "*" or (text in _WILDCARDS and starts_name):
            return _WILDCARDS[text]
        obstacles.append(f"chooses files by the regular expression {text}")
        return "*"

    key = place.get("Key", "")
    if re.search(r"<.*>|\{.*\}", key):
        key = re.sub(r"<[^>]*>|\{[^}]*\}|[*?\[]", as_pattern, key)
    return Source(f"s3://{place['Bucket']}/{key}", obstacles=obstacles)


def _reading_options(formats: Document) -> dict[str, str | int | bool]:
    csv, excel = formats.get("Csv", {}), formats.get("Excel", {})
    options = {
        "delimiter": csv.get("Delimiter"),
        "header": (csv or excel).get("HeaderRow"),
        "sheet": next(iter(excel.get("SheetNames") or excel.get("SheetIndexes") or ()), None),
    }
    return {key: value for key, value in options.items() if value is not None}


def _catalog_files(table: Document | str) -> Source:
    """A table's files stand for it where they name their own columns, and all of them count."""
    if isinstance(table, str):
        return Source(obstacles=[f"is a Glue table that could not be looked up: {table}"])
    storage = table.get("StorageDescriptor", {})
    serde = storage.get("SerdeInfo", {})
    settings = {**serde.get("Parameters", {}), **storage.get("Parameters", {}), **table.get("Parameters", {})}
    location = storage.get("Location", "")
    if not location.startswith("s3://") or settings.keys() & {"table_type", "spark.sql.sources.provider"}:
        return Source(obstacles=["is a Glue table that is not a plain folder of files"])
    source = Source(location.rstrip("/") + "/")
    library = serde.get("SerializationLibrary", "").lower()
    if re.search(r"opencsv|lazysimple", library) and settings.get("skip.header.line.count") == "1":
        source.options = {"header": True}
        if delimiter := settings.get("separatorChar") or settings.get("field.delim"):
            source.options["delimiter"] = delimiter
    elif not re.search(r"parquet|\borc\b|json", library):
        source.obstacles.append("is a Glue table whose files do not name their columns")
    return source


def outputs_of(job: Document, view: str) -> tuple[list[str], list[str]]:
    """A file in each of the job's output folders, and a line about each output that is not carried over."""
    outputs, notes = [], []
    for output in job.get("Outputs", ()):
        place, format_ = output["Location"], output.get("Format", "CSV")
        folder = f"s3://{place['Bucket']}/{place.get('Key', '')}".rstrip("/")
        delimiter = output.get("FormatOptions", {}).get("Csv", {}).get("Delimiter", ",")
        ending = ".tsv" if delimiter == "\t" else _ENDINGS.get(format_)
        compression = output.get("CompressionFormat")
        if ending == ".parquet":
            compression = None  # it is inside the file, where readers find it
        if not ending:
            lacks = f"{format_} cannot be written"
        elif format_ == "CSV" and delimiter not in ",\t":
            lacks = f"CSV is not written with {delimiter!r}"
        elif compression and compression not in _COMPRESSIONS:
            lacks = f"{compression} cannot be written"
        elif output.get("PartitionColumns"):
            lacks = "partitioned folders are written by `sqlgen query --partition-by`"
        else:
            outputs.append(f"{folder}/{view}{ending}{_COMPRESSIONS.get(compression or '', '')}")
            continue
        notes.append(f"the output to {folder} is left out: {lacks}")
    for output in job.get("DataCatalogOutputs", ()):
        table = f"{output['DatabaseName']}.{output['TableName']}"
        notes.append(f"the output to the table {table} is left out: `sqlgen deploy` makes a view instead")
    for output in job.get("DatabaseOutputs", ()):
        notes.append(f"the output to the connection {output['GlueConnectionName']} is left out")
    return list(dict.fromkeys(outputs)), notes
