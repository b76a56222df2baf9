"""Functions that DuckDB borrows from Python. The engine registers those that a statement names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import Parameter, Signature
from threading import Lock
from typing import Any

from ..errors import SqlgenError
from .types import Type

_PREFIX = "sqlgen_py_"
# One batch at a time. A call such as os.urandom releases the GIL, which threads would then swap at every row.
_COMPUTING = Lock()


@dataclass(frozen=True)
class PythonFunction:
    name: str
    compute: Callable[..., Any]  # one row's values, none of them NULL, to a value or None
    parameters: tuple[Type, ...]
    returns: Type
    volatile: bool

    def over_batch(self, on_failure: Callable[[SqlgenError], None]) -> Callable[..., Any]:
        """The function over Arrow columns, which spares DuckDB a call per row.

        `on_failure` gets our errors, which DuckDB would pass on only as the text of a traceback.
        """
        import pyarrow

        def compute(*columns: Any) -> Any:
            rows = zip(*(column.to_pylist() for column in columns), strict=True)
            try:
                with _COMPUTING:
                    results = [None if None in row else self.compute(*row) for row in rows]
                return pyarrow.array(results)
            except SqlgenError as error:
                on_failure(error)
                raise

        # DuckDB counts the parameters.
        names = (f"column{index}" for index in range(len(self.parameters)))
        signature = Signature([Parameter(name, Parameter.POSITIONAL_ONLY) for name in names])
        compute.__signature__ = signature  # type: ignore[attr-defined]
        return compute


_REGISTERED: dict[str, PythonFunction] = {}


def register(
    name: str,
    compute: Callable[..., Any],
    parameters: tuple[Type, ...],
    returns: Type,
    *,
    volatile: bool = False,
) -> str:
    """Make `compute` callable from DuckDB SQL, under the name that this returns."""
    _REGISTERED[_PREFIX + name] = PythonFunction(_PREFIX + name, compute, parameters, returns, volatile)
    return _PREFIX + name


def called_in(sql: str) -> Iterator[PythonFunction]:
    if _PREFIX in sql:
        yield from (_REGISTERED[name] for name in set(re.findall(_PREFIX + r"\w+", sql)) & _REGISTERED.keys())


def needs_python(sql: str) -> bool:
    return any(called_in(sql))
