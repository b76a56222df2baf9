"""The operations. Every module here defines some, and is imported for that."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ...errors import SpecError, guess
from ..definition import OPERATIONS, Operation

CONSOLE_ONLY = ("GET_ACTION_RESULT", "GET_STEP_DATAFRAME")

# What the examples of DataBrew's reference call them.
ALIASES = {
    "NORMALIZATION": "SCALE",
    "ROLLING_STDEV": "ROLLING_STANDARD_DEVIATION",
    "ROLLING_VAR": "ROLLING_VARIANCE",
}

# Names that articles about DataBrew use, and DataBrew does not have.
_MEANT = {
    "DROP_NULLS REMOVE_NULLS DROP_MISSING DELETE_MISSING": "REMOVE_MISSING",
    "DELETE_COLUMN DELETE_COLUMNS DROP_COLUMN DROP_COLUMNS REMOVE_COLUMN DROP": "DELETE",
    "FILL_WITH_VALUE FILL_MISSING FILL_MISSING_VALUES FILL_NULLS FILL_NULL": "FILL_WITH_CUSTOM",
    "FILL_WITH_MEAN": "FILL_WITH_AVERAGE",
    "TRIM_WHITESPACE TRIM STRIP": "REMOVE_COMBINED",
    "CAST_COLUMN_TYPE CAST CHANGE_TYPE CHANGE_COLUMN_TYPE CONVERT_DATA_TYPE": "CHANGE_DATA_TYPE",
    "FILTER FILTER_ROWS DELETE_ROWS REMOVE_ROWS": "REMOVE_VALUES",
    "DROP_DUPLICATES DEDUPLICATE REMOVE_DUPLICATE_ROWS": "DELETE_DUPLICATE_ROWS",
    "RENAME_COLUMN": "RENAME",
    "AGGREGATE": "GROUP_BY",
}


@cache
def all_operations() -> Mapping[str, Operation]:
    for module in iter_modules(__path__):
        import_module(f".{module.name}", __name__)
    return OPERATIONS


def find_operation(written: str) -> Operation:
    operations, name = all_operations(), written.strip().upper()
    name = ALIASES.get(name, name)
    if name in operations:
        return operations[name]
    if name in CONSOLE_ONLY:
        raise SpecError(
            f"{name} exists only in DataBrew's console, and changes no data",
            hint="Remove the step. `sqlgen recipe preview --step N` shows the rows at a step.",
        )
    meant = next((f"Did you mean {real!r}? " for names, real in _MEANT.items() if name in names.split()), "")
    nearest = meant or guess(name, operations)
    raise SpecError(
        f"there is no operation {written!r}", hint=f"{nearest}`sqlgen recipe actions` lists them."
    )
