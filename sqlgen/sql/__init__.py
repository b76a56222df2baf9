"""Typed expressions and relations that mean the same in DuckDB and on Athena."""
