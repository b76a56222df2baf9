"""A progress bar for long DuckDB statements. DuckDB's own goes to standard output, where results go."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.0  # seconds before the bar appears
_REFRESH = 0.1


def is_watched() -> bool:
    """Whether a person sees standard error, and messages are on, as they are under a command."""
    return logging.getLogger("sqlgen").isEnabledFor(logging.INFO) and bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def progress_bar(percent_done: Callable[[], float]) -> Iterator[None]:
    """Shown once the block has run for a while, and gone when it ends. A negative percentage is unknown."""
    done = threading.Event()

    def draw() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = ("Working", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while not done.wait(_REFRESH):
                if (percent := percent_done()) > 0:
                    bar.update(task, total=100, completed=percent)

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
