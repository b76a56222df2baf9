"""The operations. Every module here defines some, and is imported for that."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ...errors import SpecError, suggest
from ..definition import OPERATIONS, Operation


@cache
def all_operations() -> Mapping[str, Operation]:
    for module in iter_modules(__path__):
        import_module(f".{module.name}", __name__)
    return OPERATIONS


def find_operation(name: str) -> Operation:
    operations = all_operations()
    if name.strip().upper() not in operations:
        nearest = suggest(name, operations).partition("The choices")[0]
        raise SpecError(
            f"there is no operation {name!r}", hint=f"{nearest}`sqlgen recipe actions` lists them."
        )
    return operations[name.strip().upper()]
