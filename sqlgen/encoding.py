"""Turning bytes into text."""

from charset_normalizer import from_bytes

from .errors import DataError


def detect_encoding(data: bytes) -> str:
    """The Python codec for these bytes. Without the list, short cp1252 files are misread."""
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise DataError("the file is not text in UTF-8, UTF-16 or Windows-1252", hint="Save it as UTF-8.")
    return match.encoding
