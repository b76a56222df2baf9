"""Waiting for DuckDB, with a progress bar and an ear for Ctrl-C.

DuckDB's own bar goes to standard output, where results go, and it can run for minutes without noticing a
signal. So statements run in a second thread.
"""

import logging
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

T = TypeVar("T")

_PATIENCE = 1.0  # seconds before the bar appears
_REFRESH = 0.1


class Waiter:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self.thread = ThreadPoolExecutor(1)
        # Messages are on under a command, and off by default under the Python API.
        has_messages = logging.getLogger("sqlgen").isEnabledFor(logging.INFO)
        self.shows_progress = has_messages and bool(sys.stderr and sys.stderr.isatty())
        connection.execute(
            f"SET enable_progress_bar = {self.shows_progress}; SET enable_progress_bar_print = false"
        )

    def run(self, work: Callable[[], T]) -> T:
        future = self.thread.submit(work)
        try:
            while wait([future], _PATIENCE if self.shows_progress else _REFRESH).not_done:
                if self.shows_progress:
                    self._show_progress(future)
            return future.result()
        finally:
            while not future.done():  # again and again, as the statement may not have started
                self.connection.interrupt()
                wait([future], _REFRESH)

    def close(self) -> None:
        self.thread.shutdown()

    def _show_progress(self, future: Future[Any]) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = ("Working", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while wait([future], _REFRESH).not_done:
                if (percent := self.connection.query_progress()) > 0:
                    bar.update(task, total=100, completed=percent)
