"""Data preparation as code, compiled to SQL for DuckDB and Athena."""

from .errors import DataError, SpecError, SqlgenError
from .io.convert import convert
from .io.options import ReadOptions
from .recipes import api as recipe

__all__ = ["DataError", "ReadOptions", "SpecError", "SqlgenError", "convert", "recipe"]
