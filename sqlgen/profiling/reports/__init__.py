"""The forms of a profile."""

import json
import math
import shutil
from typing import TYPE_CHECKING, Any

from ...errors import SpecError, suggest

if TYPE_CHECKING:
    from ...io.atomic import Location
    from ..result import Profile

FORMATS = ("databrew", "dataplex", "html", "text", "validation")
_ENDINGS = {
    ".dataplex.json": "dataplex",
    ".validation.json": "validation",
    ".json": "databrew",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}


def choose_format(given: str | None, out: Location) -> str:
    if given is not None:
        if given.lower() not in FORMATS:
            raise SpecError(f"there is no format {given!r}", hint=suggest(given, FORMATS, "formats"))
        return given.lower()
    for ending, format_ in _ENDINGS.items():
        if str(out).lower().endswith(ending):
            return format_
    raise SpecError(
        "the ending does not say which report to write",
        where=str(out),
        hint=f"End it in {', '.join(_ENDINGS)}, or pass --format.",
    )


def render(profile: Profile, format_: str, location: str = "") -> str:
    match format_:
        case "html":
            return profile.to_html()
        case "validation":
            from .databrew import validation_report

            return json_text(validation_report(profile, location))
        case "text":
            return profile.summary(120 if location else shutil.get_terminal_size((120, 24)).columns)
    return json_text(profile.to_dataplex() if format_ == "dataplex" else profile.to_databrew(location))


def json_text(document: Any) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def json_number(figure: Any) -> Any:
    """JSON has no NaN or Infinity. They are written as text, as protobuf does."""
    if isinstance(figure, list):
        return list(map(json_number, figure))
    if isinstance(figure, dict):
        return {key: json_number(item) for key, item in figure.items()}
    return json.dumps(figure) if isinstance(figure, float) and not math.isfinite(figure) else figure
