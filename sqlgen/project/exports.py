"""The files that a run writes."""

import os
import shutil
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from ..io.atomic import staged_file
from ..io.formats import FORMATS, split_ending
from ..io.writer import check_destination, write, write_and_ask
from ..specs.checks import Misfits, Watched
from ..sql.quoting import TableName
from .views import View

Folder = str | os.PathLike[str]


@dataclass
class Exports:
    engine: DuckDB
    folder: Folder | None
    ending: str
    aws_profile: str | None
    wanted: Container[TableName]  # not the views that these only read
    sources: list[str] = field(default_factory=list)  # that no output may replace
    _ready: dict[TableName, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.folder is not None:
            if split_ending(os.fspath(self.folder))[0] in FORMATS and not Path(self.folder).is_dir():
                raise SpecError(
                    f"--out names a folder for all the views, not a file such as {self.folder}",
                    hint="Choose the files' ending with --format. `sqlgen query -o FILE` writes one file.",
                )
            check_destination(place(self.folder, TableName("<db>", "<view>"), self.ending))

    def write_while_checking(self, view: View) -> tuple[int, list[Misfits]] | None:
        """Export to a scratch file now, so that one pass over the source also finds its misfits.

        Gives those and the number of rows, unless the view must be checked apart.
        """
        if self.folder is None or view.name not in self.wanted:
            return None
        if self.ending.lower() == "xlsx" or not (view.cleaning and view.is_plain):
            return None
        path = Path(f"{self.engine.scratch_file()}.{self.ending}")
        watched = Watched(view.cleaning)
        rows = watched.rows.sort_by_names(view.definition.settings.order_by).sql("duckdb")
        try:
            answer = write_and_ask(self.engine, rows, view.schema, path, watched.question)
        except DataError:  # the check says why, and where
            return None
        self._ready[view.name] = path
        return watched.answer(answer)

    def deliver(self, view: View, outputs: list[str]) -> None:
        for output in outputs:
            self.write(f"SELECT * FROM {view.name.sql}", output)
        if self.folder is None:
            return
        for table in [view.name, *[view.definition.matched] * ("match" in view.definition.files)]:
            destination = place(self.folder, table, self.ending)
            if table in self._ready:
                with staged_file(destination, inputs=self.sources, aws_profile=self.aws_profile) as path:
                    shutil.move(self._ready[table], path)
            else:
                self.write(f"SELECT * FROM {table.sql}", destination)

    def write(self, select: str, path: str) -> int:
        return write(self.engine, select, path, inputs=self.sources, aws_profile=self.aws_profile)


def place(folder: Folder, name: TableName, ending: str) -> str:
    return f"{os.fspath(folder).rstrip('/')}/{name.database}/{name.table}.{ending}"
