"""Turning bytes into text."""

from charset_normalizer import from_bytes

from .errors import DataError

_CANDIDATES = ["utf_8", "utf_16", "cp1252"]


def detect_encoding(data: bytes) -> str:
    """The Python codec for these bytes: the first candidate that fits. Scores misjudge short files."""
    matches = from_bytes(data, cp_isolation=_CANDIDATES, threshold=float("inf"), preemptive_behaviour=False)
    if not matches:
        raise DataError(
            "the file is not text in UTF-8, UTF-16 or Windows-1252",
            hint="Save it as UTF-8. A data file's encoding can also be named with --encoding.",
        )
    return min((match.encoding for match in matches), key=_CANDIDATES.index)
