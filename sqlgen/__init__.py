"""Data preparation as code, compiled to SQL for DuckDB and Athena."""

from .errors import DataError, SpecError, SqlgenError

__all__ = ["DataError", "SpecError", "SqlgenError"]
