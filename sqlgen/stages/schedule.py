"""Work on many views at once, each after those that it reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from graphlib import TopologicalSorter

from ..engines.remote import RemoteEngine
from ..sql.quoting import TableName


def in_order[T](
    engine: RemoteEngine,
    inputs: Mapping[TableName, Iterable[TableName]],
    work: Callable[[TableName], T],
    on_done: Callable[[TableName, T], None],
    jobs: int,
) -> None:
    """`on_done` is called in this thread, before any work that depends on it starts."""
    order = TopologicalSorter({name: [n for n in needed if n in inputs] for name, needed in inputs.items()})
    order.prepare()
    running: dict[Future[T], TableName] = {}
    with _workers(engine, jobs) as pool:
        while order.is_active():
            running |= {pool.submit(work, name): name for name in order.get_ready()}
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in [future for future in running if future in done]:
                on_done(running[future], future.result())
                order.done(running.pop(future))


@contextmanager
def _workers(engine: RemoteEngine, jobs: int) -> Iterator[ThreadPoolExecutor]:
    """On Ctrl-C or an error, the statements that are under way are cancelled."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        with engine.interrupted():
            pool.shutdown()
