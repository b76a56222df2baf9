"""Checking the next view while this one is stored. A small view is all planning, which takes one core."""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress

from ..engines.duckdb import DuckDB
from ..errors import SqlgenError
from ..specs.checks import Misfits, find_misfits, has_few_rows
from ..sql.quoting import TableName
from .database import needs_table
from .views import View


class CheckAhead(ExitStack):
    def __init__(self, engine: DuckDB) -> None:
        super().__init__()
        self.started: dict[TableName, Future[tuple[int, list[Misfits]]]] = {}
        self._engine = engine
        self._other = self.enter_context(engine.another_connection())
        self._thread = self.enter_context(ThreadPoolExecutor(1))

    def of(self, views: Iterable[View], read_by_others: Collection[TableName]) -> Iterator[View]:
        """The same views, each held back until the next is planned, unless that may need it."""
        held: list[View] = []
        for view in views:
            can_wait = self._start(view) and view.name not in read_by_others
            yield from held
            held = [view] if can_wait else []
            if not can_wait:
                yield view
        yield from held

    def _start(self, view: View) -> bool:
        """Only where the other connection needs nothing but the files."""
        with suppress(SqlgenError):  # it comes again, in the view's turn
            is_files = all(given.files for given in view.inputs.values())
            cleaning = view.cleaning if is_files and not needs_table(view) else None
            if cleaning and has_few_rows(self._engine, cleaning.source):
                self.started[view.name] = self._thread.submit(
                    find_misfits, self._other, cleaning, is_small=True
                )
        return view.name in self.started
