"""Which format a file has, by its ending and by its first bytes."""

from pathlib import PurePosixPath
from typing import Literal

Format = Literal["CSV", "JSON", "Parquet", "ORC", "Excel"]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv"), "CSV"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "JSON"),
    **dict.fromkeys((".parquet", ".pq", ".parq"), "Parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
    ".orc": "ORC",
}
COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_SIGNATURES: dict[bytes, Format] = {
    b"PAR1\x15": "Parquet",
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
}


def split_ending(name: str) -> tuple[str, str | None]:
    """`Orders.CSV.gz` gives (".csv", "gzip")."""
    path = PurePosixPath(name.lower())
    compression = COMPRESSIONS.get(path.suffix)
    return (PurePosixPath(path.stem) if compression else path).suffix, compression


def format_by_content(head: bytes) -> Format:
    """For files without an ending, as Hive and Athena write them, and for naming what a file really is."""
    if head.startswith(b"ORC") and b"\0" in head:
        return "ORC"
    for signature, format_ in _SIGNATURES.items():
        if head.startswith(signature):
            return format_
    text = b"".join(head.removeprefix(b"\xef\xbb\xbf").split())
    return "JSON" if text.startswith((b'{"', b'[{"')) else "CSV"
