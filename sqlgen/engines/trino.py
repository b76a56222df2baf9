"""A Trino server, which takes the same SQL as Athena."""

import re
import threading
import time
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import requests
from trino import auth as authentication
from trino import dbapi, exceptions

from ..errors import DataError, SpecError
from ..sql.quoting import TableName, quote_name, quote_text
from ..sql.types import parse_type
from .base import Result
from .remote import SCRATCH_DATABASE, TIMEOUT_SECONDS, Entry, QueryFailed, RemoteEngine, with_clause
from .values import decoder

_LOGIN_HINT = "Check the stage's `url`, `user` and its `password`, `token` or `auth` in sqlgen.yaml."


def login(
    user: str,
    *,
    password: str | None = None,
    token: str | None = None,
    certificate: str | None = None,
    key: str | None = None,
    auth: str | None = None,
) -> authentication.Authentication | None:
    """The way of signing in that these settings name."""
    ways = {"password": password, "token": token, "certificate": certificate, "auth": auth}
    if len(given := [name for name, value in ways.items() if value]) > 1:
        raise SpecError(f"the stage has several logins: {' and '.join(given)}", hint="Keep one of them.")
    if password:
        if max(user + password) > "\xff":  # the client's own error would quote the character
            raise SpecError("a user and a password are sent in Latin-1", hint="Use no other characters.")
        return authentication.BasicAuthentication(user, password)
    if token:
        return authentication.JWTAuthentication(token.strip())
    if certificate:
        return authentication.CertificateAuthentication(certificate, key or certificate)
    if auth == "oauth2":
        return authentication.OAuth2Authentication()
    if auth == "kerberos":
        return authentication.KerberosAuthentication(service_name="trino")
    if auth:
        raise SpecError(
            f"unknown auth {auth!r}", hint="Write oauth2 or kerberos, or set `password` or `token`."
        )
    return None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


class Trino(RemoteEngine):
    def __init__(
        self,
        url: str,
        *,
        catalog: str,
        user: str = "sqlgen",
        auth: authentication.Authentication | None = None,
        ca_bundle: str | None = None,
        scratch_database: str = SCRATCH_DATABASE,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(catalog, scratch_database, timeout)
        if "@" in url:  # not repeated in the message, since it may hold a password
            raise SpecError(
                "the Trino url holds a login", hint="Set `user` and `password: ${VARIABLE}` instead."
            )
        if not _is_web_address(url):
            raise SpecError(f"{url!r} is not a Trino url", hint="Write it like https://host:8443.")
        if auth and urlsplit(url).scheme != "https":
            raise SpecError(f"a login would travel unencrypted to {url}", hint="Use an https:// url.")
        self.url = url.rstrip("/")
        self._user, self._auth, self._ca_bundle = user, auth, ca_bundle
        self._connections: dict[int, dbapi.Connection] = {}

    def query(self, sql: str) -> Result:
        deadline = time.monotonic() + self.timeout

        def watch(_statistics: object) -> None:
            self._pause(0)
            if time.monotonic() > deadline:
                raise self._timed_out()

        self._pause(0)
        with self._explained():
            cursor = self._connection().cursor(stats_callback=watch)
            try:
                rows = cursor.execute(sql).fetchall()
            except KeyboardInterrupt, SystemExit, QueryFailed:
                with suppress(exceptions.Error, exceptions.HttpError):
                    cursor.cancel()
                raise
        self._count(cursor.stats.get("physicalInputBytes", 0))
        columns = [(column.name, parse_type(column.type_code)) for column in cursor.description or ()]
        decoders = [decoder(type_, b64decode) for _, type_ in columns]
        return Result(
            columns, [tuple(read(cell) for read, cell in zip(decoders, row, strict=True)) for row in rows]
        )

    def execute(self, sql: str) -> None:
        self.query(sql)

    def entry(self, table: TableName) -> Entry | None:
        listing = f"{quote_name(table.catalog or self.catalog)}.information_schema"
        found = (
            f"WHERE table_schema = {quote_text(table.database.lower())}"
            f" AND table_name = {quote_text(table.table.lower())}"
        )
        columns = self.query(
            f"SELECT column_name, data_type, ordinal_position FROM {listing}.columns {found}"
            f" UNION ALL SELECT NULL, NULL, 0 FROM {listing}.views {found} ORDER BY 3"
        ).rows
        if not columns:
            return None
        return Entry(columns[0][0] is None, {name: parse_type(type_) for name, type_, _ in columns if name})

    def has_database(self, name: str) -> bool:
        return (name.lower(),) in self.query("SHOW SCHEMAS").rows

    def create_table(self, table: TableName, select: str, *, partition_by: Sequence[str] = ()) -> int:
        properties = with_clause({"partitioned_by": partition_by})
        return int(self.query(f"CREATE TABLE {table.sql} {properties} AS {select}").rows[0][0])

    def drop_table(self, table: TableName) -> None:
        self.execute(f"DROP TABLE IF EXISTS {table.sql}")

    def unload(self, select: str, folder: str, *, partition_by: Sequence[str] = ()) -> int:
        """Trino has no UNLOAD. A Hive catalog leaves the files of an external table when that is dropped."""
        name = self.scratch_name("unload")
        properties = {"format": "PARQUET", "external_location": folder, "partitioned_by": partition_by}
        try:
            return int(
                self.query(f"CREATE TABLE {name.sql} {with_clause(properties)} AS {select}").rows[0][0]
            )
        finally:
            self.drop_table(name)

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()  # type: ignore[no-untyped-call]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.TrinoQueryError as error:
            raise QueryFailed(error.message) from error
        except (exceptions.Error, exceptions.HttpError, OSError, RuntimeError, ValueError) as error:
            raise self._out_of_reach(str(error)) from None

    def _out_of_reach(self, reason: str) -> DataError:
        message, hint = f"cannot use Trino: {reason[:300]}", _LOGIN_HINT
        if "header value" in reason:  # the client quotes a header that it cannot send, which may be the token
            message = "cannot use Trino: the login is malformed"
        elif reason.startswith(("error 401", "error 403")):
            message = f"Trino refused the login of {self._user!r} ({reason[:200]})"
        elif fault := re.search(r"certificate verify failed: ([^(]*[^( ])", reason):
            message = f"the server's certificate is not trusted: {fault[1]}"
            hint = "Check the stage's `url`, or set `ca_bundle` to a file with the certificate of its issuer."
        return DataError(message, where=self.url, hint=hint)

    def _create_database(self, name: str) -> None:
        self.execute(f"CREATE SCHEMA IF NOT EXISTS {quote_name(name)}")

    def _connection(self) -> dbapi.Connection:
        """One for each thread, since an HTTP session cannot be shared."""
        thread = threading.get_ident()
        if thread not in self._connections:
            http = requests.Session()
            if self._ca_bundle:  # per request, since REQUESTS_CA_BUNDLE overrides a session's own setting
                http.request = partial(http.request, verify=self._ca_bundle)  # type: ignore[method-assign]
            self._connections[thread] = dbapi.Connection(
                self.url,
                source="sqlgen",
                catalog=self.catalog,
                timezone="UTC",
                legacy_primitive_types=True,
                user=self._user,
                auth=self._auth,
                http_session=http,
            )
        return self._connections[thread]
