"""The other data sets that a recipe reads."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from ..documents import parse_json
from ..errors import SpecError
from .model import Recipe
from .parameters import read_list

# A JOIN's and a UNION's ways to name them.
_READERS: dict[str, Callable[[str], Any]] = {
    "secondaryDatasetName": str,
    "secondInputLocation": str,
    "secondInput": parse_json,
    "secondaryDatasetNames": read_list,
    "secondaryInputs": read_list,
}


def second_input_names(recipe: Recipe) -> list[str]:
    names = []
    for step in recipe.steps:
        given = {key: read(text) for key, read in _READERS.items() if (text := step.parameters.get(key))}
        names += [name for name, _ in second_inputs(given)]
    return list(dict.fromkeys(names))


def second_inputs(parameters: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    """The name and the s3:// location of each data set that a step's parameters mention."""
    listed = zip_longest(*(parameters.get(key) or () for key in ("secondaryDatasetNames", "secondaryInputs")))
    where = parameters.get("secondInputLocation") or parameters.get("secondInput")
    single = parameters.get("secondaryDatasetName"), where
    return [_identified(*pair) for pair in ([single] if any(single) else listed)]


def _identified(name: Any, where: Any) -> tuple[str, str | None]:
    """`where` is a URL or one of DataBrew's input definitions. Its file or table stands in for a name."""
    location, implied = (where, PurePosixPath(where).stem) if isinstance(where, str) else (None, None)
    if isinstance(where, dict):
        definitions = (inner for inner in where.values() if isinstance(inner, dict))
        fields = {key.lower(): str(value) for inner in definitions for key, value in inner.items()}
        if "bucket" in fields:
            return _identified(name, f"s3://{fields['bucket']}/{fields.get('key', '')}")
        implied = fields.get("tablename")
    if not (name or implied):
        raise SpecError("a second data set has neither a name nor a location")
    return str(name or implied), location
