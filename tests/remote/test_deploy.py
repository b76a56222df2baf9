"""`sqlgen plan` and `sqlgen deploy`."""

import json
import re
import signal
import subprocess
import sys
import time
from datetime import date

import pytest
from athena_front import Refusal

import sqlgen

ORDERS = {"id": {"type": "int"}, "day": {"type": "date"}, "note": {"type": "string"}}
PROD = ("--stage", "prod")


def shop(project):
    project.raw(
        "orders", id=["1", "2", "x"], day=["2024-01-02", "", ""], note=["NA", "", ""], more=["", "", ""]
    )
    project.view("orders", ORDERS)
    project.view("ids", {"id": {"type": "bigint"}}, source=f"{project.db}.orders")
    return project


def verdicts(outcome):
    return {view: word for word, view in re.findall(r"(?m)^(\w+) +\w+\.(\w+)", outcome.out)}


def test_plan_deploy_change_and_prune(either_project, cli, front, trino, kind):
    project = shop(either_project)
    planned = cli("plan", *PROD)
    assert (planned.code, verdicts(planned)) == (0, {"orders": "create", "ids": "create"})
    assert f"create   database {project.db}\n" in planned.out
    assert "CREATE OR REPLACE VIEW" in planned.out
    assert not trino.has_database(project.db)

    first = cli("deploy", *PROD, "-v", "--show_null_columns")
    assert (first.code, verdicts(first)) == (0, {"orders": "created", "ids": "created"})
    assert "id: 1 cell is not int, such as 'x'" in first.out
    assert "null columns: note\n" in first.out
    assert "2024-01-02" in first.out
    assert "up to 1,000 rows of each source" in first.err
    assert re.search(r"Scanned [\d.]+ kB" + (r", about \$0\.0" if kind == "athena" else r"\."), first.err)
    assert project.rows("orders") == [(1, date(2024, 1, 2), "NA"), (2, None, None), (None, None, None)]
    assert verdicts(cli("deploy", *PROD)) == {"orders": "unchanged", "ids": "unchanged"}
    assert sum(front.view_versions.values()) == (2 if kind == "athena" else 0)

    project.view("orders", {"id": {"type": "bigint", "default": 77}, "more": {"type": "string"}})
    (project.root / f"config/{project.db}/ids.yaml").unlink()
    project.settings["views"].clear()
    project.write("sqlgen.yaml", project.settings)
    trino.execute(f"CREATE VIEW {project.db}.theirs AS SELECT 1 AS n")
    planned = cli("plan", *PROD)
    assert verdicts(planned) == {"orders": "replace", "ids": "leftover", "theirs": "other"}
    for line in ("~ id: integer -> bigint", "- day date", "+ more varchar"):
        assert f"\n  {line}\n" in planned.out
    assert re.search(r"(?m)^    \+.*\b77\b", planned.out)
    assert verdicts(cli("deploy", *PROD)) == {"orders": "replaced"}
    assert project.names() == {"orders", "ids", "theirs"}
    assert verdicts(cli("deploy", *PROD, "--prune")) == {"orders": "unchanged", "ids": "dropped"}
    assert project.names() == {"orders", "theirs"}
    assert project.rows("orders") == [(1, None), (2, None), (77, None)]


def test_a_failing_view_replaces_nothing_and_its_readers_are_skipped(project, cli, front):
    shop(project)
    assert cli("deploy", *PROD).code == 0
    before = project.rows("orders")
    project.view("orders", {**ORDERS, "id": {"type": "int", "conversion_required": True}})
    project.view("ids", {"id": {"type": "double"}})
    project.view("apart", {"day": {"type": "string"}}, source=f"{project.db}_raw.orders")
    outcome = cli("deploy", *PROD)
    assert (outcome.code, verdicts(outcome)) == (
        1,
        {"orders": "failed", "ids": "skipped", "apart": "created"},
    )
    assert re.search(r"orders.yaml:\d+: the column 'id' requires conversion.*'x'", outcome.err)
    assert project.rows("orders") == before
    assert set(front.view_versions.values()) == {1}


def test_checks_are_bounded_unless_full(project, cli, trino):
    trino.execute(f"CREATE SCHEMA {project.db}_raw")
    trino.execute(
        f"""CREATE TABLE {project.db}_raw.big AS
        SELECT IF(n = 5000, 'bad', CAST(n AS varchar)) AS id,
        IF(n = 5000, 'late', '') AS late, CAST('' AS varchar) AS never
        FROM UNNEST(sequence(1, 5000)) AS t(n)"""
    )
    texts = {"late": {"type": "string"}, "never": {"type": "string"}}
    project.view("big", {"id": {"type": "int", "conversion_required": True}})
    # Its one row needs all the rows of `big`, so a LIMIT on the view itself would bound nothing.
    aggregate = {"sourceColumnName": "id", "targetColumnName": "top", "functionName": "MAX"}
    totals = {
        "sourceColumns": '["id"]',
        "groupByAggFunctionOptions": json.dumps([{**aggregate, "targetColumnDataType": "int"}]),
        "useNewDataFrame": "true",
    }
    steps = [{"Action": {"Operation": "GROUP_BY", "Parameters": totals}}]
    project.view("totals", json.dumps(steps), source=f"{project.db}.big", ending="recipe.json")
    project.view("top", {"top": {"type": "bigint"}}, source=f"{project.db}.totals")
    project.view("texts", texts, source=f"{project.db}_raw.big")
    bounded = cli("deploy", *PROD)
    assert bounded.code == 0, bounded.err
    assert bounded.out.count("1,000 rows") == 4
    assert "null columns: never\n" in cli("deploy", *PROD, "--view", "texts", "--show-null-columns").out
    full = cli("deploy", *PROD, "--full")
    assert (full.code, verdicts(full)["big"]) == (1, "failed")
    assert "'bad'" in full.err
    assert "The checks read every row" in full.err


def test_a_full_check_of_a_spec_reads_its_source_once(project, trino, front):
    trino.execute(f"CREATE SCHEMA {project.db}_raw")
    trino.execute(
        f"""CREATE TABLE {project.db}_raw.big AS
        SELECT IF(n = 5000, 'bad', CAST(n AS varchar)) AS id FROM UNNEST(sequence(1, 5000)) AS t(n)"""
    )
    project.view("big", {"id": {"type": "int"}})
    [outcome] = sqlgen.deploy("prod", folder=project.root, full=True).outcomes
    assert (outcome.checks.rows, [found.examples for found in outcome.checks.misfits]) == (5000, [["bad"]])
    checks = [query for query in front.queries.values() if query.is_select and query.rows]
    assert sorted(int(query.rows[0][0]) for query in checks) == [1000, 5000]


def test_a_view_that_just_fits_is_checked_in_parts(project, monkeypatch):
    cells = {f"n{index}": ["1.5", "x" * index] for index in range(12)}
    project.raw("wide", **cells, never=["", "nan"])
    project.view("wide", {name: {"type": "double"} for name in [*cells, "never"]})
    [path] = sqlgen.generate("prod", folder=project.root)
    monkeypatch.setattr("sqlgen.sql.athena_rules.MAX_STATEMENT_BYTES", path.stat().st_size + 600)
    [outcome] = sqlgen.deploy("prod", folder=project.root, sample_rows=2, find_null_columns=True).outcomes
    assert (outcome.status, outcome.checks.rows, outcome.checks.null_columns) == ("created", 2, ["never"])
    assert {found.column.name: found.examples for found in outcome.checks.misfits} == {
        **{f"n{index}": ["x" * index] for index in range(1, 12)},
        "never": ["nan"],
    }
    assert {row[0] for row in outcome.checks.sample.rows} == {"1.5", None}


def test_rules_are_checked_on_all_rows_before_a_view_is_made(project, cli):
    shop(project)
    rule = {"Name": "enough", "CheckExpression": "AGG(ROWS_COUNT) >= :n", "SubstitutionMap": {":n": "4"}}
    project.view("orders", json.dumps({"Name": "r", "Rules": [rule]}), ending="rules.json")
    outcome = cli("deploy", *PROD, "--full")
    assert (outcome.code, project.names()) == (1, set())
    assert re.search(r"orders.rules.json.*enough", outcome.err)
    assert "are checked with --full" in cli("deploy", *PROD).out


def test_sources_that_differ_and_tables_are_refused(project, cli, trino):
    project.raw("lacking", id=["1"])
    trino.execute(f"CREATE TABLE {project.db}_raw.typed AS SELECT 1.5e0 AS id")
    trino.execute(f"CREATE SCHEMA {project.db}")
    trino.execute(f"CREATE TABLE {project.db}.taken AS SELECT 5 AS kept")
    project.view("lacking", ORDERS)
    project.view("typed", {"id": {"type": "double"}})
    project.view("absent", ORDERS)
    project.view("taken", {"id": {"type": "int"}}, source=f"{project.db}_raw.lacking")
    for command in ("plan", "deploy"):
        outcome = cli(command, *PROD)
        assert outcome.code == 1
        assert "'day' is missing; 'note' is missing" in outcome.err
        assert re.search(r"'id' is double, not varchar\n.*sqlgen record --stage prod", outcome.err)
        assert f"there is no table {project.db}_raw.absent" in outcome.err
        assert "taken is a table, which is never replaced" in outcome.err
    assert (project.names(), project.rows("taken")) == ({"taken"}, [(5,)])
    assert cli("record", *PROD, "--view", "typed").code == 0
    assert cli("deploy", *PROD, "--view", "typed").code == 0
    assert project.rows("typed") == [(1.5,)]


def test_edited_and_foreign_views_are_replaced(project, cli, trino):
    project.raw("t_people_v1", Name=["Zoë 😀\\"], age=["7"])
    spec = {"Name": {"type": "string", "default": "é😀\\'"}, "age": {"type": "int", "default": 77}}
    project.view("people", spec, source=f"{project.db}_raw.t_people_v1")
    trino.execute(f"CREATE SCHEMA {project.db}")
    trino.execute(f"CREATE VIEW {project.db}.people AS SELECT 1 AS old")
    assert "(it was not deployed by sqlgen)" in cli("deploy", *PROD).out
    assert verdicts(cli("plan", *PROD)) == {"people": "keep"}
    [text] = trino.view_definitions([project.db]).values()
    trino.execute(f"CREATE OR REPLACE VIEW {project.db}.people AS " + re.sub(r"\b77\b", "78", text))
    planned = cli("plan", *PROD)
    assert "it was edited after it was deployed" in planned.out
    changed = re.findall(r"(?m)^    ([+-]) +(.*)", planned.out)
    assert [(sign, re.findall(r"\b7[78]\b", line)) for sign, line in changed] == [
        ("-", ["78"]),
        ("+", ["77"]),
    ]


def test_a_stale_view_is_found_and_mended(project, cli, trino):
    shop(project)
    assert cli("deploy", *PROD).code == 0
    project.view("orders", {"day": {"type": "date"}})
    assert f"{project.db}.ids reads it, and may be stale" in cli("deploy", *PROD, "--view", "orders").out
    project.view("orders", ORDERS)
    planned = sqlgen.plan("prod", folder=project.root)
    assert [(change.action, change.reason) for change in planned.changes] == [
        ("replace", "its SQL has changed"),
        ("replace", "it is stale, since what it reads has changed"),
    ]
    done = sqlgen.deploy("prod", folder=project.root)
    assert [outcome.status for outcome in done.outcomes] == ["replaced", "unchanged"]
    assert project.rows("ids") == [(1,), (2,), (None,)]


def test_a_token_that_expires_midway_is_one_message(project, cli, front):
    shop(project).view("more", {"id": {"type": "int"}}, source=f"{project.db}_raw.orders")

    def expire(query):
        if "LIMIT 0" in query.sql:
            front.refusals["StartQueryExecution"] = Refusal("ExpiredTokenException", "The token is expired")

    front.before_run = expire
    outcome = cli("deploy", *PROD)
    assert (outcome.code, outcome.err.count("error:")) == (1, 1)
    assert "aws sso login" in outcome.err


@pytest.mark.parametrize(
    ("stage", "arguments", "message"),
    [
        ({}, ("--stage", "dev"), "the stage dev is local"),
        ({}, (*PROD, "--view", "nothing"), "no view matches"),
        ({}, (*PROD, "--view", "orders", "--prune"), "whole databases"),
        ({}, (*PROD, "--profile", "nobody"), "there is no AWS profile 'nobody'"),
        ({}, (*PROD, "--jobs", "0"), "1 to 20"),
        ({"timeout": "soon"}, PROD, "Give it in seconds"),
        ({"output_location": "results/"}, PROD, "is not on S3"),
        ({"workgroup": "ducks"}, PROD, "runs the engine 'DuckDB'"),
    ],
)
def test_a_wrong_call_changes_nothing(project, cli, front, stage, arguments, message):
    project.settings["stages"]["prod"] |= stage
    project.view("orders", ORDERS, source="raw.orders")
    outcome = cli("deploy", *arguments)
    assert (outcome.code, front.queries) == (2, {})
    assert message in outcome.err


def start_deploy(project):
    command = [sys.executable, "-m", "sqlgen", "deploy", *PROD, "--jobs", "16"]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def test_ctrl_c_cancels_the_queries_of_every_thread(project, front):
    project.raw("codes", code=["a"])
    for number in range(3):
        project.view(f"v{number}", {"code": {"type": "string"}}, source=f"{project.db}_raw.codes")
    held = []

    def hold(query):
        if "LIMIT 0" in query.sql:
            held.append(query)
            while query.state == "RUNNING":
                time.sleep(0.02)

    front.before_run = hold
    with start_deploy(project) as process:
        wait_until(lambda: len(held) == 3, process)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, [query.state for query in held]) == (130, ["CANCELLED"] * 3)


def test_200_views_deploy_once_each_through_faults_and_a_kill(project, cli, front):
    project.raw("codes", code=["a", ""])
    for number in range(200):
        reads = f"{project.db}.v{number - 1}" if number % 10 == 9 else f"{project.db}_raw.codes"
        project.settings["views"][f"{project.db}.v{number}"] = reads
        project.view(f"v{number}", {"code": {"type": "string", "default": f"none {number}"}})
    project.write("sqlgen.yaml", project.settings)
    front.fault_rate, front.quota = 0.3, 12

    with start_deploy(project) as process:
        wait_until(lambda: len(front.view_versions) >= 60, process)
        process.kill()
    front.settle()
    survivors = len(front.view_versions)
    outcome = cli("deploy", *PROD, "--jobs", "20")

    assert outcome.code == 0, outcome.err
    assert list(verdicts(outcome).values()).count("created") == 200 - survivors > 100
    assert front.view_versions == {f"{project.db}.v{number}": 1 for number in range(200)}
    assert project.names() == {f"v{number}" for number in range(200)}
    assert project.rows("v199") == [("a",), ("none 198",)]
    injected = front.faults.total() - front.faults["over quota"]
    assert injected / front.calls.total() == pytest.approx(0.3, abs=0.03)
