"""Amazon Athena, engine version 3, through boto3."""

import json
import logging
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any
from uuid import uuid4

from ..errors import SpecError, SqlgenError
from ..s3 import S3
from ..sql.athena_rules import check_statement
from ..sql.quoting import TableName, quote_hive_name, quote_text
from ..sql.types import Type, decimal, parse_type
from .athena_api import POLICY_HINT, AthenaApi, NotFound, waits
from .athena_nested import NESTED, json_query, likely_nested, parse_typeof, types_query
from .base import Result
from .remote import SCRATCH_DATABASE, TIMEOUT_SECONDS, Entry, QueryFailed, RemoteEngine, Usage, with_clause
from .values import decoder

log = logging.getLogger("sqlgen")

_DOLLARS_PER_MB, _LEAST_BILLED_MB = 5 / 1024**2, 10
_MOST_RUNS = 10
_FIRST_POLL, _SLOWEST_POLL = 0.05, 2.0
_CANCEL_SECONDS = 10
_ENDED = (QueryFailed, KeyboardInterrupt, SystemExit)  # after these, the statement is known not to be running
_WRITES_FILES = re.compile(r"(?i)\s*(CREATE\s+TABLE|INSERT|UNLOAD|MERGE|UPDATE|DELETE)\b")

Execution = dict[str, Any]


class Athena(RemoteEngine):
    def __init__(
        self,
        *,
        profile: str | None = None,
        region: str | None = None,
        workgroup: str = "primary",
        catalog: str = "awsdatacatalog",
        output_location: str | None = None,
        table_location: str | None = None,
        scratch_database: str = SCRATCH_DATABASE,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(catalog, scratch_database, timeout)
        self.usage = Usage(dollars=0)
        self._profile = profile
        self._api = AthenaApi(profile, region, workgroup, self._pause)
        group = self._api.workgroup()
        self._request: dict[str, Any] = {
            "WorkGroup": workgroup,
            "QueryExecutionContext": {"Catalog": catalog},
        }
        # Such a workgroup also decides where tables go, and refuses a statement that names a place.
        self._is_dictated = group.is_enforced and bool(group.output_location)
        if output_location and not self._is_dictated and not group.has_managed_results:
            self._request["ResultConfiguration"] = {"OutputLocation": output_location}
        elif not group.output_location and not group.has_managed_results:
            raise SpecError(
                "query results have no location",
                where=self._api.where,
                hint="Set the stage's `output_location: s3://bucket/folder/`, or give the workgroup a result"
                " location or managed results.",
            )
        if self._is_dictated:
            output_location = table_location = None
        results = output_location or group.output_location
        self._table_location = (
            table_location or (f"{results.rstrip('/')}/tables" if results else "")
        ).rstrip("/")
        self._folders: dict[TableName, str] = {}

    def query(self, sql: str) -> Result:
        sql = sql.strip().rstrip(";")
        run = self._run(f"SELECT * FROM (\n{sql}\n) LIMIT 0" if (asked := likely_nested(sql)) else sql)
        columns, rows = self._fetch(run)
        if any(type_.name in NESTED for _, type_ in columns):
            (spelled,) = self._fetch(self._run(types_query(sql, len(columns))))[1]
            columns = [(name, parse_typeof(text)) for (name, _), text in zip(columns, spelled, strict=True)]
            rows = self._fetch(self._run(json_query(sql, [type_ for _, type_ in columns])))[1]
        elif asked:
            rows = self._fetch(self._run(sql))[1]
        readers = [(decoder(type_, bytes.fromhex), type_.name in NESTED) for _, type_ in columns]
        values = [
            tuple(
                read(json.loads(cell) if is_json and cell else cell)
                for (read, is_json), cell in zip(readers, row, strict=True)
            )
            for row in rows
        ]
        return Result(columns, values)

    def execute(self, sql: str) -> None:
        self._run(sql)

    def entry(self, table: TableName) -> Entry | None:
        try:
            found = self._api.call(
                "get_table_metadata",
                CatalogName=table.catalog or self.catalog,
                DatabaseName=table.database.lower(),
                TableName=table.table.lower(),
                WorkGroup=self._api.name,
            )["TableMetadata"]
        except NotFound:
            return None
        stored, partitions = (
            {column["Name"].lower(): _glue_type(column["Type"]) for column in found.get(key, ())}
            for key in ("Columns", "PartitionKeys")
        )
        return Entry(found.get("TableType") == "VIRTUAL_VIEW", stored | partitions, tuple(partitions))

    def has_database(self, name: str) -> bool:
        with suppress(NotFound):
            self._api.call(
                "get_database", CatalogName=self.catalog, DatabaseName=name.lower(), WorkGroup=self._api.name
            )
            return True
        return False

    def create_table(self, table: TableName, select: str, *, partition_by: Sequence[str] = ()) -> int:
        folder = None
        if not self._is_dictated:
            if not self._table_location:
                raise SpecError(
                    f"the files of {table} have no place, since Athena manages this workgroup's results",
                    where=self._api.where,
                    hint="Set the stage's `table_location: s3://bucket/folder/`.",
                )
            folder = f"{self._table_location}/{table.database}/{table.table}/{uuid4().hex}/"
        properties = {"format": "PARQUET", "external_location": folder, "partitioned_by": partition_by}

        def note_folder(query_id: str) -> None:
            self._folders[table] = folder or f"{self._table_location}/{query_id}/"

        try:
            run = self._run(f"CREATE TABLE {table.sql} {with_clause(properties)} AS {select}", note_folder)
        except _ENDED:
            if not self.entry(table):
                self._remove_files(table)
            raise
        return self._written(run)

    def drop_table(self, table: TableName) -> None:
        self.execute(f"DROP TABLE IF EXISTS {quote_hive_name(table.database)}.{quote_hive_name(table.table)}")
        self._remove_files(table)

    def unload(self, select: str, folder: str, *, partition_by: Sequence[str] = ()) -> int:
        folder = folder.rstrip("/") + "/"
        if self._s3.list(folder):
            raise SpecError(
                "this folder is not empty", where=folder, hint="Name a new one: nothing is overwritten."
            )
        properties = with_clause({"format": "PARQUET", "partitioned_by": partition_by})
        try:
            run = self._run(f"UNLOAD (\n{select}\n) TO {quote_text(folder)} {properties}")
        except _ENDED as error:
            if "ALREADY_EXISTS" not in str(error):  # then the files are someone else's
                self._s3.delete(self._s3.list(folder))
            raise
        return self._written(run)

    def close(self) -> None:
        self._api.client.close()

    @cached_property
    def _s3(self) -> S3:
        return S3(self._profile)

    def _remove_files(self, table: TableName) -> None:
        """Athena leaves the files of a dropped table, and those of a failed CREATE TABLE."""
        if folder := self._folders.pop(table, None):
            self._s3.delete(self._s3.list(folder))

    def _create_database(self, name: str) -> None:
        self.execute(f"CREATE DATABASE IF NOT EXISTS {quote_hive_name(name)}")

    def _run(self, sql: str, on_start: Callable[[str], None] = lambda _: None) -> Execution:
        """Run a statement to its end; again if Athena calls the failure passing and no file was written."""
        check_statement(sql)
        pauses = waits()
        for _ in range(_MOST_RUNS):
            self._pause(0)
            query_id = self._api.call(
                "start_query_execution", QueryString=sql, ClientRequestToken=str(uuid4()), **self._request
            )["QueryExecutionId"]
            on_start(query_id)
            run = self._wait_for(query_id)
            status = run["Status"]
            if status["State"] == "SUCCEEDED":
                return run
            if not status.get("AthenaError", {}).get("Retryable") or _WRITES_FILES.match(sql):
                break
            self._pause(next(pauses))
        reason = status.get("StateChangeReason") or f"the query was {status['State'].lower()}"
        denied = re.search(r"(?i)access ?denied|permission|not authorized", reason)
        raise QueryFailed(reason, hint=POLICY_HINT if denied else "")

    def _wait_for(self, query_id: str) -> Execution:
        """Cancels the query if the wait ends in any other way: Ctrl-C, the time-out or a lost connection."""
        try:
            if run := self._poll(query_id, self.timeout, self._pause):
                return run
            raise self._timed_out()
        except BaseException:
            try:
                self._api.call("stop_query_execution", pause=time.sleep, QueryExecutionId=query_id)
                self._poll(query_id, _CANCEL_SECONDS, time.sleep)  # until it has stopped writing files
            except SqlgenError:
                log.warning("Could not cancel query %s; stop it in the Athena console.", query_id)
            raise

    def _poll(self, query_id: str, seconds: float, pause: Callable[[float], None]) -> Execution | None:
        deadline, wait = time.monotonic() + seconds, _FIRST_POLL
        while time.monotonic() < deadline:
            pause(wait)
            reply = self._api.call("get_query_execution", pause=pause, QueryExecutionId=query_id)
            run: Execution = reply["QueryExecution"]
            if run["Status"]["State"] not in ("QUEUED", "RUNNING"):  # it may go back and forth
                self._bill(run)
                return run
            wait = min(1.3 * wait, _SLOWEST_POLL)
        return None

    def _bill(self, run: Execution) -> None:
        """By the list price. Statements that read nothing, and failed ones, are free."""
        scanned = run.get("Statistics", {}).get("DataScannedInBytes", 0)
        if scanned:
            megabytes = max(_LEAST_BILLED_MB, math.ceil(scanned / 1024**2))
            self._count(scanned, 0 if run["Status"]["State"] == "FAILED" else megabytes * _DOLLARS_PER_MB)

    def _written(self, run: Execution) -> int:
        return int(next(self._pages(run)).get("UpdateCount", 0))

    def _fetch(self, run: Execution) -> tuple[list[tuple[str, Type]], Iterator[Sequence[Any]]]:
        """The columns, and the rows as text. Pages after the first are fetched when they are needed."""
        pages = self._pages(run)
        first = next(pages)
        described = first["ResultSet"].get("ResultSetMetadata", {}).get("ColumnInfo", ())
        columns = [(column["Name"], _result_type(column)) for column in described]
        if _WRITES_FILES.match(run["Query"]):
            return columns, iter([[first.get("UpdateCount", 0)]] if columns else [])
        rows = (
            [cell.get("VarCharValue") for cell in row["Data"]]
            for page in chain([first], pages)
            for row in page["ResultSet"].get("Rows", ())
        )
        if run.get("StatementType") == "DML":
            next(rows, None)  # the header, on the first page only
        return columns, rows

    def _pages(self, run: Execution) -> Iterator[Any]:
        request = {"QueryExecutionId": run["QueryExecutionId"], "MaxResults": 1000}
        while True:
            page = self._api.call("get_query_results", **request)
            yield page
            if not page.get("NextToken"):
                return
            request["NextToken"] = page["NextToken"]


def _result_type(column: dict[str, Any]) -> Type:
    if column["Type"] == "decimal":
        return decimal(column["Precision"], column["Scale"])
    return Type(column["Type"]) if column["Type"] in NESTED else parse_type(column["Type"])


def _glue_type(text: str) -> Type:
    """Glue leaves the names of a struct's fields unquoted, whatever they hold."""
    return parse_type(re.sub(r"(?<=[<,])\s*([^<>,:`]+):", r"`\1`:", text), "hive")
