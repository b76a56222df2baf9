"""Text files as DuckDB needs them: in UTF-8."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from ..encoding import detect_encoding
from ..engines.duckdb import DuckDB
from ..errors import DataError
from .sources import SourceFile, reading

_BLOCK = 1 << 20
_ENCODING_HINT = "Name its encoding with --encoding, or save it as UTF-8."


def as_utf8(engine: DuckDB, file: SourceFile, encoding: str | None) -> tuple[SourceFile, str]:
    """The file or a converted copy, and the encoding that it had. Every byte is known to be text."""
    with reading(file.name):
        if encoding is None and not (sample := _first_non_ascii(file.path)):
            return file, "utf-8"
        encoding = codecs.lookup(encoding or detect_encoding(sample)).name
        if encoding in ("utf-8", "utf-8-sig"):
            for _ in _decoded(file, "utf-8"):
                pass
            return file, encoding
        copy = engine.scratch_file()
        with copy.open("w", encoding="utf-8", newline="") as out:
            out.writelines(_decoded(file, encoding))
        return file.copied_to(copy), encoding


def _first_non_ascii(path: Path) -> bytes:
    """Only these bytes can tell encodings apart, however late they come."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            if not block.isascii():
                # Up to a line's end, and an even length, so that no character is cut in two.
                block += file.readline(_BLOCK * 32)
                return block + file.read(1) if len(block) % 2 and b"\0" in block[-2:] else block
    return b""


def _decoded(file: SourceFile, encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    with file.path.open("rb") as stream:
        try:
            while block := stream.read(_BLOCK):
                yield decoder.decode(block)
            yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line = _line_at(file.path, stream.tell() - len(error.object) + error.start)
            raise DataError(
                f"the bytes {error.object[error.start : error.end].hex(' ')} are not {encoding} text",
                where=f"{file.name}:{line}",
                hint=_ENCODING_HINT,
            ) from None
        except UnicodeError as error:
            raise DataError(f"the file is not {encoding} text: {error}", hint=_ENCODING_HINT) from None


def _line_at(path: Path, offset: int) -> int:
    with path.open("rb") as file:
        sizes = (min(_BLOCK, offset - start) for start in range(0, offset, _BLOCK))
        return 1 + sum(file.read(size).count(b"\n") for size in sizes)
