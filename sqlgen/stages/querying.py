"""`sqlgen.query`: ask a stage's engine."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

import duckdb
import sqlglot
from sqlglot.errors import SqlglotError

from ..engines.duckdb import DuckDB
from ..engines.remote import QueryFailed
from ..errors import DataError, SpecError
from ..project.database import open_built
from ..project.stage import load_stage

if TYPE_CHECKING:
    import pyarrow


class Answer(NamedTuple):
    engine: DuckDB
    select_sql: str


def query(
    sql: str, stage: str = "dev", *, folder: str | os.PathLike[str] = ".", aws_profile: str | None = None
) -> pyarrow.Table:
    """The rows of one query, written in the SQL of the stage's engine."""
    with answer(sql, stage, folder=folder, aws_profile=aws_profile) as found:
        return found.engine.arrow(found.select_sql)


@contextmanager
def answer(
    sql: str, stage: str, *, folder: str | os.PathLike[str] = ".", aws_profile: str | None = None
) -> Iterator[Answer]:
    loaded, sql = load_stage(stage, folder), sql.strip().rstrip(";")
    if loaded.engine != "duckdb":
        from .connection import connect_remote
        from .landing import load_result

        with connect_remote(loaded, aws_profile) as remote:
            try:
                result = remote.query(_only_query(sql))
            except QueryFailed as error:  # with a position, the fault is in the query's text
                raise (
                    SpecError(error.problems) if re.search(r"\bline \d+:\d+:", str(error)) else error
                ) from None
        with DuckDB() as engine:
            yield Answer(engine, f"FROM {load_result(engine, result)}")
        return
    with open_built(loaded) as engine:
        text = sql.encode()
        end = next((at for at, _ in duckdb.tokenize(sql) if text[at : at + 1] == b";"), None)
        select = f"SELECT * FROM ({text[:end].decode()}\n)"
        try:
            with engine.explained():
                statements = engine.connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise _not_a_query()
            engine.column_types(f"({select})")
        except DataError as error:
            raise SpecError(error.problems) from None
        yield Answer(engine, select)


def _only_query(sql: str) -> str:
    with suppress(SqlglotError):
        words = (token.text.upper() for token in sqlglot.tokenize(sql, "trino") if token.text != "(")
        if next(words, "") in ("SELECT", "WITH", "VALUES", "TABLE", "SHOW", "DESCRIBE"):
            return sql
    raise _not_a_query()


def _not_a_query() -> SpecError:
    return SpecError(
        "this is not one query", hint="Give one SELECT: `sqlgen query` reads, and changes nothing."
    )
