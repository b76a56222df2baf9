"""From a path, pattern, folder or URL to the local files that hold the data."""

import glob
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import unquote

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError, located, suggest
from ..s3 import S3, is_s3, split_url
from ..wording import counted
from .atomic import Location
from .formats import FORMATS, Format, format_by_content, split_ending

log = logging.getLogger("sqlgen")

CHECK_THE_PATH = "Check the path."

MONTH = (
    r"(?<![a-z])(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])"
)

_NAMED_DATE = re.compile(rf"(?i)((?<![0-9])(?P<day>[0-9]{{1,2}})[-_ ]?)?{MONTH}([-_ ]?(?P<year>[0-9]{{4}}))?")
_WILDCARD = re.compile(r"[*?\[]")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class SourceFile:
    name: str  # as the user knows it
    path: Path  # absolute; a temporary copy where the file had to be fetched or unpacked
    format: Format
    partitions: dict[str, str | None]
    is_copy: bool = False

    def copied_to(self, path: Path) -> SourceFile:
        return replace(self, path=path, is_copy=True)


def find_files(engine: DuckDB, sources: Sequence[Location], aws_profile: str | None) -> list[SourceFile]:
    """The files in the order given, and those of a folder or pattern by name. All have one format."""
    given = [os.fspath(source) for source in sources]
    files: list[SourceFile] = []
    for source in given:
        if is_s3(source):
            s3 = S3(aws_profile)
            root, names = _list_s3(s3, "s3" + source[2:])
            paths = {name: engine.scratch_file() for name in _data_files(source, root, names)}
            s3.download(paths)
        else:
            root, names = list_local(source)
            paths = {name: Path(name).absolute() for name in _data_files(source, root, names)}
        files += [_open(engine, name, path, root) for name, path in paths.items()]
    if not files:
        raise SpecError("no input is given")
    examples = {file.format: file.name for file in reversed(files)}
    if len(examples) > 1:
        raise SpecError(
            f"the files have different formats: {' and '.join(sorted(examples.values()))}",
            where=", ".join(given),
            hint="Narrow the source with a pattern such as *.csv, or give them one format with `sqlgen convert`.",
        )
    return files


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in whatever goes wrong inside."""
    with located(name):
        try:
            yield
        except OSError as error:
            raise DataError(f"cannot read the file: {error.strerror or error}") from None


def list_local(source: str) -> tuple[str, list[str]]:
    """The folder below which names count as partitions, and the files found."""
    if "://" in source:
        raise SpecError(
            "only local paths and s3:// URLs can be read", where=source, hint="Download it first."
        )
    source = os.path.expanduser(source)  # noqa: PTH111 (a Path would drop a final slash)
    if source == "-" or (os.path.exists(source) and not os.path.isdir(source)):  # noqa: PTH110, PTH112
        return source, [source]
    root, pattern = _split_pattern(source)
    matches = glob.glob(glob.escape(root) + pattern, recursive=True) if pattern else [root]  # noqa: PTH207
    if pattern and not matches:  # brackets in the file's own name
        matches = glob.glob(glob.escape(root) + pattern.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    names = {name for match in matches for name in _walk(match)}
    if not names and not (pattern or Path(source).is_dir()):
        folder = Path(source).parent
        hint = suggest(Path(source).name, sorted(glob.glob("*", root_dir=folder)), "files there", most=10)  # noqa: PTH207
        if re.fullmatch(r"\w+\.\w+", source) and split_ending(source)[0] not in FORMATS:
            hint += " For a view or table, name its stage, as in --stage dev."
        raise SpecError("there is no such file", where=source, hint=hint)
    return root, sorted(names)  # part-1 and part-01 tie in their natural order


def _split_pattern(source: str) -> tuple[str, str]:
    """Folders that exist are taken literally, whatever brackets their names hold."""
    parts = source.split("/")
    for index, part in enumerate(parts):
        if _WILDCARD.search(part) and not os.path.isdir("/".join(parts[: index + 1])):  # noqa: PTH112
            return "".join(f"{folder}/" for folder in parts[:index]), "/".join(parts[index:])
    return source, ""


def _walk(location: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise DataError(f"cannot read the folder: {error.strerror}", where=error.filename)

    if os.path.isfile(location):  # noqa: PTH113
        yield location
    elif os.path.isdir(location):  # noqa: PTH112
        for folder, _, names in os.walk(location, onerror=refuse, followlinks=True):
            yield from (f"{folder.rstrip('/')}/{name}" for name in names)


def _list_s3(s3: S3, url: str) -> tuple[str, list[str]]:
    if s3.exists(url):
        return url, [url]
    bucket, key = split_url(url)
    wildcard = re.search(r"[*?]", key) or _WILDCARD.search(key)
    if not wildcard:
        root = url.rstrip("/") + "/"
        return root, s3.list(root)
    fixed = key[: wildcard.start()]
    root = f"s3://{bucket}/{fixed[: fixed.rfind('/') + 1]}"
    pattern = url[len(root) :].rstrip("/").split("/")
    found = s3.list(f"s3://{bucket}/{fixed.partition('[')[0]}")
    return root, [u for u in found if u.startswith(root) and _matches(u[len(root) :].split("/"), pattern)]


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether the pattern matches this file or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(parts[start:], pattern[1:]) for start in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def is_hidden(name: str) -> bool:
    """What Hive leaves out (_SUCCESS, .crc), and Excel's lock files."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def _data_files(source: str, root: str, names: list[str]) -> list[str]:
    """Leaves out hidden files, and notes that lie beside the data."""
    if names == [root]:
        return names
    visible = [name for name in names if not any(map(is_hidden, name[len(root) :].split("/")))]
    visible.sort(key=_natural_order)
    data = [name for name in visible if split_ending(name)[0] in FORMATS] or visible
    if not data:
        raise SpecError("no data file is found there", where=source, hint=CHECK_THE_PATH)
    if others := sorted(set(visible).difference(data)):
        left_out = counted(len(others), "file")
        log.warning("%s: left out %s without a data ending, such as %s", source, left_out, others[0])
    return data


def _natural_order(name: str) -> list[str]:
    """part-2 comes before part-10, and Dec_2023 before Apr_2024."""

    def in_digits(date: re.Match[str]) -> str:
        month = "janfebmaraprmayjunjulaugsepoctnovdec".index(date["month"][:3].lower()) // 3
        parts = (date["year"], month, date["day"]) if date["year"] else (date["day"], month)
        return "-".join(str(part) for part in parts if part is not None)

    name = _NAMED_DATE.sub(in_digits, name)
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", name)]


def _open(engine: DuckDB, name: str, path: Path, root: str) -> SourceFile:
    ending, compression = split_ending(name)
    found_at = path
    with reading(name):
        if name == "-":
            path = _copy(engine, sys.stdin.buffer)
        elif not path.is_file():  # a pipe can be read only once
            with path.open("rb") as pipe:
                path = _copy(engine, pipe)
        head = _head(path)
        if head.startswith(b"\x1f\x8b") or compression not in (None, "gzip"):
            path = _unpack(engine, path, "gzip" if head.startswith(b"\x1f\x8b") else str(compression))
            head = _head(path)
        if not head:
            raise DataError("the file is empty", hint="Export it again, or remove it.")
        actual = format_by_content(head)
        format_ = FORMATS.get(ending, actual)
        if (
            actual != format_
            and (actual, format_) != ("CSV", "JSON")
            and (actual, ending) != ("JSON", ".txt")
        ):
            _refuse_mislabelled(head, format_, actual)
    folders = name[len(root) :].split("/")[:-1]
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder[1:])
    partitions = {unquote(k): None if v in ("", _NULL_PARTITION) else unquote(v) for k, v in pairs}
    is_copy = is_s3(name) or path != found_at
    return SourceFile(name, path, actual if ending == ".txt" else format_, partitions, is_copy)


def _refuse_mislabelled(head: bytes, expected: Format, actual: Format) -> None:
    if actual != "CSV":
        found = "a workbook or a zip archive" if actual == "Excel" else actual
        raise DataError(f"the file holds {found}, not {expected}", hint="Give it the right ending.")
    if not head.startswith((b"PAR1", b"ORC")):
        raise DataError(f"the file is not {expected}", hint="If it is delimited text, end its name in .csv.")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def _copy(engine: DuckDB, stream: BinaryIO) -> Path:
    path = engine.scratch_file()
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy, 1 << 20)
    return path


def _unpack(engine: DuckDB, path: Path, compression: str) -> Path:
    """Unpacked once, a file is scanned in parallel, and a cut-off stream is noticed."""
    import bz2
    import gzip
    import zlib

    try:
        if compression == "zstd":
            import pyarrow

            stream = pyarrow.input_stream(path, compression)
        else:
            stream = gzip.open(path) if compression == "gzip" else bz2.open(path)  # noqa: SIM115
        with stream:
            return _copy(engine, cast(BinaryIO, stream))
    except (EOFError, zlib.error, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise DataError(
            f"the {compression} data is cut off or damaged: {error}", hint="Copy or export the file again."
        ) from None
