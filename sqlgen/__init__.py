"""Data preparation as code, compiled to SQL for DuckDB and Athena.

Each command has a twin here with the same name. They are imported on first use, so that starting is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DataError, SpecError, SqlgenError

if TYPE_CHECKING:
    from .importing.databrew import import_databrew as import_databrew
    from .io.convert import convert as convert
    from .io.options import ReadOptions as ReadOptions
    from .profiling.api import profile as profile
    from .profiling.api import profile_sql as profile_sql
    from .project.build import run as run
    from .project.generate import generate as generate
    from .project.scaffold import init as init
    from .recipes import api as recipe  # noqa: F401
    from .stages.api import deploy as deploy
    from .stages.api import plan as plan
    from .stages.api import verify as verify
    from .stages.querying import query as query
    from .stages.recording import record as record
    from .stages.uploading import upload as upload

# Each name, and the module that defines it; with a final colon, the module itself.
_PUBLIC = {
    "ReadOptions": "io.options",
    "convert": "io.convert",
    "deploy": "stages.api",
    "generate": "project.generate",
    "import_databrew": "importing.databrew",
    "init": "project.scaffold",
    "matching": "matching:",
    "plan": "stages.api",
    "profile": "profiling.api",
    "profile_sql": "profiling.api",
    "query": "stages.querying",
    "recipe": "recipes.api:",
    "record": "stages.recording",
    "run": "project.build",
    "upload": "stages.uploading",
    "verify": "stages.api",
}
__all__ = ["DataError", "SpecError", "SqlgenError"]
__all__ += list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'sqlgen' has no attribute {name!r}")
    module = import_module(f".{_PUBLIC[name].rstrip(':')}", __name__)
    return module if _PUBLIC[name].endswith(":") else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
