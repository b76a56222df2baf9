"""Keeps outputs away from the files that a local stage's views read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import Problems, SpecError
from ..io.atomic import Location, refuse_overwriting
from ..io.sources import list_local
from ..s3 import is_s3
from .definitions import Definitions
from .stage import Stage


def refuse_replacing_sources(stage: Stage, outputs: Iterable[Location | None]) -> None:
    existing = [out for out in outputs if out and (is_s3(out) or Path(out).expanduser().exists())]
    for source in _sources(stage) if existing and stage.engine == "duckdb" else ():
        files = [source]
        with suppress(SpecError):  # it is on S3, or a table, or gone
            files = list_local(source)[1]
        for out in existing:
            refuse_overwriting(out, files)


def refuse_feeding_sources(stage: Stage, folders: Iterable[Location | None]) -> None:
    """The next run would read what is written inside a source folder as more rows."""
    for folder in filter(None, folders):
        for source in _sources(stage):
            if Path(folder).resolve().is_relative_to(Path(source).resolve()):
                raise SpecError(
                    f"this is inside the source {source}, so the next run would read it as data",
                    where=str(folder),
                    hint="Choose a folder outside it.",
                )


def _sources(stage: Stage) -> Iterator[str]:
    for view in Definitions(stage).files:
        settings = stage.view_settings(view, Problems())
        yield from map(stage.locate, [settings.source, *settings.second_inputs.values()])
