"""Waiting for long work, with a progress bar and an ear for Ctrl-C.

DuckDB's own bar goes to standard output, where results go, and a statement can run for minutes without
noticing a signal. So statements run in a second thread.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread

from duckdb import DuckDBPyConnection

log = logging.getLogger("sqlgen")

_PATIENCE = 1.0  # seconds before the bar appears
_REFRESH = 0.1


class Waiter:
    def __init__(self, connection: DuckDBPyConnection, *, quiet: bool = False) -> None:
        self._connection = connection
        self._thread = ThreadPoolExecutor(1)
        # Messages are on under a command, and off by default under the Python API.
        is_watched = log.isEnabledFor(logging.INFO) and bool(sys.stderr and sys.stderr.isatty())
        self._can_draw = is_watched and not quiet
        connection.execute(
            f"SET enable_progress_bar_print = false; SET enable_progress_bar = {self._can_draw}"
        )

    def run[T](self, work: Callable[[], T]) -> T:
        with self.progress("Working"):
            if current_thread() is not main_thread():  # only that one gets signals
                return work()
            future = self._thread.submit(work)
            try:
                while wait([future], _REFRESH).not_done:
                    pass
                return future.result()
            finally:
                while not future.done():  # again and again, as the statement may not have started
                    self._connection.interrupt()
                    wait([future], _REFRESH)

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        """A bar that appears if the block takes a while, and goes when it ends. The outermost counts."""
        if not self._can_draw:
            yield
            return
        done = Event()
        painter = Thread(target=self._draw, args=(label, done), daemon=True)
        self._can_draw = False
        painter.start()
        try:
            yield
        finally:
            done.set()
            painter.join()
            self._can_draw = True

    def close(self) -> None:
        self._thread.shutdown()

    def _draw(self, label: str, done: Event) -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        log.addFilter(_clear_line)
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            bar.add_task("")
            while not done.wait(_REFRESH):
                percent = self._connection.query_progress()  # negative between statements
                bar.tasks[0].total, bar.tasks[0].completed = (100, percent) if percent > 0 else (None, 0)
        log.removeFilter(_clear_line)


def _clear_line(_: logging.LogRecord) -> bool:
    """A message takes the bar's line, and the bar is drawn again below it."""
    print("\r\x1b[K", end="", file=sys.__stderr__)
    return True
