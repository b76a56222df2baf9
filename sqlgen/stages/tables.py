"""`<db>.<table> --stage S` as the input of a recipe, a profile or matching."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..engines.base import Engine
from ..engines.remote import RemoteEngine
from ..errors import SpecError
from ..io.atomic import Location
from ..io.casts import apply_types
from ..io.inference import infer
from ..io.options import GUESS, ReadOptions
from ..io.text_types import TextType
from ..project.protection import refuse_replacing_sources
from ..project.stage import load_stage
from ..project.views import remote_table
from ..sql.quoting import TableName
from ..sql.relation import Relation
from .connection import connect
from .landing import names_table

log = logging.getLogger("sqlgen")

_REMOTE_HINT = "Check the name and the stage's `catalog` and `region`, or create it (see docs/athena.md)."


@dataclass(frozen=True)
class StageTables:
    engine: Engine
    options: ReadOptions = GUESS
    text_types: dict[str, Mapping[str, TextType]] = field(default_factory=dict)  # inferred, by table

    def open(self, name: str, *, infer_types: bool = True, order_by: Sequence[str] = ()) -> Relation:
        """A table or view. A remote table that is all text gets the types that the local file would."""
        table = remote_table(name)
        if isinstance(self.engine, RemoteEngine):
            found = self.engine.entry(table)
            if not found:
                raise missing_table(table)
            rows = Relation.table(table, found.schema)
            if infer_types and found.is_text_table:
                self.text_types[name] = infer(self.engine, rows, self.options)
                rows = apply_types(rows, self.text_types[name], show_cells=self.options.show_cells)
        elif schema := self.engine.describe(table):
            rows = Relation.scan(table.sql, schema, ["row_number() OVER ()"])
        else:
            raise missing_table(table, "Check the name, or build the views with `sqlgen run`.")
        return rows.sort_by_names(order_by)


@contextmanager
def open_stage(
    stage: str,
    options: ReadOptions = GUESS,
    *,
    folder: str | os.PathLike[str] = ".",
    outputs: Sequence[Location | None] = (),
    writable: bool = False,
) -> Iterator[StageTables]:
    """`outputs` are the files and tables that the work will write."""
    loaded = load_stage(stage, folder)
    writable = writable or any(map(names_table, outputs))
    refuse_replacing_sources(loaded, outputs)
    with (
        connect(loaded, options.aws_profile, writable=writable) as engine,
        report_usage(engine),
    ):
        yield StageTables(engine, options)


@contextmanager
def report_usage(engine: Engine) -> Iterator[None]:
    """Says at the end what a remote engine has scanned, after a failure too."""
    try:
        yield
    finally:
        if isinstance(engine, RemoteEngine) and engine.usage.bytes_scanned:
            log.info("%s.", engine.usage)


def missing_table(table: TableName, hint: str = _REMOTE_HINT) -> SpecError:
    return SpecError(f"there is no table {table} in this stage", hint=hint)
