"""Data preparation as code, compiled to SQL for DuckDB and Athena.

Each command has a twin here with the same name. They are imported on first use, so that starting is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .deploy.api import deploy, plan, verify  # now, or the subpackage `deploy` would take the name
from .errors import DataError, SpecError, SqlgenError

if TYPE_CHECKING:
    from .deploy.querying import query as query
    from .deploy.recording import record as record
    from .importing.databrew import import_databrew as import_databrew
    from .io.convert import convert as convert
    from .io.options import ReadOptions as ReadOptions
    from .profiling.api import profile as profile
    from .profiling.api import profile_sql as profile_sql
    from .project.build import run as run
    from .project.generate import generate as generate
    from .project.scaffold import init as init
    from .recipes import api as recipe  # noqa: F401

# Each name, and the module that defines it; with a final colon, the module itself.
_PUBLIC = {
    "ReadOptions": "io.options",
    "convert": "io.convert",
    "generate": "project.generate",
    "import_databrew": "importing.databrew",
    "init": "project.scaffold",
    "profile": "profiling.api",
    "profile_sql": "profiling.api",
    "query": "deploy.querying",
    "recipe": "recipes.api:",
    "record": "deploy.recording",
    "run": "project.build",
}
__all__ = ["DataError", "SpecError", "SqlgenError", "deploy", "plan", "verify"]
__all__ += list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'sqlgen' has no attribute {name!r}")
    module = import_module(f".{_PUBLIC[name].rstrip(':')}", __name__)
    return module if _PUBLIC[name].endswith(":") else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
