"""A loopback server that speaks Athena's API to boto3 and runs the SQL on Trino.

It enforces the documented rules that Trino does not, and fails on request. Files that Athena would write
go to the S3 client that it is given.
"""

import base64
import io
import json
import random
import re
import socket
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

import pyarrow
import pyarrow.parquet
from trino import dbapi
from trino.exceptions import TrinoQueryError

ROUTES = {
    "StartQueryExecution": r"POST /query-executions",
    "GetQueryExecution": r"GET /query-executions/(?P<QueryExecutionId>[^/]+)",
    "GetQueryResults": r"GET /query-executions/(?P<QueryExecutionId>[^/]+)/results",
    "StopQueryExecution": r"POST /query-executions/(?P<QueryExecutionId>[^/]+)/stop",
    "GetWorkGroup": r"GET /workgroups/(?P<WorkGroup>[^/]+)",
    "GetDatabase": r"GET /data-catalogs/(?P<CatalogName>[^/]+)/databases/(?P<DatabaseName>[^/]+)",
    "GetTableMetadata": r"GET /data-catalogs/(?P<CatalogName>[^/]+)/databases/(?P<DatabaseName>[^/]+)"
    r"/tables/(?P<TableName>[^/]+)",
}
ENGINE_3 = {"SelectedEngineVersion": "AUTO", "EffectiveEngineVersion": "Athena engine version 3"}
BUCKET = "lake"
RESULTS = {"OutputLocation": f"s3://{BUCKET}/results/"}
WORKGROUPS = {
    "primary": {"ResultConfiguration": RESULTS},
    "bare": {},
    "managed": {"ManagedQueryResultsConfiguration": {"Enabled": True}},
    "enforcing": {"ResultConfiguration": RESULTS, "EnforceWorkGroupConfiguration": True},
    "ducks": {
        "ManagedQueryResultsConfiguration": {"Enabled": True},
        "EngineVersion": {"SelectedEngineVersion": "DuckDB", "EffectiveEngineVersion": "DuckDB"},
    },
}
NOT_FOUND = "Entity Not Found (Service: AmazonDataCatalog; Error Code: EntityNotFoundException)"
NOT_IN_HIVE = r"time zone|timestamp\((?!3)|\b(time\(|uuid|json|interval|unknown)|varchar\(0\)"


class Refusal(Exception):
    def __init__(self, code, message, status=400):
        self.code, self.message, self.status = code, message, status


class Failure(Exception):
    """Ends a query in the state FAILED."""


@dataclass
class Query:
    id: str
    request: dict
    sql: str
    state: str = "QUEUED"
    reason: str = ""
    retryable: bool = False
    columns: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    written: int = 0
    scanned: int = 0
    polls: int = 0
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def is_select(self):
        return bool(re.match(r"(?i)\s*(SELECT|WITH|VALUES)\b", self.sql))


class Front:
    def __init__(self, trino_url, s3):
        self.trino_url, self.s3 = trino_url, s3
        self.queries = {}
        self.view_versions = Counter()  # each CREATE OR REPLACE uses up a Glue table version
        self.calls, self.faults = Counter(), Counter()
        self.fault_rate = 0.0
        self.next_faults = []  # one for each coming call, before chance decides
        self.refusals = {}  # by operation
        self.quota = 20
        self.before_run = lambda query: None
        self._tokens = {}
        self._random = random.Random(7)
        self._lock = threading.Lock()
        self._server = Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def settle(self):
        """Wait for all that a killed client had sent, and for the queries that this started."""
        with socket.create_connection(self._server.server_address) as last:  # accepted after the client's
            last.shutdown(socket.SHUT_WR)
            last.recv(1)
        for handler in self._server.handlers:
            handler.join()
        for query in list(self.queries.values()):
            assert query.ended.wait(120)

    def answer(self, operation, request):
        """The reply, or None to drop the connection once the work is done."""
        with self._lock:
            self.calls[operation] += 1
            fault = None
            if self.next_faults:
                fault = self.next_faults.pop(0)
            elif self._random.random() < self.fault_rate:
                kinds = ["throttled", "throttled", "broken", "lost reply"]
                fault = self._random.choice(
                    kinds + ["full", "retryable"] * (operation == "StartQueryExecution")
                )
                self.faults[fault] += 1
        if operation in self.refusals:
            raise self.refusals[operation]
        if fault == "throttled":
            raise Refusal("ThrottlingException", "Rate exceeded")
        if fault == "full":
            raise Refusal("TooManyRequestsException", "You have exceeded the limit for the number of queries")
        if fault == "broken":
            raise Refusal("InternalServerException", "Internal error", 500)
        if operation == "StartQueryExecution":
            reply = self._start(request, doomed=fault == "retryable")
        else:
            reply = getattr(self, operation)(**request)
        return None if fault == "lost reply" else reply

    def GetWorkGroup(self, WorkGroup):
        if WorkGroup not in WORKGROUPS:
            raise Refusal("InvalidRequestException", f"WorkGroup {WorkGroup} is not found.")
        settings = {"EngineVersion": ENGINE_3, **WORKGROUPS[WorkGroup]}
        return {"WorkGroup": {"Name": WorkGroup, "State": "ENABLED", "Configuration": settings}}

    def GetDatabase(self, CatalogName, DatabaseName, WorkGroup):
        if [DatabaseName] not in self._cursor(CatalogName).execute("SHOW SCHEMAS").fetchall():
            raise Refusal("MetadataException", NOT_FOUND)
        return {"Database": {"Name": DatabaseName}}

    def GetTableMetadata(self, CatalogName, DatabaseName, TableName, WorkGroup):
        where = f"WHERE table_schema = '{DatabaseName}' AND table_name = '{TableName}'"
        cursor = self._cursor(CatalogName)
        columns = cursor.execute(
            f"SELECT column_name, data_type FROM information_schema.columns {where}"
        ).fetchall()
        if not columns:
            raise Refusal("MetadataException", NOT_FOUND)
        is_view = cursor.execute(f"SELECT 1 FROM information_schema.views {where}").fetchall()
        return {
            "TableMetadata": {
                "Name": TableName,
                "TableType": "VIRTUAL_VIEW" if is_view else "EXTERNAL_TABLE",
                "Columns": [{"Name": name, "Type": hive_type(type_)} for name, type_ in columns],
            }
        }

    def GetQueryExecution(self, QueryExecutionId):
        query = self.queries[QueryExecutionId]
        query.ended.wait(0.2)  # fewer polls on a busy machine
        query.polls += 1
        status = {"State": "QUEUED" if query.state == "RUNNING" and query.polls % 2 == 0 else query.state}
        if query.state == "FAILED":
            error = {"ErrorCategory": 1 if query.retryable else 2, "Retryable": query.retryable}
            status |= {"StateChangeReason": query.reason, "AthenaError": error}
        return {
            "QueryExecution": {
                "QueryExecutionId": query.id,
                "Query": query.sql,
                "StatementType": "DML"
                if query.is_select or query.sql.startswith(("INSERT", "UNLOAD"))
                else "DDL",
                "Status": status,
                "Statistics": {"DataScannedInBytes": query.scanned},
            }
        }

    def GetQueryResults(self, QueryExecutionId, MaxResults=1000, NextToken=0):
        query, start = self.queries[QueryExecutionId], int(NextToken)
        if query.state != "SUCCEEDED" or int(MaxResults) > 1000:
            raise Refusal("InvalidRequestException", "The query has not succeeded, or the page is too long")
        rows = [[name for name, _ in query.columns], *query.rows] if query.is_select else query.rows
        end = start + int(MaxResults)
        page = [{"Data": [{} if c is None else {"VarCharValue": c} for c in row]} for row in rows[start:end]]
        described = {"ColumnInfo": [column_info(*column) for column in query.columns]}
        reply = {"UpdateCount": query.written, "ResultSet": {"Rows": page, "ResultSetMetadata": described}}
        return reply | ({"NextToken": str(end)} if end < len(rows) else {})

    def StopQueryExecution(self, QueryExecutionId):
        query = self.queries[QueryExecutionId]
        if query.state in ("QUEUED", "RUNNING"):
            query.state = "CANCELLED"
        return {}

    def _start(self, request, doomed):
        group = self.GetWorkGroup(request.get("WorkGroup", "primary"))["WorkGroup"]["Configuration"]
        token = request["ClientRequestToken"]
        managed = "ManagedQueryResultsConfiguration" in group
        broken_rules = {
            "The token must have 32 to 128 characters": not 32 <= len(token) <= 128,
            "The query is longer than 262144 bytes": len(request["QueryString"].encode()) > 262_144,
            "No output location provided": not managed and "ResultConfiguration" not in group | request,
            "Managed results exclude an output location": managed and "ResultConfiguration" in request,
            "This workgroup enforces a centralized output location. Remove 'external_location'": (
                group.get("EnforceWorkGroupConfiguration") and "external_location" in request["QueryString"]
            ),
        }
        for message, is_broken in broken_rules.items():
            if is_broken:
                raise Refusal("InvalidRequestException", message)
        with self._lock:
            if token not in self._tokens:
                if sum(query.state in ("QUEUED", "RUNNING") for query in self.queries.values()) >= self.quota:
                    self.faults["over quota"] += 1
                    raise Refusal("TooManyRequestsException", "Too many queries are queued or running")
                query = self._tokens[token] = Query(
                    str(uuid4()), request, request["QueryString"], retryable=doomed
                )
                self.queries[query.id] = query
                threading.Thread(target=self._run, args=(query, group), daemon=True).start()
        if self._tokens[token].request != request:
            raise Refusal("InvalidRequestException", "Idempotent parameters do not match")
        return {"QueryExecutionId": self._tokens[token].id}

    def _run(self, query, group):
        query.state = "RUNNING"
        try:
            self.before_run(query)
            if query.retryable:
                raise Failure("Amazon Athena experienced a transient error while executing this query.")
            if query.state == "RUNNING":
                self._execute(query, group)
            state = "SUCCEEDED"
        except TrinoQueryError as error:
            state, query.reason = "FAILED", f"{error.error_name}: {error.message}"
        except Exception as error:
            state, query.reason = "FAILED", str(error)
        if query.state == "RUNNING":
            query.state = state
        query.ended.set()

    def _execute(self, query, group):
        def watch(_statistics):
            if query.state == "CANCELLED":
                cursor.cancel()
                raise Failure("cancelled")

        sql, catalog = query.sql, query.request["QueryExecutionContext"]["Catalog"]
        cursor = self._cursor(catalog, watch=watch)
        if re.match(r"(CREATE (DATABASE|SCHEMA)|DROP TABLE|ALTER TABLE)\b", sql):
            if '"' in sql or "RENAME" in sql:
                raise Failure("mismatched input: this statement is read as Hive DDL")
            sql = sql.replace("`", '"').replace("CREATE DATABASE", "CREATE SCHEMA")
        elif found := re.fullmatch(r"(?s)UNLOAD \((.*)\) TO '([^']*)' WITH .*", sql):
            file = self._leave_file(found[2], query)  # which a failure leaves behind
            rows = self._cursor(catalog, text=False).execute(found[1])
            names = [column.name for column in rows.description]
            table = pyarrow.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows.fetchall()])
            pyarrow.parquet.write_table(table, data := io.BytesIO())
            self.s3.put_object(**file, Body=data.getvalue())
            query.written = len(table)
            return
        elif sql.startswith("CREATE TABLE"):
            named = re.search(r", external_location = '([^']*)'", sql)
            results = (group | query.request).get("ResultConfiguration")
            if not named and not results:
                raise Failure("A table needs an external_location where results are managed")
            self._leave_file(named[1] if named else f"{results['OutputLocation']}tables/{query.id}/", query)
            sql = sql.replace(named[0], "") if named else sql
        elif view := re.match(r"(?s)CREATE OR REPLACE VIEW (\S+) AS\s(.*)", sql):
            for column in cursor.execute(f"SELECT * FROM ({view[2]}) LIMIT 0").description:
                if re.search(NOT_IN_HIVE, column.type_code.lower()):
                    raise Failure(f"Unsupported Hive type: {column.type_code}")
            cursor.fetchall()
            if not re.fullmatch(r'"?\w+"?\."?\w+"?', view[1], re.ASCII):
                raise Failure("A view's name has no special character but _")
            cursor.execute(sql).fetchall()
            self.view_versions[view[1].replace('"', "")] += 1
            return
        rows = cursor.execute(sql).fetchall()
        query.columns = [(column.name, column.type_code) for column in cursor.description or ()]
        query.scanned = cursor.stats["physicalInputBytes"]
        if not cursor.update_type:
            types = [type_ for _, type_ in query.columns]
            query.rows = [[printed(*pair) for pair in zip(row, types, strict=True)] for row in rows]
        elif rows:
            query.written = rows[0][0]

    def _leave_file(self, folder, query):
        bucket, _, prefix = folder.removeprefix("s3://").partition("/")
        if self.s3.list_objects_v2(Bucket=bucket, Prefix=prefix)["KeyCount"]:
            raise Failure(f"HIVE_PATH_ALREADY_EXISTS: {folder}")
        self.s3.put_object(Bucket=bucket, Key=prefix + query.id, Body=b"")
        return {"Bucket": bucket, "Key": prefix + query.id}

    def _cursor(self, catalog, text=True, watch=None):
        return dbapi.connect(
            self.trino_url, user="front", catalog=catalog.lower(), timezone="UTC", legacy_primitive_types=text
        ).cursor(stats_callback=watch)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, front):
        super().__init__(("127.0.0.1", 0), Handler)
        self.front, self.handlers = front, []

    def process_request(self, *connection):
        self.handlers.append(
            threading.Thread(target=self.process_request_thread, args=connection, daemon=True)
        )
        self.handlers[-1].start()

    def handle_error(self, *_):
        """A killed client."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        url = urlsplit(self.path)
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        operation = self.headers.get("X-Amz-Target", "").rpartition(".")[2]  # botocore before rest-json
        for name, route in ROUTES.items():
            if found := re.fullmatch(route, f"{self.command} {url.path}"):
                operation = name
                request |= {key: unquote(value) for key, value in found.groupdict().items()}
        try:
            status, reply = 200, self.server.front.answer(operation, request | dict(parse_qsl(url.query)))
        except Refusal as refusal:
            status, reply = refusal.status, {"__type": refusal.code, "Message": refusal.message}
        if reply is None:
            self.close_connection = True
            return
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def printed(value, type_=""):
    """As Athena prints it: nothing inside an array, map or row is quoted."""
    if value is None:
        return None
    if isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else [(item,) for item in value]
        text = ", ".join("=".join("null" if p is None else printed(p) for p in item) for item in items)
        return f"[{text}]" if type_.startswith("array") else f"{{{text}}}"
    if type_ == "varbinary":
        return base64.b64decode(value).hex(" ")
    return str(value).lower() if isinstance(value, bool) else str(value)


def column_info(name, type_):
    """Only the outer type is named."""
    sizes = re.fullmatch(r"decimal\((\d+), ?(\d+)\)", type_)
    outer = re.sub(r"(?s)\(.*\)", "", type_).replace("real", "float").lower()
    precision, scale = map(int, sizes.groups()) if sizes else (0, 0)
    return {"Name": name, "Label": name, "Type": outer, "Precision": precision, "Scale": scale}


def hive_type(type_):
    """Trino's `row(a integer)` is Glue's `struct<a:int>`."""
    for pattern, hive in {
        r"varchar(\(\d+\))?": "string",
        r"timestamp\(3\)": "timestamp",
        r"\binteger\b": "int",
        r"\breal\b": "float",
        r"varbinary": "binary",
        r"decimal\((\d+), ?(\d+)\)": r"decimal[\1,\2]",
        r", ": ",",
        r'"([^"]*)" |([^(),"]+) ': r"\1\2:",
        r"\brow\(": "struct(",
    }.items():
        type_ = re.sub(pattern, hive, type_)
    return type_.translate(str.maketrans("()[]", "<>()"))
