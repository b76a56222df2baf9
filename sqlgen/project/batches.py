"""Building views a batch at a time. A small view is all compiling, which takes DuckDB one core.

So a batch's views are stored on other connections, while this one plans them and checks them together.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import SimpleQueue

from ..errors import SqlgenError
from ..specs.checks import Misfits
from ..specs.pooled_checks import count_if_few, find_pooled_misfits
from .database import Catalog
from .definitions import Definition
from .views import View

_MOST_COLUMNS = 1_000
_MOST_VIEWS = 50
_WRITERS = 2


def in_batches(definitions: Iterable[Definition]) -> Iterator[list[Definition]]:
    """In the same order. No view reads another of its own batch."""
    batch: list[Definition] = []
    for definition in definitions:
        is_full = len(batch) >= _MOST_VIEWS or sum(len(held.columns) for held in batch) >= _MOST_COLUMNS
        if is_full or any(held.name in definition.depends_on for held in batch):
            yield batch
            batch = []
        batch.append(definition)
    yield batch


@dataclass
class Started:
    """A view, and what was done for it ahead of its turn."""

    view: View
    stored: Future[None] | None = None
    rows: int | None = None  # of its source, if that is small
    misfits: list[Misfits] | None = None


class HeadStart(ExitStack):
    """What fails here is left undone. It fails again in the view's turn, which says where."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self._catalog, self._engine = catalog, catalog.engine
        self._idle: SimpleQueue[Catalog] = SimpleQueue()
        for _ in range(_WRITERS):
            self._idle.put(catalog.through(self.enter_context(self._engine.another_connection())))
        self._threads = self.enter_context(ThreadPoolExecutor(_WRITERS))

    def start(self, views: Iterable[View]) -> list[Started]:
        batch = [self._start(view) for view in views]
        self._check_together([started for started in batch if started.rows is not None])
        wait([started.stored for started in batch if started.stored])
        return batch

    def _start(self, view: View) -> Started:
        started = Started(view)
        with suppress(SqlgenError):
            if not view.needs_table:
                # Here, as two threads that create one schema would conflict.
                self._catalog.create_schema(view.name.database)
                started.stored = self._threads.submit(self._store, view)
            if view.cleaning:
                started.rows = count_if_few(self._engine, view.cleaning.source)
        return started

    def _store(self, view: View) -> None:
        catalog = self._idle.get()
        try:
            catalog.store(view)
        finally:
            self._idle.put(catalog)

    def _check_together(self, small: Sequence[Started]) -> None:
        with suppress(SqlgenError):
            cleanings = [started.view.cleaning for started in small if started.view.cleaning]
            for started, misfits in zip(small, find_pooled_misfits(self._engine, cleanings), strict=True):
                started.misfits = misfits
