"""Outputs that appear whole or not at all, locally or on S3."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import DataError, SpecError
from ..s3 import S3, is_s3, split_url

Location = str | os.PathLike[str]


def write_file(
    destination: Location,
    content: str | bytes,
    *,
    inputs: Iterable[Location] = (),
    aws_profile: str | None = None,
) -> None:
    """Write a report, a model or a SQL file. Text is written as UTF-8."""
    with staged_file(destination, inputs=inputs, aws_profile=aws_profile) as path:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_files(folder: Path, texts: Mapping[Path, str]) -> None:
    """Many small local files below `folder`. All are written before the first takes its place."""
    with _staging(folder / "files") as staging:
        staging.mkdir()
        staged = {staging / str(index): path for index, path in enumerate(texts)}
        for temporary, path in staged.items():
            temporary.write_bytes(texts[path].encode())
        for parent in {path.parent for path in texts}:
            parent.mkdir(parents=True, exist_ok=True)
        for temporary, path in staged.items():
            temporary.replace(path)


@contextmanager
def staged_file(
    destination: Location, *, inputs: Iterable[Location] = (), aws_profile: str | None = None
) -> Iterator[Path]:
    """A path to write to, which becomes `destination` if the block ends without an error."""
    refuse_overwriting(destination, inputs)
    with _staging(destination) as path:
        if is_s3(destination):
            s3 = S3(aws_profile)
            yield path
            s3.upload(path, destination)
            return
        target = _resolved(destination)
        if target.is_dir():
            raise SpecError("this is a folder", where=str(destination), hint="Name a file to write.")
        yield path
        if target.is_file():
            shutil.copymode(target, path)
        _flush(path)
        path.replace(target)


@contextmanager
def staged_folder(
    destination: Location, *, inputs: Iterable[Location] = (), aws_profile: str | None = None
) -> Iterator[Path]:
    """The same for a folder of `column=value` partitions. It replaces nothing but such a folder."""
    refuse_overwriting(destination, inputs)
    with _staging(destination) as path:
        if is_s3(destination):
            s3, prefix = S3(aws_profile), destination.rstrip("/") + "/"
            earlier = s3.list(prefix)
            _refuse_other_files(destination, [url[len(prefix) :] for url in earlier])
            yield path
            urls = {prefix + name: path / name for name in _files_in(path)}
            for url, file in urls.items():
                s3.upload(file, url)
            s3.delete(url for url in earlier if url not in urls)
            return
        target = _resolved(destination)
        if target.is_file():
            raise SpecError("this is a file", where=str(destination), hint="Partitions go into a folder.")
        _refuse_other_files(destination, _files_in(target))
        path.mkdir()
        yield path
        for name in _files_in(path):
            _flush(path / name)
        _swap(path, target)


def refuse_overwriting(destination: Location, inputs: Iterable[Location]) -> None:
    """Raise if `destination` is one of the inputs under any name, or a folder that holds one."""
    for source in inputs:
        if is_s3(destination) or is_s3(source):
            clash = f"{str(source)[2:]}/".startswith(str(destination)[2:].rstrip("/") + "/")
        else:
            target, file = _resolved(destination), _resolved(source)
            clash = file.is_relative_to(target) or (
                file.exists() and target.exists() and file.samefile(target)
            )
        if clash:
            raise SpecError(
                f"the output would replace the input {source}",
                where=str(destination),
                hint="Choose another name for the output.",
            )


@contextmanager
def _staging(destination: Location) -> Iterator[Path]:
    """A free name beside the destination, since a rename is atomic only within one file system."""
    parent = None
    try:
        if is_s3(destination):
            split_url(destination)
        elif "://" in str(destination):
            raise SpecError("only local paths and s3:// URLs can be written", where=str(destination))
        else:
            target = _resolved(destination)
            if target.exists() and not (target.is_file() or target.is_dir()):
                raise SpecError("this is not a regular file", where=str(destination), hint="Leave out -o.")
            parent = target.parent
            parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".sqlgen-", dir=parent) as folder:
            yield Path(folder) / "output"
    except OSError as error:
        raise DataError(f"cannot write: {error.strerror or error}", where=str(destination)) from None


def _swap(new: Path, target: Path) -> None:
    earlier = new.with_name("earlier")
    try:
        if target.exists():
            target.rename(earlier)
        new.rename(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)


def _refuse_other_files(destination: Location, names: Iterable[str]) -> None:
    for name in names:
        *folders, file = name.split("/")
        is_ours = folders and file.startswith("data_") and all("=" in folder for folder in folders)
        if not (is_ours or file in ("_SUCCESS", ".DS_Store")):
            raise SpecError(
                f"the folder holds {name}, which is not part of an earlier output",
                where=str(destination),
                hint="A partitioned output replaces its whole folder. Choose a new one.",
            )


def _files_in(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if not file.is_dir())


def _resolved(location: Location) -> Path:
    return Path(os.path.realpath(Path(location).expanduser()))


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
