"""Both remote engines, and Athena's API as it behaves."""

import _thread
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from itertools import repeat

import pytest
from athena_front import Refusal

from sqlgen import DataError, SpecError
from sqlgen.engines.athena import Athena
from sqlgen.engines.remote import Usage
from sqlgen.engines.trino import Trino, login
from sqlgen.sql.quoting import TableName
from sqlgen.sql.types import parse_type

VALUES = {
    "CAST('é, \"x\"' || chr(10) AS varchar)": 'é, "x"\n',
    "CAST('' AS varchar)": "",
    "CAST(NULL AS varchar)": None,
    "9223372036854775807": 2**63 - 1,
    "0.1e0 + 0.2e0": 0.30000000000000004,
    "CAST(0.1 AS real)": 0.10000000149011612,
    "CAST('-Infinity' AS double)": float("-inf"),
    "CAST(12345678901234567890.10 AS decimal(30, 2))": Decimal("12345678901234567890.10"),
    "false": False,
    "DATE '0999-02-28'": date(999, 2, 28),
    "TIMESTAMP '2024-03-05 01:02:03.120'": datetime(2024, 3, 5, 1, 2, 3, 120000),
    "from_hex('00ff')": b"\0\xff",
}


@contextmanager
def scratch_table(engine, select):
    """As `verify` and matching use one."""
    name = engine.scratch_name("x")
    try:
        engine.create_table(name, select)
        yield name
    finally:
        engine.drop_table(name)


def test_scalars_are_duckdbs(remote, duck):
    select = "SELECT " + ", ".join(f"{text} AS c{n}" for n, text in enumerate(VALUES))
    result = remote.query(select)
    assert result.rows == [tuple(VALUES.values())]
    assert list(map(type, result.rows[0])) == list(map(type, VALUES.values()))
    assert result.rows == duck.query(select).rows
    assert result.columns[7] == ("c7", parse_type("decimal(30,2)"))


def test_nested_values_keep_their_commas_nulls_and_types(remote):
    result = remote.query(
        f"""SELECT ARRAY['a, b', 'null', NULL, '[', ''] AS texts,
          MAP(ARRAY[DATE '2024-01-02'], ARRAY[ARRAY[1.50, NULL]]) AS days,
          ARRAY[CAST(ROW('x=1', 2) AS ROW("a b" varchar, n integer)), NULL] AS named,
          ROW({", ".join(VALUES)}) AS everything, CAST(NULL AS ARRAY(double)) AS nothing"""
    )
    assert result.records() == [
        {
            "texts": ["a, b", "null", None, "[", ""],
            "days": {date(2024, 1, 2): [Decimal("1.50"), None]},
            "named": [{"a b": "x=1", "n": 2}, None],
            "everything": tuple(VALUES.values()),
            "nothing": None,
        }
    ]
    assert str(result.columns[2][1]) == 'array(row("a b" varchar, "n" integer))'


def test_pages_keep_every_row_and_the_order(remote):
    numbers = "FROM UNNEST(sequence(1, 2500)) AS t(n)"
    grouped = remote.query(f"SELECT array_agg(n) AS items {numbers} GROUP BY n ORDER BY n DESC")
    assert grouped.rows == [([n],) for n in range(2500, 0, -1)]
    assert remote.query(f"SELECT 'name' AS name {numbers}").rows == [("name",)] * 2500
    assert remote.query(f"SELECT n {numbers} WHERE false").rows == []


def test_tables_are_described_counted_and_dropped(remote, db, bucket, kind):
    table = TableName(db, "things")
    assert remote.describe(table) is None
    remote.ensure_database(db)
    assert remote.describe(table) is None
    select = """SELECT n, 1.25 AS d, CAST(ROW(ARRAY['x']) AS ROW(tags ARRAY(varchar))) AS r, 'p' AS part
        FROM UNNEST(ARRAY[1, 2, 3]) AS t(n)"""
    assert remote.create_table(table, select, partition_by=["part"]) == 3
    assert {name: str(type_) for name, type_ in remote.describe(table).items()} == {
        "n": "integer",
        "d": "decimal(3,2)",
        "r": 'row("tags" array(varchar))',
        "part": "varchar",
    }
    assert remote.query(f"INSERT INTO {table.sql} SELECT * FROM {table.sql}").rows == [(3,)]
    before = remote.usage
    assert remote.query(f"SELECT sum(n) FROM {table.sql}").rows == [(12,)]
    assert remote.usage.bytes_scanned > before.bytes_scanned
    if kind == "athena":  # a query is billed for 10 MB at least
        assert remote.usage.dollars - before.dollars == pytest.approx(5 * 10 / 1024**2)
    remote.drop_table(table)
    assert remote.describe(table) is None
    assert not list(bucket.objects.all())


@pytest.mark.parametrize(
    "settings",
    [
        {"workgroup": "enforcing", "output_location": "s3://elsewhere/", "table_location": "s3://elsewhere/"},
        {"workgroup": "managed", "output_location": "s3://lake/mine/"},
        {"workgroup": "managed", "table_location": "s3://lake/tables"},
        {"workgroup": "bare", "output_location": "s3://lake/mine"},
    ],
)
def test_scratch_tables_leave_nothing_in_any_workgroup(front, bucket, db, trino, settings):
    athena = Athena(scratch_database=db, **settings)
    with pytest.raises(ZeroDivisionError), scratch_table(athena, "SELECT 1 AS n") as name:
        assert athena.query(f"SELECT n FROM {name.sql}").rows == [(1,)]
        assert len(list(bucket.objects.all())) == 1
        raise ZeroDivisionError
    with pytest.raises(DataError, match="Division by zero"), scratch_table(athena, "SELECT 1 / 0 AS n"):
        pass
    assert not list(bucket.objects.all())
    assert trino.query(f"SHOW TABLES FROM {db}").rows == []


def test_a_failed_unload_leaves_no_file(front, bucket):
    with pytest.raises(DataError, match="Division by zero"):
        Athena().unload("SELECT 1 / 0 AS n", "s3://lake/out")
    assert not list(bucket.objects.all())


def test_an_interrupted_thread_still_drops_its_scratch_table(remote, trino):
    def work():
        with scratch_table(remote, "SELECT 1 AS n"):
            stored.set()
            while True:
                remote.query("SELECT 1")

    stored = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        assert stored.wait(120)
        with remote.interrupted():
            assert isinstance(future.exception(), KeyboardInterrupt)
    assert trino.query(f"SHOW TABLES FROM {remote.scratch_database}").rows == []


def test_managed_results_need_a_place_for_tables(front, db):
    with pytest.raises(SpecError, match="table_location"):
        Athena(workgroup="managed").create_table(TableName(db, "t"), "SELECT 1 AS n")


def test_threads_share_an_engine_through_faults_and_a_small_quota(remote, front, kind):
    front.fault_rate, front.quota = 0.3, 3
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: remote.query(f"SELECT {n} * 2").rows, range(24)))
    assert answers == [[(2 * n,)] for n in range(24)]
    if kind == "athena":
        assert {"throttled", "broken", "lost reply"} <= set(front.faults)
        assert sum(query.state == "SUCCEEDED" for query in front.queries.values()) == 24


@pytest.fixture
def without_pauses(monkeypatch):
    monkeypatch.setattr("sqlgen.engines.athena_api.waits", lambda: repeat(0))


@pytest.mark.parametrize(
    "faults",
    [
        ["full"] * 30 + ["lost reply"],
        ["lost reply"] * 6 + ["throttled"] + ["lost reply"] * 6,
        ["lost reply", "full"] * 30,
    ],
)
def test_lost_replies_do_not_end_the_wait_for_a_busy_service(front, without_pauses, faults):
    athena = Athena()
    front.next_faults = list(faults)
    assert athena.query("SELECT 1").rows == [(1,)]
    assert (front.calls["StartQueryExecution"], len(front.queries)) == (len(faults) + 1, 1)


@pytest.mark.parametrize(
    ("fault", "calls", "message"), [("lost reply", 7, "Connection was closed"), ("full", 40, "exceeded")]
)
def test_a_lasting_fault_ends_the_call(front, without_pauses, fault, calls, message):
    athena = Athena()
    front.next_faults = [fault] * 100
    with pytest.raises(DataError, match=message):
        athena.query("SELECT 1")
    assert front.calls["StartQueryExecution"] == calls


def test_a_statement_that_writes_is_not_run_twice(front, db):
    front.before_run = lambda query: setattr(query, "retryable", True)
    with pytest.raises(DataError, match="transient"):
        Athena().query(f"INSERT INTO {db}.t VALUES 1")
    assert len(front.queries) == 1


ENDLESS = """SELECT count(*) FROM UNNEST(sequence(1, 10000)) AS a(x), UNNEST(sequence(x, x + 9999)) AS b(y),
    UNNEST(sequence(y, y + 9999)) AS c(z) WHERE z % 7 = 0"""


def test_a_query_is_cancelled_at_the_time_out(remote, front, kind, trino, db):
    remote.timeout = 0.3
    with pytest.raises(DataError, match=r"cancelled after 0\.3 seconds"):
        remote.query(f"{ENDLESS} -- {db}")
    assert [query.state for query in front.queries.values()] == ["CANCELLED"] * (kind == "athena")
    running = f"SELECT 1 FROM system.runtime.queries WHERE query LIKE '%-- ' || '{db}' AND \"end\" IS NULL"
    assert any(not trino.query(running).rows or time.sleep(0.2) for _ in range(50))


def test_ctrl_c_cancels_the_query(front):
    def interrupt(query):
        while query.polls < 2:
            time.sleep(0.02)
        _thread.interrupt_main()
        while query.state != "CANCELLED":
            time.sleep(0.02)

    front.before_run = interrupt
    with pytest.raises(KeyboardInterrupt):
        Athena().query("SELECT 1")
    assert [query.state for query in front.queries.values()] == ["CANCELLED"]


@pytest.mark.parametrize(
    ("workgroup", "message"),
    [
        ("ducks", r"(?s)runs the engine 'DuckDB'.*Set the stage's `workgroup`"),
        ("gone", r"(?s)workgroup gone in eu-west-1: there is no such workgroup.*`workgroup` and `region`"),
        ("bare", r"(?s)results have no location.*output_location: s3://"),
    ],
)
def test_an_unfit_workgroup_is_sent_no_sql(front, workgroup, message):
    with pytest.raises(SpecError, match=message):
        Athena(workgroup=workgroup)
    assert set(front.calls) == {"GetWorkGroup"}


@pytest.mark.parametrize(
    ("code", "said", "message"),
    [
        ("ExpiredTokenException", "The token is expired", r"(?s)expired.*aws sso login"),
        (
            "AccessDeniedException",
            "Not authorized",
            r"(?s)athena:StartQueryExecution is denied.*least policy",
        ),
        (
            "InvalidSignatureException",
            "Expected x-amz-security-token:hush-token",
            r"(?s)signature.*--profile",
        ),
    ],
)
def test_a_refusal_is_one_message_without_secrets(front, monkeypatch, caplog, code, said, message):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hush-key")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hush-token")
    caplog.set_level(logging.DEBUG, "sqlgen")
    front.refusals["StartQueryExecution"] = Refusal(code, said)
    with pytest.raises(DataError, match=message) as raised:
        Athena().query("SELECT 1")
    assert front.calls["StartQueryExecution"] == 1
    assert "hush" not in str(raised.value) + caplog.text


def test_no_credentials(front, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(DataError, match=r"(?s)no usable AWS credentials.*--profile"):
        Athena()


def test_a_statement_over_the_limit_is_not_sent(front):
    with pytest.raises(SpecError, match="Athena's limit is 262,144"):
        Athena().query(f"SELECT '{'é' * 140_000}'")
    assert not front.queries


@pytest.mark.parametrize(
    ("url", "settings", "message"),
    [
        ("https://me:hush@127.0.0.1:9", {}, "holds a login"),
        ("http://127.0.0.1:9", {"password": "hush"}, "unencrypted"),
        ("127.0.0.1:9", {}, "not a Trino url"),
        ("http://[::1:9", {}, "not a Trino url"),
        ("http://127.0.0.1:port", {}, "not a Trino url"),
        ("https://127.0.0.1:9", {"auth": "magic"}, "oauth2 or kerberos"),
    ],
)
def test_a_trino_login_is_checked_and_never_shown(url, settings, message):
    with pytest.raises(SpecError, match=message) as raised:
        Trino(url, catalog="hive", auth=login("me", **settings))
    assert "hush" not in str(raised.value)


def test_a_trino_that_does_not_answer_is_one_message():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"https://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(DataError, match=r"(?s)cannot use Trino.*Check the stage's `url`") as raised:
            Trino(url, catalog="hive", auth=login("me", token="hush\n")).query("SELECT 1")
    assert "hush" not in str(raised.value)


def test_usage_in_words():
    assert str(Usage(999)) == "Scanned 999 bytes"
    assert str(Usage(2_540_000_000, 0.0127)) == "Scanned 2.5 GB, about $0.0127"
