"""sqlgen.lock: what compiling needs to know about the data, so that it works offline and repeatably."""

import json
from collections.abc import Callable
from typing import Any

from ..documents import parse_json, read_text
from ..errors import SpecError
from ..io.atomic import write_file
from ..sql.quoting import TableName
from ..sql.types import Type, parse_type
from .stage import Stage

FORMAT_VERSION = 1
Entry = dict[str, Any]  # "inputs": the columns and inferred types per input; "facts": what recipe steps found


class Lock:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.path = stage.root / "sqlgen.lock"
        self._text = read_text(self.path) if self.path.exists() else None
        stored = parse_json(self._text, str(self.path)) if self._text else {"format_version": FORMAT_VERSION}
        if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
            raise SpecError(
                f"this release reads format version {FORMAT_VERSION} only",
                where=str(self.path),
                hint="Upgrade sqlgen, or delete the file and run `sqlgen record`.",
            )
        self.stages: dict[str, dict[str, Entry]] = stored.get("stages", {})
        if not _holds(self.stages, lambda views: _holds(views, _is_entry)):
            raise SpecError(
                "this is not as sqlgen wrote it",
                where=str(self.path),
                hint="Restore the file, or delete it and run `sqlgen record`.",
            )

    def entry(self, view: TableName) -> Entry:
        """The stage's own record, or else another's: the local sample usually stands for the remote table."""
        for stage in (self.stage.name, *self.stage.others):
            if str(view) in self.stages.get(stage, {}):
                return self.stages[stage][str(view)]
        return {}

    def source(self, view: TableName, name: str) -> dict[str, Any]:
        return dict(self.entry(view).get("inputs", {}).get(input_key(name), {}))

    def columns(self, view: TableName, name: str) -> dict[str, Type]:
        return {
            column: parse_type(type_) for column, type_ in self.source(view, name).get("columns", {}).items()
        }

    def record(self, view: TableName, entry: Entry) -> None:
        own = self.stages.setdefault(self.stage.name, {})
        own.pop(str(view), None)
        # That a source is all text is only worth saying where another stage's is not.
        if entry or self.entry(view):
            own[str(view)] = entry

    def save(self) -> None:
        stages = {stage: dict(sorted(views.items())) for stage, views in sorted(self.stages.items()) if views}
        text = (
            json.dumps({"format_version": FORMAT_VERSION, "stages": stages}, indent=2, ensure_ascii=False)
            + "\n"
        )
        if text != self._text and (stages or self._text):
            write_file(self.path, text)


def input_key(name: str) -> str:
    """Where an entry keeps an input. The main one has no name, and a second one may have any."""
    return f"with {name}" if name else "source"


def _holds(mapping: object, test: Callable[[Any], bool] = lambda _: True) -> bool:
    return isinstance(mapping, dict) and all(map(test, mapping.values()))


def _is_entry(entry: Any) -> bool:
    return _holds(entry, _holds) and _holds(entry.get("inputs", {}), _is_input)


def _is_input(given: Any) -> bool:
    return _holds(given, _holds) and _holds(given.get("columns", {}), lambda type_: isinstance(type_, str))
