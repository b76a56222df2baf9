"""Several connections to one DuckDB at work together.

Planning a statement takes one core, and a batch of columns needs a dozen. Meanwhile the other cores can do more.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event

from ...engines.base import Engine
from ...engines.duckdb import DuckDB

_PATIENCE = 0.1  # seconds


def share_out[Item](
    items: Sequence[Item],
    work: Callable[[Engine, Iterator[Item]], None],
    first: Engine,
    others: Sequence[DuckDB],
) -> None:
    """Each connection works through the items that no other has taken. A failure or Ctrl-C stops all."""
    waiting: SimpleQueue[Item] = SimpleQueue()
    for item in items:
        waiting.put(item)
    stopped = Event()

    def run(engine: Engine) -> None:
        def untaken() -> Iterator[Item]:
            with suppress(Empty):
                while not stopped.is_set():
                    yield waiting.get_nowait()

        try:
            work(engine, untaken())
        finally:
            stopped.set()

    with ThreadPoolExecutor(len(others) or 1) as pool:
        futures = [pool.submit(run, other) for other in others]
        try:
            run(first)
            for future in futures:
                future.result()
        finally:
            while wait(futures, 0).not_done:
                for other in others:
                    other.connection.interrupt()
                wait(futures, _PATIENCE)
